"""CSV files, as people and spreadsheets save them."""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import islice, product
from pathlib import Path

from tempre.config.dataset_config import type_name
from tempre.corpora.common.document_drafts import decode, read_bytes
from tempre.errors import TempreError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
"""Lines, since a title may stand above it."""
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


class Sheet:
    """Its header is the first row that shows the most of the `expected` names."""

    def __init__(self, path: Path, expected: Sequence[str], most_bytes: int) -> None:
        cure = "save it as CSV in UTF-8"
        if path.suffix.lower() in WORKBOOKS:
            raise TempreError(f"{path}: a workbook is not read; {cure}")
        # Joined files have a byte-order mark each.
        text = decode(read_bytes(path, most_bytes), path, cure).replace("\ufeff", "")
        self._name, self._lines = str(path), StringIO(text, newline="")
        top = list(islice(self._lines, HEADER_WITHIN))
        self._above, self._separator, self.header = _header(top, expected, path)
        self.title_lines = sum(
            bool(line.strip(SEPARATORS + " \r\n")) for line in top[: self._above]
        )
        self.header_place = f"{path}, line {self._above + 1}"

    def rows(self, columns: Collection[int], needed: int) -> Iterator[tuple[str, list[str]]]:
        """Each row's place, and its cells in these `columns`. It may end after the `needed` one."""
        self._lines.seek(0)
        header, separator = self.header, self._separator
        lines = islice(self._lines, self._above, None)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            first = reader.line_num + 1
            place = f"{self._name}, line {self._above + first}"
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
            if reader.line_num > first:
                read = (written[column] for column in columns if column < len(written))
                if any(separator in cell and {"\n", "\r"} & {*cell} for cell in read):
                    raise TempreError(f"{place}: a cell runs over several rows; check its quotes")
            yield place, [cells[column] if column < len(cells) else "" for column in columns]


def column_name(cell: str) -> str:
    """`Source start` is `source_start`."""
    return type_name(cell).lower()


def _header(lines: list[str], expected: Sequence[str], path: Path) -> tuple[int, str, list[str]]:
    """The lines above it, the separator and the names."""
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
        raise TempreError(f"{path}: no header with the columns {', '.join(expected)}")
    return max(readings, key=lambda each: len({*map(column_name, each[2])} & {*expected}))


def _unguard(cell: str) -> str:
    if not cell.startswith("'"):
        return cell
    from tempre.core.tables import FORMULA  # It loads pandas, which a dry run does without.

    return cell[1:] if FORMULA.match(cell[1:]) else cell
