"""`tempre.load_system`, on the folder of a real run that was moved afterwards."""

import json
import shutil

import pandas as pd
import pytest
import torch
from runs import DEMO, configure
from runs import tempre as run

import tempre
from tempre.cli import main
from tempre.core.tables import P_VAGUE, PAIR, PROBABILITIES
from tempre.corpora import jsonl

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::UserWarning")]

DATASET = DEMO | {"pairs": ["gold", "candidates"]}
CHANCES = [*PAIR, *PROBABILITIES.values(), P_VAGUE]


@pytest.fixture(scope="module")
def results(tmp_path_factory, standins):
    """Neither the run's own folder nor the checkpoint is left."""
    folder = tmp_path_factory.mktemp("run")
    tiny = {"id": str(shutil.copytree(standins / "bert", folder / "bert")), "threads": 1}
    supervised = {
        "pairs": tiny | {"kind": "relation", "epochs": 1, "seeds": 2},
        "finder": tiny | {"kind": "tagger", "rate": 0.003, "epochs": 20},
    }
    configure(folder, datasets={"demo": DATASET}, supervised=supervised, enforce={"methods": []})
    run(folder, TEMPRE_TEST_BLANK_FIGURES="1")
    moved = shutil.move(folder / "out dir/results", tmp_path_factory.mktemp("moved") / "kept")
    shutil.rmtree(folder)
    return moved


@pytest.fixture(scope="module")
def corpus():
    return tempre.read_corpus(**DATASET)


def with_systems(results, folder, **supervised):
    """Copy the results, as if their config had these systems too, or lacked those set to False."""
    copy = shutil.copytree(results, folder / "results")
    stored = json.loads((copy / "config.json").read_text())
    stored["run"]["config"]["supervised"] |= supervised
    (copy / "config.json").write_text(json.dumps(stored))
    return copy


@pytest.mark.parametrize("name", ["pairs", "pairs-ensemble"])
def test_it_gives_the_runs_own_predictions_and_scores(results, corpus, tmp_path, name):
    predicted = tempre.load_system(results, name).predict(corpus)
    stored = pd.read_parquet(results / f"demo/predictions/{name}/raw.parquet")
    pd.testing.assert_frame_equal(predicted[CHANCES], stored[CHANCES], check_exact=True)
    assert [*predicted["relation"]] == [*stored["relations"].str[0].fillna("vague")]
    reported = pd.read_csv(results / "report/scores.csv").set_index(["system", "variant", "pairs"])
    predicted.to_csv(tmp_path / "saved.csv", index=False)
    for given in (predicted, tmp_path / "saved.csv"):
        f1 = tempre.score(given, corpus).f1
        assert f1 == pytest.approx(reported.sort_index().loc[(name, "raw", "gold"), "f1"])


def test_one_pair_set_can_be_chosen(results, corpus):
    predicted = tempre.load_system(results, "pairs").predict(corpus, pairs="gold")
    assert sorted(predicted[PAIR].values.tolist()) == sorted(corpus.pairs()[PAIR].values.tolist())


def test_plain_texts_get_the_runs_own_mentions_and_answers(results, corpus):
    system, texts = tempre.load_system(str(results), "pairs"), corpus.texts()
    mentions = system.find_mentions(texts)
    tagged = jsonl.load(results / "demo/supervised/finder/tagged.jsonl")
    assert mentions[["document", "start", "end", "id", "kind"]].values.tolist() == [
        [note.id, *mention[:4]] for note in tagged for mention in note.mentions
    ]
    assert tempre.load_system(results, "finder").predict(corpus).equals(mentions)

    predicted = system.predict(texts)
    stored = pd.read_parquet(results / "demo/supervised/finder/ordered/finder/pairs.parquet")
    pd.testing.assert_frame_equal(predicted[CHANCES], stored[CHANCES], check_exact=True)
    assert len(predicted) > 10
    for row in predicted.itertuples():
        assert texts[row.document][row.source_start : row.source_end] == row.source_words
        assert texts[row.document][row.target_start : row.target_end] == row.target_words
    assert len(tempre.make_consistent(predicted).pairs) == len(predicted)


