"""Points in time, ordered as TempEval-3's scorer orders them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby

from tempre.corpora.common.closure import Reachability


class Chains:
    """A point has a time on one chain. Steps lead from points to those of other chains.

    A point is no later than another if a path leads there that never returns to a chain. The scorer
    tries every such path, which can take hours. Here the closure answers, and a search is needed
    only where links that contradict each other have slipped in and lead back along a chain. The
    closure has a marked point on each cycle that passes two times of one chain.
    """

    def __init__(self) -> None:
        self.chain: list[int] = []
        self.time: list[int] = []
        self._points: list[list[int]] = []
        """The points of each chain, with the earliest first."""
        self._steps: list[tuple[int, int]] = []
        self._closure = Reachability()
        self._search: _Search | None = None

    def new_chain(self) -> int:
        """Add an empty chain, and return its number."""
        self._points.append([])
        return len(self._points) - 1

    def add_point(self, chain: int, time: int) -> int:
        """Add a point to a chain at this time, and return its number."""
        point, others = self._closure.add_node(), self._points[chain]
        self.chain.append(chain)
        self.time.append(time)
        if not others or self.time[others[-1]] < time:
            earlier = first_later = len(others)
        else:  # Points at the same time count as both earlier and later.
            earlier = bisect_right(others, time, key=self.time.__getitem__)
            first_later = bisect_left(others, time, hi=earlier, key=self.time.__getitem__)
        if earlier:
            self._closure.add(others[earlier - 1], point)
        if first_later < len(others):
            self._closure.add(point, others[first_later])
        others.insert(earlier, point)
        return point

    def add_step(self, start: int, end: int) -> None:
        """Record that a point is no later than a point of another chain."""
        if self.chain[start] == self.chain[end]:
            return
        self._steps.append((start, end))
        closure = self._closure
        if not (closure.add(start, end) and closure.leads(end, start)):
            return
        if not closure.later[start] & closure.earlier[start] & closure.marked:
            times: dict[int, int] = {}
            for point in closure.on_cycles_with(start):
                if times.setdefault(self.chain[point], self.time[point]) != self.time[point]:
                    closure.mark(start)
                    break

    def leads(self, start: int, end: int) -> bool:
        """Tell whether `start` is no later than `end`."""
        closure = self._closure
        between = closure.later[start] & closure.earlier[end]
        if not between & closure.marked:
            return between > 0
        if self.chain[start] == self.chain[end]:
            return self.time[start] <= self.time[end]
        if not self._search:
            self._search = _Search(self.chain, self.time, self._points, self._steps, closure)
        return self._search.has_path(start, end)


class _Search:
    """Finds paths that never return to a chain, in lists that may grow between two searches.

    A set of points is a number with a bit for each.
    """

    def __init__(
        self,
        chain: Sequence[int],
        time: Sequence[int],
        points: Sequence[Sequence[int]],
        steps: Sequence[tuple[int, int]],
        closure: Reachability,
    ) -> None:
        self._closure = closure
        self._chain, self._time, self._points, self._steps = chain, time, points, steps
        self._known_steps = 0
        self._no_earlier: list[int] = []
        self._no_later: list[int] = []
        """For each point, the set of such points on its own chain."""
        self._steps_to: list[int] = []
        self._steps_from: list[int] = []

    def has_path(self, start: int, end: int) -> bool:
        """Tell whether a path leads from one point to another without returning to a chain.

        A try has the points at which a path may enter chains, and those where it may leave.
        """
        self._catch_up()
        tries = [(-1, -1)]
        while tries:
            entries, exits = tries.pop()
            if not (path := self._shortest_path(start, end, entries, exits)):
                continue
            chains = [self._chain[entry] for entry in path]
            if len({*chains}) == len(chains):
                return True
            twice = next(entry for entry in path if chains.count(self._chain[entry]) > 1)
            # To pass this chain once, a path enters it earlier or leaves it no earlier.
            late = self._no_earlier[twice]
            early = self._no_later[twice] & ~late
            tries += [(entries, exits & ~early), (entries & ~late, exits)]
        return False

    def _catch_up(self) -> None:
        """Bring the sets of points up to date with the points and steps added since the last
        search.
        """
        if new := self._chain[len(self._no_later) :]:
            for sets in (self._no_earlier, self._no_later, self._steps_to, self._steps_from):
                sets += [0] * len(new)
            for chain in {*new}:
                self._accumulate(self._points[chain], self._no_later)
                self._accumulate(self._points[chain][::-1], self._no_earlier)
        for start, end in self._steps[self._known_steps :]:
            self._steps_to[start] |= 1 << end
            self._steps_from[end] |= 1 << start
        self._known_steps = len(self._steps)

    def _accumulate(self, points: Sequence[int], sets: list[int]) -> None:
        """Give each point the set of those that come before it in the list, or have its time."""
        passed = 0
        for _, group in groupby(points, self._time.__getitem__):
            same = [*group]
            passed |= sum(1 << point for point in same)
            for point in same:
                sets[point] = passed

    def _shortest_path(self, start: int, end: int, entries: int, exits: int) -> list[int]:
        """Return the points at which the shortest path enters chains, or none if there is no path.

        It is searched from both ends.

        Each round has the points at which chains are entered, and those at which they are left.
        """
        first, last = entries & 1 << start, exits & 1 << end
        to_end = self._closure.later, self._closure.earlier[end]
        from_start = self._closure.earlier, self._closure.later[start]
        front, back = _union(self._no_earlier, first, *to_end) & exits, last
        forward, backward = [(first, front)], []
        new_entries, new_exits = entries & ~first, exits & ~front
        exits &= ~last
        while not front & back:
            if not (front and back):
                return []
            if front.bit_count() <= back.bit_count():
                entered = _union(self._steps_to, front, *to_end) & new_entries
                front = _union(self._no_earlier, entered, *to_end) & new_exits
                forward.append((entered, front))
                new_entries, new_exits = new_entries ^ entered, new_exits ^ front
            else:
                entered = _union(self._no_later, back, *from_start) & entries
                backward.append((entered, back))
                back = _union(self._steps_from, entered, *from_start) & exits
                entries, exits = entries ^ entered, exits ^ back

        path: list[int] = []
        meeting = 1 << _any(front & back)
        for entered, left in reversed(forward):
            exit = _any(left & (self._steps_from[path[-1]] if path else meeting))
            path.append(_any(entered & self._no_later[exit]))
        path.reverse()
        exit = _any(meeting)
        for entered, left in reversed(backward):
            path.append(_any(entered & self._steps_to[exit]))
            exit = _any(left & self._no_earlier[path[-1]])
        return path


def _union(sets: Sequence[int], points: int, lists: Sequence[int], goal: int) -> int:
    """Join the sets of those points that can be on the way, as their `lists` meet the goal's."""
    found = 0
    while points:
        if lists[point := points.bit_length() - 1] & goal:
            found |= sets[point]
        points ^= 1 << point
    return found


def _any(points: int) -> int:
    """Return one point of a set, the one with the highest number."""
    return points.bit_length() - 1
