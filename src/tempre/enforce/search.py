"""The best consistent labelling of one document's graph, within a time limit."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import networkx as nx

from tempre.config import Method, Solver
from tempre.enforce import solvers
from tempre.enforce.annealing import anneal
from tempre.enforce.graph import Edge, Graph, Labelling, Triangle, sides, triangles
from tempre.enforce.orders import Orders, realise
from tempre.enforce.programme import Losses, Programme
from tempre.enforce.solvers.base import Budget, Stop

STEPS = 10**6
"""Solvers need whole numbers, so a document's largest loss is cut into this many steps."""

MOST_TRIANGLES, TRIANGLES_A_SECOND = 50_000, 2_000
"""A larger programme would take its memory or its time limit just to be loaded."""

# Shares of the time limit. The rest is for the stage that is under way to come to an end.
SOLVER_WORK, SOLVER_UNTIL = 0.6, 0.7
ANNEALING_WORK, ANNEALING_UNTIL = 0.1, 0.85
SETTLING_UNTIL = 0.95

Status = Stop | Literal["size_limit"]


@dataclass(frozen=True)
class Found:
    labelling: Labelling
    solver: str = "none"
    status: Status = "optimal"
    shortfall: float = 0.0
    """The best labelling scores at most this much more."""


def search(graph: Graph, method: Method, solver: Solver, time_limit: float) -> Found:
    return _Search(graph, method, time_limit).run(solver)


class _Search:
    def __init__(self, graph: Graph, method: Method, time_limit: float) -> None:
        self._graph, self._method, self._time_limit = graph, method, time_limit
        self._began = time.monotonic()
        self._hurried = False

    def run(self, solver: Solver) -> Found:
        labelling = self._graph.preferred(self._graph.choices)
        if self._method == "unique" or self._holds(labelling):
            return Found(labelling)

        edges, troubled = self._troubled()
        losses, step = self._losses(edges)
        candidates, least = [], 0
        status: Status = "size_limit"
        name, seed = "none", self._graph.seed
        if troubled:
            programme = Programme(losses, troubled)
            budget = Budget(SOLVER_WORK * self._time_limit, self._deadline(SOLVER_UNTIL))
            outcome = solvers.solve(programme, solver, budget, seed)
            name, status = outcome.solver, outcome.stop
            least = math.ceil(max(0, outcome.least_cost) - 1e-3)
            if outcome.values:
                candidates.append(programme.read(outcome.values))
        if status != "optimal":
            work = ANNEALING_WORK * self._time_limit
            candidates.append(anneal(losses, work, seed, lambda: self._is_past(ANNEALING_UNTIL)))

        def cost(candidate: Labelling) -> int:
            return sum(losses[edge][relation] for edge, relation in candidate.items())

        best = min(map(self._settle, candidates), key=cost)
        excess = 0 if status == "optimal" else max(0, cost(best) - least)
        if self._hurried or status == "time_limit":
            status = "time_limit"
        elif not excess:
            status = "optimal"
        return Found(labelling | best, name, status, excess * step)

    def _holds(self, labelling: Labelling) -> bool:
        if self._method == "timeline":
            return realise(labelling) is not None
        return Orders(labelling).is_transitive()

    def _troubled(self) -> tuple[list[Edge], list[Triangle]]:
        """The edges and triangles of the parts whose preferred relations are in conflict.

        Parts that share no triangle's side are independent, so the others stay as they are. A graph
        with too many triangles is one part, and none of them is given.
        """
        choices = self._graph.choices
        most = min(MOST_TRIANGLES, math.ceil(TRIANGLES_A_SECOND * self._time_limit))
        every = list(islice(triangles(choices, fill=self._method == "timeline"), most + 1))
        if len(every) > most:
            return list(choices), []

        joined = nx.utils.UnionFind()
        for triangle in every:
            joined.union(*sides(triangle))
        parts: dict[Edge, list[Edge]] = defaultdict(list)
        for edge in choices.keys() & joined.parents.keys():
            parts[joined[edge]].append(edge)
        parts = {p: own for p, own in parts.items() if not self._holds(self._graph.preferred(own))}
        edges = sorted(edge for own in parts.values() for edge in own)
        return edges, [triangle for triangle in every if joined[triangle[:2]] in parts]

    def _losses(self, edges: list[Edge]) -> tuple[Losses, float]:
        """As the smallest whole numbers that will do, with the score that 1 stands for."""
        below = {
            edge: {relation: max(scores.values()) - score for relation, score in scores.items()}
            for edge in edges
            for scores in [self._graph.choices[edge]]
        }
        amounts = {amount for each in below.values() for amount in each.values()}
        largest = max(amounts) or 1
        steps = {amount: round(amount / largest * STEPS) for amount in amounts}
        common = math.gcd(*steps.values()) or 1
        losses = {e: {r: steps[a] // common for r, a in each.items()} for e, each in below.items()}
        return losses, largest / STEPS * common

    def _settle(self, labelling: Labelling) -> Labelling:
        """Move each edge up its own ranking as far as the others allow.

        So a tie that consistency leaves open is broken as `unique` breaks it, not by the solver.
        """
        orders, moved = Orders(labelling), True
        while moved:
            moved = False
            for edge, relation in orders.labelling.items():
                ranking = self._graph.choices[edge]
                if relation is next(iter(ranking)):
                    continue
                if self._is_past(SETTLING_UNTIL):
                    return orders.labelling
                allowed = orders.open_to(edge, far=self._method == "timeline")
                if (best := next(each for each in ranking if each in allowed)) is not relation:
                    orders.put(edge, best)
                    moved = True
        return orders.labelling

    def _deadline(self, share: float) -> float:
        return self._began + share * self._time_limit

    def _is_past(self, share: float) -> bool:
        late = time.monotonic() > self._deadline(share)
        self._hurried |= late
        return late
