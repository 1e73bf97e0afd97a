"""A labelling as two orders of the mentions: by their beginnings and by their finishes.

No relation compares a beginning with a finish, and an interval that shares one end with another
can be stretched past it without changing any relation. So only simultaneous mentions need to tie,
and a labelling is consistent exactly when both orders are. A vague pair is in neither order.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import networkx as nx

from tempre.core.relations import NO_LATER, Interval, Relation
from tempre.enforce.document_graph import Choice, Edge, Labelling

BEGIN, FINISH = ENDS = (0, 1)

M = TypeVar("M", bound=Hashable)

Comparison = tuple[bool, bool]
"""Whether the first mention's end is no later than the second's, and the reverse."""


def realise(
    labelling: Mapping[tuple[M, M], Choice], close_gaps: bool = False
) -> dict[M, Interval] | None:
    """Intervals that have these relations, each end as early as it can be, if there are any.

    `close_gaps` then moves each end up to the first that must follow it. Otherwise a mention that
    nothing is known to precede lies at the very start, however late those are that it precedes.
    """
    same = nx.utils.UnionFind(mention for pair in labelling for mention in pair)
    for pair, relation in labelling.items():
        if relation is Relation.SIMULTANEOUS:
            same.union(*pair)
    steps = nx.DiGraph(((same[mention], BEGIN), (same[mention], FINISH)) for mention in same)
    for pair, relation in labelling.items():
        if relation and relation is not Relation.SIMULTANEOUS:
            for end in ENDS:
                earlier, later = pair if relation in NO_LATER[end] else pair[::-1]
                steps.add_edge((same[earlier], end), (same[later], end))
    try:
        generations = list(nx.topological_generations(steps))
    except nx.NetworkXUnfeasible:
        return None
    times = {point: time for time, points in enumerate(generations) for point in points}
    if close_gaps:
        for point in reversed(times):
            if following := [times[successor] for successor in steps.successors(point)]:
                times[point] = min(following) - 1
    return {
        mention: (times[same[mention], BEGIN], times[same[mention], FINISH]) for mention in same
    }


class Orders:
    """A labelling that is changed one edge at a time."""

    def __init__(self, labelling: Labelling) -> None:
        self.labelling: Labelling = {}
        self._onward: list[dict[int, set[int]]] = [defaultdict(set) for _ in ENDS]
        for edge, relation in labelling.items():
            self.put(edge, relation)

    def put(self, edge: Edge, relation: Choice) -> None:
        self.labelling[edge] = relation
        for end, onward in enumerate(self._onward):
            for (i, j), seen in ((edge, relation), (edge[::-1], relation and relation.inverse)):
                onward[i].discard(j)
                if seen in NO_LATER[end]:
                    onward[i].add(j)

    def is_transitive(self) -> bool:
        for edge, relation in self.labelling.items():
            for i, j in (edge, edge[::-1]) if relation else ():
                for end in ENDS:
                    if not self._steps(end, i, j) and self._leads(end, i, j, far=False):
                        return False
        return True

    def open_to(self, edge: Edge, far: bool) -> set[Choice]:
        """What an edge of a consistent labelling can become, given its triangles or all cycles."""
        relations = set(Relation)
        for end in ENDS:
            for implied in self._implied(edge, end, far):
                relations = {each for each in relations if _comparison(each, end) == implied}
        return {*relations, None}

    def _implied(self, edge: Edge, end: int, far: bool) -> set[Comparison]:
        """Return what the other edges say of one end. Around a vague edge, they may disagree."""
        i, j = edge
        if relation := self.labelling[edge]:
            earlier, later = edge if self._steps(end, i, j) else (j, i)
            return {_comparison(relation, end)} if self._leads(end, earlier, later, far) else set()
        if far:
            found = {(self._leads(end, i, j, far), self._leads(end, j, i, far))}
        else:
            onward = self._onward[end]
            found = {
                (k in onward[i] and j in onward[k], k in onward[j] and i in onward[k])
                for k in onward[i] | onward[j]
            }
        return found - {(False, False)}

    def _steps(self, end: int, i: int, j: int) -> bool:
        return j in self._onward[end][i]

    def _leads(self, end: int, i: int, j: int, far: bool) -> bool:
        """Whether i is no later than j by way of one other mention, or of any number."""
        onward = self._onward[end]
        seen: set[int] = {i, j}
        reached: Iterable[int] = onward[i] - seen
        while reached:
            if any(j in onward[mention] for mention in reached):
                return True
            if not far:
                break
            seen.update(reached)
            reached = set().union(*(onward[mention] for mention in reached)) - seen
        return False


def _comparison(relation: Relation, end: int) -> Comparison:
    return relation in NO_LATER[end], relation.inverse in NO_LATER[end]
