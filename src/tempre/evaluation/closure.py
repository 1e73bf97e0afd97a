"""What follows from a document's links."""

from collections.abc import Iterable

Claim = tuple[int, int, int, int, bool]
"""Points a, b, c and d, where a < b and c < d or, if the last is true, a = b and c = d."""


class Reachability:
    """The transitive closure of a growing graph. A set of nodes is a number with a bit each."""

    def __init__(self, size: int) -> None:
        self.later = [1 << node for node in range(size)]
        self._earlier = self.later.copy()

    def leads(self, start: int, end: int) -> bool:
        return bool(self.later[start] >> end & 1)

    def add(self, start: int, end: int) -> None:
        # Only the nodes that gain something are visited.
        sources = self._earlier[start] & ~self._earlier[end]
        targets = self.later[end] & ~self.later[start]
        _extend(self.later, sources, targets)
        _extend(self._earlier, targets, sources)


class Timegraph:
    """Takes claims in turn, as the scorers of TempEval-3 and i2b2 do.

    One that follows from the earlier ones is left out. One that contradicts them is counted, but
    nothing is inferred from it. So two points that reach each other are equal.
    """

    def __init__(
        self, claims: Iterable[Claim], points: int, given: Iterable[tuple[int, int]]
    ) -> None:
        order = Reachability(points)
        for step in given:
            order.add(*step)
        later = self._later = order.later
        self.counted: set[Claim] = set()
        for claim in claims:
            a, b, c, d, is_equal = claim
            forward = later[a] >> b & 1, later[c] >> d & 1
            backward = later[b] >> a & 1, later[d] >> c & 1
            if forward == (1, 1) and backward == (is_equal, is_equal):
                continue
            self.counted.add(claim)
            if backward == (forward if is_equal else (0, 0)):
                for start, end in {(a, b), (c, d)}:
                    order.add(start, end)
                    if is_equal:
                        order.add(end, start)

    def verified(self, claims: set[Claim]) -> int:
        """How many of them are stated here, or follow."""
        later, points = self._later, len(self._later)
        return len(claims & self.counted) + sum(
            later[a] >> b & later[c] >> d & 1 and later[b] >> a & 1 == later[d] >> c & 1 == is_equal
            for a, b, c, d, is_equal in claims - self.counted
            if a < points > b and c < points > d
        )


def _extend(sets: list[int], nodes: int, more: int) -> None:
    while nodes:
        node = nodes.bit_length() - 1
        nodes ^= 1 << node
        sets[node] |= more
