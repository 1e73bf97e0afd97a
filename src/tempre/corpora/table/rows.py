"""The rows of a sheet of pairs. No message quotes a cell, since it may hold words of a note."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tempre.corpora.common.files import MAX_FILE_BYTES, SPLITS, nearest_split
from tempre.corpora.common.sheets import Sheet, read_sheets
from tempre.corpora.common.tally import OTHER_WORKSHEET, Tally
from tempre.errors import TempreError

ENDS = ("source", "target")
MENTION_SUFFIXES = ("", "_words", "_start", "_end")
"""The endings of the columns that name a mention."""
COLUMNS = [
    "document",
    "relation",
    *(end + ending for end in ENDS for ending in MENTION_SUFFIXES),
    *("source_type", "target_type", "split", "annotator", "score"),
]
OFFSET = re.compile(r"([0-9]{1,9})(?:[.,]00?)?")
"""Matches a whole number, also as `12.0`. It refuses 1.000, which could be one or a thousand."""


class RowMention(NamedTuple):
    """What a row says of one of its two mentions."""

    end_name: str
    id: str
    words: str
    start: int | None
    end: int | None
    type: str


class PairRow(NamedTuple):
    """One row of a sheet of pairs, with its location for messages."""

    place: str
    document: str
    relation: str
    ends: tuple[RowMention, ...]
    split: str | None
    annotator: str
    score: str


def read_rows(path: Path, tally: Tally) -> Iterator[PairRow]:
    """Yield the rows of pairs in a CSV file or in all worksheets of a workbook."""
    sheets, unread = read_sheets(path, COLUMNS, MAX_FILE_BYTES)
    if unread:
        tally.noticed[OTHER_WORKSHEET] += unread
    for sheet in sheets:
        yield from _rows(sheet, tally)


def holds_pairs(path: Path) -> bool:
    """Tell whether a workbook has a sheet of pairs, and not only guidelines or the like."""
    sheets, _ = read_sheets(path, COLUMNS, MAX_FILE_BYTES)
    return sheets[0].has_columns(COLUMNS)


def _rows(sheet: Sheet, tally: Tally) -> Iterator[PairRow]:
    """Parse and check the rows of one sheet of pairs.

    A worksheet that is named like a split gives it to the rows that name none.
    """
    columns = _find_columns(sheet)
    if sheet.title_lines:
        tally.noticed["line above the header, not read"] += sheet.title_lines
    if unread := len(sheet.header) - len(columns):
        tally.noticed["column that is not read"] += unread
    needed = max(columns["document"], columns["relation"])
    for place, values in sheet.rows(columns.values(), needed):
        cells = dict(zip(columns, values, strict=True))
        if not cells["document"]:
            raise TempreError(f"{place}: the document is empty; name it in every row")
        split = cells.get("split", "").lower() or nearest_split([sheet.name.strip()])
        if split and split not in SPLITS:
            raise TempreError(
                f"{place}: the split is unknown; write one of {', '.join(SPLITS)}, or leave it "
                "empty"
            )
        ends = tuple(_mention(end, cells, place) for end in ENDS)
        annotator, score = cells.get("annotator", ""), cells.get("score", "")
        yield PairRow(place, cells["document"], cells["relation"], ends, split, annotator, score)


def _find_columns(sheet: Sheet) -> dict[str, int]:
    """Map each known column's name to its index, and refuse missing or repeated columns."""
    names = sheet.names
    missing = [name for name in ("document", "relation") if name not in names]
    for end in ENDS:
        if not any(end + ending in names for ending in MENTION_SUFFIXES):
            missing.append(end)
    if missing:
        raise TempreError(
            f"{sheet.header_place}: no column {' or '.join(map(repr, missing))}; the columns are "
            "document, source, target and relation, with source_start, source_end, target_start "
            "and target_end for offsets"
        )
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise TempreError(
            f"{sheet.header_place}: the column '{repeated[0]}' is there twice; delete one"
        )
    return {name: names.index(name) for name in COLUMNS if name in names}


def _mention(end_name: str, cells: Mapping[str, str], place: str) -> RowMention:
    """Return the id, words, offsets and type that a row gives for its source or its target.

    The column `source` holds the words, or an id where `source_words` is there too.
    """
    id, words = "", cells.get(end_name, "")
    if f"{end_name}_words" in cells:
        id, words = words, cells[f"{end_name}_words"]
    start = _offset(f"{end_name}_start", cells, place)
    end = _offset(f"{end_name}_end", cells, place)
    if (start is None and end is not None) or (not words and end is None):
        raise TempreError(
            f"{place}: the row does not say where its {end_name} is; give the {end_name} by its "
            f"words, by {end_name}_start and its words, or by {end_name}_start and {end_name}_end"
        )
    return RowMention(end_name, id, words, start, end, cells.get(f"{end_name}_type", ""))


def _offset(column: str, cells: Mapping[str, str], place: str) -> int | None:
    """Parse the offset in a row's column, or return None if the cell is empty."""
    if not (cell := cells.get(column)):
        return None
    if not (found := OFFSET.fullmatch(cell)):
        raise TempreError(
            f"{place}: {column} is not a whole number; write it in digits without separators, "
            "such as 1204"
        )
    return int(found[1])
