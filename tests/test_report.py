import re

import pytest

from tempre.config import FLOORS
from tempre.corpora import Corpus
from tempre.evaluation import evaluate
from tempre.evaluation.floors import predict_floor
from tempre.pairs.summary import summarise
from tempre.pairs.table import gold_table
from tempre.report.page import render
from tempre.report.tables import ANSWER_COLUMNS, gather


def warnings(documents, f1, **answers):
    pairs = gold_table(documents)
    keys = {"dataset": "d", "pairs": "gold", "variant": "raw"}
    scores = [keys | {"system": f} | evaluate(pairs, predict_floor(f, pairs)) for f in FLOORS]
    scores.append(scores[0] | {"system": "m+p", "scores": scores[0]["scores"] | {"f1": f1}})
    counts = dict.fromkeys(ANSWER_COLUMNS, 0) | {"dataset": "d", "system": "m+p"} | answers
    corpus = {"dataset": "d"} | summarise(Corpus(documents, {}))
    page = render(gather(scores, [counts], [corpus]), [])
    return re.findall(r'class="warning">(.*?)</p>', " ".join(page.split()))


def test_a_sound_system_draws_no_warning(demo):
    assert warnings(demo, 0.9, yes=20, no=75, unparsed=5) == []


@pytest.mark.parametrize(
    ("f1", "answers", "expected"),
    [
        (0.4, {}, "1 of 1 systems score no better than <i>majority</i>"),
        (0.9, {"unparsed": 80}, "m+p gave no readable answer to 80.0% of the questions"),
        (0.9, {"failed": 5, "prompt_too_long": 1}, "m+p got no answer to 5 questions"),
    ],
)
def test_the_page_warns_of_scores_that_mislead(demo, f1, answers, expected):
    (warning,) = warnings(demo, f1, yes=20, **answers)
    assert expected in warning