def test_texts_without_ids_are_numbered_and_one_without_pairs_is_told(results, corpus):
    system, (text, *_) = tempre.load_system(results, "pairs"), corpus.texts().values()
    state = torch.get_rng_state()
    with pytest.warns(UserWarning, match="fewer than two mentions in 1 of 2 texts, such as '0'"):
        assert {*system.predict(["", text])["document"]} == {"1"}
    with pytest.warns(UserWarning, match="in 1 of 1 texts"):
        assert system.predict("").empty
    assert [*system.predict([])] == [*system.predict(text)]
    assert torch.equal(state, torch.get_rng_state())


def test_notes_that_it_was_trained_on_give_a_warning(results):
    everything = tempre.read_corpus("builtin:demo", format="jsonl")
    with pytest.warns(UserWarning, match=r"'pairs' was trained on 6 of these \d+ notes"):
        tempre.load_system(results, "pairs").predict(everything)


def test_the_timeline_command_has_the_same_answers(results, corpus, tmp_path):
    (tmp_path / "notes").mkdir()
    for id, text in corpus.texts().items():
        (tmp_path / f"notes/{id}.txt").write_text(text)
    stored = json.loads((with_systems(results, tmp_path) / "config.json").read_text())
    configure(tmp_path, **{key: stored["run"]["config"][key] for key in ("datasets", "supervised")})
    options = ["--configfile", tmp_path / "my.yaml", "-d", tmp_path, "-o", tmp_path / "out"]
    main(["timeline", str(tmp_path / "notes"), *map(str, options), "--no-pictures"])
    written = pd.read_csv(tmp_path / "out/relations.csv")[[*PAIR, "answered"]]
    predicted = tempre.load_system(results, "pairs").predict(corpus.texts())
    assert written.values.tolist() == predicted[[*PAIR, "relation"]].values.tolist()


@pytest.mark.parametrize(
    ("systems", "name", "options", "message"),
    [
        ({}, "other", {}, "has no trained system 'other'; it has .*pairs"),
        ({}, "pairs", {"dataset": "e3c"}, "was not trained on .*; choose 'dataset' from: demo"),
        ({}, "pairs", {"tagger": "pairs"}, "has no tagger .*; choose from finder"),
        ({"finder": False}, "pairs", {}, "plain texts need mentions, .* has no tagger"),
        ({"more": {"id": "x", "kind": "tagger"}}, "pairs", {}, "as 'tagger': finder, more"),
        ({"new": {"id": "x", "kind": "relation"}}, "new", {}, "'new' has not been trained"),
        ({"links": {"id": "x", "kind": "pointer"}}, "links", {}, "finds CONTAINS links"),
    ],
)
def test_a_system_that_cannot_be_used_is_told(results, tmp_path, systems, name, options, message):
    with pytest.raises(tempre.TempreError, match=message):
        tempre.load_system(with_systems(results, tmp_path, **systems), name, **options).predict("A")


@pytest.mark.parametrize(
    ("notes", "options", "message"),
    [
        (None, {}, "give a corpus or texts, not a NoneType"),
        (pd.DataFrame({"text": ["A fever."]}), {}, "not a DataFrame"),
        (pd.Series({"a": "A fever.", "b": None}), {}, "'b' is a .*, and not a text"),
        ({1: "A fever.", "1": "A rash."}, {}, "two texts have the id '1'"),
        ("A fever.", {"pairs": "gold"}, "only when a classifier predicts on a corpus"),
    ],
)
def test_what_is_no_note_is_told(results, notes, options, message):
    with pytest.raises(tempre.TempreError, match=message):
        tempre.load_system(results, "pairs").predict(notes, **options)


def test_a_folder_without_results_is_told(tmp_path):
    with pytest.raises(tempre.TempreError, match=r"there is no .*config\.json"):
        tempre.load_system(tmp_path, "pairs")
