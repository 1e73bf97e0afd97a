"""Uniqueness (c_U), transitivity (c_T), symmetry, and whether a timeline is possible.

Saying Yes to everything is symmetric too, and a random choice of one of five relations is symmetric
for a fifth of the pairs.
"""

from collections import Counter
from collections.abc import Iterator
from math import nan

import numpy as np
import pandas as pd

from tempre.core.relations import Relation
from tempre.core.tables import PAIR
from tempre.core.timelines import realise
from tempre.evaluation.link_arrays import (
    ALL_HOLD,
    ANY_HOLDS,
    BITS,
    INVERSE,
    OVERLAP,
    LinkGraph,
    Numbers,
    masks_of,
)

Figures = dict[str, float | int | None]

RELATION_OF_MASK = {BITS[each]: each for each in Relation} | {OVERLAP: Relation.SIMULTANEOUS}
ROWS_AT_ONCE = 100_000
"""The rows that are examined together. Each takes some 200 bytes in the arrays of a graph."""


def consistency(table: pd.DataFrame) -> Figures:
    """Measure the uniqueness, the transitivity and the possible timelines of a table's relations.

    An `overlap` may be any of its three relations.
    """
    figures, _ = examine(table)
    return figures


def examine(table: pd.DataFrame) -> tuple[Figures, list[str]]:
    """Return the figures of `consistency`, and the documents whose timeline is undecided.

    To place the overlaps of those documents on a timeline would take a search.
    """
    counts = Counter[str]()
    undecided = []
    for part in _in_parts(table):
        undecided += _count(LinkGraph(part), counts)
    triangles = counts["triangles"]
    figures: Figures = {
        "uniqueness": counts["one"] / len(table) if len(table) else nan,
        "none": counts["none"],
        "several": counts["several"],
        "triangles": triangles,
        "transitivity": counts["every"] / triangles if triangles else None,
        "transitivity_any": counts["some"] / triangles if triangles else None,
        "timelines": counts["timelines"] / counts["documents"] if len(table) else nan,
        "undecided": len(undecided),
    }
    return figures, undecided


def _in_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield whole documents, with about `ROWS_AT_ONCE` rows together."""
    documents, _ = pd.factorize(table["document"])
    parts = (np.bincount(documents).cumsum() // ROWS_AT_ONCE)[documents]
    for part in np.unique(parts):
        yield table.loc[parts == part, [*PAIR, "relations"]]


def _count(links: LinkGraph, counts: Counter[str]) -> list[str]:
    """Add these links to the counts, and return their undecided documents."""
    impossible = np.zeros(len(links.documents), dtype=bool)
    for sides in links.triangles():
        masks = tuple(links.masks[side] for side in sides)
        holds = ALL_HOLD[masks]
        counts.update(
            triangles=len(holds), every=int(holds.sum()), some=int(ANY_HOLDS[masks].sum())
        )
        impossible[links.document_of[links.source[sides[0][~holds]]]] = True
    impossible[links.document_of[links.source[np.bitwise_count(links.masks) > 1]]] = True
    none, one, several = np.bincount(links.sizes.clip(max=2), minlength=3).tolist()
    counts.update(none=none, one=one, several=several, documents=len(links.documents))

    undecided = []
    for document, own in enumerate(links.by_document()):
        if impossible[document]:
            continue
        is_overlap = links.masks[own] == OVERLAP
        if _fit_a_timeline(links, own):
            counts["timelines"] += 1
        elif is_overlap.any() and _fit_a_timeline(links, own[~is_overlap]):
            undecided.append(links.documents[document])
    return undecided


def _fit_a_timeline(links: LinkGraph, chosen: Numbers) -> bool:
    """Tell whether one timeline has the chosen links, with each overlap read as simultaneous."""
    pairs = zip(links.source[chosen].tolist(), links.target[chosen].tolist(), strict=True)
    relations = map(RELATION_OF_MASK.get, links.masks[chosen].tolist())
    return realise(dict(zip(pairs, relations, strict=True))) is not None


def symmetry(answered: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, float | None]:
    """Return the share of pairs whose turned pair got the inverse relations, and their number.

    `answered` holds both directions. A pair without a relation in either is not counted.
    """
    said = answered[PAIR].assign(mask=masks_of(answered))
    turned = said.rename(columns={"source": "target", "target": "source", "mask": "back"})
    both = pairs[PAIR].merge(said, on=PAIR).merge(turned, on=PAIR)
    forth, back = both.loc[(both["mask"] | both["back"]) > 0, ["mask", "back"]].to_numpy().T
    share = float(np.mean(INVERSE[forth] == back)) if len(forth) else None
    return {"symmetry": share, "symmetry_pairs": len(forth)}
