"""The five relations of Kougia et al. and the algebra that follows from their definitions."""

from enum import StrEnum
from itertools import combinations, product

Interval = tuple[int, int]


class Label(StrEnum):
    """The coarse labels on which corpora are scored."""

    BEFORE = "before"
    AFTER = "after"
    OVERLAP = "overlap"

    @property
    def inverse(self) -> "Label":
        return {Label.BEFORE: Label.AFTER, Label.AFTER: Label.BEFORE}.get(self, self)


class Relation(StrEnum):
    """How the first mention of a pair lies in time against the second."""

    BEFORE = "before"
    AFTER = "after"
    INCLUDES = "includes"
    IS_INCLUDED = "is_included"
    SIMULTANEOUS = "simultaneous"

    @property
    def inverse(self) -> "Relation":
        return _INVERSE[self]

    @property
    def coarse(self) -> Label:
        return Label(self) if self in (Relation.BEFORE, Relation.AFTER) else Label.OVERLAP


def relate(first: Interval, second: Interval) -> Relation:
    """No beginning is compared with a finish, so `before` allows the intervals to overlap."""
    (b1, f1), (b2, f2) = first, second
    if first == second:
        return Relation.SIMULTANEOUS
    if b1 < b2 and f1 < f2:
        return Relation.BEFORE
    if b1 > b2 and f1 > f2:
        return Relation.AFTER
    return Relation.INCLUDES if b1 <= b2 and f1 >= f2 else Relation.IS_INCLUDED


# Three intervals have six ends, so six points show every way in which they can lie.
_INTERVALS = [(b, f) for b, f in combinations(range(6), 2)]
_INVERSE = {relate(i, j): relate(j, i) for i, j in product(_INTERVALS, repeat=2)}

TRANSITIVE = frozenset(
    (relate(i, j), relate(j, k), relate(i, k)) for i, j, k in product(_INTERVALS, repeat=3)
)
"""The relations (i to j, j to k, i to k) that three intervals can have at once."""
