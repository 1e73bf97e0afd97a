"""Uniqueness (c_U) and transitivity (c_T) of predictions. Gold labels play no part."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

import pandas as pd

from tempre.relations import TRANSITIVE, Relation
from tempre.tables import PAIR

Relations = frozenset[Relation]


def consistency(predictions: pd.DataFrame) -> dict[str, float | int | None]:
    sizes = predictions["relations"].map(len)
    triangles = every = some = 0
    for sides in _triangles(predictions):
        holds = [combination in TRANSITIVE for combination in product(*sides)]
        triangles, every, some = triangles + 1, every + all(holds), some + any(holds)
    return {
        "uniqueness": float((sizes == 1).mean()),
        "none": int((sizes == 0).sum()),
        "several": int((sizes > 1).sum()),
        "triangles": triangles,
        "transitivity": every / triangles if triangles else None,
        "transitivity_any": some / triangles if triangles else None,
    }


def _triangles(predictions: pd.DataFrame) -> Iterator[tuple[Relations, Relations, Relations]]:
    """The relations (i to j, j to k, i to k) of each triangle whose three pairs have some.

    Every pair is turned to run from the smaller id to the larger, so a triangle is found once.
    """
    onward: dict[tuple[str, str], dict[str, Relations]] = defaultdict(dict)
    for document, source, target, names in predictions[[*PAIR, "relations"]].to_numpy():
        relations = frozenset(map(Relation, names))
        if target < source:
            source, target, relations = target, source, frozenset(r.inverse for r in relations)
        if relations:
            onward[document, source][target] = relations
    for (document, _), from_i in onward.items():
        for j in from_i:
            from_j = onward.get((document, j), {})
            for k in from_i.keys() & from_j.keys():
                yield from_i[j], from_j[k], from_i[k]
