"""Intervals and paired tests. Documents are the unit, since a note's pairs err together."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Measure = Callable[[Array], Array]
"""From rows of summed counts to a score for each. Doubling all counts does not change it."""

RESAMPLES = 2000
LEVEL = 0.05
FEW_DOCUMENTS = 6
"""With fewer, intervals are far too narrow, and no p is below `LEVEL`."""
SWAPS_FOR_A_TEST, LEAST_SWAPS, SWAPS_AT_ONCE = 100, 10_000, 2000
"""With 100 swaps for each test of a family, a corrected p can fall to 0.01."""


def interval(counts: Array, measure: Measure) -> tuple[float, float] | tuple[None, None]:
    """The studentised bootstrap, as the plain one covers too little on a few dozen documents.

    `counts` has a row for each document.
    """
    if len(counts) < 2:
        return None, None
    (score,), (error,) = _with_errors(np.ones((1, len(counts))), counts, measure)
    scores, errors = _with_errors(_resamples(len(counts)), counts, measure)
    # A resample of documents that all score the same has no error, and would widen it without end.
    errors = np.maximum(errors, error / 4)
    quantiles = np.quantile((scores - score) / errors, [1 - LEVEL / 2, LEVEL / 2])
    low, high = np.clip(score - quantiles * error, 0, 1).round(9)
    return float(low), float(high)


def paired_tests(
    counts: Sequence[Array], compared: Sequence[tuple[int, int]], measure: Measure
) -> Array:
    """Two-sided p-values: two systems swap their results on a random half of the documents."""
    stacked = np.stack(counts)
    totals, (first, second) = stacked.sum(axis=1), np.array(compared).T
    observed = np.abs(measure(totals[first]) - measure(totals[second]))
    rounds = -(-max(LEAST_SWAPS, SWAPS_FOR_A_TEST * len(compared)) // SWAPS_AT_ONCE)
    random, as_large = np.random.default_rng(0), np.zeros(len(compared))
    for _ in range(rounds):
        swapped = random.integers(2, size=(SWAPS_AT_ONCE, stacked.shape[1])) @ stacked
        for test, (one, other) in enumerate(compared):
            moved = swapped[other] - swapped[one]
            difference = measure(totals[one] + moved) - measure(totals[other] - moved)
            as_large[test] += np.count_nonzero(np.abs(difference) >= observed[test] - 1e-12)
    return (as_large + 1) / (rounds * SWAPS_AT_ONCE + 1)


def holm(values: Array) -> Array:
    """So that any false alarm among all the tests is as rare as one in a single test."""
    order = np.argsort(values, kind="stable")
    corrected = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.asarray(np.minimum(1, corrected)[np.argsort(order)])


def compare(
    counts: Sequence[Array], compared: Sequence[tuple[int, int]], measure: Measure
) -> list[dict[str, float]]:
    """One family of tests. A difference is the first's score less the second's."""
    if not compared:
        return []
    scores = measure(np.stack(counts).sum(axis=1))
    values = paired_tests(counts, compared, measure)
    return [
        {"difference": float(scores[one] - scores[other]), "p": float(p), "p_holm": float(fixed)}
        for (one, other), p, fixed in zip(compared, values, holm(values), strict=True)
    ]


def ratio(above: Array, below: Array) -> Array:
    return np.asarray(np.divide(above, below, out=np.zeros(above.shape), where=below > 0))


def _with_errors(weights: Array, counts: Array, measure: Measure) -> tuple[Array, Array]:
    """The score of each weighting, and its standard error by the delta method."""
    totals = weights @ counts
    scores, step = measure(totals), 1e-7 * max(1, counts.sum())
    slopes = [(measure(totals + step * one) - scores) / step for one in np.eye(counts.shape[1])]
    influence = np.transpose(slopes) @ counts.T
    return scores, np.maximum(np.sqrt((weights * influence**2).sum(axis=1)), 1e-12)


@lru_cache(maxsize=1)
def _resamples(documents: int) -> Array:
    chances = np.full(documents, 1 / documents)
    return np.random.default_rng(0).multinomial(documents, chances, RESAMPLES).astype(float)
