"""A document's links, reduced and closed with the results of TempEval-3's scorer.

That scorer does not compute the logical closure. It gives each new mention times on a chain, and
what it can infer later depends on those. Its scores can be had only by choosing the same times, so
the places where it departs from logic are kept, and marked.

For example, it can lose the order of a chain that is written backwards: after c BEFORE d, b BEFORE
c, a BEFORE b and z BEFORE a, it also accepts a BEFORE z. This matters most with dense gold. On the
TimeBank-Dense test links, word-order has an F1 of 0.340, where the logical closure gives 0.310.
"""

from collections.abc import Sequence
from operator import itemgetter

from tempre.core.documents import TimemlLink
from tempre.evaluation.point_chains import Chains

Ends = tuple[int, int]
"""The points at which a mention begins and finishes."""

B1, F1, B2, F2 = range(4)
RANKS = {
    "BEFORE": (0, 1, 2, 3),
    "IBEFORE": (0, 1, 1, 2),
    "INCLUDES": (0, 3, 1, 2),
    "BEGINS": (0, 1, 0, 2),
    "ENDS": (1, 2, 0, 2),
    "SIMULTANEOUS": (0, 1, 0, 1),
}
"""For each type, the ranks of the first mention's beginning and finish, and of the second's."""

DECISIVE = {
    "BEFORE": [(F1, B2)],
    "IBEFORE": [(F1, B2)],
    "INCLUDES": [(B1, B2), (F2, F1)],
    "BEGINS": [(B1, B2), (F1, F2)],
    "ENDS": [(F1, F2), (B2, B1)],
    "SIMULTANEOUS": [(B1, B2), (F1, F2)],
}
"""For each type, the points that the scorer compares, with the earlier one first."""

INVERSE = {
    "BEFORE": "AFTER",
    "IBEFORE": "IAFTER",
    "INCLUDES": "IS_INCLUDED",
    "BEGINS": "BEGUN_BY",
    "ENDS": "ENDED_BY",
}
for _type, _inverse in INVERSE.items():
    RANKS[_inverse] = (*RANKS[_type][2:], *RANKS[_type][:2])
    DECISIVE[_inverse] = [((a + 2) % 4, (b + 2) % 4) for a, b in DECISIVE[_type]]
INVERSE |= {inverse: type for type, inverse in INVERSE.items()}
RANKS["IDENTITY"], DECISIVE["IDENTITY"] = RANKS["SIMULTANEOUS"], DECISIVE["SIMULTANEOUS"]
del DECISIVE["BEGINS"]  # The scorer never infers it, and never infers from it between known ends.


def _conditions(type: str) -> list[tuple[int, int, bool]]:
    """Return the comparisons of points that must hold for a link of this type to follow."""
    ranks = RANKS[type]
    return [(a, b, ranks[a] == ranks[b]) for a, b in DECISIVE[type]]


CONDITIONS = {type: _conditions(type) for type in DECISIVE}
"""For each type, pairs of points and whether they are equal. Otherwise the first is earlier."""

RENAMED = dict.fromkeys(["DURING", "DURING_INV"], "SIMULTANEOUS")
ORIGIN, STEP = 100_000, 1_000


