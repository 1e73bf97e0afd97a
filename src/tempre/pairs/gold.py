"""The annotated pairs, each once."""

from collections.abc import Iterable
from functools import cache

from tempre.config.dataset import Orientation
from tempre.core.documents import Document, Mention, Pair
from tempre.core.relations import Reading, Relation, finest

ALWAYS_VAGUE = ("omnitemp", "timeml")
"""The formats whose labels have vague, even where a copy or a sample of a corpus has none."""


def has_vague(documents: Iterable[Document], format: str) -> bool:
    """Tell whether vague is among a corpus's labels, so that enforcement may keep it."""
    links = (link for document in documents for link in document.links)
    return format in ALWAYS_VAGUE or any(link.relation is None for link in links)


def gold_pairs(document: Document, orientation: Orientation = "text") -> list[Pair]:
    """Return a note's annotated pairs with their relations, each once and sorted by position."""
    return sorted(as_annotated(document, orientation))


def as_annotated(document: Document, orientation: Orientation) -> list[Pair]:
    """Return a note's gold pairs in the order of their first links, with repeated links merged.

    The orientation `text` puts the earlier mention first, and `annotated` keeps the first link's
    direction.
    """
    mentions = {mention.id: mention for mention in document.mentions}
    relations: dict[tuple[str, str], frozenset[Reading]] = {}
    for source, target, relation in document.links:
        is_late = mentions[target] < mentions[source]
        must_turn = is_late if orientation == "text" else (target, source) in relations
        if must_turn:
            source, target = target, source
            relation = relation and relation.inverse
        relations[source, target] = _add_relation(relations.get((source, target)), relation)
    return [
        Pair(mentions[source], mentions[target], found)
        for (source, target), found in relations.items()
    ]


def contains_links(document: Document) -> list[tuple[Mention, Mention]]:
    """Return a note's gold containment links, each as (container, contained mention)."""
    links = []
    for source, target, relations in gold_pairs(document):
        if Relation.INCLUDES in relations:
            links.append((source, target))
        if Relation.IS_INCLUDED in relations:
            links.append((target, source))
    return links


@cache
def _add_relation(found: frozenset[Reading] | None, relation: Reading | None) -> frozenset[Reading]:
    """Add a relation to a pair's relations, and drop `overlap` if a finer one is among them."""
    return finest(filter(None, [*(found or ()), relation]))
