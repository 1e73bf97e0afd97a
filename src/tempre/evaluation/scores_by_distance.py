"""Scores by the number of characters between the two mentions."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.evaluation.scores import count_together, scores_of

BINS = 10


def upper_edges(distances: NDArray[np.int64], bins: int) -> NDArray[np.int64]:
    """Return the largest distance of each bin, for bins of about equal size.

    Equal distances share a bin, so many ties give fewer bins.
    """
    last_of_each = -(-np.arange(1, bins + 1) * len(distances) // bins) - 1
    return np.unique(np.sort(distances)[last_of_each])


def by_distance(aligned: pd.DataFrame) -> list[dict[str, float]]:
    """Score the gold pairs in up to ten bins, by the characters between their mentions."""
    distances, gold, said = (aligned[name].to_numpy() for name in ("distance", "gold", "predicted"))
    edges = upper_edges(distances, BINS)
    bins, rows = np.searchsorted(edges, distances), []
    for number, edge in enumerate(edges):
        own = np.flatnonzero(bins == number)
        row = {"bin": number + 1, "min_distance": int(distances[own].min())}
        row |= {"max_distance": int(edge), "count": len(own)}
        rows.append(row | scores_of(count_together(gold[own], said[own])))
    return rows
