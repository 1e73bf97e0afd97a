"""A good timeline without a proof, which a bound may then show to be the best.

Mentions move one at a time to a new place among their neighbours. Every state is a set of
intervals, so the search can stop at any moment with a consistent labelling.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tempre.core.relations import Relation, relate
from tempre.enforce.graph import Labelling, Shares
from tempre.enforce.ilp import Losses

Floats = NDArray[np.float64]

HOT, COLD = 0.6, 0.05
"""The first and the last temperature, in units of what it costs to overrule an average pair."""
TIE = 1e-9
"""A temperature that only breaks ties."""
GUIDE = 2
"""What the guide takes off a relation's loss at first, if it gives it the whole share."""
INVERSES = [[*Relation].index(relation.inverse) for relation in Relation]
MOVE_WORK, PLACE_WORK = 1e-4, 5e-8


def anneal(
    losses: Losses,
    guide: Shares | None,
    most_sweeps: int,
    work: float,
    seed: int,
    is_late: Callable[[], bool],
) -> Labelling:
    """Search for a timeline with a low loss by simulated annealing, and return its labelling.

    The number of sweeps follows from `work`, in seconds of a slow machine, not from a clock.

    The first sweeps follow the relaxation's `guide`, which gives way to the losses as they cool.
    """
    unit = float(np.mean([max(each.values()) for each in losses.values()])) or 1
    are_points = all(Relation.INCLUDES not in each for each in losses.values())
    seen: dict[int, dict[int, Floats]] = defaultdict(dict)
    for (i, j), loss in losses.items():
        shares = guide[i, j] if guide else {}
        seen[i][j] = np.array(
            [
                [loss.get(relation, 0) / unit for relation in Relation],
                [-GUIDE * shares.get(relation, 0) for relation in Relation],
            ]
        )
        seen[j][i] = seen[i][j][:, INVERSES]
    around = {m: (np.array([*rows]), np.stack([*rows.values()], 1)) for m, rows in seen.items()}

    sweep_work = sum(MOVE_WORK + PLACE_WORK * len(rows) ** 2 for rows in seen.values())
    sweeps = int(np.clip(work / sweep_work, 2, most_sweeps))
    rng = np.random.default_rng(seed)
    ends = rng.random((max(seen) + 1, 2))
    if are_points:
        ends[:, 1] = ends[:, 0]
    temperatures = [*np.geomspace(HOT, COLD, sweeps - 1), TIE]
    weights = np.linspace(1, -0.5, sweeps).clip(0)
    for temperature, weight in zip(temperatures, weights, strict=True):
        late = is_late()
        for mention, (others, (own, guided)) in around.items():
            costs, heat = own + weight * guided, TIE if late else temperature
            ends[mention] = _move(ends[others], costs, heat, are_points, rng)
        # Spread out again, or halving the same gap would run out of digits.
        ranks = np.column_stack([np.unique(each, return_inverse=True)[1] for each in ends.T])
        ends = (ranks + 0.5) / len(ends)
        if late:
            break
    return {(i, j): relate(tuple(ends[i]), tuple(ends[j])) for i, j in losses}


def _move(
    others: Floats, costs: Floats, temperature: float, is_point: bool, rng: np.random.Generator
) -> Floats:
    """Draw new ends for one mention, at a place with a probability that falls with its cost.

    The places are the gaps between its neighbours' ends, and each neighbour's own interval.
    """
    before, after, includes, is_included, simultaneous = costs.T
    begins, row = np.unique(others[:, 0], return_inverse=True)
    finishes, column = np.unique(others[:, 1], return_inverse=True)

    # The place (0, 0) is before everyone. Each neighbour changes the cost where it is passed.
    gaps = np.zeros((len(begins) + 1, len(finishes) + 1))
    np.add.at(gaps[:, 0], row + 1, is_included - before)
    np.add.at(gaps[0], column + 1, includes - before)
    np.add.at(gaps, (row + 1, column + 1), after + before - includes - is_included)
    gaps = gaps.cumsum(0).cumsum(1)
    on = gaps[row, column] + np.bincount(row, simultaneous - before)[row]

    # A point passes both ends of a neighbour at once.
    places = np.concatenate([on, gaps.diagonal() if is_point else gaps.ravel()])
    place = int(np.argmin(places - rng.gumbel(0, temperature, len(places))))
    if place < len(on):
        return np.array(others[place])
    if is_point:
        gap = place - len(on)
        return np.full(2, rng.uniform(*[0, *begins, 1][gap : gap + 2]))
    chosen = zip((begins, finishes), divmod(place - len(on), gaps.shape[1]), strict=True)
    return np.array([rng.uniform(*[0, *walls, 1][gap : gap + 2]) for walls, gap in chosen])
