"""Choosing from a run what the paper's Figures 1 and 2 show."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from tempre.core.documents import Document, Mention
from tempre.core.relations import Interval, Label, Reading, meanings
from tempre.core.tables import PAIR
from tempre.core.timelines import realise
from tempre.evaluation.link_arrays import ALL_HOLD, SETS, LinkGraph, masks_of
from tempre.evaluation.scores import is_exact
from tempre.pairs.gold import gold_pairs

NEAREST = 8
"""So many of a mention's nearest partners are tried for a passage."""

Names = frozenset[Reading]


@dataclass(frozen=True)
class Passage:
    """A few mentions of a note with their gold labels, and intervals that fit those."""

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
    """Choose three mentions with the most gold links, the most varied, and the least between."""
    best, highest = None, (0, 0, 0)
    for document in (each for each in documents if each.text):
        for known in _linked_groups(document):
            labels = {ends: reading.coarse for ends, reading in known.items()}
            starts = [mention.start for ends in known for mention in ends]
            merit = len(labels), len({*labels.values()}), min(starts) - max(starts)
            if merit > highest and (intervals := _timeline(known)):
                best, highest = Passage(document, labels, intervals), merit
    return best


def choose_repairs(
    gold: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame, documents: Sequence[Document]
) -> list[Repair]:
    """Choose the broken triangles on which enforcement did worst and best.

    Without documents, corners get letters.
    """
    table = after[PAIR].assign(after=masks_of(after)).merge(before, on=PAIR)
    table = table.merge(gold[PAIR].assign(gold=masks_of(gold)), "left", PAIR).fillna({"gold": 0})
    links = LinkGraph(table)
    truth, new = (links.oriented(table[name].to_numpy(dtype=int)) for name in ("gold", "after"))
    gains = IS_RIGHT[truth, new] - IS_RIGHT[truth, links.masks]
    extremes = []
    for sides in map(np.array, links.triangles()):
        if (broken := sides[:, ~ALL_HOLD[tuple(links.masks[sides])]]).size:
            total = gains[broken].sum(axis=0)
            extremes += [(total[at], *broken[:, at]) for at in (total.argmin(), total.argmax())]

    by_id, repairs = {document.id: document for document in documents if document.text}, []
    for _, *own in sorted({min(extremes), max(extremes)} if extremes else ()):
        corners = [links.source[own[0]], *links.target[own[:2]]]
        names = ["A", "B", "C"]
        if document := by_id.get(links.documents[links.document_of[corners[0]]]):
            surfaces = {mention.id: document.surface(mention) for mention in document.mentions}
            names = [surfaces[corner] for corner in links.names(corners)]
        labels, was, now = (
            [Names(SETS[m]) for m in each[own]] for each in (truth, links.masks, new)
        )
        repairs.append(Repair(names, list(map(_coarse, labels)), was, now))
    return repairs


def is_right(gold: Names, relations: Names) -> bool:
    """Tell whether the relations amount to exactly one coarse label, which gold has."""
    return is_exact(_coarse(gold), _coarse(relations))


def _coarse(names: Names) -> Names:
    return frozenset(each.coarse for each in names)


IS_RIGHT = np.array([[is_right(Names(gold), Names(said)) for said in SETS] for gold in SETS], int)


def _linked_groups(document: Document) -> Iterator[dict[tuple[Mention, Mention], Reading]]:
    """Yield the gold relations among each mention and two of its nearest partners."""
    known = {
        (p.source, p.target): r
        for p in gold_pairs(document)
        if len(p.relations) == 1
        for r in p.relations
    }
    partners: dict[Mention, list[Mention]] = defaultdict(list)
    for source, target in known:
        partners[source].append(target)
        partners[target].append(source)
    for mention, others in partners.items():
        others = sorted(others, key=lambda other: abs(other.start - mention.start))[:NEAREST]
        for group in combinations(others, min(2, len(others))):
            yield {p: known[p] for p in combinations(sorted((mention, *group)), 2) if p in known}


def _timeline(known: Mapping[tuple[Mention, Mention], Reading]) -> dict[Mention, Interval] | None:
    """Return intervals that fit these gold relations, or None if there are none."""
    # Simultaneous first: it does not make up which mention holds the other.
    readings = product(*(meanings(reading)[::-1] for reading in known.values()))
    timelines = (realise(dict(zip(known, each, strict=True))) for each in readings)
    return next(filter(None, timelines), None)
