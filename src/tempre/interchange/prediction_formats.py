"""Which reader takes a file of predictions.

The suffix and the corpus's format decide. Where they leave two meanings, the file's parsed header
or keys do.

| Path                                 | Is read as                                            |
|--------------------------------------|-------------------------------------------------------|
| a folder, .xml .tml .ann .xmi .zip   | the corpus's format                                   |
| .parquet .pq                         | rows                                                  |
| .jsonl .ndjson .json                 | rows, or notes if they have the key `mentions`        |
| .json with the keys of neither       | the corpus's format, if that is one of `JSON_FORMATS` |
| a sheet, for a `table` corpus        | that format, unless it names the mentions by id       |
| text without a header, for `timeml`  | a link list                                           |
| any other file                       | a sheet, which must have the header of predictions    |
"""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from tempre.core.documents import Document
from tempre.core.tables import PAIR
from tempre.corpora import READERS, jsonl
from tempre.corpora.common.sheets import SHEETS, Sheet, read_sheets
from tempre.corpora.common.workbooks import OTHER_WORKBOOKS, WORKBOOKS
from tempre.corpora.table.rows import COLUMNS as TABLE_COLUMNS
from tempre.errors import TempreError
from tempre.interchange.prediction_rows import REQUIRED, column_of_key
from tempre.interchange.prediction_sheets import MAX_BYTES

CORPUS_FILES = (".xml", ".tml", ".ann", ".xmi", ".zip")
JSON_LINES = (".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")
JSON_FORMATS = ("labelstudio", "omnitemp", "uima")
"""The corpus formats whose files end in `.json`."""


class RowFormat(Enum):
    """The kinds of file that have a row for each prediction, with the ids of two mentions."""

    SHEET = auto()
    JSON_LINES = auto()
    PARQUET = auto()
    LINK_LIST = auto()


def choose_format(
    path: Path, corpus_format: str | None, documents: Sequence[Document] | None
) -> RowFormat | str:
    """Return the kind of rows that a file of predictions has, or the name of its corpus format.

    `documents` are the gold notes, or None where predictions are read without a corpus.
    """
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in CORPUS_FILES:
        if not corpus_format:
            raise TempreError(
                f"{path}: the format of these annotations is not known. Name it with --format, or "
                f"in Python give the corpus. The formats are {', '.join(READERS)}"
            )
        return corpus_format
    if suffix in PARQUET:
        return RowFormat.PARQUET
    if suffix in JSON_LINES:
        return _json_format(path, corpus_format)
    if corpus_format == "table" and documents is not None and suffix in SHEETS:
        has_ids = _names_mentions_by_id(_first_sheet(path, TABLE_COLUMNS), documents)
        return RowFormat.SHEET if has_ids else "table"
    if corpus_format == "timeml" and suffix not in WORKBOOKS + OTHER_WORKBOOKS:
        has_header = {"source", "target"} & {*_first_sheet(path, REQUIRED).names}
        return RowFormat.SHEET if has_header else RowFormat.LINK_LIST
    return RowFormat.SHEET


def _json_format(path: Path, corpus_format: str | None) -> RowFormat | str:
    """Tell notes, rows of predictions and a corpus's own JSON apart by the keys of a record."""
    keys = _record_keys(path)
    if "mentions" in keys:
        return "jsonl"
    if path.suffix.lower() != ".json" or keys >= {*PAIR}:
        return RowFormat.JSON_LINES
    if corpus_format in JSON_FORMATS:
        return corpus_format
    raise TempreError(
        f"{path}: this is not JSON Lines of predictions. Write one object on each line, with the "
        f"keys {', '.join(REQUIRED)}. A file in one of the formats {', '.join(JSON_FORMATS)} "
        "needs a corpus of that format, or --format in `tempre enforce`"
    )


def _record_keys(path: Path) -> set[str]:
    """Return the keys of the first record of JSON Lines, or none if the file has no such record."""
    with suppress(TempreError):  # The reader that is chosen reports the fault.
        _, record = next(jsonl.read_lines(path, "prediction"), ("", None))
        if isinstance(record, dict):
            return {*map(column_of_key, record)}
    return set()


def _first_sheet(path: Path, columns: Sequence[str]) -> Sheet:
    """Parse a CSV file, or the first worksheet that has the columns."""
    sheets, _ = read_sheets(path, columns, MAX_BYTES)
    return sheets[0]


def _names_mentions_by_id(sheet: Sheet, documents: Sequence[Document]) -> bool:
    """Tell whether a sheet names mentions by gold's ids, and not by their offsets or words."""
    names = sheet.names
    if "source_start" in names:
        return False
    if "source_words" in names:
        return "source" in names
    if "source" not in names:
        return True  # Its reader names the missing column.
    # Ids and words have the same header, `document,source,target,relation`, so only cells tell.
    ids = {mention.id.casefold() for document in documents for mention in document.mentions}
    rows = sheet.rows([names.index("source")], needed=0)
    return any(source.casefold() in ids for _, (source,) in rows)
