"""Choosing from a run what the paper's Figures 1 and 2 show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from tempre.documents import Document, Mention
from tempre.enforce.orders import realise
from tempre.evaluation.links import ALL_HOLD, Links
from tempre.evaluation.scores import is_exact
from tempre.pairs.gold import gold_pairs
from tempre.relations import READINGS, Interval, Label, Reading, meanings
from tempre.tables import PAIR, within

NEAREST = 8
"""Of a mention's partners, those tried for a passage."""

Names = frozenset[Reading]
Triangle = tuple[str, ...]
"""A document and three of its mentions."""


@dataclass(frozen=True)
class Passage:
    document: Document
    labels: dict[tuple[Mention, Mention], Label]
    intervals: dict[Mention, Interval]


@dataclass(frozen=True)
class Repair:
    """A triangle that broke transitivity. Sides run from corner 1 to 2, 2 to 3, and 1 to 3."""

    names: list[str]
    gold: list[Names]
    before: list[Names]
    after: list[Names]


def choose_passage(documents: Sequence[Document]) -> Passage | None:
    """Three mentions with the most gold links, the most varied ones, and the least text between."""

    def merit(passage: Passage) -> tuple[int, int, int]:
        span = max(passage.intervals).start - min(passage.intervals).start
        return len(passage.labels), len({*passage.labels.values()}), -span

    return max((p for d in documents if d.text for p in _passages(d)), key=merit, default=None)


def choose_repairs(
    gold: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame, documents: Sequence[Document]
) -> list[Repair]:
    """Where enforcement did worst and where it did best. Without documents, corners get letters."""
    before = within(before, after)
    truth, old, new = _Said(gold, "labels"), _Said(before, "relations"), _Said(after, "relations")

    def gain(triangle: Triangle) -> tuple[int, Triangle]:
        sides = zip(*(said.sides(triangle) for said in (truth, old, new)), strict=True)
        return sum(is_right(g, now) - is_right(g, was) for g, was, now in sides), triangle

    broken = sorted(_broken(Links(before)), key=gain)
    by_id, repairs = {document.id: document for document in documents if document.text}, []
    for triangle in dict.fromkeys(broken[:1] + broken[-1:]):
        names = ["A", "B", "C"]
        if document := by_id.get(triangle[0]):
            surfaces = {mention.id: document.surface(mention) for mention in document.mentions}
            names = [surfaces[corner] for corner in triangle[1:]]
        repairs.append(Repair(names, *(said.sides(triangle) for said in (truth, old, new))))
    return repairs


def is_right(gold: Names, relations: Names) -> bool:
    return is_exact(gold, frozenset(each.coarse for each in relations))


class _Said:
    def __init__(self, table: pd.DataFrame, column: str) -> None:
        self._names: dict[tuple[str, str, str], Names] = {}
        for document, source, target, words in table[[*PAIR, column]].to_numpy():
            names = frozenset(READINGS[word] for word in words)
            self._names[document, source, target] = names
            self._names[document, target, source] = frozenset(name.inverse for name in names)

    def sides(self, triangle: Triangle) -> list[Names]:
        document, i, j, k = triangle
        return [self._names.get((document, *ends), Names()) for ends in ((i, j), (j, k), (i, k))]


def _broken(links: Links) -> Iterator[Triangle]:
    for ij, jk, ik in links.triangles():
        is_broken = ~ALL_HOLD[links.masks[ij], links.masks[jk], links.masks[ik]]
        corners = links.source[ij], links.target[ij], links.target[jk]
        for own in np.stack(corners, axis=1)[is_broken].tolist():
            yield links.documents[links.document_of[own[0]]], *sorted(links.names(own))


def _passages(document: Document) -> Iterator[Passage]:
    known = {
        (p.source, p.target): r
        for p in gold_pairs(document)
        if len(p.relations) == 1
        for r in p.relations
    }
    labels = {ends: reading.coarse for ends, reading in known.items()}
    partners: dict[Mention, list[Mention]] = defaultdict(list)
    for source, target in labels:
        partners[source].append(target)
        partners[target].append(source)
    for mention, others in partners.items():
        others = sorted(others, key=lambda other: abs(other.start - mention.start))[:NEAREST]
        for group in combinations(others, min(2, len(others))):
            own = {p: labels[p] for p in combinations(sorted((mention, *group)), 2) if p in labels}
            # Simultaneous first: it does not make up which mention holds the other.
            readings = product(*(meanings(known[ends])[::-1] for ends in own))
            timelines = (realise(dict(zip(own, each, strict=True))) for each in readings)
            if intervals := next(filter(None, timelines), None):
                yield Passage(document, own, intervals)
