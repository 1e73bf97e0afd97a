"""A list of the pairs to ask: a sheet, or the XML file that Kougia et al. publish for i2b2."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from tempre.core.documents import Document, Mention
from tempre.core.name_lookup import by_name, find, find_document
from tempre.corpora.common.files import MAX_FILE_BYTES
from tempre.corpora.common.safe_xml import in_lower_case, read_xml
from tempre.corpora.common.sheets import SHEETS, read_sheets
from tempre.corpora.common.tally import OTHER_WORKSHEET
from tempre.corpora.common.workbooks import OTHER_WORKBOOKS
from tempre.corpora.i2b2 import is_same_text
from tempre.errors import TempreError
from tempre.pairs.candidates import Ends, in_text_order
from tempre.util.files import opening

COLUMNS = ("document", "source", "target")
NO_PAIR = {
    "sheet": "the ids of a note of this split and of two of its mentions in each row",
    "XML": "a <Report filename> for a note of this split, with <Pair fromID toID> inside",
}

Item = TypeVar("Item", Document, Mention)


class _End(NamedTuple):
    """One mention of a listed pair: its id, and its words if the list gives them."""

    id: str
    text: str | None = None


Listed = tuple[str, list[tuple[_End, _End]]]
"""A note's name, with some of its pairs."""


def read_pair_list(
    path: Path, documents: Sequence[Document], left_out: Counter[str]
) -> dict[str, set[Ends]]:
    """Read a list of pairs, and return them in text order for each document that it names.

    `left_out` counts what was skipped, by reason.
    """
    is_sheet = path.suffix.lower() in SHEETS + OTHER_WORKBOOKS
    with opening(path):
        written = list(_from_sheets(path, left_out) if is_sheet else _from_xml(path))
    known = _by_id(documents)
    mentions = {document.id: _by_id(document.mentions) for document in documents}
    listed: dict[str, set[Ends]] = {}
    for name, pairs in written:
        document = find_document(name, known)
        if document is None:
            left_out["pair of a note that is not in the dataset"] += len(pairs)
            continue
        own = listed.setdefault(document.id, set())
        for pair in pairs:
            one, other = (_mention(end, mentions[document.id], document) for end in pair)
            if one is None or other is None or one is other:
                left_out["pair with an unknown id, another text, or one mention twice"] += 1
            elif (ends := in_text_order(one, other)) in own:
                left_out["repeated pair"] += 1
            else:
                own.add(ends)
    if not any(listed.values()):
        expected = NO_PAIR["sheet" if is_sheet else "XML"]
        raise TempreError(f"{path}: no pair fits the dataset's notes; expected {expected}")
    if unlisted := len(documents) - len(listed):
        left_out["note that the list does not name"] = unlisted
    return listed


def _from_xml(path: Path) -> Iterator[Listed]:
    """Yield each note's name and pairs from an XML list of `Report` and `Pair` elements."""
    for report in in_lower_case(read_xml(path)).iter("report"):
        pairs = []
        for pair in report.iter("pair"):
            source = _End(pair.get("fromid", "").strip(), pair.get("fromtext"))
            target = _End(pair.get("toid", "").strip(), pair.get("totext"))
            pairs.append((source, target))
        yield report.get("filename", "").strip(), pairs


def _from_sheets(path: Path, left_out: Counter[str]) -> Iterator[Listed]:
    """Yield the note's name and the pair in each row of a CSV file or a workbook.

    Only the ids are read, since a spreadsheet may have changed words such as dates.
    """
    sheets, unread = read_sheets(path, COLUMNS, MAX_FILE_BYTES)
    if unread:
        left_out[OTHER_WORKSHEET] += unread
    for sheet in sheets:
        names = sheet.names
        if any(names.count(name) != 1 for name in COLUMNS):
            raise TempreError(
                f"{sheet.header_place}: the header needs each of the columns {', '.join(COLUMNS)} "
                "exactly once"
            )
        columns = list(map(names.index, COLUMNS))
        for _, (document, source, target) in sheet.rows(columns, needed=max(columns)):
            yield document, [(_End(source), _End(target))]


def _by_id(items: Iterable[Item]) -> dict[str, Item]:
    """Index documents or mentions by id, also in lower case and without leading zeros if unique.

    A spreadsheet removes such zeros.
    """
    named = {item.id: item for item in items}
    numbers = {id: id.lstrip("0") or "0" for id in named if id.isdecimal()}
    counts = Counter(numbers.values())
    shortened = {number: named[id] for id, number in numbers.items() if counts[number] == 1}
    return shortened | by_name(named.items())


def _mention(end: _End, mentions: dict[str, Mention], document: Document) -> Mention | None:
    """Return the mention that a list names, or None if its id is unknown or its text differs.

    The text is compared, since the same ids occur in every note and every release.
    """
    mention, text = find(end.id, mentions), end.text
    if mention and text and document.text and not is_same_text(text, document.surface(mention)):
        return None
    return mention
