"""What every reader shares: the limits, the checks on a document, and the count of drops."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tempre.documents import Document, Link, Mention
from tempre.errors import TempreError

MAX_DOCUMENT_BYTES = 32 * 2**20
"""One XML file or one JSON line. The largest English E3C file has under 1 MiB."""


@dataclass
class Entry:
    """A document as read, with its split and what was dropped from it, by reason."""

    document: Document
    split: str | None
    place: str
    dropped: Counter[str] = field(default_factory=Counter)


def assemble(
    id: str,
    text: str,
    mentions: Iterable[Mention],
    links: Iterable[Link],
    split: str | None,
    place: str,
) -> Entry:
    """Keep the mentions that lie in the text and the links that join two of them."""
    dropped: Counter[str] = Counter()
    seen: set[str] = set()
    kept: dict[str, Mention] = {}
    for mention in mentions:
        if mention.id in seen:
            raise TempreError(f"{place}: two mentions have the id '{mention.id}'")
        seen.add(mention.id)
        if 0 <= mention.start < mention.end <= len(text):
            kept[mention.id] = mention
        else:
            dropped["mention with an empty span or one outside the text"] += 1

    joined = []
    for link in links:
        if link.source not in kept or link.target not in kept:
            dropped["link to a non-mention"] += 1
        elif link.source == link.target:
            dropped["link to itself"] += 1
        else:
            joined.append(link)
    document = Document(id, text, tuple(sorted(kept.values())), tuple(joined))
    return Entry(document, split, place, dropped)


def check_size(size: int, place: Path | str) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise TempreError(f"{place}: over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB a document")
