"""The ILP's linear relaxation, solved with only the rows that it violates.

Few of a note's triangles ever bind. The solution is often whole, which proves it best. Otherwise
it still gives a bound, and shows where to look.
"""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, product

import numpy as np

from tempre.core.relations import TRANSITIVE, Relation
from tempre.enforce.graph import Choice, Edge, Labelling, Shares, Triangle, sides
from tempre.enforce.highs import Floats, LinearProgram, Marks
from tempre.enforce.ilp import Losses
from tempre.enforce.solvers.interface import Budget, Stop, round_up

Assignment = tuple[Edge, Choice]

TOLERANCE = 1e-6
CHECK_WORK = 1e-6
"""The seconds that a slow machine takes to find the rows that one triangle violates."""
MOST_IDLE_ROUNDS, IDLE_GAIN = 5, 0.01
"""Where scores tie, new rows only lead from one equally good fraction to the next."""
PDLP_ROWS, PDLP_GAIN = 3, 1e-4
"""New rows for each edge in a round, and the share by which a round should raise the bound."""


@dataclass(frozen=True)
class RelaxedSolution:
    """A solution of the linear relaxation, with the lower bound that it proves."""

    stop: Stop
    """This is `optimal` if it ended within its budget, whether or not it is integral."""
    shares: Shares
    least_cost: float
    """No consistent labelling without the excluded choices costs less than this."""

    def rounded(self) -> Labelling:
        """Give each edge its relation with the largest value. The result may be inconsistent."""
        return {edge: max(shares, key=shares.__getitem__) for edge, shares in self.shares.items()}


class Relaxation:
    """Solves the linear relaxation by adding violated rows, which stay for later solutions.

    All solutions draw on one budget.
    """

    def __init__(
        self,
        losses: Losses,
        triangles: Sequence[Triangle],
        relations: tuple[Choice, ...],
        budget: Budget,
        seed: int,
    ) -> None:
        """A side of a triangle that is not in `losses` can take any relation for nothing."""
        self._losses = losses
        self._relations = relations
        self._work = budget.work
        self._deadline = budget.deadline
        self._rng = np.random.default_rng(seed)
        self._numbers = numbers = {edge: number for number, edge in enumerate(losses)}
        edges = []
        for triangle in triangles:
            edges.append([numbers.setdefault(side, len(numbers)) for side in sides(triangle)])

        # An edge's columns follow its random ranking, so ties fall to no relation in particular.
        ranks = self._rng.random((len(numbers), len(relations))).argsort()
        ranks[: len(losses)] = [_ranks(relations, list(ranking)) for ranking in losses.values()]
        self._columns = ranks + len(relations) * np.arange(len(numbers))[:, None]
        self._triangles = self._columns[edges].reshape(len(edges), -1)
        costs = np.zeros(ranks.shape)
        costs[: len(losses)] = [list(of_edge.values()) for of_edge in losses.values()]
        self._costs = costs
        self._linear = LinearProgram(costs)

    def solve(
        self,
        excluded: Iterable[Assignment] = (),
        enough: float = math.inf,
        most_work: float = math.inf,
    ) -> RelaxedSolution:
        """Solve the relaxation without the `excluded` choices, by the simplex method.

        It ends early once the bound is `enough`. After `most_work`, the next call goes on.
        """
        places = [
            (self._numbers[edge], self._relations.index(relation)) for edge, relation in excluded
        ]
        self._linear.close([self._columns[place] for place in places])
        stop = self._tighten(enough, spare_work=max(0, self._work - most_work))
        return self._read(self._linear, stop)

    def approximate(self, enough: float) -> RelaxedSolution:
        """Approach the bound of `solve` by a first-order method, which is sooner on dense notes."""
        linear = LinearProgram(self._costs)
        idle_rounds = 0
        while idle_rounds < MOST_IDLE_ROUNDS and round_up(linear.least_cost) < enough:
            if self._work <= 0 or time.monotonic() > self._deadline:
                return self._read(linear, "work_limit" if self._work <= 0 else "time_limit")
            earlier = linear.least_cost
            self._add_violated_rows(linear, PDLP_ROWS * len(self._numbers))
            self._work -= linear.approximate() + CHECK_WORK * len(self._triangles)
            idle_rounds += linear.least_cost <= earlier * (1 + PDLP_GAIN)
        return self._read(linear, "optimal")

    def _read(self, linear: LinearProgram, stop: Stop) -> RelaxedSolution:
        """Return a linear program's current solution and bound, by edge and relation."""
        shares = {}
        for (edge, ranking), row in zip(self._losses.items(), self._shares(linear), strict=True):
            shares[edge] = dict(zip(ranking, row.tolist(), strict=True))
        return RelaxedSolution(stop, shares, round_up(linear.least_cost))

    def _tighten(self, enough: float, spare_work: float) -> Stop:
        """Solve and add violated rows in turn, until none is left or the bound stops rising."""
        linear = self._linear
        idle_rounds = 0
        while True:
            earlier = linear.least_cost
            stop, spent = linear.solve(self._work - spare_work, self._deadline)
            self._work -= spent + CHECK_WORK * len(self._triangles)
            if stop != "optimal" or round_up(linear.least_cost) >= enough:
                return stop
            idle_rounds = idle_rounds + 1 if linear.least_cost < earlier + IDLE_GAIN else 0
            is_whole = self._shares(linear).max(axis=1).min() > 1 - TOLERANCE
            is_idle = idle_rounds > MOST_IDLE_ROUNDS and not is_whole
            if is_idle or not self._add_violated_rows(linear, len(self._numbers)):
                return stop

    def _add_violated_rows(self, linear: LinearProgram, most: int) -> bool:
        """Add the worst row of each of the most violated triangles, and tell whether any was."""
        conflicts = self._rng.permutation(_conflicts(self._relations))
        totals = linear.shares[self._triangles] @ conflicts.T
        excess = totals.max(axis=1) - 2
        violated = np.flatnonzero(excess > TOLERANCE)
        worst = violated[np.argsort(-excess[violated], kind="stable")][:most]
        if len(worst):
            linear.forbid(self._triangles[worst], conflicts[totals[worst].argmax(axis=1)])
        return len(worst) > 0

    def _shares(self, linear: LinearProgram) -> Floats:
        """Return the values of the document's own edges, each in the order of its ranking."""
        return linear.shares.reshape(self._columns.shape)[: len(self._losses)]


def _ranks(relations: Sequence[Choice], ranking: Sequence[Choice]) -> list[int]:
    """Return the place of each relation in an edge's ranking."""
    return [ranking.index(relation) for relation in relations]


@cache
def _conflicts(choices: tuple[Choice, ...]) -> Marks:
    """Return the sets of relations for a triangle's three sides, of which at most two can hold.

    These are the paper's rows, each widened as far as it stays true. They bound more tightly than
    the ILP's clauses. A row marks the relations of each side, in the order of `sides`. Vague
    is in no conflict.
    """
    relations = [*filter(None, choices)]
    subsets: list[frozenset[Relation]] = []
    for size in range(1, len(relations)):
        subsets += map(frozenset, combinations(relations, size))
    marks = []
    for first, second in product(subsets, repeat=2):
        implied = {ik for ij, jk, ik in TRANSITIVE if ij in first and jk in second}
        if ruled_out := frozenset(relations) - implied:
            conflict = first, ruled_out, second
            marks.append([choice in side for side in conflict for choice in choices])
    rows = np.array(marks)
    is_within = (rows[:, None] <= rows[None]).all(axis=2)
    return np.array(rows[is_within.sum(axis=1) == 1])
