"""A labelling as two orders of the mentions: by their beginnings and by their finishes.

No relation compares a beginning with a finish, and an interval that shares one end with another
can be stretched past it without changing any relation. So only simultaneous mentions need to tie,
and a labelling is consistent exactly when both orders are. A vague pair is in neither order.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence, Set
from functools import cache
from itertools import chain
from typing import TypeVar

from tempre.core.relations import NO_LATER, Interval, Relation
from tempre.enforce.graph import Choice, Edge, Labelling
from tempre.util.partitions import representatives

BEGIN, FINISH = ENDS = (0, 1)

M = TypeVar("M", bound=Hashable)

Comparison = tuple[bool, bool]
"""Whether the first mention's end is no later than the second's, and the reverse."""

_COMPARISONS = {
    relation: [(relation in no_later, relation.inverse in no_later) for no_later in NO_LATER]
    for relation in Relation
}
_STEPS: dict[Choice, list[tuple[int, bool]]] = {
    relation: [(end, is_forward) for end, (is_forward, _) in enumerate(comparisons)]
    for relation, comparisons in _COMPARISONS.items()
    if relation is not Relation.SIMULTANEOUS
}
"""For each end of two mentions that do not tie, whether the first one's is the earlier."""


def realise(labelling: Mapping[tuple[M, M], Choice]) -> dict[M, Interval] | None:
    """Return intervals that have these relations, or None if no timeline has them.

    Each end is as early as it can be.
    """
    alone = ([mention] for pair in labelling for mention in pair)
    tied = (pair for pair, relation in labelling.items() if relation is Relation.SIMULTANEOUS)
    same = representatives(chain(alone, tied))
    points = {mention: 2 * number for number, mention in enumerate({*same.values()})}
    begin = {mention: points[same[mention]] for mention in same}
    onward: list[set[int]] = [set() for _ in range(2 * len(points))]
    for point in points.values():
        onward[point + BEGIN].add(point + FINISH)
    for (source, target), relation in labelling.items():
        for end, is_forward in _STEPS.get(relation, ()):
            earlier, later = (source, target) if is_forward else (target, source)
            onward[begin[earlier] + end].add(begin[later] + end)
    times = _earliest_times(onward)
    if len(times) < len(onward):
        return None
    return {mention: (times[own + BEGIN], times[own + FINISH]) for mention, own in begin.items()}


def _earliest_times(onward: Sequence[Set[int]]) -> dict[int, int]:
    """Return the longest path's length to each point, in order. Points after a cycle have none."""
    waiting = Counter(chain.from_iterable(onward))
    ready = [point for point in range(len(onward)) if point not in waiting]
    times = dict.fromkeys(ready, 0)
    for point in ready:
        for successor in onward[point]:
            waiting[successor] -= 1
            if not waiting[successor]:
                ready.append(successor)
                times[successor] = times[point] + 1
    return times


class Orders:
    """A labelling that is changed one edge at a time.

    For each end, a mention has the set of its neighbours that are no earlier, and the set of those
    that are no later. A set is a number with a bit for each mention.
    """

    def __init__(self, labelling: Labelling) -> None:
        self.labelling: Labelling = {}
        size = max(map(max, labelling), default=0) + 1
        self._onward = [[0] * size for _ in ENDS]
        self._back = [[0] * size for _ in ENDS]
        for edge, relation in labelling.items():
            self.put(edge, relation)

    def put(self, edge: Edge, relation: Choice) -> None:
        """Give an edge this relation, in place of its earlier one."""
        for each in filter(None, (self.labelling.get(edge), relation)):
            self._toggle(edge, each)
        self.labelling[edge] = relation

    def is_transitive(self) -> bool:
        """Tell whether every triangle of the labelling is transitive."""
        for (i, j), relation in self.labelling.items():
            for onward, back in zip(self._onward, self._back, strict=True) if relation else ():
                if (onward[i] & back[j] and not onward[i] >> j & 1) or (
                    onward[j] & back[i] and not onward[j] >> i & 1
                ):
                    return False
        return True

    def open_to(self, edge: Edge, far: bool) -> set[Choice]:
        """Return the relations that an edge can take while the labelling stays consistent.

        With `far`, all cycles count, and otherwise only the edge's triangles.
        """
        relations: set[Choice] = {*_COMPARISONS}
        for end in ENDS:
            for implied in self._implied(edge, end, far):
                relations &= _fitting(implied, end)
        return {*relations, None}

    def _toggle(self, edge: Edge, relation: Relation) -> None:
        """Add an edge's relation to the sets of neighbours, or remove it if it is there."""
        i, j = edge
        for end, (is_forward, is_backward) in enumerate(_COMPARISONS[relation]):
            if is_forward:
                self._onward[end][i] ^= 1 << j
                self._back[end][j] ^= 1 << i
            if is_backward:
                self._onward[end][j] ^= 1 << i
                self._back[end][i] ^= 1 << j

    def _implied(self, edge: Edge, end: int, far: bool) -> set[Comparison]:
        """Return what the other edges say of one end. Around a vague edge, they may disagree."""
        i, j = edge
        if relation := self.labelling[edge]:
            comparison = _COMPARISONS[relation][end]
            earlier, later = edge if comparison[0] else (j, i)
            return {comparison} if self._leads(end, earlier, later, far) else set()
        if far:
            return {(self._leads(end, i, j, far), self._leads(end, j, i, far))} - {(False, False)}
        onward, back = self._onward[end], self._back[end]
        forward, backward = onward[i] & back[j], onward[j] & back[i]
        ways = {
            (True, True): forward & backward,
            (True, False): forward & ~backward,
            (False, True): backward & ~forward,
        }
        return {comparison for comparison, mentions in ways.items() if mentions}

    def _leads(self, end: int, i: int, j: int, far: bool) -> bool:
        """Tell whether i's end is no later than j's through one other mention, or any if `far`."""
        onward, goal = self._onward[end], self._back[end][j]
        seen = 1 << i | 1 << j
        reached = onward[i] & ~seen
        while far and reached and not reached & goal:
            seen |= reached
            mentions, reached = reached, 0
            while mentions:
                reached |= onward[mention := mentions.bit_length() - 1]
                mentions ^= 1 << mention
            reached &= ~seen
        return bool(reached & goal)


@cache
def _fitting(comparison: Comparison, end: int) -> frozenset[Relation]:
    """Return the relations in which two mentions' beginnings, or finishes, compare like this."""
    return frozenset(each for each in Relation if _COMPARISONS[each][end] == comparison)
