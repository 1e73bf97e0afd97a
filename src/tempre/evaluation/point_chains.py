"""Points in time, ordered as TempEval-3's scorer orders them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from tempre.corpora.common.closure import Reachability, members


class Chains:
    """A point has a time on one chain. Steps lead from points to those of other chains.

    A point is no later than another if a path leads there that never returns to a chain. The scorer
    tries every such path, which can take hours. Here the closure answers, and a search is needed
    only where links that contradict each other have slipped in and lead back along a chain.
    """

    def __init__(self, size: int) -> None:
        self.chain: list[int] = []
        self.time: list[int] = []
        self._points: list[int] = []
        """Of each chain. As in a closure, a set of points is a number with a bit each."""
        self._in_order: list[list[int]] = []
        """The same points, the earliest first."""
        self._onward: list[int] = []
        """For each point, those of its chain that are no earlier."""
        self._steps = [0] * size
        self._closure = Reachability(size)
        self._tangled = 0
        """Points on a cycle that passes two times of one chain."""

    def new_chain(self) -> int:
        self._points.append(0)
        self._in_order.append([])
        return len(self._points) - 1

    def add_point(self, chain: int, time: int) -> int:
        point, in_order = len(self.chain), self._in_order[chain]
        bit, time_of = 1 << point, self.time.__getitem__
        self.chain.append(chain)
        self.time.append(time)
        self._points[chain] |= bit
        # Points at the same time count as both.
        earlier = in_order[: bisect_right(in_order, time, key=time_of)]
        later = in_order[bisect_left(in_order, time, key=time_of) :]
        in_order.insert(len(earlier), point)
        self._onward.append(bit | self._onward[later[0]] if later else bit)
        for other in earlier:
            self._onward[other] |= bit
        if earlier:
            self._closure.add(earlier[-1], point)
        if later:
            self._closure.add(point, later[0])
        return point

    def add_step(self, start: int, end: int) -> None:
        if self.chain[start] == self.chain[end]:
            return
        self._steps[start] |= 1 << end
        self._closure.add(start, end)
        around = self._closure.later[start] & self._closure.earlier[start]
        if around >> end & 1 and not around & self._tangled:
            cycle = members(around)
            places = {(self.chain[point], self.time[point]) for point in cycle}
            if len(places) > len({chain for chain, _ in places}):
                self._tangled |= 1 << start

    def order(self, one: int, other: int) -> tuple[bool, bool]:
        """Whether `one` is no later than `other`, and whether `other` is no later than `one`."""
        later, earlier = self._closure.later, self._closure.earlier
        forward, backward = later[one] & earlier[other], later[other] & earlier[one]
        if (forward | backward) & self._tangled:
            return self._leads(one, other, forward), self._leads(other, one, backward)
        return forward > 0, backward > 0

    def _leads(self, start: int, end: int, between: int) -> bool:
        if not between & self._tangled:
            return bool(between)
        if self.chain[start] == self.chain[end]:
            return self.time[start] <= self.time[end]
        return self._has_path(start, end, between)

    def _has_path(self, start: int, end: int, between: int) -> bool:
        """A try has the points at which a path may enter chains, and those where it may leave."""
        tries = [(between, between)]
        while tries:
            entries, exits = tries.pop()
            if not (path := self._shortest_path(start, end, entries, exits)):
                continue
            chains = [self.chain[entry] for entry in path]
            twice = [entry for entry in path if chains.count(self.chain[entry]) > 1]
            if not twice:
                return True
            # To pass this chain once, a path enters it earlier or leaves it no earlier.
            late = self._onward[twice[0]]
            early = self._points[self.chain[twice[0]]] & ~late
            tries += [(entries, exits & ~early), (entries & ~late, exits)]
        return False

    def _shortest_path(self, start: int, end: int, entries: int, exits: int) -> list[int]:
        """The points at which it enters chains, or none."""
        entered, rounds = entries & 1 << start, []
        while entered:
            left = _union(self._onward, entered) & exits
            rounds.append((entered, left))
            if left >> end & 1:
                break
            entries, exits = entries & ~entered, exits & ~left
            entered = _union(self._steps, left) & entries
        else:
            return []
        path: list[int] = []
        for entered, left in reversed(rounds):
            exit = _leading(self._steps, left, path[-1]) if path else end
            path.append(_leading(self._onward, entered, exit))
        return path[::-1]


def _union(sets: Sequence[int], points: int) -> int:
    found = 0
    while points:
        found |= sets[point := points.bit_length() - 1]
        points ^= 1 << point
    return found


def _leading(sets: Sequence[int], points: int, target: int) -> int:
    """One of the points whose set holds the target."""
    while not sets[point := points.bit_length() - 1] >> target & 1:
        points ^= 1 << point
    return point
