"""Branch and bound on the relaxation, for what its fractions leave open.

HiGHS's own integer solver proves fewer notes optimal in more time (`benchmarks/branching.py`).
"""

import heapq
from collections.abc import Callable
from itertools import count

from tempre.enforce.graph import Labelling
from tempre.enforce.ilp import Losses
from tempre.enforce.relaxation import TOLERANCE, Assignment, Relaxation, RelaxedSolution
from tempre.enforce.solvers.interface import Stop


def branch(
    relaxation: Relaxation, losses: Losses, cost: float, offer: Callable[[Labelling], float]
) -> tuple[Stop, float]:
    """Look for a labelling below `cost`, and return why it stopped and a proven lower bound.

    `offer` takes a labelling if it is consistent, and answers with the lowest cost so far. The case
    with the lowest bound comes next, so the bound rises even if the work runs out.
    """
    numbers = count()
    cases: list[tuple[float, int, list[Assignment]]] = [(0, next(numbers), [])]
    while cases and cases[0][0] < cost:
        least_cost, _, excluded = heapq.heappop(cases)
        relaxed = relaxation.solve(excluded, enough=cost)
        if relaxed.stop != "optimal":
            return relaxed.stop, least_cost
        if relaxed.least_cost >= cost:
            continue
        cost = offer(relaxed.rounded())
        if choice := _branching_choice(relaxed, losses):
            edge, relation = choice
            others = [(edge, other) for other in losses[edge] if other is not relation]
            for more in (others, [choice]):
                bound = max(least_cost, relaxed.least_cost)
                heapq.heappush(cases, (bound, next(numbers), excluded + more))
    return "optimal", cost


def _branching_choice(relaxed: RelaxedSolution, losses: Losses) -> Assignment | None:
    """Return the edge and relation to branch on, or None if the solution is integral.

    It prefers a value near a half, on an edge with a large loss.
    """
    priorities: dict[Assignment, float] = {}
    for edge, shares in relaxed.shares.items():
        for relation, share in shares.items():
            if TOLERANCE <= share <= 1 - TOLERANCE:
                at_stake = 1 + max(losses[edge].values())
                priorities[edge, relation] = min(share, 1 - share) * at_stake
    return max(priorities, key=priorities.__getitem__, default=None)
