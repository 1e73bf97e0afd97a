"""Uniqueness (c_U), transitivity (c_T), symmetry, and whether a timeline is possible.

Saying Yes to everything is symmetric too, and a random choice of one of five relations is symmetric
for a fifth of the pairs.
"""

from collections import Counter
from collections.abc import Iterator
from math import nan

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.core.relations import NO_LATER, Relation
from tempre.core.tables import PAIR
from tempre.evaluation.link_arrays import (
    ALL_HOLD,
    ANY_HOLDS,
    BITS,
    INVERSE,
    OVERLAP,
    Links,
    Numbers,
    as_mask,
    masks_of,
)

Figures = dict[str, float | int | None]

SAME = BITS[Relation.SIMULTANEOUS]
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
        undecided += _count(Links(part), counts)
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


def _count(links: Links, counts: Counter[str]) -> list[str]:
    """Add these links to the counts, and return their undecided documents."""
    impossible = np.zeros(len(links.documents), dtype=bool)
    for sides in links.triangles():
        masks = tuple(links.masks[side] for side in sides)
        holds = ALL_HOLD[masks]
        counts.update(
            triangles=len(holds), every=int(holds.sum()), some=int(ANY_HOLDS[masks].sum())
        )
        impossible[links.document_of[links.source[sides[0][~holds]]]] = True

    is_overlap = links.masks == OVERLAP
    impossible |= _contradictory(links, np.where(is_overlap, 0, links.masks))
    undecided = ~impossible & _contradictory(links, np.where(is_overlap, SAME, links.masks))
    none, one, several = np.bincount(links.sizes.clip(max=2), minlength=3).tolist()
    counts.update(none=none, one=one, several=several, documents=len(links.documents))
    counts.update(timelines=int((~impossible & ~undecided).sum()))
    return [links.documents[index] for index in np.flatnonzero(undecided)]


def _contradictory(links: Links, masks: Numbers) -> NDArray[np.bool_]:
    """Tell for each document whether its relations rule out every timeline.

    They do if a pair has two relations, or if a cycle ties two ends that must differ.

    Only simultaneous mentions need to tie; `endpoint_orders.py` gives the reason.
    """
    from scipy.sparse import coo_array, csgraph  # The jobs that only predict do without SciPy.

    faulty = np.bitwise_count(masks) > 1
    for relations in NO_LATER:
        forward = masks & as_mask(tuple(relations)) > 0
        backward = masks & as_mask(tuple(each.inverse for each in relations)) > 0
        earlier = np.concatenate([links.source[forward], links.target[backward]])
        later = np.concatenate([links.target[forward], links.source[backward]])
        size = len(links.document_of)
        steps = coo_array((np.ones(len(earlier)), (earlier, later)), shape=(size, size))
        _, tied = csgraph.connected_components(steps, connection="strong")
        faulty |= (forward != backward) & (tied[links.source] == tied[links.target])
    documents = links.document_of[links.source[faulty]]
    return np.bincount(documents, minlength=len(links.documents)) > 0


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
