"""The sentences that say which system is best, and what the page says of prompts and the demo."""

from pathlib import Path
from typing import get_args

import pytest
from jinja2 import Environment, PackageLoader
from reports import report

from tempre.config import Config
from tempre.config.prompt import Answers, Instruction
from tempre.config.reserved_names import BASELINES, DICTIONARY, NEAREST_TIME
from tempre.report.number_formats import change, number, p_value, share
from tempre.report.page.verdicts import enforcement_verdict, verdicts
from tempre.util import bundle

GOOD, CLOSE, POOR, EAGER = (0.95, 0.02), (0.5, 0.15), (0.05, 0.3), (1, 0.6)


def said(documents, **systems):
    (verdict,) = verdicts(report(documents, systems))
    return " ".join([verdict.answer, *verdict.details])


def test_a_clear_lead_is_told_with_its_scores_and_its_test(demo):
    tables = report(demo, {"a": GOOD})
    f1 = tables["scores"].set_index("system")["f1"]
    p = tables["comparisons"].set_index(["system", "other"])["p_holm"]["majority", "a"]
    (verdict,) = verdicts(tables)
    assert verdict.answer == (
        f"On gold pairs, the only system, a (F1 {f1['a']:.3f}), beats the best baseline, "
        f"majority (F1 {f1['majority']:.3f})."
    )
    test = f"Its F1 is significantly higher (paired test on 12 notes, p = {p:.3f})."
    assert verdict.details == [test]


@pytest.mark.parametrize(
    ("notes", "rates", "expected"),
    [
        (12, CLOSE, ["is not clearly better than", "may be chance (paired test on 12 notes"]),
        (12, POOR, ["does not beat", "significantly lower"]),
        (12, EAGER, ["On strict F1", "is below a baseline"]),
        (
            4,
            GOOD,
            ["is not clearly better than", "With only 4 notes for 3 comparisons with baselines"],
        ),
    ],
)
def test_anything_less_is_not_called_a_win(demo, notes, rates, expected):
    text = said(demo[:notes], a=rates)
    assert [part for part in expected if part not in text] == []
    assert rates is EAGER or " beats " not in text


def test_the_best_of_many_is_told_to_be_that(demo):
    text = said(demo, a=GOOD, b=GOOD, **{"m+p": POOR})
    assert "the best of 3 systems" in text and "may be somewhat optimistic" in text
    assert "Its lead over the next system" in text
    assert "The best prompted language model, m+p" in text and "does not beat" in text


def test_a_system_that_answers_every_pair_alike_is_told_to_do_so(demo):
    (verdict,) = verdicts(report(demo, {"m+p": (1, 1)}, answers={"yes": 480}))
    assert verdict.details[0] == "m+p answered Yes to all 480 questions, which F1 rewards."
    (verdict,) = verdicts(report(demo, {"m+p": (1, 0.9)}, answers={"yes": 440, "no": 40}))
    assert "answered Yes to 440 of 480 questions" in verdict.details[0]
    assert "a gave no label to 192 of the 192 gold pairs" in said(demo, a=(0, 0))
    assert " gave " not in said(demo, a=GOOD)


def test_a_tie_is_no_lead(demo):
    assert "b has the same F1 as a" in said(demo[:2], a=(1, 0), b=(1, 0))
    assert "does not beat the best baseline" in said(demo[:2], a=(1, 1))


def test_enforcement_is_summed_up_without_the_baselines(demo):
    tables = report(demo, {"a": (1, 1)}, gap=0)
    text = enforcement_verdict(tables, len(demo))
    assert text == (
        "Leaving out the baselines, enforcement lowers F1 in 1 case. "
        "Counting only significant changes, it lowers F1 in 1 case. "
        "The share of pairs with exactly one relation is 0.0% before enforcement, and 100.0% "
        "after. The share of transitive triangles is 0.0% before ilp, and 100.0% after."
    )
    assert "too few notes" in enforcement_verdict(tables, 3)


def test_the_gain_from_debiasing_is_not_credited_to_enforcement(demo):
    tables = report(demo, {"a": (1, 1)}, gap=0)
    counted = enforcement_verdict(tables, len(demo))
    for name in ("scores", "consistency", "enforcement", "comparisons"):
        tables[name] = tables[name].replace({"variant": {"ilp": "ilp-debiased"}})
    text = enforcement_verdict(tables, len(demo))
    assert "lowers F1" in counted and "lowers F1" not in text
    assert "also holds the effect of debiasing" in text


def test_numbers_agree_with_what_is_printed_beside_them():
    assert change(0.49169, 0.40625) == "\N{MINUS SIGN}0.086"
    assert (change(0.1, 0.2), change(0.5001, 0.5)) == ("+0.100", "0.000")
    assert (p_value(0.0004), p_value(0.0314)) == ("< 0.001", "0.031")
    assert [*map(share, (0, 0.0002, 0.9998, 1))] == ["0.0%", "< 0.1%", "> 99.9%", "100.0%"]


def test_every_kind_of_answer_and_baseline_has_a_description():
    templates = Environment(loader=PackageLoader("tempre.report.page"))
    templates.filters["number"] = number
    descriptions = templates.get_template("descriptions.html").module
    assert descriptions.answer_modes.keys() == {*get_args(Answers)}
    assert descriptions.rules.keys() == {*get_args(Instruction)}
    for name in (*BASELINES, NEAREST_TIME, DICTIONARY):
        assert descriptions.describe_baseline(name, {"distance_from": "a"}).strip().endswith(".")


def test_the_demo_is_known_by_its_files_and_not_by_its_name():
    datasets = {
        "a": {"format": "jsonl", "path": "builtin:demo"},
        "b": {"format": "i2b2", "path": "builtin:demo"},
        "c": {"format": "jsonl", "path": "demo/notes.jsonl"},
        "demo": {"format": "jsonl", "path": "notes.jsonl"},
        "downloaded": {"format": "e3c"},
    }
    settings = Config(datasets=datasets)

    def demo_datasets(base):
        return [name for name, each in settings.datasets.items() if each.is_demo(base)]

    assert demo_datasets(bundle.DEMO_CORPUS.parents[1]) == ["a", "b", "c"]
    assert demo_datasets(Path("elsewhere")) == ["a", "b"]
