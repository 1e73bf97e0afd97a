"""The CSV files of `tempre enforce`, as people and spreadsheets save and open them."""

import csv
import re
from collections.abc import Callable, Iterator
from io import StringIO
from itertools import islice
from pathlib import Path

import pandas as pd

from tempre.enforce.claims import REQUIRED, Row, find_columns
from tempre.errors import TempreError
from tempre.files import replacing
from tempre.tables import INTERVALS

MAX_BYTES = 256 * 2**20
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Lines, since a title may stand above it."""

FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?$)'*[=+\-@]")
"""What a spreadsheet would run. It is written behind an apostrophe, and read without."""


def read_rows(path: Path, notify: Callable[[str], None]) -> Iterator[Row]:
    lines = StringIO(_text(path), newline="")
    top = list(islice(lines, HEADER_WITHIN))
    start, separator, header = _header(top, path)
    columns = find_columns(header, f"{path}, line {start}")
    if title := sum(bool(line.strip(SEPARATORS + " \r\n")) for line in top[: start - 1]):
        notify(f"{path}: lines above the header that are not read: {title}")
    unread = [name for n, name in enumerate(header) if n not in columns and name not in INTERVALS]
    if unread := [name for name in unread if name]:
        notify(f"{path}: columns that are not read: {', '.join(map(repr, unread))}")

    lines.seek(0)
    reader = csv.reader(
        islice(lines, start, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    while True:
        place = f"{path}, line {start + reader.line_num + 1}"
        try:
            cells = [_unguard(cell.strip()) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            raise TempreError(f"{place}: not CSV ({error}); check its quotes") from None
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]) or len(cells) <= max(columns[: len(REQUIRED)]):
            raise TempreError(f"{place}: {len(cells)} cells under a header of {len(header)}")
        yield Row(place, *(cells[column] for column in columns if column < len(cells)))


def write_sheet(table: pd.DataFrame, path: Path) -> None:
    guarded = table.map(lambda cell: _guard(cell) if isinstance(cell, str) else cell)
    try:
        with replacing(path) as partial:
            guarded.to_csv(partial, index=False)
    except OSError as error:
        raise TempreError(f"cannot write {path}: {error.strerror}") from None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise TempreError(f"{path}: over the limit of {MAX_BYTES >> 20} MiB; split it")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise TempreError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TempreError(f"{path}, line {line}: not UTF-8; save it as CSV in UTF-8") from None


def _header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The first line, and the separator, that show the most of the required names."""
    readings = [
        (number, separator, [cell.strip() for cell in cells])
        for number, line in enumerate(lines, start=1)
        if line.strip() and len(line) < csv.field_size_limit()
        for separator in SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
    ]
    if not readings:
        raise TempreError(f"{path}: no header with the columns {', '.join(REQUIRED)}")
    return max(readings, key=lambda each: len({name.lower() for name in each[2]} & {*REQUIRED}))


def _guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell
