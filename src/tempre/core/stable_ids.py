"""Names for a note and its mentions that follow from its content, and not from the corpus's ids.

They seed every random choice about a note. An annotation tool that numbers everything anew with
each export therefore changes no prompt and no training.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple
from unicodedata import normalize

from tempre.core.documents import Document, spell_spans
from tempre.util.digests import digest


class StableIds(NamedTuple):
    document: str
    mentions: Mapping[str, str]
    """Maps each mention's id in the corpus to its stable id."""


IdsOf = Callable[[Document], StableIds]


def ids_by_content(document: Document) -> StableIds:
    """Name a note by its text, and a mention by its spans."""
    seen = Counter[str]()
    mentions = {}
    for mention in document.mentions:
        spans = spell_spans(mention)
        mentions[mention.id] = f"{spans}#{seen[spans]}"
        seen[spans] += 1
    return StableIds(digest(document.text), mentions)


def digest_words(document: Document) -> str:
    """Hash a note's letters and digits, which its copy in another corpus or format shares."""
    return digest("".join(filter(str.isalnum, normalize("NFKC", document.text).casefold())))[:20]


def digest_notes(documents: Iterable[Document]) -> str:
    """Hash notes with their annotations, whatever their ids and their order."""
    return digest(sorted(map(_digest_note, documents)))


def _digest_note(document: Document) -> str:
    """Hash one note's text and annotations, whatever their ids."""
    ids = ids_by_content(document).mentions
    mentions = [(ids[each.id], each.kind, each.anchor) for each in document.mentions]
    links = {(ids[each.source], ids[each.target], str(each.relation)) for each in document.links}
    sections = [(each.start, each.end, each.annotated) for each in document.sections]
    traits = document.scheme, document.is_coarse, document.has_sentence_lines
    return digest([document.text, mentions, sorted(links), sections, traits])
