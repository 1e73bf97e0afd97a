"""CSV files of predictions, which spreadsheets can open safely."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from tempre.core.tables import as_text
from tempre.corpora.common.csv_files import Sheet
from tempre.corpora.common.document_drafts import MAX_FILE_BYTES
from tempre.interchange.prediction_rows import REQUIRED, Row, find_columns
from tempre.util.files import close_to_others, opening, replacing, writing

MAX_BYTES = MAX_FILE_BYTES
"""Of a file of predictions, in any format."""


def read_rows(path: Path, notify: Callable[[str], None]) -> Iterator[Row]:
    with opening(path):
        sheet = Sheet(path, REQUIRED, MAX_BYTES)
    if sheet.title_lines:
        notify(f"{path}: lines above the header that are not read: {sheet.title_lines}")
    columns = find_columns(sheet.header, sheet.header_place, notify)
    for place, cells in sheet.rows(
        columns.values(), needed=max(map(columns.__getitem__, REQUIRED))
    ):
        yield Row(place, **dict(zip(columns, cells, strict=True)))


def write_sheet(table: pd.DataFrame, path: Path, quotes_notes: bool = False) -> None:
    guarded = table.map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
    with writing(path), replacing(path) as partial:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        if quotes_notes:
            close_to_others(partial)
        guarded.to_csv(partial, index=False)
