"""The paper's ILP, in a smaller form with the same solutions, for any solver.

Each pair has one binary for each relation, and its direction gives symmetry for free. The paper
states transitivity for every two relations and every way round a triangle, in 150 rows. The same
49 triangles remain if "no later than" is transitive for beginnings and for finishes: 12 rows.
Start points have only the first order, and 6 rows. A triangle with a vague side fulfils them all.
"""

from collections.abc import Mapping, Sequence, Set
from itertools import permutations

from tempre.core.relations import NO_LATER, Relation
from tempre.core.timelines import BEGIN, ENDS
from tempre.enforce.graph import Choice, Edge, Labelling, Triangle, sides

Losses = Mapping[Edge, Mapping[Choice, int]]
"""How far each relation's score is below the best of its edge, the preferred relation first."""


class Ilp:
    """The ILP as clauses over binaries.

    They are numbered from 0, and `~n` is the negation of `n`.
    """

    def __init__(
        self, losses: Losses, triangles: Sequence[Triangle], relations: Sequence[Choice]
    ) -> None:
        """Each loss is 0 or 1. A side that is not in `losses` takes any relation for nothing."""
        ends = ENDS if Relation.INCLUDES in relations else (BEGIN,)
        self.size = 0
        self.one_of: list[list[int]] = []
        self.any_of: list[tuple[int, int, int]] = []
        self.overruled: list[int] = []
        """The binaries that cost 1. As few of them as possible are to hold."""
        self._picks: dict[Edge, dict[Choice, int]] = {}

        no_later: dict[tuple[int, int, int], int] = {}
        no_later_or_vague: dict[tuple[int, int, int], int] = {}
        for edge in sorted({side for triangle in triangles for side in sides(triangle)}):
            picks = {relation: self._binary() for relation in losses.get(edge, relations)}
            self.one_of.append([*picks.values()])
            i, j = edge
            for end in ends:
                no_earlier = {relation.inverse for relation in NO_LATER[end]}
                for step, among in (((end, i, j), NO_LATER[end]), ((end, j, i), no_earlier)):
                    no_later[step] = no_later_or_vague[step] = self._among(picks, among)
                    if None in picks:
                        no_later_or_vague[step] = self._among(picks, {*among, None})
            if edge in losses:
                self._picks[edge] = picks
                if worse := {relation for relation, loss in losses[edge].items() if loss}:
                    self.overruled.append(self._among(picks, worse))

        for triangle in triangles:
            for i, j, k in permutations(triangle):
                for end in ends:
                    implied = no_later_or_vague[end, i, k]
                    self.any_of.append((~no_later[end, i, j], ~no_later[end, j, k], implied))

    @property
    def wishes(self) -> list[int]:
        """Return the binaries of the preferred relations, which a solver gets as hints."""
        return [next(iter(picks.values())) for picks in self._picks.values()]

    def read(self, values: Sequence[bool]) -> Labelling:
        """Return the labelling that a solver's values of the binaries stand for."""
        labelling = {}
        for edge, picks in self._picks.items():
            labelling[edge] = next(relation for relation, binary in picks.items() if values[binary])
        return labelling

    def _binary(self) -> int:
        """Add a binary variable, and return its number."""
        self.size += 1
        return self.size - 1

    def _among(self, picks: Mapping[Choice, int], relations: Set[Choice]) -> int:
        """Add and return a binary that holds when the edge has one of these relations."""
        among = self._binary()
        inside = [binary for relation, binary in picks.items() if relation in relations]
        outside = [binary for relation, binary in picks.items() if relation not in relations]
        self.one_of.append([~among, *inside])
        # Implied by the row above, but it lets a search draw the conclusion in one step.
        self.one_of.append([among, *outside])
        return among
