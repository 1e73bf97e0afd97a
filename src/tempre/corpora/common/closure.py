"""Reachability in a growing graph, from which the closure of a document's links follows."""

from collections.abc import Iterator, Sequence


class Reachability:
    """Tells in constant time whether a path leads from one node of a growing graph to another.

    This is a 2-hop labelling. Each node lists some of the nodes after it and some of those before
    it, and a path exists exactly if a node is listed both after its start and before its end. A new
    edge then costs as much as the smaller of its two sides, where a closure changes all of both.
    """

    def __init__(self, size: int = 0) -> None:
        self.later: list[int] = []
        self.earlier: list[int] = []
        """The nodes that each node lists after it and before it, as bit sets."""
        self.marked = 0
        """The nodes that are listed by every node that they lie before or after."""
        self._next: list[list[int]] = []
        self._previous: list[list[int]] = []
        for _ in range(size):
            self.add_node()

    def add_node(self) -> int:
        """Add a node without edges, and return its number."""
        node = len(self.later)
        self.later.append(bit := 1 << node)
        self.earlier.append(bit)
        self._next.append([])
        self._previous.append([])
        return node

    def leads(self, start: int, end: int) -> bool:
        """Tell whether a directed path leads from `start` to `end`."""
        return bool(self.later[start] & self.earlier[end])

    def add(self, start: int, end: int) -> bool:
        """Add an edge unless a path already joins its ends, and tell whether it was added."""
        later, earlier, onward, back = self.later, self.earlier, self._next, self._previous
        if later[start] & earlier[end]:
            return False
        onward[start].append(end)
        back[end].append(start)
        if self.marked:
            _spread(later[end] & self.marked, start, later, back)
            _spread(earlier[start] & self.marked, end, earlier, onward)
        after_start, before_start = later[start], earlier[start]
        after_end, before_end = later[end], earlier[end]
        # Both sides are updated in turn, until the smaller one is complete.
        targets, sources = [end], [start]
        while True:
            if not after_start & earlier[node := targets.pop()]:
                earlier[node] |= before_start
                targets += onward[node]
            if not targets:
                return True
            if not later[node := sources.pop()] & before_end:
                later[node] |= after_end
                sources += back[node]
            if not sources:
                return True

    def mark(self, node: int) -> None:
        """List this node in the bit sets of all its ancestors and descendants, now and later."""
        self.marked |= 1 << node
        for lists, edges in (self.later, self._previous), (self.earlier, self._next):
            reached, seen = [node], {node}
            for current in reached:
                lists[current] |= 1 << node
                reached += (new := [other for other in edges[current] if other not in seen])
                seen.update(new)

    def on_cycles_with(self, node: int) -> Iterator[int]:
        """Yield the node, and all those that lie both before and after it."""
        reached, seen, later, before = [node], {node}, self.later, self.earlier[node]
        for current in reached:
            yield current
            for other in self._next[current]:
                if other not in seen and later[other] & before:
                    seen.add(other)
                    reached.append(other)


def _spread(nodes: int, first: int, lists: list[int], edges: Sequence[Sequence[int]]) -> None:
    """Add `nodes` to the bit set of each node reached from `first`, up to those that have them."""
    reached = [first]
    for current in reached:
        if nodes & lists[current] != nodes:
            lists[current] |= nodes
            reached += edges[current]