class Timegraph:
    """The order of a document's mentions that TempEval-3's scorer builds, one link at a time.

    One that follows from the earlier ones is left out. One that contradicts them is counted, but
    nothing is inferred from it.
    """

    def __init__(self, links: Sequence[TimemlLink]) -> None:
        if not RENAMED.keys().isdisjoint(map(itemgetter(2), links)):
            links = [(source, target, RENAMED.get(type, type)) for source, target, type in links]
        self._stated = dict.fromkeys(links)
        self._chains = Chains()
        self._ends: dict[str, Ends] = {}
        self._first: set[int] = set()
        self._last: set[int] = set()
        """The points before which, and after which, their chain may grow."""
        self._hollow: set[str] = set()
        """The mentions within which their chain may grow."""
        self.counted = [*filter(self._add, self._stated)]

    def holds(self, link: TimemlLink) -> bool:
        """Tell whether a link is stated in this graph, or follows from it."""
        if link in self._stated:
            return True
        source, target, type = link
        if source != target and (target, source, INVERSE.get(type, type)) in self._stated:
            return True
        ends, leads = self._ends, self._chains.leads
        if not (type in CONDITIONS and source in ends and target in ends):
            return False
        points = ends[source] + ends[target]
        for a, b, is_equal in CONDITIONS[type]:
            if not leads(points[a], points[b]) or leads(points[b], points[a]) != is_equal:
                return False
        return True

    def _add(self, link: TimemlLink) -> bool:
        """Take in a link, and tell whether it counts."""
        source, target, type = link
        ends = self._ends
        if source not in ends or target not in ends:
            self._add_mentions(source, target, type)
            return True
        if source == target:
            return type not in ("SIMULTANEOUS", "IDENTITY")
        if type not in CONDITIONS:
            return True
        points, leads, follows = ends[source] + ends[target], self._chains.leads, True
        for a, b, is_equal in CONDITIONS[type]:
            if leads(points[b], points[a]):
                if not (is_equal and leads(points[a], points[b])):
                    return True
            elif not leads(points[a], points[b]):
                follows = False
            elif is_equal:
                return True
        if follows:
            return False
        for a, b, is_equal in CONDITIONS[type]:
            self._chains.add_step(points[a], points[b])
            if is_equal:
                self._chains.add_step(points[b], points[a])
        return True

    def _add_mentions(self, source: str, target: str, type: str) -> None:
        """Give points to the mentions of a link, of which at least one is new."""
        ends = self._ends
        if source not in ends and target not in ends:
            self._begin_chain(source, target, type)
        elif type in RANKS and target in ends:
            ends[source] = self._place(source, target, type)
        elif type in RANKS:
            ends[target] = self._place(target, source, INVERSE.get(type, type))

    def _begin_chain(self, source: str, target: str, type: str) -> None:
        """Put two new mentions on a new chain, in the order that their link states."""
        chain = self._chains.new_chain()
        if type not in RANKS:  # The scorer puts all ends of a VAGUE link, say, at one time.
            self._ends |= dict.fromkeys([source, target], (self._chains.add_point(chain, 0),) * 2)
            return
        ranks = RANKS[type]
        for mention, (begin, finish) in {source: ranks[:2], target: ranks[2:]}.items():
            self._ends[mention] = (
                self._point(chain, ORIGIN + begin * STEP, first=begin == 0),
                self._point(chain, ORIGIN + finish * STEP, last=finish == max(ranks)),
            )
            if finish == begin + 1:
                self._hollow.add(mention)

    def _place(self, new: str, known: str, type: str) -> Ends:
        """Return the two points of a new mention that has this relation to a known one."""
        begin, finish = self._ends[known]
        if type in ("BEFORE", "IBEFORE", "AFTER", "IAFTER"):
            place = self._before if "BEFORE" in type else self._after
            ends = place(begin, finish, meets=type in ("IBEFORE", "IAFTER"))
        elif type in ("BEGINS", "ENDS", "IS_INCLUDED"):
            was_hollow = known in self._hollow
            self._hollow.discard(known)
            ends = (self._in_chain if was_hollow else self._beside_chain)(begin, finish, type)
            if not was_hollow and type != "IS_INCLUDED":
                return ends
        else:
            return self._around(begin, finish, type)
        if self._chains.chain[ends[0]] == self._chains.chain[ends[1]]:
            self._hollow.add(new)
        return ends

    def _before(self, begin: int, finish: int, meets: bool) -> Ends:
        """Create the points of a mention that lies before, or meets, the one with these ends."""
        chain, time = self._chains.chain[begin], self._chains.time[begin]
        its_chain = chain if begin in self._first else self._chains.new_chain()
        self._first.discard(begin)
        if meets:
            self._first.discard(finish)
            start = self._point(its_chain, time - STEP, first=True)
            end = self._point(chain, time, last=begin in self._last)
            self._chains.add_step(start, end)
            return start, end
        # The scorer begins every such mention at one time, so that some finish before they begin.
        start = self._point(its_chain, -STEP, first=True)
        end = self._point(its_chain, time - STEP)
        self._chains.add_step(end, begin)
        return start, end

    def _after(self, begin: int, finish: int, meets: bool) -> Ends:
        """Create the points of a mention that lies after, or is met by, the one with these ends."""
        chain, time = self._chains.chain[finish], self._chains.time[finish]
        its_chain = chain if finish in self._last else self._chains.new_chain()
        self._last.discard(finish)
        if meets:
            self._last.discard(begin)
            if its_chain == chain:
                start = self._point(its_chain, time, first=finish in self._first)
            else:
                start = finish
            end = self._point(its_chain, time + STEP, last=True)
            self._chains.add_step(start, end)
            return start, end
        start = self._point(its_chain, time + STEP)
        end = self._point(its_chain, time + 2 * STEP, last=True)
        self._chains.add_step(finish, start)
        return start, end

    def _in_chain(self, begin: int, finish: int, type: str) -> Ends:
        """Create the points of a mention within the one with these ends, on the same chain."""
        chain = self._chains.chain[begin]
        if type == "IS_INCLUDED":
            return (
                self._point(chain, self._between(begin, finish, 1, 3)),
                self._point(chain, self._between(begin, finish, 2, 3)),
            )
        middle = self._point(chain, self._between(begin, finish, 1, 2))
        if type == "BEGINS":
            return begin, middle
        return middle, self._point(chain, self._chains.time[finish], last=finish in self._last)

    def _beside_chain(self, begin: int, finish: int, type: str) -> Ends:
        """Create the points of a mention within one whose chain has no room inside it."""
        chains = self._chains
        if type == "IS_INCLUDED":
            chain = chains.new_chain()
            start = self._point(chain, self._between(begin, finish, 1, 3), first=True)
            end = self._point(chain, self._between(begin, finish, 2, 3), last=True)
        elif begin in self._last:
            start = end = self._later(begin)
        elif finish in self._first:
            self._first.discard(finish)
            start = end = self._point(chains.chain[finish], chains.time[finish] - STEP)
        else:
            start = end = self._point(chains.new_chain(), self._between(begin, finish, 1, 2))
        chains.add_step(begin, start)
        chains.add_step(end, finish)
        return begin if type == "BEGINS" else start, finish if type == "ENDS" else end

    def _around(self, begin: int, finish: int, type: str) -> Ends:
        """Return the points of a mention that covers or equals the one with these ends."""
        chains = self._chains
        if type == "BEGUN_BY":
            return begin, self._later(finish)
        if type == "ENDED_BY":
            if begin in self._first and chains.chain[begin] == chains.chain[finish]:
                self._last.discard(begin)
                sides = finish in self._first, finish in self._last
                finish = self._point(chains.chain[finish], chains.time[finish], *sides)
            return self._earlier(begin), finish
        if type != "INCLUDES":
            return begin, finish
        if begin in self._first and finish in self._last:
            return self._earlier(begin), self._later(finish)
        chain = chains.new_chain()
        start = self._point(chain, chains.time[begin] - STEP, first=True)
        end = self._point(chain, chains.time[finish] + STEP, last=True)
        chains.add_step(start, begin)
        chains.add_step(finish, end)
        return start, end

    def _earlier(self, point: int) -> int:
        """Create a point one step before this one, on its chain if that may still grow."""
        is_open = point in self._first
        self._first.discard(point)
        chain = self._chains.chain[point] if is_open else self._chains.new_chain()
        new = self._point(chain, self._chains.time[point] - STEP, first=True, last=not is_open)
        self._chains.add_step(new, point)
        return new

    def _later(self, point: int) -> int:
        """Create a point one step after this one, on its chain if that may still grow."""
        is_open = point in self._last
        self._last.discard(point)
        chain = self._chains.chain[point] if is_open else self._chains.new_chain()
        new = self._point(chain, self._chains.time[point] + STEP, first=not is_open, last=True)
        self._chains.add_step(point, new)
        return new

    def _between(self, begin: int, finish: int, parts: int, whole: int) -> int:
        """Return the time that lies `parts` of `whole` of the way from one point to another.

        Times are whole numbers, so mentions that are nested deeply enough lose their length.
        """
        time = self._chains.time
        return time[begin] + (time[finish] - time[begin]) * parts // whole

    def _point(self, chain: int, time: int, first: bool = False, last: bool = False) -> int:
        """Add a point to a chain, and note whether the chain may grow before or after it."""
        point = self._chains.add_point(chain, time)
        if first:
            self._first.add(point)
        if last:
            self._last.add(point)
        return point
