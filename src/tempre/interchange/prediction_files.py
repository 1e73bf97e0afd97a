"""Reading a file of predictions in any format, with or without a corpus to match it to."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tempre.config import Dataset
from tempre.config.dataset import absolute
from tempre.config.key_marks import is_taken_by, only_for
from tempre.core.documents import Document, scheme_of_corpus
from tempre.core.languages import Language
from tempre.core.relations import VAGUE, Scheme
from tempre.core.tables import to_frame
from tempre.corpora import READERS, Corpus, jsonl, read_corpus
from tempre.corpora.common import link_list
from tempre.corpora.common.files import check_file_size, check_rows
from tempre.corpora.common.tally import OTHER_WORKSHEET, Tally
from tempre.corpora.common.type_names import UNLABELLED, TypeNames
from tempre.corpora.labelstudio.reader import PREDICTIONS, holds_predictions
from tempre.errors import TempreError
from tempre.interchange.mention_matching import Matching
from tempre.interchange.prediction_formats import RowFormat, choose_format
from tempre.interchange.prediction_rows import COLUMNS, PredictionRow, column_of_key, from_table
from tempre.interchange.prediction_sheets import MAX_BYTES, read_rows
from tempre.util.files import opening

ROWS_TO_FIND_A_SCORE = 1_000
"""So many rows with a relation are searched for a score. Other rows need none."""

KEYS_OF_FORMATS = {key for key in Dataset.model_fields if only_for(Dataset, key)}
GOLD_ONLY = {"text_path", "note_type", "link_list", "annotators"}
SHARED_KEYS = {"language", "link_types"} | (KEYS_OF_FORMATS - GOLD_ONLY)
"""The dataset's keys that say how its format is read, and so hold for predictions too.

Any other key would make those score differently from the same predictions in a CSV file.
"""

Notify = Callable[[str], None]


def read_predictions(
    path: Path,
    documents: Sequence[Document],
    dataset: Dataset,
    notify: Notify,
    base: Path = Path(),
    quotes_labels: bool = True,
) -> Matching:
    """Read a file of predictions, and match them to the mentions of the gold `documents`.

    The dataset's paths start at `base`. Without `quotes_labels`, the messages and counts hold none
    of the file's own labels.
    """
    matching = Matching(documents, dataset)
    tally = Tally()
    keys = dataset.model_dump(include=SHARED_KEYS) | {"text_path": _text_folder(dataset, base)}
    with opening(path):
        content = _read(path, dataset.format, keys, documents, tally, notify)
        if isinstance(content, Corpus):
            for predicted in content.documents:
                place = f"{path}, document {predicted.id}"
                tlinks, scores = content.tlinks.get(predicted.id), content.scores[predicted.id]
                matching.add_document(predicted, tlinks, place, scores)
        else:
            for row in content:
                matching.add_row(row)
    for reason, count in (tally if quotes_labels else tally.without_labels()).dropped.items():
        matching.count_mismatch(f"dropped on reading: {reason}", str(path), count)
    matching.conclude(str(path), notify)
    return matching


def read_as_rows(
    path: Path, format: str | None, language: Language, notify: Notify
) -> tuple[Iterator[PredictionRow], Scheme]:
    """Read a file of predictions without a corpus, and return its rows and its label scheme.

    A corpus's files say what their labels compare. Other files are taken to compare intervals.
    """
    tally = Tally()
    with opening(path):
        content = _read(path, format, {"language": language}, None, tally, notify)

    def rows() -> Iterator[PredictionRow]:
        with opening(path):
            yield from _as_rows(content, path) if isinstance(content, Corpus) else content
        for reason, count in (+tally.dropped).items():
            notify(f"{path}: dropped on reading: {reason}: {count:,}")

    return rows(), scheme_of_corpus(content.documents if isinstance(content, Corpus) else [])


def has_scores(path: Path) -> bool:
    """Tell whether a file of rows gives scores. A fault in it is left to the job that reads it."""
    with suppress(TempreError, OSError):
        if isinstance(choose_format(path, None, None), RowFormat):
            rows, _ = read_as_rows(path, None, "English", lambda message: None)
            said = (row for row in rows if row.relation.lower() not in ("", "none", VAGUE))
            return any(row.score for row in islice(said, ROWS_TO_FIND_A_SCORE))
    return False


def _as_rows(corpus: Corpus, path: Path) -> Iterator[PredictionRow]:
    """Yield a row of predictions for each link of a corpus."""
    for document in corpus.documents:
        place = f"{path}, document {document.id}"
        for source, target, relation in document.links:
            yield PredictionRow(place, document.id, source, target, relation or VAGUE)


def _read(
    path: Path,
    corpus_format: str | None,
    keys: Mapping[str, Any],
    documents: Sequence[Document] | None,
    tally: Tally,
    notify: Notify,
) -> Corpus | Iterator[PredictionRow]:
    """Read a file of predictions, as a corpus if it has a corpus's format and else as rows."""
    if path.is_file():
        check_file_size(path.stat().st_size, path, MAX_BYTES)
    match format := choose_format(path, corpus_format, documents):
        case RowFormat.SHEET:
            return read_rows(path, notify)
        case RowFormat.JSON_LINES:
            return _from_json_lines(path, notify)
        case RowFormat.PARQUET:
            return _from_parquet(path, notify)
        case RowFormat.LINK_LIST:
            return _from_link_list(path, keys.get("link_types", {}), documents, tally, notify)
        case _:
            return _read_corpus(path, format, keys, tally, notify)


def _read_corpus(
    path: Path, format: str, keys: Mapping[str, Any], tally: Tally, notify: Notify
) -> Corpus:
    """Read predictions that are in a corpus's format, and add its losses to the tally."""
    taken = {key: value for key, value in keys.items() if is_taken_by(format, Dataset, key)}
    if format == "labelstudio" and holds_predictions(path):
        notify(
            f"{path}: the model's predictions in its tasks are read, and not people's annotations"
        )
        taken["annotators"] = [PREDICTIONS]
    elif format == "labelstudio":
        notify(
            f"{path}: its tasks' annotations are read as the predictions, since it holds no "
            "model's predictions. Label Studio's usual export gives only the ids of those"
        )
    elif format == "table":
        nothing = dict.fromkeys(["NONE", UNLABELLED], "vague")
        taken["link_types"] = nothing | taken.get("link_types", {})
    corpus = read_corpus(Dataset(format=format, path=str(path), **taken), path)
    if unread := corpus.tally.noticed[OTHER_WORKSHEET]:
        notify(f"{path}: {OTHER_WORKSHEET}: {unread}")
    tally.add(corpus.tally)
    return corpus


def _text_folder(dataset: Dataset, base: Path) -> str | None:
    """Return the folder of gold's texts, for predictions that only name their text files."""
    if dataset.format == "table" and dataset.path and not dataset.text_path:
        path = absolute(dataset.path, base)
        return str(path if path.is_dir() else path.parent)
    is_needed = dataset.format in ("labelstudio", "table")
    return str(absolute(dataset.text_path, base)) if dataset.text_path and is_needed else None


def _from_link_list(
    path: Path,
    link_types: Mapping[str, str],
    documents: Sequence[Document] | None,
    tally: Tally,
    notify: Notify,
) -> Iterator[PredictionRow]:
    """Read the rows of a link list like TimeBank-Dense's, which has no header."""
    ids = None if documents is None else [document.id for document in documents]
    listed = link_list.read(path, ids, TypeNames(READERS["timeml"].LINK_TYPES, link_types), tally)
    if above := tally.noticed.total():
        notify(f"{path}: lines above the first link that are not read: {above}")
    return (
        PredictionRow(f"{path}, line {line}", id, *link)
        for id in listed
        for line, link in listed[id].items()
    )


def _from_json_lines(path: Path, notify: Notify) -> Iterator[PredictionRow]:
    """Read the rows of a file that has one JSON object for each prediction."""
    places: list[str] = []
    columns: dict[str, list[object]] = defaultdict(list)
    for place, value in jsonl.read_lines(path, "prediction"):
        if not isinstance(value, dict):
            raise TempreError(
                f"{place}: expected one object with the keys document, source, target and relation"
            )
        names = [column_of_key(key) for key in value]
        if len({*names}) < len(names) and (repeated := [n for n in COLUMNS if names.count(n) > 1]):
            raise TempreError(f"{place}: two keys stand for '{repeated[0]}'; keep one")
        for name, cell in zip(names, value.values(), strict=True):
            column = columns[name]
            if name in COLUMNS:  # Of the other keys, only the names are kept, for a notice.
                column += [*[None] * (len(places) - len(column)), cell]
        places.append(place)
        check_rows(len(places), place)
    series = {name: pd.Series(cells, dtype=object) for name, cells in columns.items()}
    return from_table(pd.DataFrame(series, range(len(places))), str(path), places, notify)


def _from_parquet(path: Path, notify: Notify) -> Iterator[PredictionRow]:
    """Read the rows of a Parquet file of predictions."""
    try:
        check_rows(pq.read_metadata(path).num_rows, path)
        table = to_frame(pq.read_table(path))
    except pa.ArrowException:
        raise TempreError(f"{path}: not a Parquet file, or a damaged one; write it again") from None
    places = (f"{path}, row {number + 1}" for number in range(len(table)))
    return from_table(table, str(path), places, notify)
