import numpy as np
import pandas as pd
import pytest

from tempre.core.tables import P_VAGUE, PAIR, PROBABILITIES, prediction_table
from tempre.evaluation.ensembles import combine
from tempre.supervised.relations.classes import CLASSES, prediction_row

COLUMNS = [*PROBABILITIES.values(), P_VAGUE]


def pair(number):
    return {"document": "d", "source": f"{number:03}", "target": "z"}


def member(*rows):
    """Each row has before, after, includes, is_included, simultaneous and vague."""
    given = (pair(n) | dict(zip(COLUMNS, row, strict=True)) for n, row in enumerate(rows) if row)
    return prediction_table(given)


def test_classifiers_are_combined_as_by_the_mean_of_their_classes():
    def answers(chances):
        return prediction_table(pair(n) | prediction_row(c, False) for n, c in enumerate(chances))

    chances = np.random.default_rng(0).dirichlet([0.4] * len(CLASSES), (3, 200))
    expected = answers(chances.mean(axis=0))
    found = combine([*map(answers, chances)], expected[PAIR])
    np.testing.assert_allclose(found[COLUMNS], expected[COLUMNS])
    ours, theirs = ([*table["relations"]] for table in (found, expected))
    assert all(a == b or b == ["overlap"] for a, b in zip(ours, theirs, strict=True))
    assert {tuple(each) for each in ours} >= {(), ("before",), ("includes",)}


@pytest.mark.parametrize(
    ("row", "before", "answer"),
    [
        ((0.9, 0.1, 0.6, 0.6, 0.5, 0.1), 0.9 / 1.7, "before"),  # Each Yes is a question of its own.
        ((2, 0, 2, 0, 1, 0), 0.4, "includes"),  # Five votes.
        ((3, 0, 2, 2, 2, 0), 0.6, "before"),  # Five votes, of which two say only overlap.
        ((0.2, 0, 0.8, 0.8, 0.8, 0), 0.2, "overlap"),
        ((0.3, 0.2, None, None, 0.5, None), 0.3, "simultaneous"),
    ],
)
def test_each_member_weighs_the_same_whatever_its_scale(row, before, answer):
    (found,) = combine([member(row)] * 2, pd.DataFrame([pair(0)])).to_dict("records")
    assert (found["p_before"], found["relations"]) == (pytest.approx(before), [answer])


def test_a_member_without_probabilities_abstains():
    sure, silent = (0, 1, 0, 0, 0, 0), (None,) * 6
    asked = pd.DataFrame(map(pair, range(3)))
    found = combine([member(sure, sure, silent), member(None, silent)], asked)
    assert list(found["p_after"]) == [1, 1] and list(found["source"]) == ["000", "001"]
