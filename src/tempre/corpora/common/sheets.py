"""Rows under a header, in CSV files and Excel workbooks, as people and spreadsheets save them."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import islice, product
from pathlib import Path

from tempre.config.dataset import type_name
from tempre.corpora.common.files import check_rows, decode, read_bytes
from tempre.corpora.common.workbooks import OTHER_WORKBOOKS, WORKBOOKS, Worksheet, read_workbook
from tempre.errors import TempreError
from tempre.util.words import counted

CSV_FILES = (".csv", ".tsv")
SHEETS = (*CSV_FILES, *WORKBOOKS)
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""How many lines are searched for the header, since a title may stand above it."""
LEAST_COLUMNS = 3
"""A worksheet with fewer of the expected columns holds something else, such as instructions."""


Line = tuple[str, Sequence[str], Sequence[int]]
"""A row's place, its cells as they are written and, if it has several lines, the number of
separators in each cell, which an open quote may have hidden."""


@dataclass(frozen=True)
class Sheet:
    """A CSV file or a worksheet. Its header is the first row with the most expected names."""

    header: list[str]
    header_place: str
    title_lines: int
    lines: Callable[[], Iterable[Line]]
    """A function that returns the header and the rows below it."""
    name: str = ""
    """The worksheet's name. No message quotes it, since it may name a patient."""

    @property
    def names(self) -> list[str]:
        """Return the header's normalised names, such as `source_start` for `Source start`."""
        return list(map(column_name, self.header))

    def rows(self, columns: Collection[int], needed: int) -> Iterator[tuple[str, list[str]]]:
        """Yield each data row's location and its cells in these `columns`.

        A row must reach the column `needed`, and later cells that it lacks are empty.
        """
        header, width = self.header, len(self.header)
        padding = [""] * (max(columns, default=0) + 1)
        number = 0
        for place, written, swallowed in self.lines():
            cells = [*map(str.strip, written)]
            if not (joined := "".join(cells)):
                continue
            if "'" in joined:
                cells = [*map(_unescape_formula, cells)]
            if cells[:width] == header:
                continue
            if len(cells) <= needed or (len(cells) > width and any(cells[width:])):
                raise TempreError(
                    f"{place}: the row has {counted(len(cells), 'cell')} under a header of "
                    f"{width}; look for a missing separator, or an extra one outside quotes"
                )
            for column, count in enumerate(swallowed):
                if column in columns and count >= max(1, needed):
                    raise TempreError(f"{place}: a cell runs over several rows; check its quotes")
            check_rows(number := number + 1, place)
            cells += padding
            yield place, [*map(cells.__getitem__, columns)]

    def has_columns(self, expected: Sequence[str]) -> bool:
        """Tell whether the header has at least `LEAST_COLUMNS` of the expected names."""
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
    """Normalise a header cell, so that `Source start` becomes `source_start`."""
    return type_name(cell).lower()


def _from_csv(content: bytes, path: Path, expected: Sequence[str]) -> Sheet:
    """Read a CSV file as a sheet, with the separator and header line that best fit `expected`."""
    # Joined files have a byte-order mark each.
    text = decode(content, path, "save it as CSV in UTF-8").replace("\ufeff", "").encode()
    top = list(islice(_text_lines(text), HEADER_WITHIN))
    readings = []
    for above, separator in product(range(len(top)), SEPARATORS):
        with suppress(csv.Error):
            cells = next(csv.reader(top[above:], delimiter=separator, skipinitialspace=True))
            if names := _names(cells):
                readings.append((above, separator, names))
    if not readings:
        raise TempreError(f"{path} has no header; its first row must name the columns")
    above, separator, header = max(readings, key=lambda each: _count_expected(each[2], expected))
    title_lines = sum(bool(line.strip(SEPARATORS + " \r\n")) for line in top[:above])
    lines = partial(_csv_lines, text, above, separator, str(path))
    return Sheet(header, f"{path}, line {above + 1}", title_lines, lines)


def _text_lines(text: bytes) -> Iterator[str]:
    """Decode UTF-8 line by line, since a `StringIO` would take four bytes for each character."""
    return TextIOWrapper(BytesIO(text), "utf-8", newline="")


def _csv_lines(text: bytes, above: int, separator: str, name: str) -> Iterator[Line]:
    """Parse CSV after its first `above` lines, and yield each row with its location."""
    lines = islice(_text_lines(text), above, None)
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
        if reader.line_num == first:
            yield place, cells, ()
        else:
            yield place, cells, [c.count(separator) if {"\n", "\r"} & {*c} else 0 for c in cells]


def _from_worksheet(worksheet: Worksheet, expected: Sequence[str]) -> Sheet | None:
    """Return a worksheet as a sheet under its likeliest header, or None if its top is empty."""
    top = [_names(cells) for cells in worksheet.rows[:HEADER_WITHIN]]
    if not any(top):
        return None
    header = max(filter(None, top), key=lambda names: _count_expected(names, expected))
    above = top.index(header)

    def lines() -> Iterator[Line]:
        """Yield each row from the header on with its location, padded to the header's width."""
        for number, cells in enumerate(worksheet.rows[above:], start=above + 1):
            yield f"{worksheet.place}, row {number}", cells + [""] * (len(header) - len(cells)), ()

    place = f"{worksheet.place}, row {above + 1}"
    return Sheet(header, place, sum(map(bool, top[:above])), lines, worksheet.name)


def _refuse_second_versions(sheets: Sequence[Sheet]) -> None:
    """Raise an error if two worksheets have rows for the same document and annotator.

    They would be versions of one note, such as two systems', which are never merged.
    """
    homes: dict[tuple[str, ...], Sheet] = {}
    for sheet in sheets:
        names = sheet.names
        columns = [names.index(name) for name in ("document", "annotator") if name in names]
        for place, cells in sheet.rows(columns, needed=0):
            key = tuple(cell.casefold() for cell in cells)
            if any(key) and (home := homes.setdefault(key, sheet)) is not sheet:
                raise TempreError(
                    f"{place}: its document also has rows under {home.header_place}; keep a "
                    "document's rows in one worksheet, and each version in a file of its own"
                )


def _names(cells: Iterable[str]) -> list[str]:
    """Return a row's cells as header names: stripped, unescaped, without trailing empty ones."""
    names = [_unescape_formula(cell.strip()) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _count_expected(names: Iterable[str], expected: Sequence[str]) -> int:
    """Count how many of the expected column names a header has."""
    return len({*map(column_name, names)} & {*expected})


def _unescape_formula(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    if not cell.startswith("'"):
        return cell
    from tempre.core.tables import FORMULA  # It loads pandas, which a dry run does without.

    return cell[1:] if FORMULA.match(cell[1:]) else cell
