import csv
import html
import re
import shutil
import subprocess
from dataclasses import replace
from textwrap import fill

import pandas as pd
import pytest
from brute import read_back
from matplotlib.text import Text
from reports import report, write_report
from systems import systems_of

from tempre import evaluation
from tempre.config import Config, Report
from tempre.core.relations import Relation
from tempre.evaluation.baselines import predict_baseline
from tempre.pairs.tables import gold_table
from tempre.report.figures.charts import NAME
from tempre.report.figures.diagrams import draw_passage, draw_repairs
from tempre.report.figures.examples import choose_passage, choose_repairs
from tempre.report.figures.gallery import draw
from tempre.report.score_warnings import warnings
from tempre.report.tables.papers import write_paper
from tempre.report.tables.prompt_spread import spread

ODD = "=1+1 <script>$x_1^$ {x} 5% & #\\"


def test_a_sound_system_draws_no_warning(demo):
    assert [*warnings(report(demo, {"m+p": (0.95, 0.02)}, {"no": 75, "unparsed": 5}))] == []


@pytest.mark.parametrize(
    ("rates", "more", "expected"),
    [
        ((0.3, 0.3), {}, "1 of 1 systems score no better than the majority baseline"),
        ((0.5, 0.15), {}, "the lead over the majority baseline may be chance for m+p"),
        ((1, 0.9), {}, "answer Yes to nearly everything, which F1 rewards: m+p"),
        ((1, 0), {"answers": {"unparsed": 80}}, "more consistent than it is: m+p (80.0%)"),
        ((1, 0), {"answers": {"failed": 5}}, "no answer, which lowers recall: m+p (5;"),
        ((1, 0), {"answers": {"cut_off": 9000}}, "may be a draft and not the answer"),
        ((1, 0), {"gap": 0.01}, "m+p, ilp (1 of 2, gap up to 1.0%)"),
        ((1, 0), {"split": "test"}, "documents: 12 here, but 48 in E3C"),
    ],
)
def test_scores_that_mislead_draw_a_warning(demo, rates, more, expected):
    assert expected in " ".join(warnings(report(demo, {"m+p": rates}, **more)))


def test_the_page_shows_the_warnings(odd, odd_page):
    shown = re.findall(r'class="warning">(.*?)</p>', odd_page.read_text())
    assert [*map(html.unescape, shown)] == [*warnings(odd)] != []


def test_five_documents_have_no_intervals_and_a_warning_says_why(demo):
    tables = report(demo[:5], {"m+p": (1, 0)})
    assert tables["scores"].filter(regex="_low|_high").isna().all(axis=None)
    assert "There are no 95% intervals, since they need 6 documents." in [*warnings(tables)]


def test_too_few_documents_for_any_test_are_told(demo):
    (warning,) = warnings(report(demo[:6], {"m+p": (1, 0)}))
    assert "too few documents (6) for 3 comparisons" in warning


def test_scores_stored_without_timelines_still_open(demo, monkeypatch):
    monkeypatch.setattr(evaluation, "consistency", lambda said: {"uniqueness": 1})
    rows = report(demo, {}, gap=0)["enforcement"]
    assert rows["timelines_before"].isna().all() and (rows["uniqueness_before"] == 1).all()


def test_repeats_of_a_prompt_are_grouped():
    cot = {"strategy": "cot"}
    prompts = {"a": cot, "b": cot | {"seed": 1}, "c": cot | {"order": "fixed"}}
    prompts["other"] = cot | {"mentions": "marked"}
    settings = Config(datasets={"d": {"format": "e3c"}}, models={"m": {"id": "x"}}, prompts=prompts)
    keys = {"dataset": "d", "pairs": "gold", "variant": "raw"}
    scores = pd.DataFrame(keys | {"system": settings.systems, "f1": [0.2, 0.4, 0.6, 0.9]})
    (row,) = spread(scores, systems_of(settings)).itertuples(index=False)
    assert row[2:] == pytest.approx(("m+a", "raw", 3, 0.4, 0.2, 0.2, 0.6))


