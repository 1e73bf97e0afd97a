"""Uniqueness (c_U), transitivity (c_T), and whether a document is a possible timeline."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from statistics import fmean

import pandas as pd

from tempre.config import Solving
from tempre.enforce.documents import enforce_documents
from tempre.enforce.orders import realise
from tempre.enforce.systems import by_document
from tempre.relations import TRANSITIVE, Label, Relation
from tempre.tables import PAIR

Figures = dict[str, float | int | None]
Corners = tuple[str, str, str]
Names = frozenset[Relation | Label]

POSSIBLE = TRANSITIVE | {(a.coarse, b.coarse, c.coarse) for a, b, c in TRANSITIVE}
"""Triangles of relations, and those of labels where some relation can stand for each overlap."""


class Links:
    """The relations or labels of a table's pairs, in either direction."""

    def __init__(self, table: pd.DataFrame, column: str = "relations") -> None:
        kind = Label if column == "labels" else Relation
        self._onward: dict[tuple[str, str], dict[str, Names]] = defaultdict(dict)
        for document, source, target, words in table[[*PAIR, column]].to_numpy():
            names = frozenset(kind(word) for word in words)
            if target < source:
                source, target, names = target, source, _inverse(names)
            if names:
                self._onward[document, source][target] = names

    def between(self, document: str, source: str, target: str) -> Names:
        if target < source:
            return _inverse(self.between(document, target, source))
        return self._onward.get((document, source), {}).get(target, frozenset())

    def sides(self, document: str, corners: Corners) -> list[Names]:
        i, j, k = corners
        return [self.between(document, *pair) for pair in ((i, j), (j, k), (i, k))]

    def triangles(self) -> Iterator[tuple[str, Corners]]:
        """Each one whose three pairs have some relation, once."""
        for (document, i), from_i in self._onward.items():
            for j in from_i:
                for k in from_i.keys() & self._onward.get((document, j), {}).keys():
                    yield document, (i, j, k)

    def holds(self, document: str, corners: Corners) -> list[bool]:
        """For each combination of the three sides' relations, whether it is possible."""
        return [each in POSSIBLE for each in product(*self.sides(document, corners))]


def consistency(predictions: pd.DataFrame) -> Figures:
    """Of predictions alone. Gold labels play no part."""
    timelines = fmean(_is_timeline(own) for _, own in predictions.groupby("document"))
    return _local(predictions, "relations") | {"timelines": timelines, "undecided": 0}


def gold_consistency(gold: pd.DataFrame, time_limit: float) -> Figures:
    """An overlap is one of three relations, so it takes a search to find a timeline for gold."""
    scores = [{r: float({r.coarse} == {*labels}) for r in Relation} for labels in gold["labels"]]
    solving = Solving(solver="cp-sat", time_limit=time_limit)
    solves = enforce_documents(by_document(gold, scores), "timeline", solving, seed=0).solves
    found = solves["objective"] == solves["pairs"]
    bound = solves["objective"] / (1 - solves["gap"])
    undecided = ~found & (bound > solves["pairs"] - 0.5)
    figures = {"timelines": float(found.mean()), "undecided": int(undecided.sum())}
    return _local(gold, "labels") | figures


def _local(table: pd.DataFrame, column: str) -> Figures:
    sizes, links = table[column].map(len), Links(table, column)
    triangles = every = some = 0
    for triangle in links.triangles():
        holds = links.holds(*triangle)
        triangles, every, some = triangles + 1, every + all(holds), some + any(holds)
    return {
        "uniqueness": float((sizes == 1).mean()),
        "none": int((sizes == 0).sum()),
        "several": int((sizes > 1).sum()),
        "triangles": triangles,
        "transitivity": every / triangles if triangles else None,
        "transitivity_any": some / triangles if triangles else None,
    }


def _is_timeline(document: pd.DataFrame) -> bool:
    """Whether all that was said can be true at once, which two relations of one pair cannot."""
    rows = document[["source", "target", "relations"]].to_numpy()
    said = {(source, target): Relation(name) for source, target, names in rows for name in names}
    return all(len(names) <= 1 for *_, names in rows) and realise(said) is not None


def _inverse(names: Names) -> Names:
    return frozenset(name.inverse for name in names)
