"""What follows from a document's links."""


class Reachability:
    """The transitive closure of a growing graph. A set of nodes is a number with a bit each."""

    def __init__(self, size: int) -> None:
        self._bits = [1 << node for node in range(size)]
        self.later, self.earlier = self._bits.copy(), self._bits.copy()

    def leads(self, start: int, end: int) -> bool:
        return bool(self.later[start] >> end & 1)

    def add(self, start: int, end: int) -> None:
        """Only the nodes that gain something are visited. Scoring spends most of its time here."""
        later, earlier = self.later, self.earlier
        if later[start] >> end & 1:
            return
        sources = unvisited = earlier[start] & ~earlier[end]
        targets = later[end] & ~later[start]
        bits = self._bits
        while unvisited:
            node = unvisited.bit_length() - 1
            later[node] |= targets
            unvisited ^= bits[node]
        while targets:
            node = targets.bit_length() - 1
            earlier[node] |= sources
            targets ^= bits[node]


def members(nodes: int) -> list[int]:
    found = []
    while nodes:
        found.append(node := nodes.bit_length() - 1)
        nodes ^= 1 << node
    return found
