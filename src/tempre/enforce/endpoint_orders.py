"""A labelling as two orders of the mentions: by their beginnings and by their finishes.

No relation compares a beginning with a finish, and an interval that shares one end with another
can be stretched past it without changing any relation. So only simultaneous mentions need to tie,
and a labelling is consistent exactly when both orders are.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

import networkx as nx

from tempre.core.relations import NO_LATER, Interval, Relation
from tempre.enforce.document_graph import Edge, Labelling

BEGIN, FINISH = ENDS = (0, 1)

M = TypeVar("M", bound=Hashable)


def realise(
    labelling: Mapping[tuple[M, M], Relation], close_gaps: bool = False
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
        if relation is not Relation.SIMULTANEOUS:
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

    def put(self, edge: Edge, relation: Relation) -> None:
        self.labelling[edge] = relation
        for end, onward in enumerate(self._onward):
            for (i, j), seen in ((edge, relation), (edge[::-1], relation.inverse)):
                onward[i].discard(j)
                if seen in NO_LATER[end]:
                    onward[i].add(j)

    def is_transitive(self) -> bool:
        for edge in self.labelling:
            for i, j in (edge, edge[::-1]):
                for end in ENDS:
                    if not self._steps(end, i, j) and self._leads(end, i, j, far=False):
                        return False
        return True

    def open_to(self, edge: Edge, far: bool) -> set[Relation]:
        """What an edge of a consistent labelling can become, given its triangles or all cycles."""
        relations = set(Relation)
        for end in ENDS:
            i, j = edge if self._steps(end, *edge) else edge[::-1]
            if self._leads(end, i, j, far):
                now = _comparison(self.labelling[edge], end)
                relations = {
                    relation for relation in relations if _comparison(relation, end) == now
                }
        return relations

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


def _comparison(relation: Relation, end: int) -> tuple[bool, bool]:
    return relation in NO_LATER[end], relation.inverse in NO_LATER[end]
