"""The best consistent labelling of one document's graph, within a time limit.

The steps are: two sweeps of annealing, the linear relaxation, a first-order method where the
simplex method is slow, a short annealing guided by the fractions, branching or the solver, and a
long annealing. With equal losses on a sparse graph, the solver comes before the relaxation, and a
timeline first tries the optimum of `ilp`.

The gap is (bound - objective) / bound. The reported solver is the last that ran, or `none` if the
preferred relations were consistent or annealing alone sufficed.

A pair that prefers vague keeps it and is left out, since it constrains nothing. On a timeline, any
other vague pair still lies in some way, so each of its relations costs no more than vague does.
Only `ilp` needs vague as a choice, as the triangles around such a pair may disagree on it.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Literal

from tempre.config.enforce import Solver
from tempre.core.timelines import realise
from tempre.core.variants import Method
from tempre.enforce import solvers
from tempre.enforce.annealing import anneal
from tempre.enforce.endpoint_orders import Orders
from tempre.enforce.graph import Edge, Graph, Labelling, Shares, Triangle, sides, triangles
from tempre.enforce.ilp import Ilp, Losses
from tempre.enforce.solvers.interface import Budget, Stop, round_up
from tempre.util.partitions import representatives

if TYPE_CHECKING:
    from tempre.enforce.relaxation import Relaxation, RelaxedSolution

STEPS = 10**6
"""Solvers need whole numbers, so a document's largest loss is cut into this many steps."""

MOST_TRIANGLES, TRIANGLES_A_SECOND = 200_000, 8_000
"""A larger relaxation would take its memory or its time limit just to be set up."""
SOLVER_TRIANGLES = 0.25
"""The share of those triangles that an integer solver can load, as it gets all rows at once."""
SPARSE_TRIANGLES = 2
"""A graph with fewer triangles for each edge is sparse.

Invented notes of i2b2's size have fewer, and most of MACCROBAT's have more.
"""

# Shares of the time limit. The rest is for the stage that is under way to come to an end.
RELAXATION_WORK, SOLVER_WORK, SOLVING_UNTIL = 0.3, 0.3, 0.8
ANNEALING_WORK, ANNEALING_UNTIL = 0.05, 0.9
SETTLING_UNTIL = 0.95

SIMPLEX_WORK = 5e-4
"""The seconds of a slow machine for each edge, after which the first-order method takes over."""
FEWEST_SWEEPS, FEW_SWEEPS, MOST_SWEEPS = 2, 20, 1000

Status = Stop | Literal["size_limit"]


@dataclass(frozen=True)
class SearchResult:
    """A consistent labelling, with the solver that found it and how far it may be from the best."""

    labelling: Labelling
    solver: str = "none"
    status: Status = "optimal"
    shortfall: float = 0.0
    """The best labelling scores at most this much more."""


def search(
    graph: Graph,
    method: Method,
    solver: Solver,
    time_limit: float,
    began: float,
    ilp: SearchResult | None = None,
) -> SearchResult:
    """Return the best labelling that this method finds within the time limit.

    The limit counts from `began`. A timeline saves time if it is given what `ilp` found.
    """
    preferred = graph.preferred(graph.choices)
    if method == "unique" or _is_consistent(preferred, method):
        return SearchResult(preferred)
    found = _Search(graph, method, time_limit, began, ilp).run(solver)
    return replace(found, labelling=preferred | found.labelling)


def _is_consistent(labelling: Labelling, method: Method) -> bool:
    """Tell whether a labelling is a possible timeline, or for `ilp` whether it is transitive."""
    if method == "timeline":
        return realise(labelling) is not None
    return Orders(labelling).is_transitive()


def _without_vague(losses: Losses) -> Losses:
    """Return the losses of the relations alone, of which none is above that of vague."""
    return {
        edge: {each: min(loss, own.get(None, loss)) for each, loss in own.items() if each}
        for edge, own in losses.items()
    }


