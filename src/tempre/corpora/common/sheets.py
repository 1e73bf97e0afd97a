"""Rows under a header, in CSV files and Excel workbooks, as people and spreadsheets save them."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import StringIO
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from tempre.config.dataset_config import type_name
from tempre.corpora.common.document_drafts import decode, read_bytes
from tempre.corpora.common.workbooks import OTHER_WORKBOOKS, WORKBOOKS, Worksheet, read_workbook
from tempre.errors import TempreError

CSV_FILES = (".csv", ".tsv")
SHEETS = (*CSV_FILES, *WORKBOOKS)
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Lines, since a title may stand above it."""
LEAST_COLUMNS = 3
"""A worksheet with fewer of the expected columns holds something else, such as instructions."""


class Line(NamedTuple):
    """A row as it is written."""

    place: str
    cells: Sequence[str]
    swallowed: Sequence[int] = ()
    """In a row of several lines, each cell's separators, which an open quote may have hidden."""


@dataclass(frozen=True)
class Sheet:
    """A CSV file or a worksheet. Its header is the first row with the most expected names."""

    header: list[str]
    header_place: str
    title_lines: int
    lines: Callable[[], Iterable[Line]]
    """Gives the header and the rows below it."""
    name: str = ""
    """Of a worksheet. No message quotes it, since it may name a patient."""

    def rows(self, columns: Collection[int], needed: int) -> Iterator[tuple[str, list[str]]]:
        """Each row's place, and its cells in these `columns`. It may end after the `needed` one."""
        header = self.header
        for place, written, swallowed in self.lines():
            cells = [_unguard(cell.strip()) if "'" in cell else cell.strip() for cell in written]
            if not any(cells) or cells[: len(header)] == header:
                continue
            if any(cells[len(header) :]) or len(cells) <= needed:
                raise TempreError(f"{place}: {len(cells)} cells under a header of {len(header)}")
            if any(count >= max(1, needed) for n, count in enumerate(swallowed) if n in columns):
                raise TempreError(f"{place}: a cell runs over several rows; check its quotes")
            yield place, [cells[column] if column < len(cells) else "" for column in columns]

    def has_columns(self, expected: Sequence[str]) -> bool:
        return _count_expected(self.header, expected) >= LEAST_COLUMNS


def read_sheets(path: Path, expected: Sequence[str], most_bytes: int) -> tuple[list[Sheet], int]:
    """Return the file's sheets of rows, and the number of worksheets that hold something else.

    If no worksheet has the `expected` columns, the nearest is returned, so that the caller can say
    which ones it lacks.
    """
    if path.suffix.lower() in OTHER_WORKBOOKS:
        raise TempreError(f"{path}: this kind of workbook is not read; save it as .xlsx or as CSV")
    content = read_bytes(path, most_bytes)
    if path.suffix.lower() not in WORKBOOKS:
        return [_from_csv(content, path, expected)], 0
    worksheets = read_workbook(content, path)
    found = [sheet for each in worksheets if (sheet := _from_worksheet(each, expected))]
    empty = Sheet([], str(path), 0, list)
    nearest = max(found, key=lambda sheet: _count_expected(sheet.header, expected), default=empty)
    sheets = [sheet for sheet in found if sheet.has_columns(expected)] or [nearest]
    if len(sheets) > 1:
        _refuse_second_versions(sheets)
    return sheets, max(0, len(worksheets) - len(sheets))


def column_name(cell: str) -> str:
    """`Source start` is `source_start`."""
    return type_name(cell).lower()


def _from_csv(content: bytes, path: Path, expected: Sequence[str]) -> Sheet:
    # Joined files have a byte-order mark each.
    text = decode(content, path, "save it as CSV in UTF-8").replace("\ufeff", "")
    top = list(islice(StringIO(text, newline=""), HEADER_WITHIN))
    readings = []
    for above, separator in product(range(len(top)), SEPARATORS):
        with suppress(csv.Error):
            cells = next(csv.reader(top[above:], delimiter=separator, skipinitialspace=True))
            if names := _names(cells):
                readings.append((above, separator, names))
    if not readings:
        raise TempreError(f"{path}: no header with the columns {', '.join(expected)}")
    above, separator, header = max(readings, key=lambda each: _count_expected(each[2], expected))
    title_lines = sum(bool(line.strip(SEPARATORS + " \r\n")) for line in top[:above])
    lines = partial(_csv_lines, text, above, separator, str(path))
    return Sheet(header, f"{path}, line {above + 1}", title_lines, lines)


def _csv_lines(text: str, above: int, separator: str, name: str) -> Iterator[Line]:
    lines = islice(StringIO(text, newline=""), above, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        place = f"{name}, line {above + first}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise TempreError(f"{place}: not CSV ({error}); check its quotes") from None
        broken = cells if reader.line_num > first else ()
        swallowed = [cell.count(separator) if {"\n", "\r"} & {*cell} else 0 for cell in broken]
        yield Line(place, cells, swallowed)


def _from_worksheet(worksheet: Worksheet, expected: Sequence[str]) -> Sheet | None:
    top = [_names(cells) for cells in worksheet.rows[:HEADER_WITHIN]]
    if not any(top):
        return None
    header = max(filter(None, top), key=lambda names: _count_expected(names, expected))
    above = top.index(header)

    def lines() -> Iterator[Line]:
        for number, cells in enumerate(worksheet.rows[above:], start=above + 1):
            yield Line(
                f"{worksheet.place}, row {number}", cells + [""] * (len(header) - len(cells))
            )

    place = f"{worksheet.place}, row {above + 1}"
    return Sheet(header, place, sum(map(bool, top[:above])), lines, worksheet.name)


def _refuse_second_versions(sheets: Sequence[Sheet]) -> None:
    """Two worksheets on one note are versions of it, such as two systems', and are never merged."""
    homes: dict[tuple[str, ...], Sheet] = {}
    for sheet in sheets:
        names = list(map(column_name, sheet.header))
        columns = [names.index(name) for name in ("document", "annotator") if name in names]
        for place, cells in sheet.rows(columns, needed=0):
            key = tuple(cell.casefold() for cell in cells)
            if any(key) and (home := homes.setdefault(key, sheet)) is not sheet:
                raise TempreError(
                    f"{place}: its document also has rows under {home.header_place}; keep a "
                    "document's rows in one worksheet, and each version in a file of its own"
                )


def _names(cells: Iterable[str]) -> list[str]:
    names = [_unguard(cell.strip()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _count_expected(names: Iterable[str], expected: Sequence[str]) -> int:
    return len({*map(column_name, names)} & {*expected})


def _unguard(cell: str) -> str:
    if not cell.startswith("'"):
        return cell
    from tempre.core.tables import FORMULA  # It loads pandas, which a dry run does without.

    return cell[1:] if FORMULA.match(cell[1:]) else cell
