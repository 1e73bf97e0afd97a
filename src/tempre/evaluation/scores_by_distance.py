"""Scores by the number of characters between the two mentions."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.evaluation.scores import scores

BINS = 10


def upper_edges(distances: NDArray[np.int64], bins: int) -> NDArray[np.int64]:
    """Of bins of about equal size. Equal distances share a bin, so many ties give fewer bins."""
    last_of_each = -(-np.arange(1, bins + 1) * len(distances) // bins) - 1
    return np.unique(np.sort(distances)[last_of_each])


def by_distance(aligned: pd.DataFrame) -> list[dict[str, float]]:
    bins = np.searchsorted(upper_edges(aligned["distance"].to_numpy(), BINS), aligned["distance"])
    return [
        {
            "bin": number,
            "min_distance": int(pairs["distance"].min()),
            "max_distance": int(pairs["distance"].max()),
            "count": len(pairs),
            **scores(pairs),
        }
        for number, (_, pairs) in enumerate(aligned.groupby(bins), start=1)
    ]
