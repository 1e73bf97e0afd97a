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
        """Return the label that holds when the two mentions are swapped."""
        return self if self is Label.OVERLAP else Label(Relation(self).inverse)

    @cached_property
    def coarse(self) -> "Label":
        """Return the label itself, so that labels and relations can be used alike."""
        return self


class Relation(StrEnum):
    """The temporal relation of the first mention of a pair to the second."""

    BEFORE = "before"
    AFTER = "after"
    INCLUDES = "includes"
    IS_INCLUDED = "is_included"
    SIMULTANEOUS = "simultaneous"

    @cached_property
    def inverse(self) -> "Relation":
        """Return the relation that holds when the two mentions are swapped."""
        return _INVERSE[self]

    @cached_property
    def coarse(self) -> Label:
        """Return the label that is scored: before, after, or overlap for the other three."""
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
"""The relations of each scheme.

With start points, `simultaneous` stands for equal starts, since points relate as intervals of equal
length do.
"""

EQUAL, VAGUE = "equal", "vague"

NO_LATER = (
    frozenset({Relation.BEFORE, Relation.INCLUDES, Relation.SIMULTANEOUS}),
    frozenset({Relation.BEFORE, Relation.IS_INCLUDED, Relation.SIMULTANEOUS}),
)
"""The relations in which the first mention begins no later, and those in which it ends no later."""


def meanings(reading: Reading) -> list[Relation]:
    """Return the relations that a reading allows: three for `overlap`, and else only itself."""
    return [relation for relation in Relation if reading in (relation, relation.coarse)]


def spell(name: str, scheme: Scheme) -> str:
    """Return the name to show for a relation or a label, which is `equal` for equal start points.

    Tables store `equal` as `simultaneous`.
    """
    is_equal = scheme == "start-points" and name in (Relation.SIMULTANEOUS, Label.OVERLAP)
    return EQUAL if is_equal else str(name)


def finest(readings: Iterable[Reading]) -> frozenset[Reading]:
    """Return the readings without `overlap` if one of its three finer relations is among them."""
    found = frozenset(readings)
    return found if found.isdisjoint(meanings(Label.OVERLAP)) else found - {Label.OVERLAP}


def relate(first: Interval, second: Interval) -> Relation:
    """Return the relation of the first interval to the second.

    No beginning is compared with a finish, so `before` allows the intervals to overlap.
    """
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
    """Return the relations that i can have to k, if i is `first` to j and j is `second` to k."""
    return [third for third in SCHEME_RELATIONS[scheme] if (first, second, third) in TRANSITIVE]
