"""The figures of systems whose outputs other groups have published."""

import pandas as pd
import pytest
from published import broken_triangles, count_votes

import tempre

METHODS = ["ilp", "timeline"]


@pytest.fixture(scope="module")
def omnitemp(omnitemp):
    return tempre.read_corpus(omnitemp, format="omnitemp", split="test")


@pytest.fixture(scope="module")
def vote(published):
    return published / "omnitemp/deepseek-r1-vote.csv"


def test_the_samples_of_deepseek_r1(published, omnitemp):
    files = sorted(published.glob("omnitemp/deepseek-r1-sample-*.csv"))
    f1 = [round(tempre.score(file, omnitemp).f1, 2) for file in files]
    assert (len(f1), min(f1), max(f1)) == (5, 0.52, 0.60)


def test_their_vote(vote, omnitemp):
    scores = tempre.score(vote, omnitemp)
    assert (round(scores.f1, 3), scores.consistency["none"]) == (0.782, 242)
    assert broken_triangles(scores) == "88 of 2,634"


def test_unique_leaves_the_vote_as_it_is(vote, omnitemp):
    unique = tempre.make_consistent(vote, omnitemp, method="unique").pairs
    assert sorted(unique.replace("simultaneous", "equal").itertuples(index=False)) == sorted(
        pd.read_csv(vote, dtype=str).itertuples(index=False)
    )


@pytest.mark.parametrize("method", METHODS)
def test_enforcement_on_the_votes_equals_an_independent_ilp(published, omnitemp, method):
    votes = count_votes(published)
    enforced = tempre.score(tempre.make_consistent(votes, omnitemp, method=method), omnitemp)
    assert round(tempre.score(votes, omnitemp).f1, 3) == 0.782
    assert (round(enforced.f1, 3), enforced.consistency["transitivity"]) == (0.786, 1)


def test_the_probabilities_of_ning_2019(published, matres):
    matres = tempre.read_corpus(matres, format="omnitemp", split="test")
    assert round(tempre.score(published / "matres/ning-2019.csv", matres).f1, 3) == 0.745


@pytest.mark.parametrize(
    ("system", "figures"),
    [("caevo", [54.1741, 39.4948, 45.6842]), ("ning-2017", [45.567, 51.8944, 48.5253])],
)
def test_temporal_awareness_on_timebank_dense(published, system, figures):
    folder = published / "timebank-dense"
    scores = tempre.score(folder / system, tempre.read_corpus(folder / "gold", format="timeml"))
    ours = scores.table.filter(like="five_awareness").loc["predictions"]
    assert (100 * ours).round(4).tolist() == figures
