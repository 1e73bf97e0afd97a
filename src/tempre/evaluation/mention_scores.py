"""Scores of mentions that a system has found itself, and of its relations between them.

Counts have a row for each note: how many were right, how many were found, and how many gold has.
"""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tempre.core.documents import Document, Mention, Span
from tempre.core.relations import READINGS, Label
from tempre.core.tables import PAIR
from tempre.evaluation.f1 import Array, f1, for_f1, measures
from tempre.evaluation.uncertainty import interval
from tempre.pairs.gold import gold_pairs

Triple = tuple[tuple[Span, ...], tuple[Span, ...], Label]


def count_spans(gold: Sequence[Document], found: Sequence[Document]) -> Array:
    """Count each note's right, found and gold mentions.

    A mention is right if gold has one of its kind at exactly its offsets.
    """
    rows = []
    for true, said in zip(gold, found, strict=True):
        true_spans = {(mention.spans, mention.kind) for mention in true.mentions}
        said_spans = {(mention.spans, mention.kind) for mention in said.mentions}
        rows.append((len(true_spans & said_spans), len(said_spans), len(true_spans)))
    return np.array(rows, dtype=float)


def count_overlaps(gold: Sequence[Document], found: Sequence[Document]) -> Array:
    """Count each note's right, found and gold mentions leniently.

    A mention is right if it overlaps one of its kind in gold that no earlier one has taken.
    """
    rows = []
    for true, said in zip(gold, found, strict=True):
        free = sorted({(mention.end, mention.start, mention.kind) for mention in true.mentions})
        in_gold = len(free)
        for mention in said.mentions:
            for place in range(bisect_right(free, (mention.start + 1,)), len(free)):
                _, start, kind = free[place]
                if start < mention.end and kind == mention.kind:
                    del free[place]
                    break
        rows.append((in_gold - len(free), len(said.mentions), in_gold))
    return np.array(rows, dtype=float)


def count_triples(
    gold: Sequence[Document], found: Sequence[Document], predictions: pd.DataFrame
) -> Array:
    """Count each note's right, predicted and gold relations between found mentions.

    A relation is right if gold has its label between mentions at exactly the same offsets.

    `predictions` names the mentions by their ids in `found`.
    """
    mentions = {}
    for document in found:
        mentions[document.id] = {mention.id: mention for mention in document.mentions}
    said: dict[str, set[Triple]] = {note.id: set() for note in found}
    for note, source, target, relations in predictions[[*PAIR, "relations"]].to_numpy():
        ends = mentions[note][source], mentions[note][target]
        said[note].update(_triple(*ends, READINGS[name].coarse) for name in relations)
    rows = []
    for document in gold:
        true: set[Triple] = set()
        for pair in gold_pairs(document):
            true.update(_triple(pair.source, pair.target, label) for label in pair.labels)
        rows.append((len(true & said[document.id]), len(said[document.id]), len(true)))
    return np.array(rows, dtype=float)


def with_interval(counts: Array) -> dict[str, float | None]:
    """Return precision, recall and F1 with its 95% interval, from each note's counts."""
    low, high = interval(for_f1(counts), f1)
    _, found, gold = map(int, counts.sum(axis=0))
    return {**measures(counts), "f1_low": low, "f1_high": high, "found": found, "gold": gold}


def _triple(source: Mention, target: Mention, label: Label) -> Triple:
    """Return a relation as two spans in text order and a label, whatever its direction."""
    if target.spans < source.spans:
        return target.spans, source.spans, label.inverse
    return source.spans, target.spans, label
