"""Files with scores, with vague answers and with only some notes, through the whole workflow."""

import json
import random
from itertools import combinations

import pandas as pd
import pytest
from runs import configure, tempre

from tempre import make_consistent, read_corpus, score

pytestmark = pytest.mark.slow

PAIR = ["document", "source", "target"]
NAMES = ["before", "after", "equal", "vague"]
PAIRS = [(f"n{note}", *pair) for note in range(7) for pair in combinations("abcde", 2)]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("run"), random.Random(0)
    gold = pd.DataFrame(PAIRS, columns=PAIR)
    gold["relation"] = rng.choices(["before", "vague"], [3, 1], k=len(gold))
    for name, labels in (("vague", gold), ("definite", gold.assign(relation="before"))):
        with (folder / f"{name}.jsonl").open("w") as file:
            for id, links in labels.groupby("document"):
                mentions = [
                    {"id": m, "start": 2 * n, "end": 2 * n + 1} for n, m in enumerate("abcde")
                ]
                note = {"id": id, "text": f"a b c d e {id}", "mentions": mentions}
                note["links"] = links.drop(columns="document").to_dict("records")
                print(json.dumps(note | {"scheme": "start-points"}), file=file)
    rows = [
        (*pair, name, rng.random() + 0.3 * (name == right))
        for *pair, right in gold.to_numpy()
        for name in NAMES
    ]
    scored = pd.DataFrame(rows, columns=[*PAIR, "relation", "score"])
    scored.to_csv(folder / "scored.csv", index=False)
    gold[:30].to_csv(folder / "some.csv", index=False)
    files = {"format": "jsonl", "predictions": {"scored": "scored.csv", "some": "some.csv"}}
    datasets = {name: files | {"path": f"{name}.jsonl"} for name in ("vague", "definite")}
    configure(folder, datasets=datasets, enforce={"methods": ["unique", "ilp"], "seeds": 1})
    (folder / "output").write_text(tempre(folder, "--", "all", "exports", "errors"))
    return folder


def report(folder, name):
    return pd.read_csv(folder / f"out dir/results/report/{name}.csv")


def f1(folder, dataset, system):
    scores = report(folder, "scores").set_index(["dataset", "system", "variant"]).sort_index()
    return scores.f1[dataset, system]


@pytest.mark.parametrize("dataset", ["vague", "definite"])
def test_the_scores_give_the_answers_and_weigh_the_enforcement(finished, dataset):
    corpus = read_corpus(finished / f"{dataset}.jsonl", format="jsonl")
    path, found = finished / "scored.csv", f1(finished, dataset, "scored")
    rows = pd.read_csv(path)
    likeliest = rows.loc[rows.groupby(PAIR).score.idxmax()].drop(columns="score")
    assert found["raw"] == pytest.approx(score(likeliest, corpus).f1)
    in_run = {}
    for variant, given in (("ilp", likeliest), ("ilp-probabilities", path)):
        file = finished / f"out dir/results/{dataset}/predictions/scored/{variant}.parquet"
        in_run[variant] = pd.read_parquet(file).relations.str[0].fillna("vague").tolist()
        assert in_run[variant] == make_consistent(given, corpus).pairs.relation.tolist()
    assert in_run["ilp"] != in_run["ilp-probabilities"]
    is_unchanged = found["unique"] == found["unique-probabilities"] == found["raw"]
    assert is_unchanged == (dataset == "vague")


def test_a_file_of_some_notes_is_marked_everywhere(finished):
    folder = finished / "out dir/results/report"
    marked = []
    for path in folder.glob("*.csv"):
        table = pd.read_csv(path)
        if "system" in table and (is_own := table.system == "some").any():
            assert {*table.covers[is_own]} == {"3 of 7 notes"}
            assert table.covers[~is_own].isna().all()
            marked.append(path.stem)
    assert {*marked} >= {"scores", "consistency", "enforcement", "comparisons", "shared_notes"}
    for path in [*folder.glob("paper/vague/*.[ct]??"), folder / "ranking.txt"]:
        assert "some (3 of 7 notes)" in path.read_text()
    assert "some covers only 3 of 7 notes" in " ".join(
        (folder / "paper/main.tex").read_text().split()
    )
    page = (folder / "index.html").read_text()
    assert 'some <span class="untrained">3 of 7 notes</span>' in page
    assert ">some</td>" not in page


def test_it_is_compared_on_the_shared_notes_and_no_answer_is_made_up(finished):
    shared = report(finished, "shared_notes").query("dataset == 'vague'").set_index("other")
    corpus = read_corpus(finished / "vague.jsonl", format="jsonl", max_documents=3)
    others = score(pd.read_csv(finished / "scored.csv")[:120], corpus)
    assert {*shared.documents, *shared.f1} == {3, 1}
    assert shared.other_f1["scored"] == pytest.approx(others.f1)
    assert shared.other_f1["word-order"] == pytest.approx(others.table.f1["word-order"])
    assert f1(finished, "definite", "some")["fallback"] == pytest.approx(2 * 30 / (30 + 70))


def test_their_exports_give_the_same_report(finished, tmp_path):
    exports = finished / "out dir/results/vague/exports"
    dataset = {"format": "jsonl", "path": str(finished / "vague.jsonl")}
    configure(
        tmp_path,
        datasets={"vague": dataset | {"predictions": {"theirs": str(exports)}}},
        enforce={"methods": ["unique", "ilp"], "seeds": 1},
    )
    tempre(tmp_path)
    for name in ("scores", "shared_notes"):
        expected = report(finished, name).query("dataset == 'vague'").reset_index(drop=True)
        pd.testing.assert_frame_equal(report(tmp_path, name), expected)
