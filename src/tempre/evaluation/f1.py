"""Precision, recall and F1 from counts. Every score, interval and test is computed with these."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

ClosureCounts = tuple[int, int, int, int]
"""A system's right links and all its links, then the gold links that it found and all gold links.

The challenges' scorers count both sides, since each side's links are checked against the other's
closure.
"""


def f1(totals: Array) -> Array:
    """Return the F1 of each row, from its count of right answers and of predicted plus gold ones.

    A row may have these two columns for each of several labels, and then gets their macro F1.
    """
    return np.asarray(_ratio(2 * totals[:, ::2], totals[:, 1::2]).mean(axis=1))


def for_f1(counts: Array) -> Array:
    """Turn rows of right, predicted and gold counts into the two columns that `f1` takes."""
    return np.column_stack([counts[:, 0], counts[:, 1] + counts[:, 2]])


def measures(counts: ArrayLike) -> dict[str, float]:
    """Return precision, recall and F1 over all rows of right, predicted and gold counts."""
    totals = np.asarray(counts, float).reshape(-1, 3).sum(axis=0, keepdims=True)
    precision, recall = _ratio(totals[0, [0, 0]], totals[0, 1:]).tolist()
    return {"precision": precision, "recall": recall, "f1": f1(for_f1(totals)).item()}


def closure_f1(totals: Array) -> Array:
    """Return the F1 of each row of `ClosureCounts`, the harmonic mean of its two ratios."""
    precision, recall = _ratio(totals[:, ::2], totals[:, 1::2]).T
    return _ratio(2 * precision * recall, precision + recall)


def closure_measures(counts: Iterable[ClosureCounts]) -> dict[str, float]:
    """Return precision, recall and F1 over the counts of all documents.

    A system that predicts nothing has a precision of 0, though anaforatools gives it 1.
    """
    totals = np.array([(0, 0, 0, 0), *counts], float).sum(axis=0, keepdims=True)
    precision, recall = _ratio(totals[0, ::2], totals[0, 1::2]).tolist()
    return {"precision": precision, "recall": recall, "f1": closure_f1(totals).item()}


def _ratio(above: Array, below: Array) -> Array:
    """Divide two arrays, with 0 where the divisor is 0."""
    return np.asarray(np.divide(above, below, out=np.zeros_like(above, float), where=below > 0))
