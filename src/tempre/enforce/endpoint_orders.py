"""A labelling as two orders of the mentions: by their beginnings and by their finishes.

`core/timelines.py` tells why these two orders decide whether a labelling is consistent.
"""

from functools import cache

from tempre.core.relations import Relation
from tempre.core.timelines import COMPARISONS, ENDS
from tempre.enforce.graph import Choice, Edge, Labelling

Comparison = tuple[bool, bool]
"""Whether the first mention's end is no later than the second's, and the reverse."""


class Orders:
    """A labelling that is changed one edge at a time.

    For each end, a mention has the set of its neighbours that are no earlier, and the set of those
    that are no later. A set is a number with a bit for each mention.
    """

    def __init__(self, labelling: Labelling) -> None:
        self.labelling: Labelling = {}
        size = max(map(max, labelling), default=0) + 1
        self._onward = [[0] * size for _ in ENDS]
        self._back = [[0] * size for _ in ENDS]
        for edge, relation in labelling.items():
            self.put(edge, relation)

    def put(self, edge: Edge, relation: Choice) -> None:
        """Give an edge this relation, in place of its earlier one."""
        for each in filter(None, (self.labelling.get(edge), relation)):
            self._toggle(edge, each)
        self.labelling[edge] = relation

    def is_transitive(self) -> bool:
        """Tell whether every triangle of the labelling is transitive."""
        for (i, j), relation in self.labelling.items():
            for onward, back in zip(self._onward, self._back, strict=True) if relation else ():
                if (onward[i] & back[j] and not onward[i] >> j & 1) or (
                    onward[j] & back[i] and not onward[j] >> i & 1
                ):
                    return False
        return True

    def open_to(self, edge: Edge, far: bool) -> set[Choice]:
        """Return the relations that an edge can take while the labelling stays consistent.

        With `far`, all cycles count, and otherwise only the edge's triangles.
        """
        relations: set[Choice] = {*COMPARISONS}
        for end in ENDS:
            for implied in self._implied(edge, end, far):
                relations &= _fitting(implied, end)
        return {*relations, None}

    def _toggle(self, edge: Edge, relation: Relation) -> None:
        """Add an edge's relation to the sets of neighbours, or remove it if it is there."""
        i, j = edge
        for end, (is_forward, is_backward) in enumerate(COMPARISONS[relation]):
            if is_forward:
                self._onward[end][i] ^= 1 << j
                self._back[end][j] ^= 1 << i
            if is_backward:
                self._onward[end][j] ^= 1 << i
                self._back[end][i] ^= 1 << j

    def _implied(self, edge: Edge, end: int, far: bool) -> set[Comparison]:
        """Return what the other edges say of one end. Around a vague edge, they may disagree."""
        i, j = edge
        if relation := self.labelling[edge]:
            comparison = COMPARISONS[relation][end]
            earlier, later = edge if comparison[0] else (j, i)
            return {comparison} if self._leads(end, earlier, later, far) else set()
        if far:
            return {(self._leads(end, i, j, far), self._leads(end, j, i, far))} - {(False, False)}
        onward, back = self._onward[end], self._back[end]
        forward, backward = onward[i] & back[j], onward[j] & back[i]
        ways = {
            (True, True): forward & backward,
            (True, False): forward & ~backward,
            (False, True): backward & ~forward,
        }
        return {comparison for comparison, mentions in ways.items() if mentions}

    def _leads(self, end: int, i: int, j: int, far: bool) -> bool:
        """Tell whether i's end is no later than j's through one other mention, or any if `far`."""
        onward, goal = self._onward[end], self._back[end][j]
        seen = 1 << i | 1 << j
        reached = onward[i] & ~seen
        while far and reached and not reached & goal:
            seen |= reached
            mentions, reached = reached, 0
            while mentions:
                reached |= onward[mention := mentions.bit_length() - 1]
                mentions ^= 1 << mention
            reached &= ~seen
        return bool(reached & goal)


@cache
def _fitting(comparison: Comparison, end: int) -> frozenset[Relation]:
    """Return the relations in which two mentions' beginnings, or finishes, compare like this."""
    return frozenset(each for each in Relation if COMPARISONS[each][end] == comparison)
