"""Candidates, the demo's two forms and a file of predictions, through the whole workflow."""

import re

import pandas as pd
import pytest
from notes import anafora, command, gold_file, save
from runs import COT, DEMO, configure, rules, tempre
from tiny import save_tiny

from tempre.core.tables import PAIR

pytestmark = pytest.mark.slow

BOTH = DEMO | {"max_documents": 1, "pairs": ["gold", "candidates"], "restricted": True}
PAPER = ["precision", "recall", "f1", "macro_f1", "strict_f1", "awareness_f1"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, tokenizer, demo):
    folder = tmp_path_factory.mktemp("run")
    rows = [("test-01", b, a, relation.inverse.coarse) for a, b, relation in demo[0].links]
    rows.append(("test-01", "melena", "nothing", "before"))
    pd.DataFrame(rows, columns=[*PAIR, "relation"]).to_csv(folder / "oracle.csv", index=False)
    save_tiny(folder / "weights", tokenizer)
    configure(
        folder,
        datasets={
            "lines": BOTH,
            "xml": BOTH | {"format": "i2b2", "predictions": {"oracle": "oracle.csv"}},
        },
        models={"tiny": {"id": "weights", "threads": 1}},
        prompts=COT,
        enforce={"methods": [], "seeds": 1},
    )
    enforced = "results/xml/predictions/oracle/ilp.candidates.parquet"
    (folder / "output").write_text(tempre(folder, "--", "all", enforced))
    return folder


def report(folder, name):
    return pd.read_csv(folder / f"out dir/results/report/{name}.csv")


def test_both_forms_give_the_same_scores_on_both_pair_sets(finished):
    scores = report(finished, "scores").set_index(["dataset", "pairs", "system", "variant"])
    lines, xml = scores.loc["lines"], scores.loc["xml"].drop("oracle", level="system")
    assert len(lines) == 2 * 6
    assert lines[PAPER].equals(xml[PAPER])
    assert (lines.five_f1.notna().all(), xml.five_f1.notna().any()) == (True, False)


def test_candidates_are_scored_as_in_the_paper(finished):
    scores = report(finished, "scores").query("dataset == 'xml' and variant == 'raw'")
    scores = scores.set_index(["system", "pairs"])
    total = report(finished, "candidates").iloc[-1]
    assert scores.f1["oracle", "gold"] == scores.precision["oracle", "candidates"] == 1
    assert scores.recall["oracle", "candidates"] == total.ceiling == total.gold / 16 < 1
    uniqueness = report(finished, "consistency").query("system == 'oracle'").uniqueness
    assert uniqueness.tolist() == pytest.approx([1, 1, total.gold / total.added, 1])


def test_a_pair_of_both_sets_is_asked_once(finished, capsys, monkeypatch):
    total = report(finished, "candidates").iloc[-1]
    union = 16 + total.added - total.gold
    raw = pd.read_parquet(finished / "out dir/results/xml/predictions/tiny+cot/raw.parquet")
    assert len(raw) == len(raw[PAIR].drop_duplicates()) == union

    monkeypatch.chdir(finished)
    scorable = "datasets={xml: {scorable_only: true}}"
    rows = command(capsys, "plan", "--configfile", "my.yaml", "--config", scorable)
    assert [row["pairs"] for row in rows] == [union, 16]


def test_enforcement_keeps_to_its_pair_set(finished):
    results, total = finished / "out dir/results/xml", report(finished, "candidates").iloc[-1]
    enforced = pd.read_parquet(results / "predictions/oracle/ilp.candidates.parquet")
    asked = pd.read_parquet(results / "pairs/asked.parquet")
    candidates = asked[["candidates" in sets for sets in asked["sets"]]]
    assert len(enforced) == len(enforced.merge(candidates, on=PAIR)) == total.added
    assert set(enforced["relations"].map(len)) == {1}


def test_a_file_is_a_system_in_the_tables_and_figures(finished):
    page = (finished / "out dir/results/report/index.html").read_text()
    assert "F1 by distance" in page
    assert (finished / "out dir/results/report/figures/xml/distance/oracle.pdf").exists()
    assert "prediction with an unknown id: 1" in page
    assert len(re.findall(r"<h3>Ranking on (gold|candidate) pairs", page)) == 4
    (row,) = report(finished, "imports").itertuples()
    assert (row.system, row.predicted, row.outside) == ("oracle", 16, 0)

    with (finished / "oracle.csv").open("a") as file:
        file.write("test-01,cbc,sprain,after\n")
    assert rules(tempre(finished, "-n")) == {"import_predictions", "report", "all"}


def test_without_the_text_a_run_says_so(tmp_path, drawn_figures):
    save(tmp_path, {gold_file("ID001_clinic_001", "thyme/"): anafora()})
    datasets = {"thyme": {"format": "anafora", "path": "thyme"}}
    configure(tmp_path, datasets=datasets, models={"m": {"id": "a/b"}})
    output = tempre(tmp_path, ok=False)
    assert "the text is missing for 1 of 1 notes, such as ID001_clinic_001" in output
    assert not rules(output)

    configure(tmp_path, datasets=datasets, enforce={"methods": []})
    assert "the text is missing for 1 note;" in tempre(tmp_path)
    assert report(tmp_path, "scores").set_index("system").contains_recall["all-yes"] == 1


def test_a_dataset_is_checked_only_as_far_as_its_jobs_need_it(tmp_path):
    save(tmp_path, {gold_file("ID001_clinic_001", "thyme/"): anafora()})
    parsed = {"pairs": "candidates", "candidate_rules": "dependency", "parser": "no_such_parser"}
    datasets = {"d": DEMO | parsed, "thyme": {"format": "anafora", "path": "thyme"}}
    configure(tmp_path, datasets=datasets)
    assert "the text is missing" not in tempre(tmp_path, "--", "results/d/documents.jsonl")
    output = tempre(tmp_path, ok=False)
    assert "no_such_parser" in output
    assert not rules(output)


def test_contains_is_not_trained_on_mentions_that_the_links_chose(tmp_path):
    spans = "T1\tSign 0 4\tStay\nT2\tSign 5 10\tfever\nT3\tSign 11 15\trash\n"
    for split in ("train", "test"):
        links = "R1\tCONTAINS Arg1:T1 Arg2:T2\n"
        text = f"Stay fever rash {split}"
        save(
            tmp_path, {f"lab/{split}/{split}.ann": spans + links, f"lab/{split}/{split}.txt": text}
        )
    datasets = {"lab": {"format": "brat", "path": "lab", "split": "test"}}
    configure(tmp_path, datasets=datasets, supervised={"t5": {"id": "a/b"}})
    output = tempre(tmp_path, ok=False)
    assert "the CONTAINS pairs of the dataset 'lab' cannot be used" in output
    assert not rules(output)
