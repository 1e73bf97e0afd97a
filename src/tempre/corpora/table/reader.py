"""Reading a sheet of pairs as documents, with each note's rows as its mentions and links."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tempre.config.dataset import type_name
from tempre.core.documents import Document, Link, Span
from tempre.core.name_lookup import ENDING
from tempre.corpora.common.annotations import (
    RawLink,
    RawMention,
    Standoff,
    add_annotations,
    vocabulary_of,
)
from tempre.corpora.common.annotators import Annotators
from tempre.corpora.common.drafts import Draft, Entry, ScoredLink, Source
from tempre.corpora.common.files import files_under, split_by_folder, split_by_name
from tempre.corpora.common.sheets import CSV_FILES
from tempre.corpora.common.tally import UNANNOTATED_TEXT, Tally
from tempre.corpora.common.text_files import TextFiles
from tempre.corpora.common.type_names import COMMON_LINK_TYPES, UNLABELLED, TypeNames
from tempre.corpora.common.typed_labels import TypedLabels
from tempre.corpora.common.workbooks import OTHER_WORKBOOKS, WORKBOOKS
from tempre.corpora.table.mentions import place_mentions
from tempre.corpora.table.rows import PairRow, RowMention, holds_pairs, read_rows
from tempre.errors import TempreError

LINK_TYPES = COMMON_LINK_TYPES


def files(source: Source) -> list[Path]:
    """Return the sheets of pairs, and the text files that they name."""
    texts = TextFiles(source)
    sheets = _sheets(source.path, Tally())
    notes = [path for sheet in sheets for path in _notes(sheet, texts, Tally())]
    return sheets + notes


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each note that the sheets name."""
    vocabulary = vocabulary_of(source)
    relations, types = TypedLabels(), TypedLabels()
    notes = []
    for sheet, path, rows in _chosen_rows(source, tally):
        mentions: dict[RowMention, str] = {}
        for row in rows:
            for mention in row.ends:
                mentions.setdefault(mention, row.place)
        text, spans = place_mentions(path, mentions)
        for row in rows:
            if row.relation and not vocabulary.links.knows(row.relation):
                relations.add(row.relation, text, row.place)
        for mention, place in mentions.items():
            if mention.type and type_name(mention.type) not in vocabulary.kinds:
                types.add(mention.type, text, place)
        place = f"{rows[0].place}, document {path.stem}"
        draft = Draft(path.stem, _split(rows, sheet, path, source.path), place)
        notes.append((sheet, draft, _standoff(rows, spans, mentions), text, rows))

    earlier: dict[str, Document] = {}
    for sheet, draft, standoff, text, rows in notes:
        standoff.withhold(relations, types)
        add_annotations(draft, standoff, vocabulary)
        entry = draft.finish(text)
        entry.scores = [*_scores(rows, standoff, entry.document, vocabulary.links)]
        if sheet.suffix.lower() in WORKBOOKS and earlier.get(draft.id) == entry.document:
            tally.noticed["note that a workbook repeats, read once"] += 1
        else:
            earlier[draft.id] = entry.document
            yield entry


def _scores(
    rows: Sequence[PairRow], standoff: Standoff, document: Document, names: TypeNames
) -> Iterator[ScoredLink]:
    """Yield the link and the score of each row that has a score and became a link."""
    links = set(document.links)
    for row, (type, (source, target), _) in zip(rows, standoff.links, strict=True):
        if row.score and names.knows(type) and not names.ignores(type):
            link = Link(source, target, names.relation(type))
            if link in links:
                yield ScoredLink(link, row.place, row.score)


def _chosen_rows(source: Source, tally: Tally) -> Iterator[tuple[Path, Path, list[PairRow]]]:
    """Yield each note's sheet, its text file, and the rows of the annotator who counts."""
    texts = TextFiles(source)
    annotators = Annotators(source.dataset.annotators, tally)
    unused = set(texts.paths)
    for sheet in _sheets(source.path, tally):
        for path, all_rows in _notes(sheet, texts, tally).items():
            unused.discard(path)
            place = f"{all_rows[0].place}, document {path.stem}"
            if rows := annotators.choose(_by_annotator(all_rows), place):
                yield sheet, path, rows
    annotators.refuse_unknown_names(str(source.path))
    if unused:
        tally.noticed[UNANNOTATED_TEXT] += len(unused)


