"""The cells of an Excel workbook, as the text that they would have in a CSV file."""

import re
import warnings
from datetime import datetime
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from tempre.errors import TempreError

WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
MOST_UNPACKED_BYTES = 512 * 2**20
MOST_CELLS = 10_000_000
"""The most cells in a workbook, counting each worksheet from A1 to its last row and column."""
MOST_ROWS = 2**20
"""Excel's own limit for a worksheet."""
ERROR = "#N/A"
"""The text for every error in a cell, such as #REF!, which pandas reads as a missing value."""

Position = tuple[int, int]


class Worksheet(NamedTuple):
    """A worksheet's cells as text, with its name and its location for messages."""

    place: str
    name: str
    rows: list[list[str]]


class _Scan(NamedTuple):
    """What pandas does not tell of a worksheet: its real size, shown values and formulas."""

    cells: int
    shown: dict[Position, str]
    """The text of dates, and of numbers whose format gives them leading zeros."""
    formulas: dict[Position, str]


@lru_cache(maxsize=1)
def read_workbook(content: bytes, path: Path) -> list[Worksheet]:
    """Return the worksheets that are not empty, also the hidden ones."""
    import openpyxl
    import pandas as pd

    try:
        if sum(each.file_size for each in ZipFile(BytesIO(content)).filelist) > MOST_UNPACKED_BYTES:
            raise TempreError(
                f"{path}: the workbook is over the limit of {MOST_UNPACKED_BYTES >> 20} MiB "
                "unpacked; split it, or save it as CSV"
            )
        with warnings.catch_warnings(action="ignore"):  # They concern styles, or quote cells.
            book = openpyxl.load_workbook(BytesIO(content), read_only=True)
            scans = {sheet.title: _scan(sheet, path) for sheet in book.worksheets}
            if sum(scan.cells for scan in scans.values()) > MOST_CELLS:
                raise TempreError(
                    f"{path}: over the limit of {MOST_CELLS:,} cells; delete any stray cells far "
                    "from the table, or save it as CSV"
                )
            tables = pd.read_excel(
                BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="openpyxl"
            )
    except TempreError:
        raise
    except Exception:  # openpyxl raises errors of any class, and their messages can quote cells.
        raise TempreError(
            f"{path}: not an Excel workbook, or a damaged or encrypted one; save it again as .xlsx "
            "without a password"
        ) from None
    worksheets = []
    for number, (name, scan) in enumerate(scans.items(), start=1):
        if scan.cells:
            rows = _rows(tables[name].to_numpy().tolist(), scan)
            worksheets.append(Worksheet(f"{path}, worksheet {number}", name, rows))
    return worksheets


def _scan(sheet: Any, path: Path) -> _Scan:
    """Scan a worksheet for its real size, its formulas, and its dates and zero-padded numbers.

    The size that a worksheet states is not used, since empty cells with a colour count in it.
    """
    sheet.reset_dimensions()
    shown, formulas, height, width = {}, {}, 0, 0
    for row, cells in enumerate(sheet.iter_rows()):
        if row >= MOST_ROWS:
            raise TempreError(
                f"{path}: a worksheet is over the limit of {MOST_ROWS:,} rows; save it as CSV"
            )
        for column, cell in enumerate(cells):
            if (value := cell.value) is None:
                continue
            height, width = row + 1, max(width, column + 1)
            if cell.data_type == "f":
                formulas[row, column] = value if isinstance(value, str) else "="
            elif isinstance(value, datetime):
                shown[row, column] = str(value).removesuffix(" 00:00:00")
            elif isinstance(value, int) and re.fullmatch("00+", cell.number_format):
                shown[row, column] = str(value).zfill(len(cell.number_format))
    return _Scan(height * width, shown, formulas)


def _rows(values: list[list[object]], scan: _Scan) -> list[list[str]]:
    """Return a worksheet's cells as text, with dates and zero-padded numbers as they are shown.

    Formulas that were never calculated stand as they are written, so as not to seem empty.
    """
    rows = [[value if isinstance(value, str) else ERROR for value in row] for row in values]
    results = ("".join(cells[c : c + 1]) for r, c in scan.formulas for cells in rows[r : r + 1])
    written = scan.shown if any(results) else scan.shown | scan.formulas
    for (row, column), text in written.items():
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = text
    return rows
