"""Sheets of predictions: read from CSV or Excel, and written as CSV that is safe to open."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from tempre.core.tables import as_text
from tempre.corpora.common.files import MAX_FILE_BYTES
from tempre.corpora.common.sheets import read_sheets
from tempre.corpora.common.workbooks import OTHER_WORKBOOKS, WORKBOOKS
from tempre.errors import TempreError
from tempre.interchange.prediction_rows import COLUMNS, REQUIRED, PredictionRow, find_columns
from tempre.util.files import close_to_others, opening, replacing, writing

MAX_BYTES = MAX_FILE_BYTES
"""The largest size of a file of predictions, in any format."""


def read_rows(path: Path, notify: Callable[[str], None]) -> Iterator[PredictionRow]:
    """Yield the rows of a CSV file or a workbook of predictions."""
    with opening(path):
        sheets, unread = read_sheets(path, REQUIRED, MAX_BYTES)
    if unread:
        notify(
            f"{path}: worksheets that lack the columns of predictions, and are not read: {unread}"
        )
    if title_lines := sum(sheet.title_lines for sheet in sheets):
        notify(f"{path}: lines above the header that are not read: {title_lines}")
    for sheet in sheets:
        columns = find_columns(sheet.header, sheet.header_place, notify)
        needed = max(columns[name] for name in REQUIRED)
        beyond = len(sheet.header)  # A column that the sheet lacks is read from its empty margin.
        for place, cells in sheet.rows([columns.get(name, beyond) for name in COLUMNS], needed):
            yield PredictionRow(place, *cells)


def write_sheet(table: pd.DataFrame, path: Path, quotes_notes: bool = False) -> None:
    """Write a table as CSV whose cells no spreadsheet runs as formulas.

    A sheet that `quotes_notes` is closed to other users.
    """
    if path.suffix.lower() in WORKBOOKS + OTHER_WORKBOOKS:
        raise TempreError(f"{path}: tempre writes CSV, so give a name that ends in .csv")
    guarded = table.map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
    with writing(path), replacing(path) as partial:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        if quotes_notes:
            close_to_others(partial)
        guarded.to_csv(partial, index=False)
