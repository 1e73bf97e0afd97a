"""What is known of the order of a note's beginnings and finishes, among the days of the calendar.

Enforcement lets `before` overlap, so it cannot know that nothing lies within both 2015 and 2021.
Here the first and last day of each written date are points too, which settles that.
"""

from collections.abc import Iterable, Mapping
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tempre.core.relations import NO_LATER, Relation
from tempre.core.timelines import BEGIN, ENDS, FINISH
from tempre.enforce.graph import Choice
from tempre.timeline.written_dates import WrittenDate


class Boundary(NamedTuple):
    """Where a written date begins or finishes. Boundaries sort in the order of time."""

    day: date
    end: int
    rank: int
    """A tie-breaker that makes the longer of two dates with a shared boundary include the other."""

    @classmethod
    def both(cls, written: WrittenDate) -> tuple["Boundary", "Boundary"]:
        """Return the boundaries at which a written date begins and finishes."""
        days = (written.last - written.first).days
        return cls(written.first, BEGIN, -days), cls(written.last, FINISH, days)


class DatedOrder:
    """A partial order of the mentions' start and end points, and of a note's written dates.

    It starts with the dates, and takes only relations that agree with all that it holds.
    """

    def __init__(self, mentions: Iterable[str], dates: Mapping[str, WrittenDate]) -> None:
        self._calendar = sorted({each for own in dates.values() for each in Boundary.both(own)})
        boundaries = {boundary: point for point, boundary in enumerate(self._calendar)}
        self._begins = {id: len(boundaries) + 2 * number for number, id in enumerate(mentions)}
        self._no_later = np.eye(len(boundaries) + 2 * len(self._begins), dtype=bool)
        """For each two points, whether the first is known to be no later than the second."""
        self._chain(*boundaries.values())
        for begin in self._begins.values():
            self._chain(begin + BEGIN, begin + FINISH)
        for id, written in dates.items():
            first, last = (boundaries[each] for each in Boundary.both(written))
            begin, finish = (self._begins[id] + end for end in ENDS)
            if written.extent == "whole":
                self._chain(first, begin, first)
                self._chain(last, finish, last)
            else:
                self._chain(first, begin, finish, last)

    def allows(self, source: str, target: str, relation: Choice) -> bool:
        """Tell whether a relation between two mentions agrees with the order known so far.

        Vague (None) is allowed unless only one relation is left.
        """
        if relation is None:
            return sum(self.allows(source, target, each) for each in Relation) > 1
        for end in ENDS:
            i, j = self._begins[source] + end, self._begins[target] + end
            forward, backward = self._no_later[i, j], self._no_later[j, i]
            if relation is Relation.SIMULTANEOUS:
                if forward != backward:
                    return False
            elif backward if relation in NO_LATER[end] else forward:
                return False
        return True

    def add(self, source: str, target: str, relation: Relation) -> None:
        """Add a relation between two mentions to the order. `allows` must have accepted it."""
        for end in ENDS:
            i, j = self._begins[source] + end, self._begins[target] + end
            if relation in NO_LATER[end]:
                self._chain(i, j)
            if relation.inverse in NO_LATER[end]:
                self._chain(j, i)

    def days(self, id: str) -> tuple[date | None, date | None]:
        """Return the earliest day on which a mention can begin, and the latest of its finish."""
        begin, boundaries = self._begins[id], len(self._calendar)
        earlier = np.flatnonzero(self._no_later[:boundaries, begin + BEGIN])
        later = np.flatnonzero(self._no_later[begin + FINISH, :boundaries])
        earliest = self._calendar[earlier[-1]].day if len(earlier) else None
        return earliest, self._calendar[later[0]].day if len(later) else None

    def intervals(self) -> dict[str, tuple[int, int]]:
        """Return integer start and end points for each mention that respect the order.

        Each point lies just before the first that follows it. With every point as early as it can
        be, a mention that nothing is known to precede would lie at the very start, however late
        those are that it precedes.
        """
        earlier = self._no_later & ~self._no_later.T
        points = np.argsort(earlier.sum(axis=0))
        times = np.zeros(len(points), int)
        for point in points:
            times[point] = times[earlier[:, point]].max(initial=-1) + 1
        for point in points[::-1]:
            if earlier[point].any():
                times[point] = times[earlier[point]].min() - 1
        ends = times.tolist()
        return {id: (ends[own + BEGIN], ends[own + FINISH]) for id, own in self._begins.items()}

    def _chain(self, *points: int) -> None:
        """Record that each point is no later than the next, and update the transitive closure."""
        for i, j in pairwise(points):
            if not self._no_later[i, j]:
                self._no_later[self._no_later[:, i]] |= self._no_later[j]
