"""Simulate how often intervals cover the truth, and how often the test rejects equal systems.

A population is a table of counts with a row for each note. Corpora are drawn from it with
replacement, and its own score is the truth. The real ones are systems' published outputs and
baselines on public corpora. In the invented ones, notes differ in size as E3C's do, and in
difficulty, and each system has its good and bad notes. `docs/method.md` has the results.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, ndtri, stdtrit

from tempre.config import Dataset
from tempre.core.relations import Label
from tempre.evaluation.baselines import learn_baseline, predict_baseline
from tempre.evaluation.f1 import Array, f1
from tempre.evaluation.link_arrays import BITS
from tempre.evaluation.reference_corpus import Reference
from tempre.evaluation.scores import align
from tempre.evaluation.uncertainty import (
    LEVEL,
    interval,
    paired_tests,
    range_of_documents,
    wilson_interval,
)

SIZES = 2, 4, 5, 6, 7, 8, 10, 20, 48, 120
RESAMPLES = 2000
TAILS = np.array([LEVEL / 2, 1 - LEVEL / 2])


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


def invented_population(skill: float) -> Array:
    return simulate(np.random.default_rng(0), 100_000, [skill])[0].astype(float)


def real_populations(corpora: Path, published: Path) -> Iterator[Array]:
    """Yield the counts behind the F1 of nine systems, four macro F1s, and a rare label's F1."""
    omnitemp = _read(corpora / "omnitemp", format="omnitemp", split="test")
    dense = _read(published / "timebank-dense/gold", format="timeml")
    outputs = [
        (omnitemp, "omnitemp/deepseek-r1-vote.csv"),
        (dense, "timebank-dense/caevo"),
        (dense, "timebank-dense/ning-2017"),
        (omnitemp, "omnitemp/deepseek-r1-sample-0.csv"),
        (omnitemp, "omnitemp/deepseek-r1-sample-3.csv"),
    ]
    systems = [
        _by_label(corpus, corpus.match_file(published / name, _ignore).table())
        for corpus, name in outputs
    ]
    for name, format in (("matres", "omnitemp"), ("maccrobat", "maccrobat"), ("e3c", "e3c")):
        corpus = _read(corpora / name, format=format)
        distance = learn_baseline(corpus.dataset, corpora / name, corpus.documents)
        systems.append(_by_label(corpus, distance.predict(corpus.documents, corpus.sets.gold)))
    gold = corpus.sets.gold
    systems.append(_by_label(corpus, predict_baseline("word-order", gold, gold)))
    yield from (each.reshape(len(each), -1, 2).sum(axis=1) for each in systems)
    yield from (*systems[:3], systems[-2], systems[0][:, -2:])


def _ignore(message: str) -> None:
    """The readers' notices are of no interest here."""


def _read(path: Path, **keys: str) -> Reference:
    return Reference(Dataset.model_validate({"path": str(path), **keys}), path, Path(), _ignore)


def _by_label(corpus: Reference, predictions: pd.DataFrame) -> Array:
    pairs = align(corpus.sets.gold, predictions)
    columns = []
    for label in Label:
        gold, said = (pairs[side].to_numpy() & BITS[label] > 0 for side in ("gold", "predicted"))
        columns += [gold & said, gold.astype(int) + said]
    return pd.DataFrame(np.transpose(columns)).groupby(pairs["document"]).sum().to_numpy(float)