class _Search:
    """The search on one document. Each step finds a labelling or raises the lower bound."""

    def __init__(
        self,
        graph: Graph,
        method: Method,
        time_limit: float,
        began: float,
        ilp: SearchResult | None,
    ) -> None:
        self._ilp = ilp
        self._graph = graph
        self._method = method
        self._time_limit = time_limit
        self._began = began
        self._most_triangles = min(MOST_TRIANGLES, math.ceil(TRIANGLES_A_SECOND * time_limit))
        edges, self._triangles = self._conflicting_parts()
        self._true_losses, self._step = self._whole_losses(edges)
        self._timeline_losses = _without_vague(self._true_losses)
        self._losses = self._timeline_losses if method == "timeline" else self._true_losses
        self._relations = tuple(each for each in graph.relations if each or method == "ilp")

        self._best: Labelling = {}
        self._cost = math.inf
        self._least_cost = 0.0
        self._guide: Shares | None = None
        self._solver = "none"
        self._stop: Stop | None = None
        """Why the solver that ran last has stopped."""
        self._unproven: Status = "size_limit"
        self._hurried = False

    def run(self, solver: Solver) -> SearchResult:
        """Take the steps in turn, until the best labelling meets the bound or none is left."""
        for step in self._steps(solver):
            step()
            if self._cost <= self._least_cost:
                break
        shortfall = max(0, self._cost - self._least_cost) * self._step
        return SearchResult(self._best, self._solver, self._status(), shortfall)

    def _status(self) -> Status:
        """Tell whether the result is optimal, or else which limit ended the search."""
        if self._hurried:
            return "time_limit"
        return "optimal" if self._cost <= self._least_cost else self._unproven

    def _steps(self, solver: Solver) -> Iterator[Callable[[], None]]:
        """Yield the steps of the search, in the order that suits this graph and its losses.

        Between equal losses, a solver's counting of conflicts is quicker than branching.

        On a sparse graph it is quicker than the relaxation too.
        """
        are_equal = all(max(losses.values()) <= 1 for losses in self._losses.values())
        most_for_solver = SOLVER_TRIANGLES * self._most_triangles
        suits_solver = are_equal and len(self._triangles) <= most_for_solver
        asked = sum(map(self._has_all_sides, self._triangles))
        is_sparse = asked < SPARSE_TRIANGLES * len(self._losses)
        if self._triangles:
            # Where nearly all scores tie, almost any timeline is best and the relaxation is slow.
            yield partial(self._anneal, FEWEST_SWEEPS)
            if suits_solver and is_sparse:
                if self._method == "timeline":
                    yield partial(self._try_ilp, solver)
                yield partial(self._solve, solver)
            yield self._relax
            if self._stop == "work_limit":
                yield self._approximate
            yield partial(self._anneal, FEW_SWEEPS)
            if suits_solver and not is_sparse:
                yield partial(self._solve, solver)
            if not are_equal:
                yield self._branch
        yield partial(self._anneal, MOST_SWEEPS)

    def _has_all_sides(self, triangle: Triangle) -> bool:
        """Tell whether all three sides of a triangle are pairs of the document."""
        i, j, k = triangle
        return (i, j) in self._losses and (i, k) in self._losses and (j, k) in self._losses

    def _anneal(self, sweeps: int) -> None:
        """Run simulated annealing for at most this many sweeps, and keep its result if better."""
        work = ANNEALING_WORK * self._time_limit
        is_late = partial(self._is_past, ANNEALING_UNTIL)
        losses, seed = self._timeline_losses, self._graph.seed
        self._offer(anneal(losses, self._guide, sweeps, work, seed, is_late))

    @cached_property
    def _relaxation(self) -> "Relaxation":
        from tempre.enforce.relaxation import Relaxation  # It loads HiGHS.

        budget = self._budget(RELAXATION_WORK)
        return Relaxation(self._losses, self._triangles, self._relations, budget, self._graph.seed)

    def _relax(self) -> None:
        """Solve the linear relaxation with the simplex method, within its share of the work."""
        most_work = min(SIMPLEX_WORK * len(self._losses), RELAXATION_WORK * self._time_limit / 2)
        self._follow(self._relaxation.solve(enough=self._cost, most_work=most_work))

    def _approximate(self) -> None:
        """Approximate the linear relaxation with HiGHS's first-order solver."""
        self._follow(self._relaxation.approximate(enough=self._cost))

    def _follow(self, relaxed: "RelaxedSolution") -> None:
        """Take a relaxation's bound, guide annealing by its values, and try their rounding."""
        self._record("highs", relaxed.stop, relaxed.least_cost)
        self._guide = relaxed.shares
        self._offer_if_consistent(relaxed.rounded())

    def _branch(self) -> None:
        """Run branch and bound on the linear relaxation."""
        from tempre.enforce.branch_and_bound import branch

        ending = branch(self._relaxation, self._losses, self._cost, self._offer_if_consistent)
        self._record("highs", *ending)

    def _solve(self, solver: Solver) -> None:
        """Give the ILP to the integer solver, and take its bound and its solution."""
        ilp = Ilp(self._losses, self._triangles, self._relations)
        outcome = solvers.solve(ilp, solver, self._budget(SOLVER_WORK), self._graph.seed)
        self._record(outcome.solver, outcome.stop, round_up(outcome.least_cost))
        if outcome.values:
            self._offer(ilp.read(outcome.values))

    def _try_ilp(self, solver: Solver) -> None:
        """Take the optimum of `ilp` as a bound, and as the answer if it is a timeline.

        On a sparse graph it mostly is, and `ilp` has a small share of the triangles.
        """
        found = self._ilp or search(self._graph, "ilp", solver, self._time_limit, self._began)
        if found.status == "optimal":
            labelling = {edge: found.labelling[edge] for edge in self._losses}
            self._record(found.solver, "optimal", self._cost_of(labelling))
            self._offer_if_consistent(labelling)

    def _record(self, solver: str, stop: Stop, least_cost: float) -> None:
        """Note which solver ran, why it stopped, and the lower bound that it proved."""
        self._solver, self._stop = solver, stop
        self._least_cost = max(self._least_cost, least_cost)
        self._hurried |= stop == "time_limit"
        if stop == "work_limit":
            self._unproven = stop

    def _offer_if_consistent(self, labelling: Labelling) -> float:
        """Keep a labelling if it is consistent and better, and return the lowest cost so far."""
        if _is_consistent(labelling, self._method):
            self._offer(labelling)
        return self._cost

    def _offer(self, labelling: Labelling) -> None:
        """Improve a consistent labelling edge by edge, and keep it if it costs the least so far."""
        settled = self._settle(labelling)
        if (cost := self._cost_of(settled)) < self._cost:
            self._best, self._cost = settled, cost

    def _cost_of(self, labelling: Labelling) -> int:
        return sum(self._true_losses[edge][relation] for edge, relation in labelling.items())

    def _conflicting_parts(self) -> tuple[list[Edge], list[Triangle]]:
        """Return the edges and triangles of the parts whose preferred relations are in conflict.

        Parts that share no triangle's side are independent, so the others stay as they are. A graph
        with too many triangles is one part, and none of them is given.
        """
        preferred = self._graph.preferred(self._graph.choices)
        definite = {edge: relation for edge, relation in preferred.items() if relation}
        most = self._most_triangles
        all_triangles = list(islice(triangles(definite, fill=self._method == "timeline"), most + 1))
        if len(all_triangles) > most:
            return list(definite), []

        joined = representatives(map(sides, all_triangles))
        parts: dict[Edge, list[Edge]] = defaultdict(list)
        for edge in definite.keys() & joined.keys():
            parts[joined[edge]].append(edge)
        in_conflict = {
            root: part
            for root, part in parts.items()
            if not _is_consistent(self._graph.preferred(part), self._method)
        }
        edges = sorted(edge for part in in_conflict.values() for edge in part)
        troubled = [triangle for triangle in all_triangles if joined[triangle[:2]] in in_conflict]
        return edges, troubled

    def _whole_losses(self, edges: list[Edge]) -> tuple[Losses, float]:
        """Return the edges' losses as small integers, and the score that a loss of 1 is worth."""
        below = {}
        for edge in edges:
            scores = self._graph.choices[edge]
            best = max(scores.values())
            below[edge] = {relation: best - score for relation, score in scores.items()}
        amounts = {amount for of_edge in below.values() for amount in of_edge.values()}
        largest = max(amounts) or 1
        steps = {amount: round(amount / largest * STEPS) for amount in amounts}
        common = math.gcd(*steps.values()) or 1
        losses = {}
        for edge, of_edge in below.items():
            losses[edge] = {
                relation: steps[amount] // common for relation, amount in of_edge.items()
            }
        return losses, largest / STEPS * common

    def _settle(self, labelling: Labelling) -> Labelling:
        """Move each edge up its own ranking as far as the others allow.

        So a tie that consistency leaves open is broken as `unique` breaks it, not by the solver.
        """
        orders = Orders(labelling)
        moved = True
        while moved:
            moved = False
            for edge, relation in orders.labelling.items():
                ranking = self._graph.choices[edge]
                if relation is next(iter(ranking)):
                    continue
                if self._is_past(SETTLING_UNTIL):
                    return orders.labelling
                allowed = orders.open_to(edge, far=self._method == "timeline")
                best = next(choice for choice in ranking if choice in allowed)
                if best is not relation:
                    orders.put(edge, best)
                    moved = True
        return orders.labelling

    def _budget(self, work: float) -> Budget:
        """Return a solver's budget, for this share of the time limit."""
        return Budget(work * self._time_limit, self._deadline(SOLVING_UNTIL))

    def _deadline(self, share: float) -> float:
        """Return the moment at which this share of the time limit has passed."""
        return self._began + share * self._time_limit

    def _is_past(self, share: float) -> bool:
        """Tell whether this share of the time limit has passed, and note it for the status."""
        late = time.monotonic() > self._deadline(share)
        self._hurried |= late
        return late
