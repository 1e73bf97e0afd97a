import re
from dataclasses import replace

import pytest
from brute import read_back
from matplotlib.text import Text

from tempre.config import FLOORS, Dataset
from tempre.corpora import Corpus
from tempre.evaluation import Scorer
from tempre.evaluation.effect import CHANGES
from tempre.evaluation.floors import predict_floor
from tempre.evaluation.gold import gold_consistency
from tempre.pairs.summary import summarise
from tempre.pairs.table import gold_table
from tempre.relations import Relation
from tempre.report import containment
from tempre.report.diagrams import draw_passage, draw_repairs
from tempre.report.examples import choose_passage, choose_repairs
from tempre.report.page import render
from tempre.report.tables import ANSWER_COLUMNS, gather

UNPROVEN = {"solver": "cp-sat", "documents": 9, "unproven": 2, "gap": 0.01}


def report(documents, f1=0.9, effect=None, split=None, **answers):
    pairs = gold_table(documents)
    keys = {"dataset": "d", "pairs": "gold", "variant": "raw"}
    scores = [
        keys | {"system": f} | Scorer(pairs).evaluate(predict_floor(f, pairs, pairs), pairs)
        for f in FLOORS
    ]
    scores.append(scores[0] | {"system": "m+p", "scores": scores[0]["scores"] | {"f1": f1}})
    counts = dict.fromkeys(ANSWER_COLUMNS, 0) | {"dataset": "d", "system": "m+p"} | answers
    corpus = {"dataset": "d"} | summarise(Corpus(documents))
    if effect:
        scores.append(scores[-1] | {"variant": "ilp", "effect": dict.fromkeys(CHANGES, 0) | effect})
        older = {
            key: value for key, value in scores[0]["consistency"].items() if key != "timelines"
        }
        scores[-2] |= {"consistency": older}
    gold = keys | {"system": "gold", "consistency": gold_consistency(pairs, 60)}
    return containment.gather({}, []) | gather(
        {"d": Dataset(format="e3c", split=split)},
        scores,
        [gold],
        [counts],
        [corpus],
        [{"dataset": "d", "rules": []}],
    )


def warnings(documents, f1, **more):
    page = render(report(documents, f1, **more), [])
    return re.findall(r'class="warning">(.*?)</p>', " ".join(page.split()))


def test_a_sound_system_draws_no_warning(demo):
    assert warnings(demo, 0.9, yes=20, no=75, unparsed=5) == []


@pytest.mark.parametrize(
    ("f1", "answers", "expected"),
    [
        (0.4, {}, "1 of 1 systems score no better than <i>majority</i>"),
        (0.9, {"unparsed": 80}, "m+p gave no readable answer to 80.0% of the questions"),
        (0.9, {"failed": 5, "prompt_too_long": 1}, "m+p got no answer to 5 questions"),
        (0.9, {"effect": UNPROVEN}, "2 of 9 documents are consistent but not proven optimal"),
    ],
)
def test_the_page_warns_of_scores_that_mislead(demo, f1, answers, expected):
    (warning,) = warnings(demo, f1, yes=20, **answers)
    assert expected in warning


def test_the_page_warns_of_a_wrong_download(demo):
    assert "documents: 12 here, but 48 in E3C" in warnings(demo, 0.9, split="test", yes=1)[0]


def test_scores_stored_without_timelines_still_open(demo):
    (row,) = report(demo, effect=UNPROVEN)["enforcement"].to_dict("records")
    assert (row["timelines_before"], row["timelines_after"], row["f1_before"]) == (None, 1, 0.9)


def test_the_composition_and_inverse_tables(demo):
    tables = report(demo)
    composition = tables["composition"].set_index("relation")
    assert composition.loc["before", "includes"] == "before includes"
    assert composition.loc["is_included", "after"] == "after is_included"
    inverses = "after before is_included includes simultaneous"
    assert " ".join(tables["inverses"].inverse) == inverses


def drawn(figure):
    figure.draw_without_rendering()
    return {text.get_text() for text in figure.findobj(Text)}


def test_the_passage_has_a_timeline_that_fits_its_labels(demo):
    passage = choose_passage(demo)
    assert len(passage.labels) == 3
    for (source, target), label in passage.labels.items():
        relation = read_back(*passage.intervals[source], *passage.intervals[target])
        assert Relation(relation).coarse is label
    names = {passage.document.surface(mention) for mention in passage.intervals}
    assert names <= drawn(draw_passage(passage, "demo"))


def test_figures_draw_dollar_signs_as_text(demo):
    priced = [replace(each, text=("$^$" * len(each.text))[: len(each.text)]) for each in demo[:1]]
    assert any("$^$" in text for text in drawn(draw_passage(choose_passage(priced), "demo")))


def test_triangles_quote_only_the_notes_they_are_given(demo):
    gold = gold_table(demo)
    before, after = (predict_floor(name, gold, gold) for name in ("all-yes", "word-order"))
    quoted, lettered = (choose_repairs(gold, before, after, notes) for notes in (demo, []))
    assert {*quoted[0].names} <= drawn(draw_repairs(quoted, "m+p"))
    assert [each.names for each in lettered] == [["A", "B", "C"]] * 2
    assert choose_repairs(gold, after, after, demo) == []
