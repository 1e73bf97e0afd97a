"""The five relations of Kougia et al. and the algebra that follows from their definitions."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from itertools import combinations, product
from typing import Literal

Interval = tuple[float, float]


class Label(StrEnum):
    """The coarse labels on which corpora are scored."""

    BEFORE = "before"
    AFTER = "after"
    OVERLAP = "overlap"

    @cached_property
    def inverse(self) -> "Label":
        return self if self is Label.OVERLAP else Label(Relation(self).inverse)

    @cached_property
    def coarse(self) -> "Label":
        return self


class Relation(StrEnum):
    """How the first mention of a pair lies in time against the second."""

    BEFORE = "before"
    AFTER = "after"
    INCLUDES = "includes"
    IS_INCLUDED = "is_included"
    SIMULTANEOUS = "simultaneous"

    @cached_property
    def inverse(self) -> "Relation":
        return _INVERSE[self]

    @cached_property
    def coarse(self) -> Label:
        return Label(self) if self in (Relation.BEFORE, Relation.AFTER) else Label.OVERLAP


Reading = Relation | Label
"""A relation, or `overlap` where a corpus or a system does not say which of its three holds."""

READINGS: dict[str, Reading] = {each.value: each for each in (*Relation, Label.OVERLAP)}

Scheme = Literal["intervals", "start-points"]
"""What a corpus's labels compare: whole intervals, or only the moments at which they start."""

SCHEME_RELATIONS: dict[Scheme, tuple[Relation, ...]] = {
    "intervals": tuple(Relation),
    "start-points": (Relation.BEFORE, Relation.AFTER, Relation.SIMULTANEOUS),
}
"""Points relate as intervals of equal length do, so `simultaneous` stands for equal starts."""

EQUAL, VAGUE = "equal", "vague"

NO_LATER = (
    frozenset({Relation.BEFORE, Relation.INCLUDES, Relation.SIMULTANEOUS}),
    frozenset({Relation.BEFORE, Relation.IS_INCLUDED, Relation.SIMULTANEOUS}),
)
"""For each end, the relations in which the first mention's is no later than the second's."""


def meanings(reading: Reading) -> list[Relation]:
    return [relation for relation in Relation if reading in (relation, relation.coarse)]


def spell(name: str, scheme: Scheme) -> str:
    """A relation or a label as readers know it. Tables store `equal` as `simultaneous`."""
    is_equal = scheme == "start-points" and name in (Relation.SIMULTANEOUS, Label.OVERLAP)
    return EQUAL if is_equal else str(name)


def finest(readings: Iterable[Reading]) -> frozenset[Reading]:
    """Beside one of its three relations, `overlap` says nothing."""
    found = frozenset(readings)
    return found if found.isdisjoint(meanings(Label.OVERLAP)) else found - {Label.OVERLAP}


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


def compose(first: Relation, second: Relation, scheme: Scheme) -> list[Relation]:
    """What i can be to k, if it is `first` to j and j is `second` to k."""
    return [third for third in SCHEME_RELATIONS[scheme] if (first, second, third) in TRANSITIVE]
