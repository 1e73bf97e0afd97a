"""The tables with captions, the planned comparisons, and an article that takes them as they are."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from large_report import DEMO, SETTINGS, large_tables
from reports import records_of, tables_of
from systems import systems_of

from tempre.config import Config, Report
from tempre.errors import TempreError
from tempre.evaluation.uncertainty import holm
from tempre.report.figures.gallery import draw
from tempre.report.figures.style import save_as
from tempre.report.tables.papers import write_paper

KEYS = {
    "datasets": {name: {"format": "jsonl", "path": "x", "split": "test"} for name in "ab"},
    "models": {"llama": {"id": "x"}, "qwen": {"id": "y"}},
    "supervised": {"bert": {"id": "z", "kind": "relation", "datasets": "a"}},
}
SECTION = {
    "names": {"a": "Lab & ward", "llama": "Llama 3.1 8B", "cot": "CoT", "bert": "BERT"},
    "comparisons": [["bert", "llama+cot"], ["llama+cot/ilp", "llama+cot"], ["bert", "majority"]],
}
CONFIG = Config(**KEYS, report=SECTION)
RATES = {
    "llama+batchqa": (0.05, 0.3),
    "llama+cot": (0.6, 0.1),
    "qwen+batchqa": (0.5, 0.15),
    "qwen+cot": (0.8, 0.1),
}
ARTICLE = r"""\documentclass[twocolumn]{article}
\usepackage[a4paper,margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
The results follow.
%s
\end{document}
"""
FIGURE = r"\begin{figure}\includegraphics[width=\linewidth]{%s}\caption{A figure.}\end{figure}"


@pytest.fixture(scope="module")
def tables(demo):
    variants = {name: ["fallback"] for name in RATES} | {"llama+cot": ["fallback", "ilp"]}
    planned = {"planned": CONFIG.report.planned}
    first = records_of("a", demo, RATES | {"bert": (0.97, 0.01)}, variants, **planned)
    provenance = [{"dataset": "a", "system": name} for name in RATES]
    second = records_of("b", demo[:8], RATES, variants, **planned)
    found = tables_of(CONFIG, first, second, {"provenance": provenance})
    is_changed = found["scores"].eval("system == 'qwen+cot' and variant == 'fallback'")
    found["scores"].loc[is_changed, "f1"] += 0.01
    return found


@pytest.fixture(scope="module")
def paper(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    write_paper(tables, folder, CONFIG.report)
    return folder


def rows_of(latex):
    return [line.removesuffix(r" \\").split(" & ") for line in latex.splitlines() if " & " in line]


def test_the_main_table_has_models_and_prompts_down_and_corpora_across(tables, paper):
    main = pd.read_csv(paper / "main.csv", keep_default_na=False, dtype=str)
    assert main[["Model", "Prompt"]].to_numpy().tolist() == [
        ["Llama 3.1 8B", "batchqa"],
        ["Llama 3.1 8B", "CoT"],
        ["qwen", "batchqa"],
        ["qwen", "CoT"],
        ["qwen", "CoT with fallback"],
        ["BERT", "trained"],
        *([name, ""] for name in ("word-order", "all-yes", "majority")),
    ]
    scores = tables["scores"].set_index(["dataset", "system", "variant"])
    assert main["Lab & ward F1"][5] == f"{scores['f1']['a', 'bert', 'raw']:.3f}"
    assert main["b Macro F1"][1] == f"{scores['macro_f1']['b', 'llama+cot', 'raw']:.3f}"
    assert main["b F1"][5] == "–"


def test_the_main_table_marks_the_best_the_significant_and_the_baselines(paper):
    latex = (paper / "main.tex").read_text()
    body = rows_of(latex)[2:]
    first_column = [row[2] for row in body]
    assert [place for place, cell in enumerate(first_column) if "textbf" in cell] == [5]
    assert "uparrow" in first_column[5] and "downarrow" in first_column[0]
    assert not any("arrow" in cell for cell in [first_column[4], *first_column[6:]])
    assert [row[0] for row in body[:2]] == ["Llama 3.1 8B", ""]
    assert "\\midrule\n\\textit{word-order}" in latex
    caption = " ".join(latex.split())
    assert r"Lab \& ward (12 notes, 192 gold pairs) and b (8 notes, 128 gold pairs)" in caption
    assert (
        "paired permutation test" in caption and "too few notes for any such mark on b" in caption
    )


def test_the_labels_f1_average_to_the_macro_f1(tables, paper):
    keys = ["dataset", "system", "variant"]
    means = tables["labels"].groupby(keys)["f1"].mean()
    assert np.allclose(means, tables["scores"].set_index(keys)["macro_f1"][means.index])
    own = tables["labels"].query("dataset == 'a' and system == 'bert' and label == 'after'")
    printed = pd.read_csv(paper / "a/labels.csv").set_index("System").loc["BERT"]
    assert printed[["after P", "after R", "after F1"]].tolist() == pytest.approx(
        own[["precision", "recall", "f1"]].iloc[0].tolist(), abs=0.0005
    )


def test_each_family_is_corrected_alone_and_no_two_baselines_are_tested(tables, paper):
    tests = tables["comparisons"].query("dataset == 'a'")
    sizes = {"baselines": 5 * 3, "systems": 10, "variants": 5, "planned": 3}
    assert tests["family"].value_counts().to_dict() == sizes
    for _, own in tests.groupby("family"):
        assert own["p_holm"].tolist() == holm(own["p"].to_numpy()).tolist()
    baselines = tables["scores"].query("floor")["system"]
    assert not (tests["system"].isin(baselines) & tests["other"].isin(baselines)).any()
    planned = pd.read_csv(paper / "comparisons.csv")
    assert planned[["Corpus", "A", "B"]].to_numpy().tolist() == [
        ["Lab & ward", "BERT", "Llama 3.1 8B + CoT"],
        ["Lab & ward", "Llama 3.1 8B + CoT with ilp", "Llama 3.1 8B + CoT"],
        ["Lab & ward", "BERT", "majority"],
        ["b", "Llama 3.1 8B + CoT with ilp", "Llama 3.1 8B + CoT"],
    ]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"names": {"lama": "L"}}, "report.names: unknown name 'lama'; did you mean 'llama'"),
        ({"names": {"llama": "L", "qwen": "L"}}, "'L + batchqa' would stand for 2 things"),
        ({"systems": "llama"}, "report.systems: unknown name 'llama'"),
        ({"comparisons": [["bret", "majority"]]}, "did you mean 'bert'"),
        ({"comparisons": [["bert/lip", "bert"]]}, "[bert/lip, bert]: unknown variant 'lip'"),
        ({"comparisons": [["distance", "majority"]]}, "has two baselines"),
        ({"comparisons": [["bert", "bert/raw"]]}, "repeats a system"),
        ({"comparisons": [["bert", "majority"], ["majority", "bert"]]}, "an earlier comparison"),
        ({"comparisons": [["bert", "other"]]}, "no dataset has both"),
    ],
)
def test_a_name_that_the_run_lacks_is_refused(section, message):
    other = {"id": "z", "kind": "relation", "datasets": "b"}
    keys = KEYS | {"supervised": KEYS["supervised"] | {"other": other}}
    with pytest.raises(TempreError, match=re.escape(message)):
        systems_of(Config(**keys, report=section))


def test_contains_systems_can_be_compared_with_each_other_but_not_with_a_classifier():
    keys = KEYS | {"supervised": KEYS["supervised"] | {"t5": {"id": "t5", "kind": "seq2seq"}}}
    systems = systems_of(Config(**keys, report={"comparisons": [["t5", "nearest-time"]]}))
    assert {each.task for each in systems if each.name == "t5"} == {"links"}
    with pytest.raises(TempreError, match="or both as systems that find CONTAINS links"):
        systems_of(Config(**keys, report={"comparisons": [["t5", "bert"]]}))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_a_display_name_with_greek_letters_compiles(tables, tmp_path):
    write_paper(tables, tmp_path, Report(names={"bert": "BERT (λ ≥ 0.5, Δ)"}))
    assert r"$\lambda$ $\ge$ 0.5, $\Delta$" in (tmp_path / "main.tex").read_text()
    compile_article(tmp_path, ["main"])


def test_a_comparison_without_its_own_brackets_is_explained():
    with pytest.raises(ValueError, match="each comparison is a list of two systems"):
        Report(comparisons=["bert", "majority"])


def test_a_display_name_of_a_whole_system_comes_before_those_of_its_parts():
    section = Report(names={"m": "M", "m+p": "Ours"})
    assert [*map(section.display, ["m+p", "m+q", "n+p"])] == ["Ours", "M + q", "n+p"]


def compile_article(folder, inputs, figures=()):
    parts = [rf"\input{{{name}}}" for name in inputs] + [FIGURE % name for name in figures]
    (folder / "article.tex").write_text(ARTICLE % "\n".join(parts))
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "article.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert not re.search("Overfull|Float too large", done.stdout), done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_a_two_column_article_compiles_without_an_overfull_box(tables, paper):
    for kind in ("ranking", "confusion"):
        section = CONFIG.report.model_copy(update={"systems": ["bert", "llama+cot", "qwen+cot"]})
        save_as(draw(f"a/{kind}/gold", tables, section), paper / kind)
    compile_article(paper, ["main", "a/labels", "comparisons"], ["ranking.pdf", "confusion.pdf"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_the_longest_names_and_four_sets_of_pairs_fit_too(demo, tmp_path):
    write_paper(large_tables(demo), tmp_path, SETTINGS.report)
    compile_article(tmp_path, ["main", f"{DEMO}/labels-candidates", "comparisons"])
    assert "model-labelled" in (tmp_path / "main.tex").read_text()
