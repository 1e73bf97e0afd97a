"""Intervals and tests, against simulations, brute force and the scorer."""

from itertools import product

import numpy as np
import pytest
from coverage_of_intervals import compare_methods, invented_population, rejections
from reports import simulate
from scipy.stats import binomtest

from tempre.evaluation import Scorer
from tempre.evaluation.analysis import Analysis
from tempre.evaluation.f1 import closure_f1, closure_measures, f1
from tempre.evaluation.uncertainty import holm, interval, paired_tests
from tempre.pairs.tables import gold_table


@pytest.mark.parametrize("documents", [6, 8, 48])
def test_intervals_cover_the_truth_95_times_in_100_within_the_documents_scores(documents):
    rng, population = np.random.default_rng(0), invented_population(skill=0.5)
    (truth,) = f1(population.sum(axis=0)[None])
    corpora = population[rng.integers(len(population), size=(1000, documents))]
    low, high = np.array([interval(counts, f1) for counts in corpora]).T
    assert 0.925 < np.mean((low <= truth) & (truth <= high)) < 0.975
    singly = np.array([*map(f1, corpora)])
    assert (low >= singly.min(axis=1)).all() and (high <= singly.max(axis=1)).all()


def test_intervals_on_ten_documents_are_narrower_than_the_studentised_bootstraps():
    widths = compare_methods(invented_population(skill=0.5), notes=10, runs=30)["width"]
    assert widths["tempre"] < widths["studentised"]


def test_documents_of_one_pair_each_give_wilsons_interval_for_a_proportion():
    counts = np.array([[1.0, 2]] * 180 + [[0, 2]] * 20)
    expected = binomtest(180, 200).proportion_ci(method="wilson")
    assert interval(counts, f1) == pytest.approx(expected, abs=0.001)


def test_documents_that_lack_a_label_do_not_cap_the_interval_of_the_macro_f1():
    counts = np.zeros((12, 4))
    counts[:6, :2] = counts[6:, 2:] = [[right, 20] for right in (6, 7, 8, 8, 9, 10)]
    low, high = interval(counts, f1)
    assert low < 0.75 and high > 0.85


def test_equal_systems_are_told_apart_5_times_in_100_and_others_mostly():
    assert 0.025 < rejections(documents=48, runs=400, lead=0) < 0.075
    assert rejections(documents=48, runs=40, lead=0.6) > 0.8


def test_a_p_value_is_the_share_of_all_swaps():
    one, other = np.random.default_rng(1).integers([0, 20], [10, 40], (2, 8, 2)).astype(float)

    def difference(swaps):
        swaps = np.array(swaps)[:, None]
        ends = np.where(swaps, other, one), np.where(swaps, one, other)
        return abs(np.subtract(*f1(np.sum(ends, axis=1))))

    every = list(map(difference, product([False, True], repeat=8)))
    exact = np.mean(np.array(every) >= every[0] - 1e-12)
    assert paired_tests([one, other], [(0, 1), (0, 0)], f1) == pytest.approx([exact, 1], abs=0.015)


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.6, 0.005])) == pytest.approx(
        [0.04, 0.09, 0.09, 0.6, 0.025]
    )


def test_a_nearly_constant_score_has_a_narrow_interval_and_five_documents_none():
    counts = np.array([[500.0, 2000]] * 7 + [[500, 1999]])
    assert interval(counts, f1) == pytest.approx((0.5, 0.5), abs=0.001)
    assert interval(counts[:5], f1) == (None, None)
    assert interval(np.vstack([counts[:5], np.zeros((9, 2))]), f1) == (None, None)
    assert interval(counts * [0, 1], f1) == (0, 0)


def test_the_f1_of_links_is_the_official_one():
    counts = [(3, 7, 4, 9), (0, 0, 0, 5)]
    assert closure_f1(np.array(counts, float)) == pytest.approx(
        [closure_measures([c])["f1"] for c in counts]
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_analysis_counts_as_the_scorer_does(demo, seed):
    gold = gold_table(demo)
    said, asked = simulate(gold, 0.6, 0.3, seed), gold.sample(frac=0.8, random_state=seed)
    both = [("m", "raw", said), ("m", "other", simulate(gold, 0.9, 0.1, seed))]
    found = Analysis(gold, demo, "English").of(asked, both)
    own, other = (Scorer(gold).evaluate(table, asked)["scores"] for *_, table in both)
    for name in ("f1", "macro_f1", "strict_f1"):
        assert (
            found["intervals"][0][f"{name}_low"] < own[name] < found["intervals"][0][f"{name}_high"]
        )
    (test,) = found["comparisons"]
    assert test["difference"] == pytest.approx(other["f1"] - own["f1"])

    times = {(note.id, m.id) for note in demo for m in note.mentions if m.kind == "time"}
    ends = asked[["document", "source", "target"]].to_numpy()
    events = asked[[not {(d, a), (d, b)} & times for d, a, b in ends]]
    expected = Scorer(events).evaluate(said, events)["scores"]
    kinds = {row["kind"]: row for row in found["kinds"] if row["variant"] == "raw"}
    for name in ("f1", "macro_f1", "strict_f1"):
        assert kinds["event–event"][name] == pytest.approx(expected[name])
    assert kinds["same sentence"]["count"] + kinds["different sentences"]["count"] == len(asked)
    silent = (said.loc[asked.index, "relations"].map(len) == 0).sum()
    assert sum(row["none"] for row in found["confusion"] if row["variant"] == "raw") == silent
