"""Intervals and paired tests. Documents are the unit, since a note's pairs err together."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np

from tempre.config.report import Compared
from tempre.evaluation.f1 import Array

Measure = Callable[[Array], Array]
"""A function from rows of summed counts to a score for each row.

The columns come in pairs of a numerator and its denominator, and the score depends only on their
ratios.
"""

LEVEL = 0.05
FEW_DOCUMENTS = 6
"""With fewer documents, no p is below `LEVEL`, and there is no interval.

In simulations, none covers the true score often enough unless it reaches beyond the scores of all
the documents.
"""
DOCUMENTS_FOR_A_VARIANCE = 8
"""With fewer, only the whole range of the documents' scores covers the true score often enough."""
SWAPS_FOR_A_TEST, LEAST_SWAPS, SWAPS_AT_ONCE = 100, 10_000, 2000
"""With 100 swaps for each test of a family, a corrected p can fall to 0.01."""


def interval(counts: Array, measure: Measure) -> tuple[float, float] | tuple[None, None]:
    """Return the 95% interval of a score, which stays within the scores of single documents.

    `counts` has a row for each document. One with nothing to score, in gold or predicted, is not
    counted. `benchmarks/coverage_of_intervals.py` compares this method with others.
    """
    counts = counts[counts.any(axis=1)]
    if len(counts) < FEW_DOCUMENTS:
        return None, None
    low, high = range_of_documents(counts, measure)
    if len(counts) >= DOCUMENTS_FOR_A_VARIANCE and low < high:
        low, high = np.clip(wilson_interval(counts, measure), low, high)
    return float(low), float(high)


def range_of_documents(counts: Array, measure: Measure) -> tuple[float, float]:
    """Return the lowest and the highest score among the single documents and their sum.

    Where a document lacks a denominator, as for a label that it does not have, it takes the sum's
    ratio. A zero there would put its macro F1 below that of any corpus.
    """
    totals = counts.sum(axis=0)
    is_lacking = np.repeat(counts[:, 1::2] == 0, 2, axis=1)
    scores = measure(np.vstack([np.where(is_lacking, totals, counts), totals]))
    return scores.min(), scores.max()


def wilson_interval(counts: Array, measure: Measure) -> tuple[float, float]:
    """Return Wilson's interval for the sample size that has the jackknife's variance.

    Its quantile is Student's. Documents of unequal size count as fewer, by Kish's formula.
    """
    from scipy.special import stdtrit  # A few documents need no quantile, and it loads slowly.

    totals, sizes = counts.sum(axis=0), counts[:, 1::2].sum(axis=1)
    (score,) = measure(totals[None])
    if not 0 < score < 1:
        return score, score
    variance = (len(counts) - 1) * measure(totals - counts).var()
    documents = sizes.sum() ** 2 / (sizes**2).sum()
    quantile = stdtrit(max(1, documents - 1), 1 - LEVEL / 2)
    pull = quantile**2 * variance / (score * (1 - score))
    centre, reach = score + pull / 2, np.sqrt(quantile**2 * variance + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)


def paired_tests(
    counts: Sequence[Array], compared: Sequence[tuple[int, int]], measure: Measure
) -> Array:
    """Return the two-sided p-value of each compared pair of systems, by a permutation test.

    In each permutation, the two systems swap their results on a random half of the documents.
    """
    stacked = np.stack(counts)
    totals, (first, second) = stacked.sum(axis=1), np.array(compared).T
    observed = np.abs(measure(totals[first]) - measure(totals[second]))
    rounds = -(-max(LEAST_SWAPS, SWAPS_FOR_A_TEST * len(compared)) // SWAPS_AT_ONCE)
    random, as_large = np.random.default_rng(0), np.zeros(len(compared))
    for _ in range(rounds):
        swaps = random.integers(2, size=(SWAPS_AT_ONCE, stacked.shape[1])).astype(float)
        swapped = (stacked.mT @ swaps.T).mT  # This way, each column is contiguous in memory.
        for test, (one, other) in enumerate(compared):
            moved = swapped[other] - swapped[one]
            difference = measure(totals[one] + moved) - measure(totals[other] - moved)
            as_large[test] += np.count_nonzero(np.abs(difference) >= observed[test] - 1e-12)
    return (as_large + 1) / (rounds * SWAPS_AT_ONCE + 1)


def holm(values: Array) -> Array:
    """Correct p-values by Holm's method, so that a false alarm in any test is as rare as in one."""
    order = np.argsort(values, kind="stable")
    corrected = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.asarray(np.minimum(1, corrected)[np.argsort(order)])


def families(is_baseline: Mapping[int, bool]) -> dict[str, list[tuple[int, int]]]:
    """Sort the pairs of systems into two families of tests. Two baselines are never tested."""
    pairs = [*combinations(is_baseline, 2)]
    return {
        "baselines": [(a, b) for a, b in pairs if is_baseline[a] != is_baseline[b]],
        "systems": [(a, b) for a, b in pairs if not (is_baseline[a] or is_baseline[b])],
    }


def planned_family(
    names: Sequence[Compared], planned: Sequence[tuple[Compared, Compared]]
) -> list[tuple[int, int]]:
    """Return the places in `names` of each planned comparison whose two sides are both there."""
    places = {name: place for place, name in enumerate(names)}
    return [(places[one], places[other]) for one, other in planned if places.keys() >= {one, other}]


def compare(
    counts: Sequence[Array], compared: Sequence[tuple[int, int]], measure: Measure
) -> list[dict[str, float]]:
    """Run one family of paired tests, and return each one's difference, p and corrected p.

    A difference is the first system's score less the second's.
    """
    if not compared:
        return []
    scores = measure(np.stack(counts).sum(axis=1))
    values = paired_tests(counts, compared, measure)
    return [
        {"difference": float(scores[one] - scores[other]), "p": float(p), "p_holm": float(fixed)}
        for (one, other), p, fixed in zip(compared, values, holm(values), strict=True)
    ]
