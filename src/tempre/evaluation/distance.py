"""Scores by the number of characters between the two mentions."""

import numpy as np
import pandas as pd

from tempre.evaluation.scores import scores

BINS = 10


def by_distance(aligned: pd.DataFrame) -> list[dict[str, float]]:
    """Bins of about equal size. Equal distances share a bin, so many ties give fewer bins."""
    distances = np.sort(aligned["distance"].to_numpy())
    last_of_each = -(-np.arange(1, BINS + 1) * len(distances) // BINS) - 1
    bins = np.searchsorted(np.unique(distances[last_of_each]), aligned["distance"])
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
