"""Disjoint sets. Those of networkx and SciPy take longer to load than most jobs use them."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def representatives(groups: Iterable[Iterable[T]]) -> dict[T, T]:
    """Map each item to one member of its set, where groups that share an item are one set."""
    sets: dict[T, list[T]] = {}
    for group in groups:
        joined: list[T] = []
        for item in group:
            if (own := sets.get(item)) is None:
                sets[item] = joined
                joined.append(item)
            elif own is not joined:
                smaller, joined = (own, joined) if len(own) < len(joined) else (joined, own)
                joined += smaller
                for member in smaller:
                    sets[member] = joined
    return {item: members[0] for item, members in sets.items()}