@pytest.fixture(scope="module")
def odd(demo):
    provenance = [{"dataset": "d", "system": ODD, "model": ODD}]
    return report(demo, {ODD: (0.9, 0.1)}, gap=0.01, provenance=provenance)


@pytest.fixture(scope="module")
def odd_page(odd, tmp_path_factory):
    return write_report(odd, tmp_path_factory.mktemp("odd"))


def test_a_name_stays_text_everywhere(odd, odd_page, tmp_path):
    page = odd_page.read_text()
    assert "<script>" not in page and "=1+1 &lt;script&gt;$x_1^$ {x}" in page
    assert odd["provenance"]["model"][0] == f"'{ODD}"
    assert fill(ODD, NAME) in drawn(draw("d/ranking/gold", odd, Report()))
    write_paper(odd, tmp_path, Report())
    with (tmp_path / "d/kougia-table-1.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["System"] == f"'{ODD}"
    escaped = r"=1+1 \textless{}script\textgreater{}\$x\_1\textasciicircum{}\$ \{x\} 5\% \& \#"
    assert escaped in (tmp_path / "d/kougia-table-1.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_tables_with_an_odd_name_compile(odd, tmp_path):
    write_paper(odd, tmp_path, Report())
    tables = [rf"\input{{{path}}}\par" for path in tmp_path.rglob("*.tex")]
    body = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}" + "".join(
        tables
    )
    (tmp_path / "all.tex").write_text(body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"]
    assert len(tables) == 8 and subprocess.run(command, cwd=tmp_path).returncode == 0


def test_the_papers_tables_hold_the_reports_figures(odd, tmp_path):
    write_paper(odd, tmp_path, Report())
    first, second, third = (pd.read_csv(tmp_path / f"d/kougia-table-{n}.csv") for n in (1, 2, 3))
    scores, consistency = (
        odd[n].set_index(["system", "variant"]) for n in ("scores", "consistency")
    )
    assert list(first["System"][1:]) == ["majority", "all-yes", "word-order"]
    assert first["gold R"][0] == round(scores["recall"][ODD, "raw"], 3)
    assert second["gold # >1"][0] == consistency["several"][ODD, "raw"]
    assert list(third["gold F1"]) == [round(scores["f1"][ODD, v], 3) for v in ("raw", "ilp")]


def test_the_papers_tables_hold_the_tests_and_the_stricter_scores(odd, tmp_path):
    write_paper(odd, tmp_path, Report())
    first, third = (pd.read_csv(tmp_path / f"d/kougia-table-{n}.csv") for n in (1, 3))
    scores = odd["scores"].set_index(["system", "variant"]).loc[ODD, "raw"]
    tests = odd["comparisons"].set_index(["system", "variant", "other"])["p_holm"]
    assert first["gold Macro F1"][0] == round(scores["macro_f1"], 3)
    assert first["gold Strict F1"][0] == round(scores["strict_f1"], 3)
    assert first["gold p (baseline)"][0] == round(tests["majority", "raw", ODD], 4) > 0
    assert third["gold p (raw)"][1] == round(tests[ODD, "ilp", ODD], 4)
    latex = (tmp_path / "d/kougia-table-1.tex").read_text()
    assert "Macro F1 & Strict F1 & p (baseline)" in latex
    assert f"& {first['gold p (baseline)'][0]:.4f} &" in latex


def test_the_composition_and_inverse_tables(demo):
    tables = report(demo, {})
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
    before, after = (predict_baseline(name, gold, gold) for name in ("all-yes", "word-order"))
    quoted, lettered = (choose_repairs(gold, before, after, notes) for notes in (demo, []))
    assert {*quoted[0].names} <= drawn(draw_repairs(quoted, "m+p"))
    assert [each.names for each in lettered] == [["A", "B", "C"]] * 2
    assert choose_repairs(gold, after, after, demo) == []
