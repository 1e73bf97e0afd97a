"""Whether relations fit one timeline, and the intervals of that timeline.

No relation compares a beginning with a finish, and an interval that shares one end with another
can be stretched past it without changing any relation. So only simultaneous mentions need to tie,
and a labelling is consistent exactly when both orders are. A vague pair is in neither order.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from typing import TypeVar

from tempre.core.relations import NO_LATER, Interval, Relation
from tempre.util.partitions import representatives

BEGIN, FINISH = ENDS = (0, 1)

M = TypeVar("M", bound=Hashable)

COMPARISONS = {
    relation: [(relation in no_later, relation.inverse in no_later) for no_later in NO_LATER]
    for relation in Relation
}
"""For each end, whether the first mention's is no later than the second's, and the reverse."""
STEPS: dict[Relation | None, list[tuple[int, bool]]] = {
    relation: [(end, is_forward) for end, (is_forward, _) in enumerate(comparisons)]
    for relation, comparisons in COMPARISONS.items()
    if relation is not Relation.SIMULTANEOUS
}
"""For each end of two mentions that do not tie, whether the first one's is the earlier."""


def realise(labelling: Mapping[tuple[M, M], Relation | None]) -> dict[M, Interval] | None:
    """Return intervals that have these relations, or None if no timeline has them.

    Each end is as early as it can be. Enforcement and the scores both test timelines with this.
    """
    alone = zip(dict.fromkeys(chain.from_iterable(labelling)), strict=True)
    tied = (pair for pair, relation in labelling.items() if relation is Relation.SIMULTANEOUS)
    same = representatives(chain(alone, tied))
    points = {mention: 2 * number for number, mention in enumerate({*same.values()})}
    begin = {mention: points[same[mention]] for mention in same}
    onward: list[list[int]] = [[] for _ in range(2 * len(points))]
    for point in points.values():
        onward[point + BEGIN].append(point + FINISH)
    for (source, target), relation in labelling.items():
        first, second = begin[source], begin[target]
        for end, is_forward in STEPS.get(relation, ()):
            earlier, later = (first, second) if is_forward else (second, first)
            onward[earlier + end].append(later + end)
    times = _earliest_times(onward)
    if len(times) < len(onward):
        return None
    return {mention: (times[own + BEGIN], times[own + FINISH]) for mention, own in begin.items()}


def _earliest_times(onward: Sequence[Sequence[int]]) -> dict[int, int]:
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