def _sheets(root: Path, tally: Tally) -> list[Path]:
    """Return the CSV files, and then the workbooks that hold pairs.

    Where there are neither, any other workbooks are returned, so that their fault is told.
    """
    if not root.is_dir():
        return [root]
    # Excel keeps a file `~$name` beside one that is open.
    found = [path for path in files_under(root) if not path.name.startswith("~$")]
    sheets = [path for path in found if path.suffix.lower() in CSV_FILES]
    workbooks = [path for path in found if path.suffix.lower() in WORKBOOKS + OTHER_WORKBOOKS]
    sheets += [path for path in workbooks if path.suffix.lower() in WORKBOOKS and holds_pairs(path)]
    if sheets and (unread := {*workbooks} - {*sheets}):
        tally.noticed["workbook, not read"] += len(unread)
    return sheets or workbooks


def _notes(sheet: Path, texts: TextFiles, tally: Tally) -> dict[Path, list[PairRow]]:
    """Read a sheet's rows, and group them by the text file of their note."""
    notes = defaultdict(list)
    paths = {}
    rows = list(read_rows(sheet, tally))
    unnamed = [row for row in rows if not row.annotator]
    if 0 < len(unnamed) < len(rows):
        raise TempreError(f"{unnamed[0].place}: the annotator is empty; name one in every row")
    for row in rows:
        if row.document not in paths:
            name = row.document.replace("\\", "/").rpartition("/")[2]
            paths[row.document] = texts.find([name, ENDING.sub("", name)], near=sheet)
        path = paths[row.document]
        if not path:
            raise TempreError(
                f"{row.place}: no .txt file under {texts.folder} is named like the document; check "
                "for lost leading zeros, or name the folder with the texts as 'text_path'"
            )
        notes[path].append(row)
    return notes


def _by_annotator(rows: Sequence[PairRow]) -> list[tuple[str, list[PairRow]]]:
    """Group a note's rows by the name of their annotator."""
    versions = defaultdict(list)
    for row in rows:
        versions[row.annotator.casefold() or "unnamed"].append(row)
    return list(versions.items())


def _split(rows: Sequence[PairRow], sheet: Path, text: Path, root: Path) -> str | None:
    """Return a note's split: from its rows, else its sheet's path, else its text file's folder."""
    named = [row for row in rows if row.split]
    if others := [row for row in named if row.split != named[0].split]:
        raise TempreError(
            f"{others[0].place}: an earlier row has the document in another split; give all its "
            "rows the same one"
        )
    if named:
        return named[0].split
    of_text = split_by_folder(text, root) if root in text.parents else None
    return split_by_name(sheet, root) or of_text


def _standoff(
    rows: Sequence[PairRow], spans: Mapping[RowMention, Span], places: Mapping[RowMention, str]
) -> Standoff:
    """Convert a note's rows to its annotated spans and links.

    A mention is known by its span. Its id and its type need to be given only once.
    """
    ids: dict[Span, str] = {}
    types: dict[Span, str] = {}
    for mention, span in spans.items():
        for given, value, what in (ids, mention.id, "id"), (types, type_name(mention.type), "type"):
            if value and given.setdefault(span, value) != value:
                raise TempreError(
                    f"{places[mention]}: an earlier row gives the {mention.end_name} another "
                    f"{what}; use the same {what} in all its rows"
                )
    standoff = Standoff()
    for mention, span in spans.items():
        id = ids.setdefault(span, f"m{span[0]}_{span[1]}")
        raw = RawMention(types.get(span, "EVENT"), (span,))
        if standoff.mentions.setdefault(id, raw) != raw:
            raise TempreError(
                f"{places[mention]}: another mention has the {mention.end_name}'s id; give each "
                "mention of a note its own"
            )
    for row in rows:
        ends = tuple(ids[spans[mention]] for mention in row.ends)
        standoff.links.append(RawLink(row.relation or UNLABELLED, ends))
    return standoff
