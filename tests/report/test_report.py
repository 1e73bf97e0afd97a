import csv
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pytest
from brute import read_back
from matplotlib.text import Text
from reports import report

from tempre import evaluation
from tempre.config import Config
from tempre.core.relations import Relation
from tempre.evaluation.fixed_baselines import predict_baseline
from tempre.pairs.pair_tables import gold_table
from tempre.report.diagrams import draw_passage, draw_repairs
from tempre.report.figure_examples import choose_passage, choose_repairs
from tempre.report.gallery import draw
from tempre.report.paper_tables import write_paper
from tempre.report.prompt_spread import spread
from tempre.report.report_page import render
from tempre.report.score_warnings import warnings

ODD = "=1+1 <script>$x_1^$ {x} 5% & #\\"


def test_a_sound_system_draws_no_warning(demo):
    assert [*warnings(report(demo, {"m+p": (0.95, 0.02)}, {"no": 75, "unparsed": 5}))] == []


@pytest.mark.parametrize(
    ("rates", "more", "expected"),
    [
        ((0.3, 0.3), {}, "1 of 1 systems score no better than majority"),
        ((0.5, 0.15), {}, "the lead over majority may be chance for m+p"),
        ((1, 0.9), {}, "answer Yes to nearly everything, which F1 rewards: m+p"),
        ((1, 0), {"answers": {"unparsed": 80}}, "can raise uniqueness: m+p (80.0%)"),
        ((1, 0), {"answers": {"failed": 5}}, "no answer, which lowers recall: m+p (5;"),
        ((1, 0), {"answers": {"cut_off": 9000}}, "may be a draft and not the answer"),
        ((1, 0), {"gap": 0.01}, "m+p, ilp (1 of 2, gap up to 1.0%)"),
        ((1, 0), {"split": "test"}, "documents: 12 here, but 48 in E3C"),
    ],
)
def test_the_page_warns_of_scores_that_mislead(demo, rates, more, expected):
    page = render(report(demo, {"m+p": rates}, **more), [])
    assert expected in " ".join(re.findall(r'class="warning">(.*?)</p>', page))


def test_intervals_on_a_few_documents_are_told_to_be_too_narrow(demo):
    said = [*warnings(report(demo[:5], {"m+p": (1, 0)}))]
    assert "With 5 documents, the 95% intervals are too narrow." in said


def test_too_few_documents_for_any_test_are_told(demo):
    (warning,) = warnings(report(demo[:6], {"m+p": (1, 0)}))
    assert "too few documents (6) for 6 comparisons" in warning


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
    (row,) = spread(scores, settings).itertuples(index=False)
    assert row[2:] == pytest.approx(("m+a", "raw", 3, 0.4, 0.2, 0.2, 0.6))


@pytest.fixture(scope="module")
def odd(demo):
    provenance = [{"dataset": "d", "system": ODD, "model": ODD}]
    return report(demo, {ODD: (0.9, 0.1)}, gap=0, provenance=provenance)


def test_a_name_stays_text_everywhere(odd, tmp_path):
    page = render(odd, [])
    assert "<script>" not in page and "=1+1 &lt;script&gt;$x_1^$ {x}" in page
    assert odd["provenance"]["model"][0] == f"'{ODD}"
    assert ODD in drawn(draw("d/ranking/gold", odd))
    write_paper(odd, tmp_path)
    with (tmp_path / "d/kougia-table-1.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["System"] == f"'{ODD}"
    escaped = r"=1+1 \textless{}script\textgreater{}\$x\_1\textasciicircum{}\$ \{x\} 5\% \& \#"
    assert escaped in (tmp_path / "d/kougia-table-1.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_every_table_compiles(odd, tmp_path):
    write_paper(odd, tmp_path)
    tables = [rf"\input{{{path}}}\par" for path in tmp_path.rglob("*.tex")]
    body = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + "".join(tables)
    (tmp_path / "all.tex").write_text(body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"]
    assert len(tables) == 6 and subprocess.run(command, cwd=tmp_path).returncode == 0


def test_the_papers_tables_hold_the_reports_figures(odd, tmp_path):
    write_paper(odd, tmp_path)
    first, second, third = (pd.read_csv(tmp_path / f"d/kougia-table-{n}.csv") for n in (1, 2, 3))
    scores, consistency = (
        odd[n].set_index(["system", "variant"]) for n in ("scores", "consistency")
    )
    assert list(first["System"][1:]) == ["majority", "all-yes", "word-order"]
    assert first["gold R"][0] == round(scores["recall"][ODD, "raw"], 3)
    assert second["gold # >1"][0] == consistency["several"][ODD, "raw"]
    assert list(third["gold F1"]) == [round(scores["f1"][ODD, v], 3) for v in ("raw", "ilp")]


def test_no_two_numbers_cover_each_other_with_30_systems(demo):
    tables = report(demo, {f"m{n}+p": (1, 1) if n % 3 else (0.8, n / 90) for n in range(30)})
    figure = draw("d/consistency/gold", tables)
    figure.draw_without_rendering()
    for axes in figure.axes[:2]:
        boxes = [Text.get_window_extent(text) for text in axes.texts]
        assert len(boxes) == 33
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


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
