"""Simulate how often intervals cover the truth, and how often the test rejects equal systems.

Notes differ in size as E3C's do, and in difficulty. Each system also has its good and bad notes.
With 2,000 corpora of each size, a figure is within about one point of its true value.

From 20 to 120 documents, 94.0% to 94.6% of the intervals cover, and the test rejects 5.0% to 5.2%
of equal systems. With fewer documents it rejects fewer.
"""

import numpy as np

from tempre.evaluation.analysis import f1
from tempre.evaluation.uncertainty import LEVEL, Array, interval, paired_tests


def simulate(rng: np.random.Generator, documents: int, skills: list[float]) -> list[Array]:
    """For each system and note: its right labels, and its labels and gold's together."""
    pairs, ease = np.ceil(rng.lognormal(3.8, 0.7, documents)), rng.normal(0, 0.6, documents)
    counts = []
    for skill in skills:
        chance = 1 / (1 + np.exp(-(skill + ease + rng.normal(0, 0.4, documents))))
        right = rng.binomial(pairs.astype(int), chance)
        wrong = rng.binomial(2 * pairs.astype(int), (1 - chance) / 2)
        counts.append(np.stack([right, right + wrong + pairs], axis=1))
    return counts


def coverage(documents: int, runs: int) -> float:
    rng = np.random.default_rng(documents)
    (truth,) = f1(simulate(rng, 10**6, [0.5])[0].sum(axis=0, keepdims=True))
    ends = np.array([interval(simulate(rng, documents, [0.5])[0], f1) for _ in range(runs)])
    return float(np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])))


def rejections(documents: int, runs: int, lead: float) -> float:
    rng = np.random.default_rng(documents)
    systems = (simulate(rng, documents, [0.5, 0.5 + lead]) for _ in range(runs))
    return float(np.mean([paired_tests(both, [(0, 1)], f1)[0] <= LEVEL for both in systems]))


if __name__ == "__main__":
    print("| documents | intervals that cover | equal systems rejected |\n|---|---|---|")
    for count in (2, 4, 6, 10, 20, 48, 120):
        print(f"| {count} | {coverage(count, 2000):.1%} | {rejections(count, 2000, 0):.1%} |")
