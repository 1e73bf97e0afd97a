"""CSV files of predictions, as people and spreadsheets save and open them."""

import csv
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice, product
from pathlib import Path

import pandas as pd

from tempre.errors import TempreError
from tempre.files import opening, replacing, writing
from tempre.interchange.rows import REQUIRED, Row, find_columns
from tempre.tables import FORMULA, as_text

MAX_BYTES = 256 * 2**20
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Lines, since a title may stand above it."""


def read_rows(path: Path, notify: Callable[[str], None]) -> Iterator[Row]:
    lines = StringIO(_text(path), newline="")
    top = list(islice(lines, HEADER_WITHIN))
    above, separator, header = _header(top, path)
    if title := sum(bool(line.strip(SEPARATORS + " \r\n")) for line in top[:above]):
        notify(f"{path}: lines above the header that are not read: {title}")
    columns = find_columns(header, f"{path}, line {above + 1}", notify)

    lines.seek(0)
    name, needed = str(path), max(columns[: len(REQUIRED)])
    reader = csv.reader(
        islice(lines, above, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    while True:
        first = reader.line_num + 1
        place = f"{name}, line {above + first}"
        try:
            written = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise TempreError(f"{place}: not CSV ({error}); check its quotes") from None
        cells = [_unguard(cell.strip()) if "'" in cell else cell.strip() for cell in written]
        if not any(cells) or cells[: len(header)] == header:
            continue
        if any(cells[len(header) :]) or len(cells) <= needed:
            raise TempreError(f"{place}: {len(cells)} cells under a header of {len(header)}")
        read = [column for column in columns if column < len(cells)]
        runs_on = reader.line_num > first
        if runs_on and any(separator in written[n] and {"\n", "\r"} & {*written[n]} for n in read):
            raise TempreError(f"{place}: a cell runs over several rows; check its quotes")
        yield Row(place, *[cells[column] for column in read])


def write_sheet(table: pd.DataFrame, path: Path) -> None:
    guarded = table.map(lambda cell: as_text(cell) if isinstance(cell, str) else cell)
    with writing(path), replacing(path) as partial:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        guarded.to_csv(partial, index=False)


def _text(path: Path) -> str:
    with opening(path), path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise TempreError(f"{path}: over the limit of {MAX_BYTES >> 20} MiB; split it")
    try:
        return content.decode().replace("\ufeff", "")  # Joined files have a byte-order mark each.
    except UnicodeDecodeError as error:
        line = len(content[: error.end].splitlines())
        raise TempreError(f"{path}, line {line}: not UTF-8; save it as CSV in UTF-8") from None


def _header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The first row that shows the most required names: the lines above, separator and names."""
    readings = []
    for above, separator in product(range(len(lines)), SEPARATORS):
        with suppress(csv.Error):
            cells = next(csv.reader(lines[above:], delimiter=separator, skipinitialspace=True))
            names = [_unguard(cell.strip()) for cell in cells]
            while names and not names[-1]:
                names.pop()
            if names:
                readings.append((above, separator, names))
    if not readings:
        raise TempreError(f"{path}: no header with the columns {', '.join(REQUIRED)}")
    return max(readings, key=lambda each: len({name.lower() for name in each[2]} & {*REQUIRED}))


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell[1:]) else cell
