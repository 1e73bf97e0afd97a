"""A file of predictions in any of the formats that are taken."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tempre.config import Dataset
from tempre.corpora import READERS, jsonl, link_list, read_corpus
from tempre.corpora.corpus import Tally
from tempre.documents import Document
from tempre.errors import TempreError
from tempre.files import opening
from tempre.interchange.matching import Matching
from tempre.interchange.rows import Row, from_table
from tempre.interchange.sheets import HEADER_WITHIN, MAX_BYTES, read_rows

MOST_ROWS = 10_000_000
"""Of a Parquet file, whose size says little."""

JSON_LINES, PARQUET, XML = (".jsonl", ".ndjson", ".json"), (".parquet", ".pq"), (".xml", ".tml")

Notify = Callable[[str], None]


def read_predictions(
    path: Path, documents: Sequence[Document], dataset: Dataset, notify: Notify
) -> Matching:
    matching = Matching(documents, READERS[dataset.format].LINK_TYPES)
    tally = Tally()
    with opening(path):
        if path.is_file() and path.stat().st_size > MAX_BYTES:
            raise TempreError(f"{path}: over the limit of {MAX_BYTES >> 20} MiB")
        if _is_a_corpus(path):
            format = "jsonl" if path.suffix.lower() in JSON_LINES else dataset.format
            own = Dataset(format=format, path=str(path), language=dataset.language)
            corpus = read_corpus(own, path)
            tally = corpus.tally
            for document in corpus.documents:
                matching.add_document(document, f"{path}, document {document.id}")
        else:
            for row in _rows(path, documents, dataset, tally, notify):
                matching.add_row(row)
    for reason, count in tally.dropped.items():
        matching.note(f"dropped on reading: {reason}", str(path), count)
    if not matching.has_matches:
        raise TempreError(
            f"{path}: no prediction names a document of the dataset and two of its mentions; "
            "check the split, and that the ids are the corpus's"
        )
    for name in matching.unanswered():
        matching.note("document of the dataset without a prediction", f"the document {name}")
    if matching.has_scores:
        notify(f"{path}: scores are not read, so every row counts as a predicted relation")
    for message in matching.messages():
        notify(message)
    return matching


def _is_a_corpus(path: Path) -> bool:
    if path.is_dir() or path.suffix.lower() in XML:
        return True
    lines = jsonl.read_lines(path, "prediction") if path.suffix.lower() in JSON_LINES else ()
    return any(isinstance(value, dict) and "mentions" in value for _, value in islice(lines, 1))


def _rows(
    path: Path, documents: Sequence[Document], dataset: Dataset, tally: Tally, notify: Notify
) -> Iterator[Row]:
    if path.suffix.lower() in JSON_LINES:
        return _from_json_lines(path, notify)
    if path.suffix.lower() in PARQUET:
        return _from_parquet(path, notify)
    if dataset.format == "timeml" and not _has_a_header(path):
        ids = (document.id for document in documents)
        listed = link_list.read(path, ids, READERS["timeml"].LINK_TYPES, tally)
        return (Row(f"{path}, document {n}", n, *link) for n in listed for link in listed[n])
    return read_rows(path, notify)


def _has_a_header(path: Path) -> bool:
    with path.open(encoding="latin-1") as lines:
        return any(re.search(r"(?i)\bsource\b", line) for line in islice(lines, HEADER_WITHIN))


def _from_json_lines(path: Path, notify: Notify) -> Iterator[Row]:
    records = {}
    for place, value in jsonl.read_lines(path, "prediction"):
        if not isinstance(value, dict):
            raise TempreError(
                f"{place}: expected one object with document, source, target, relation"
            )
        records[place] = {key.strip().lower(): cell for key, cell in value.items()}
        if "relations" in records[place]:
            records[place].setdefault("relation", records[place].pop("relations"))
    return from_table(pd.DataFrame([*records.values()], dtype=object), str(path), records, notify)


def _from_parquet(path: Path, notify: Notify) -> Iterator[Row]:
    try:
        if pq.read_metadata(path).num_rows > MOST_ROWS:
            raise TempreError(f"{path}: over the limit of {MOST_ROWS:,} rows")
        table = pq.read_table(path).to_pandas(ignore_metadata=True)
    except pa.ArrowException:
        raise TempreError(f"{path}: not a Parquet file, or a damaged one") from None
    places = (f"{path}, row {number + 1}" for number in range(len(table)))
    return from_table(table, str(path), places, notify)
