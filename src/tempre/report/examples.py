"""Choosing from a run what the paper's Figures 1 and 2 show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import pandas as pd

from tempre.documents import Document, Mention
from tempre.enforce.orders import realise
from tempre.evaluation.consistency import Links, Names
from tempre.evaluation.scores import is_exact
from tempre.pairs.gold import gold_pairs
from tempre.relations import Interval, Label, Relation

NEAREST = 8
"""Of a mention's partners, those tried for a passage."""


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

    return max((p for each in documents for p in _passages(each)), key=merit, default=None)


def choose_repairs(
    gold: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame, documents: Sequence[Document]
) -> list[Repair]:
    """Where enforcement did worst and where it did best. Without documents, corners get letters."""
    truth, old, new = Links(gold, "labels"), Links(before), Links(after)

    def gain(triangle: tuple[str, tuple[str, str, str]]) -> tuple[int, object]:
        sides = zip(*(links.sides(*triangle) for links in (truth, old, new)), strict=True)
        return sum(is_right(g, now) - is_right(g, was) for g, was, now in sides), triangle

    broken = sorted((each for each in old.triangles() if not all(old.holds(*each))), key=gain)
    by_id, repairs = {document.id: document for document in documents}, []
    for name, corners in dict.fromkeys(broken[:1] + broken[-1:]):
        names = ["A", "B", "C"]
        if document := by_id.get(name):
            surfaces = {mention.id: document.surface(mention) for mention in document.mentions}
            names = [surfaces[corner] for corner in corners]
        repairs.append(Repair(names, *(each.sides(name, corners) for each in (truth, old, new))))
    return repairs


def is_right(gold: Names, relations: Names) -> bool:
    return is_exact(gold, frozenset(Relation(name).coarse for name in relations))


def _passages(document: Document) -> Iterator[Passage]:
    labels = {
        (p.source, p.target): min(p.labels) for p in gold_pairs(document) if len(p.labels) < 2
    }
    partners: dict[Mention, list[Mention]] = defaultdict(list)
    for source, target in labels:
        partners[source].append(target)
        partners[target].append(source)
    known = _fine_relations(document)
    for mention, others in partners.items():
        others = sorted(others, key=lambda other: abs(other.start - mention.start))[:NEAREST]
        for group in combinations(others, min(2, len(others))):
            own = {p: labels[p] for p in combinations(sorted((mention, *group)), 2) if p in labels}
            readings = product(*(known.get(p) or _readings(label) for p, label in own.items()))
            timelines = (realise(dict(zip(own, each, strict=True))) for each in readings)
            if intervals := next(filter(None, timelines), None):
                yield Passage(document, own, intervals)


def _fine_relations(document: Document) -> dict[tuple[Mention, Mention], list[Relation]]:
    mentions, known = {mention.id: mention for mention in document.mentions}, {}
    for link in document.links:
        if isinstance(link.relation, Relation):
            known[mentions[link.source], mentions[link.target]] = [link.relation]
            known[mentions[link.target], mentions[link.source]] = [link.relation.inverse]
    return known


def _readings(label: Label) -> list[Relation]:
    """Simultaneous first: it does not make up which mention holds the other."""
    return [relation for relation in reversed(Relation) if relation.coarse is label]
