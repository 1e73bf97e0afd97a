"""The annotated pairs, each once."""

from tempre.config import Orientation
from tempre.documents import Document, Mention, Pair
from tempre.relations import Label


def gold_pairs(document: Document, orientation: Orientation = "text") -> list[Pair]:
    """Merge duplicate and inverse links. `annotated` keeps the direction of a pair's first link."""
    mentions = {mention.id: mention for mention in document.mentions}
    labels: dict[tuple[Mention, Mention], set[Label]] = {}
    for link in document.links:
        source, target, label = mentions[link.source], mentions[link.target], link.label
        if target < source if orientation == "text" else (target, source) in labels:
            source, target, label = target, source, label.inverse
        labels.setdefault((source, target), set()).add(label)
    return [Pair(*ends, frozenset(labels[ends])) for ends in sorted(labels)]
