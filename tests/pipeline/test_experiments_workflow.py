import json
import shutil

import pandas as pd
import pytest
from folders import DEMO_NOTES, TEST_NOTES, TRAIN_NOTES, table, with_other_ids, write_notes
from runs import configure, tempre

from tempre import load_system, read_corpus
from tempre.cli import main
from tempre.core.tables import PROBABILITIES, read_table
from tempre.corpora import jsonl
from tempre.interchange.exports import record_of

pytestmark = pytest.mark.slow

BEFORE = PROBABILITIES["before"]


def texts(results, training):
    folder = results / training / "notes"
    return {note.text for part in ("train", "dev") for note in jsonl.load(folder / f"{part}.jsonl")}


def answers(results, dataset, system):
    return read_table(results / dataset / "predictions" / system / "raw.parquet")


@pytest.fixture(scope="module")
def config(standins):
    tiny = {"id": str(standins / "bert"), "kind": "relation", "threads": 1, "gpus": 0}
    tiny |= {"rate": 0.003, "epochs": 1}
    return {
        "datasets": {
            "source": {"format": "jsonl", "path": "source.jsonl", "split": "test"},
            "lab": {"format": "jsonl", "path": "lab.jsonl", "folds": 2},
        },
        "supervised": {
            "moved": tiny | {"train_on": "source", "seeds": 2},
            "curve": tiny | {"datasets": "source", "learning_curve": 2},
            "crossed": tiny | {"datasets": "lab", "epochs": [1, 2]},
            "finder": tiny | {"datasets": "lab", "kind": "tagger"},
            "links": tiny | {"datasets": "lab", "kind": "pointer"},
        },
        "ensembles": {"both": ["moved", "crossed"]},
        "enforce": {"methods": ["unique"], "weights": ["probabilities"]},
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory, config):
    """The lab's corpus has a copy of one of the source's training notes, under other ids."""
    folder = tmp_path_factory.mktemp("experiments")
    write_notes(folder / "source.jsonl", DEMO_NOTES)
    write_notes(folder / "lab.jsonl", [*TEST_NOTES, with_other_ids(TRAIN_NOTES[0])])
    configure(folder, **config)
    tempre(folder, "all", "exports")
    return folder


@pytest.fixture
def results(folder):
    return folder / "out dir/results"


def test_one_model_is_scored_on_both_datasets_and_learns_no_scored_note(folder, results):
    assert [path.parts[-5] for path in results.glob("*/supervised/moved/seed-0/model")] == [
        "source"
    ]
    assert texts(results, "source/supervised/moved") == {note["text"] for note in TRAIN_NOTES[1:]}
    rows = table(folder, "classifiers").query("system == 'moved'")
    assert sorted(rows["dataset"]) == ["lab", "source"] and set(rows["learned_from"]) == {"source"}
    page = " ".join((results / "report/index.html").read_text().split())
    assert f"trained on {len(TRAIN_NOTES) - 1} labelled notes of source (" in page
    assert "cross-validated in 2 folds" in page and "probabilities of moved and crossed" in page
    assert "the mean probabilities of 2 seeds" in page


def test_each_note_is_answered_once_by_the_fold_that_did_not_learn_it(folder, results):
    notes = jsonl.load(results / "lab/documents.jsonl")
    learned = [texts(results, f"lab/supervised/crossed@fold-{fold}") for fold in (1, 2)]
    assert learned[0].isdisjoint(learned[1]) and learned[0] | learned[1] == {n.text for n in notes}
    asked = read_table(results / "lab/pairs/asked.parquet")
    assert len(answers(results, "lab", "crossed")) == len(asked)
    rows = table(folder, "classifiers").query("system == 'crossed'")
    for own, (fold, outputs) in zip(learned, rows[["fold", "outputs"]].to_numpy(), strict=True):
        others = [note.id for note in notes if note.text not in own]
        assert outputs == asked["document"].isin(others).sum(), fold
    assert list(table(folder, "tuning")["fold"]) == [1, 1, 2, 2]
    assert table(folder, "mentions").set_index("system").loc["finder", "folds"] == 2
    outputs = (results / "lab/supervised/links/seed-0/outputs.jsonl").read_text().splitlines()
    assert {json.loads(line)["document"] for line in outputs} == {note.id for note in notes}


def test_seeds_are_scored_apart_and_their_ensemble_has_its_own_name(folder, results):
    names = "moved", "moved@seed-1", "moved-ensemble"
    first, second, both = (answers(results, "lab", name)[BEFORE] for name in names)
    assert not first.equals(second) and list(both) == pytest.approx(list((first + second) / 2))
    seeds = table(folder, "seeds").query("dataset == 'lab'")
    scores = table(folder).query("dataset == 'lab' and variant == 'raw'").set_index("system")
    assert list(seeds["seed"]) == [0, 1] and seeds["f1"].iloc[0] == scores.loc["moved", "f1"]
    assert seeds["f1_mean"].iloc[0] == pytest.approx(seeds["f1"].mean())
    assert seeds["f1_sd"].iloc[0] == pytest.approx(seeds["f1"].std())
    assert "moved@seed-1" not in scores.index and scores.loc["both", "trained"]
    mean = (first + answers(results, "lab", "crossed")[BEFORE]) / 2
    assert list(answers(results, "lab", "both")[BEFORE]) == pytest.approx(list(mean), abs=1e-5)


def test_a_curve_has_its_exact_points_and_ends_with_the_system(folder, results):
    assert len(texts(results, "source/supervised/curve@notes-2@seed-0")) == 2
    curve = table(folder, "learning_curve")
    assert list(curve["training_notes"]) == [2, len(TRAIN_NOTES)]
    ranked = table(folder).query("system == 'curve' and variant == 'raw'")
    assert curve["f1"].iloc[-1] == ranked["f1"].item()
    assert (results / "report/figures/source/learning-curve/gold.pdf").stat().st_size


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", ["moved", "crossed"])
def test_a_loaded_system_gives_the_runs_answers_and_warns_of_no_training_note(
    folder, results, name
):
    predicted = load_system(results, name).predict(
        read_corpus(folder / "lab.jsonl", format="jsonl")
    )
    assert list(predicted[BEFORE]) == list(answers(results, "lab", name)[BEFORE])


def test_the_plan_knows_what_is_trained(folder, config, capsys, monkeypatch):
    assert "Nothing to be done" in tempre(folder, "--dry-run")
    monkeypatch.chdir(folder)
    more = config["supervised"] | {"curve": config["supervised"]["curve"] | {"seeds": 2}}
    (folder / "more.json").write_text(json.dumps(config | {"supervised": more}))
    main(["plan", "--configfile", "more.json", "--directory", "out dir"])
    said = capsys.readouterr().err
    assert said.count("is already trained") == 4
    assert "'curve' needs 1 final training and 1 smaller training for its learning curve" in said


def test_exports_bring_their_seeds_and_ensembles_along(folder, config, tmp_path):
    shutil.copytree(folder / "out dir/results/lab/exports", tmp_path / "exports")
    shutil.copy(folder / "lab.jsonl", tmp_path)
    lab = config["datasets"]["lab"] | {"predictions": {"theirs": "exports"}}
    configure(tmp_path, datasets={"lab": lab}, enforce=config["enforce"])
    tempre(tmp_path)
    for name in ("seeds", "ensembles", "classifiers"):
        theirs = table(folder, name).query("dataset == 'lab'").reset_index(drop=True)
        pd.testing.assert_frame_equal(table(tmp_path, name), theirs)
    export = record_of(tmp_path / "exports/moved.parquet")
    assert "repeats" not in export.stated({}, is_the_same_task=False)