def candidates(counts: Array) -> dict[str, object]:
    """Return the interval of each method. tempre's has NaN where it shows none."""
    notes, totals = len(counts), counts.sum(axis=0)
    (score,), resampled = f1(totals[None]), f1(_resamples(notes) @ counts)
    left_out = f1(totals - counts)
    influence = left_out.mean() - left_out
    student = stdtrit(notes - 1, TAILS)
    steps = student * np.sqrt((notes - 1) * left_out.var())

    bias = ndtri(np.clip(np.mean(np.sign(score - resampled) + 1) / 2, 1e-3, 1 - 1e-3))
    acceleration = (influence**3).sum() / max(6 * (influence**2).sum() ** 1.5, 1e-300)
    shifted = bias + ndtri(TAILS)
    is_inside = 0 < score < 1
    return {
        "percentile": np.quantile(resampled, TAILS),
        "BCa": np.quantile(resampled, ndtr(bias + shifted / (1 - acceleration * shifted))),
        "expanded percentile": np.quantile(resampled, ndtr(student * np.sqrt(notes / (notes - 1)))),
        "studentised": _studentised(counts),
        "jackknife t": np.clip(score + steps, 0, 1),
        "jackknife t on logits": (
            expit(logit(score) + steps / (score * (1 - score))) if is_inside else (score, score)
        ),
        "Wilson": wilson_interval(counts, f1),
        "range of the notes": range_of_documents(counts, f1),
        "tempre": interval(counts, f1),
    }


def _studentised(counts: Array) -> Array:
    """The standard errors are by the delta method, and at least a quarter of the corpus's own."""
    weights = np.vstack([np.ones(len(counts)), _resamples(len(counts))])
    totals = weights @ counts
    scores, step = f1(totals), 1e-7 * max(1, counts.sum())
    slopes = [(f1(totals + step * one) - scores) / step for one in np.eye(counts.shape[1])]
    errors = np.sqrt((weights * (np.transpose(slopes) @ counts.T) ** 2).sum(axis=1))
    errors = np.maximum(errors, max(errors[0] / 4, 1e-12))
    quantiles = np.quantile((scores[1:] - scores[0]) / errors[1:], TAILS[::-1])
    return np.asarray(np.clip(scores[0] - quantiles * errors[0], 0, 1))


@cache
def _resamples(notes: int) -> Array:
    chances = np.full(notes, 1 / notes)
    return np.random.default_rng(0).multinomial(notes, chances, RESAMPLES).astype(float)


def compare_methods(population: Array, notes: int, runs: int) -> pd.DataFrame:
    """For each method: its coverage, mean width, and share that reaches beyond every note."""
    rng, (truth,) = np.random.default_rng(notes), f1(population.sum(axis=0)[None])
    found = defaultdict(list)
    for _ in range(runs):
        counts = population[rng.integers(len(population), size=notes)]
        for name, ends in candidates(counts).items():
            found[name].append(ends)
    lowest, highest = np.array(found["range of the notes"], dtype=float).T
    rows = {}
    for name, intervals in found.items():
        low, high = np.array(intervals, dtype=float).T
        each = {
            "coverage": (low <= truth) & (truth <= high),
            "width": high - low,
            "beyond": (low < lowest - 1e-9) | (high > highest + 1e-9),
        }
        rows[name] = pd.DataFrame(each)[~np.isnan(low)].mean()
    return pd.DataFrame(rows).T


def rejections(documents: int, runs: int, lead: float) -> float:
    rng = np.random.default_rng(documents)
    systems = (simulate(rng, documents, [0.5, 0.5 + lead]) for _ in range(runs))
    return float(np.mean([paired_tests(both, [(0, 1)], f1)[0] <= LEVEL for both in systems]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds e3c/, maccrobat/, matres/ and omnitemp/")
    parser.add_argument("published", type=Path, help="holds omnitemp/ and timebank-dense/")
    parser.add_argument("--runs", type=int, default=1000, help="for each population and size")
    options = parser.parse_args()
    populations = [*real_populations(options.corpora, options.published)]
    populations += map(invented_population, (-3, 0.5, 3.5))
    for notes in SIZES:
        tables = pd.concat(compare_methods(each, notes, options.runs) for each in populations)
        by_method = tables.groupby(level=0, sort=False)
        table = by_method.mean().assign(lowest_coverage=by_method["coverage"].min())
        print(f"{notes} notes, mean of {len(populations)} populations\n{table.round(3)}")
        print(f"Equal systems rejected: {rejections(notes, options.runs, 0):.1%}\n", flush=True)


if __name__ == "__main__":
    main()
