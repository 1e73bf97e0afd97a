"""Which notes each training of an experiment learns from, and which models answer a note."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from folders import DEMO_NOTES, TEST_NOTES, TRAIN_NOTES, with_other_ids, write_notes

from tempre.config import Config, Supervised
from tempre.config.experiments import Experiment, all_experiments
from tempre.core.stable_ids import digest_words
from tempre.errors import TempreError
from tempre.pipeline.run import Job, Run
from tempre.pipeline.stages import STAGES
from tempre.supervised.chosen_settings import for_few_notes
from tempre.supervised.experiment_notes import deal_folds, draw, read_notes
from tempre.supervised.folds import by_fold, mark_held_out
from tempre.supervised.training_splits import read_splits
from tempre.util.validation import validate

CLASSIFIER = {"id": "x", "kind": "relation"}
TRAIN_TEXTS = {note["text"] for note in TRAIN_NOTES}


@pytest.fixture
def configure(tmp_path):
    """Each dataset is given as its notes and its keys."""

    def configure(system, **datasets):
        entries = {}
        for name, (notes, keys) in datasets.items():
            write_notes(tmp_path / f"{name}.jsonl", notes)
            entries[name] = {"format": "jsonl", "path": str(tmp_path / f"{name}.jsonl")} | keys
        keys = {"datasets": entries, "supervised": {"s": CLASSIFIER | system}}
        return validate(Config, keys, "config")

    return configure


def notes_of(training):
    return read_notes(training, Run.of(training.config, Path()).corpus, Path())


def texts(splits):
    return {note.text for part in splits for note in part}


def test_a_scored_note_is_not_learned_under_another_dataset_id_or_spacing(configure):
    copy = with_other_ids(TRAIN_NOTES[1]) | {"text": TRAIN_NOTES[1]["text"] + "\r\n--"}
    namesake = TEST_NOTES[0] | {"id": TRAIN_NOTES[2]["id"]}
    config = configure(
        {"train_on": "a"}, a=(DEMO_NOTES, {"split": "test"}), b=([copy, namesake], {})
    )
    (training,) = Experiment(config, "b", "s").trainings
    assert [training] == Experiment(config, "a", "s").trainings
    assert texts(notes_of(training).splits) == TRAIN_TEXTS - {TRAIN_NOTES[1]["text"]}


def test_a_source_without_a_split_gives_all_that_is_not_scored_nor_outside_a_sample(configure):
    sample = {"split": "test", "max_documents": 1}
    system = {"train_on": "a", "datasets": "b"}
    config = configure(system, a=(DEMO_NOTES, {}), b=(DEMO_NOTES, sample))
    assert texts(notes_of(Experiment(config, "b", "s").trainings[0]).splits) == TRAIN_TEXTS


def test_folds_learn_only_from_the_listed_documents(configure):
    listed = {"folds": 2, "documents": [note["id"] for note in TRAIN_NOTES]}
    folds = Experiment(configure({}, a=(DEMO_NOTES, listed)), "a", "s").trainings
    assert set().union(*(texts(notes_of(each).splits) for each in folds)) == TRAIN_TEXTS


@pytest.mark.parametrize("stage", ["classify", "predict", "tag"])
def test_earlier_answers_do_not_count_as_those_of_a_transfer(configure, stage):
    def settings(system):
        config = configure(system, a=(DEMO_NOTES, {"split": "test"}), b=(DEMO_NOTES, {"folds": 2}))
        return STAGES[stage].settings(Job(Run.of(config, Path()), {"dataset": "a", "system": "s"}))

    assert settings({}) != settings({"train_on": "b"}) != settings({"train_on": ["a", "b"]})


def test_a_plain_system_learns_no_copy_of_a_scored_note_either(configure):
    copy = with_other_ids(TEST_NOTES[0]) | {"text": TEST_NOTES[0]["text"] + " .", "split": "train"}
    dataset = configure({}, a=([*DEMO_NOTES, copy], {"split": "test"})).datasets["a"]
    assert texts(read_splits(dataset, Path(dataset.path))) == TRAIN_TEXTS


def test_folds_can_also_learn_from_another_dataset_with_the_same_ids(configure):
    lab = [note | {"id": other["id"]} for note, other in zip(TEST_NOTES, TRAIN_NOTES, strict=False)]
    config = configure(
        {"train_on": ["lab", "a"]}, lab=(lab, {"folds": 2}), a=(DEMO_NOTES, {"split": "test"})
    )
    first, second = map(notes_of, Experiment(config, "lab", "s").trainings)
    assert texts(first.splits) & texts(second.splits) == TRAIN_TEXTS
    assert texts(first.splits) | texts(second.splits) == TRAIN_TEXTS | {n["text"] for n in lab}
    notes = [*first.splits.train, *first.splits.dev]
    assert len({note.id for note in notes}) == len(notes)
    assert {*map(digest_words, notes)}.isdisjoint(first.held_out) and first.held_out
    # The lab's notes are those that `a` scores, so the model for `a` gets none of them.
    (whole,) = Experiment(config, "a", "s").trainings
    assert whole.keys == {"dataset": "a", "system": "s"}
    with pytest.raises(TempreError, match="can learn nothing from the dataset 'lab'"):
        notes_of(whole)


@pytest.mark.parametrize("seed", range(10))
def test_folds_divide_the_notes_evenly_in_any_order_and_keep_copies_together(demo, seed):
    rng = random.Random(seed)
    notes = [replace(demo[0], id=str(n), text=f"{n} {seed}") for n in range(rng.randint(5, 40))]
    count = rng.randint(2, 5)
    folds = deal_folds(notes, count, "d")
    assert sorted(note.id for fold in folds for note in fold) == sorted(note.id for note in notes)
    assert max(map(len, folds)) - min(map(len, folds)) <= 1
    copy = replace(folds[1][0], id="copy")
    again = deal_folds([copy, *rng.sample(notes, len(notes))], count, "d")
    assert [{*fold} for fold in again] == [{*folds[0]}, {*folds[1], copy}, *map(set, folds[2:])]


def test_a_note_goes_to_the_models_that_held_it_out_and_a_new_one_to_all(demo, tmp_path):
    folders = [tmp_path / name for name in ("1-0", "1-1", "2-0", "2-1")]
    for folder, note in zip(folders, [demo[0], demo[0], demo[1], demo[1]], strict=True):
        folder.mkdir()
        mark_held_out(folder, [digest_words(note)])
    groups = {note.id: [*models] for models, notes in by_fold(folders, demo[:3]) for note in notes}
    assert groups == {demo[0].id: folders[:2], demo[1].id: folders[2:], demo[2].id: folders}


def test_draws_are_exact_nested_and_differ_by_seed(configure):
    config = configure({"learning_curve": [2, 4], "seeds": 3}, a=(DEMO_NOTES, {"split": "test"}))
    points = [each for each in Experiment(config, "a", "s").repeats if each.notes]
    drawn = {(p.notes, p.seed): texts(draw(p, notes_of(p).splits)) for p in points}
    assert [len(each) for each in drawn.values()] == [2, 2, 2, 4, 4, 4]
    assert all(drawn[2, seed] < drawn[4, seed] <= TRAIN_TEXTS for seed in range(3))
    assert len({frozenset(drawn[4, seed]) for seed in range(3)}) > 1


@pytest.mark.parametrize(("notes", "available", "epochs"), [(4, 150, 50), (80, 150, 5), (2, 8, 20)])
def test_few_notes_get_more_epochs_but_not_more_steps_than_all(notes, available, epochs):
    system = Supervised(**CLASSIFIER, epochs=[5, 10])
    longer, chosen = for_few_notes(system, {"epochs": 5}, notes, available)
    assert (chosen["epochs"], longer.epochs) == (epochs, [epochs, 2 * epochs])


def test_every_name_leads_back_to_its_experiment(configure):
    config = configure({"learning_curve": 2, "seeds": 2}, a=(DEMO_NOTES, {"folds": 2}))
    named = {each.name: each for each in all_experiments(config)}
    assert {"s", "s-ensemble", "s@seed-1", "s@fold-2@notes-2@seed-0"} <= named.keys()
    assert all(Experiment.named(config, "a", name) == each for name, each in named.items())


@pytest.mark.parametrize(
    ("system", "keys", "message"),
    [
        ({"train_on": "z"}, {"split": "test"}, "train_on: unknown dataset 'z'; choose from a"),
        ({"train_on": "a"}, {}, "name the 'split' .* or give it 'folds'"),
        ({"kind": "tagger", "learning_curve": 2}, {"split": "test"}, "is not for tagger"),
        ({"kind": "pairwise", "self_training": 0.9}, {"folds": 2}, "leave out its 'self_training'"),
        ({}, {"folds": 2, "max_train_documents": 3}, "each fold learns from all the others"),
        ({"seeds": 99}, {"folds": 11}, "over the limit of 1000 trainings"),
        ({}, {"folds": 50}, "too few for 50 folds"),
        ({"learning_curve": 99}, {"split": "test"}, "asks for 99 notes"),
    ],
)
def test_what_cannot_be_run_is_refused_with_its_cause(configure, system, keys, message):
    with pytest.raises(TempreError, match=message):
        config = configure(system, a=(DEMO_NOTES, keys))
        for training in all_experiments(config)[1].trainings:
            draw(training, notes_of(training).splits)


def test_label_schemes_are_not_mixed(configure):
    points = [note | {"links": [], "scheme": "start-points"} for note in TEST_NOTES]
    config = configure({"train_on": "a"}, a=(DEMO_NOTES, {"split": "test"}), b=(points, {}))
    with pytest.raises(TempreError, match="'a' compares intervals, 'b' compares start-points"):
        notes_of(Experiment(config, "b", "s").trainings[0])


@pytest.mark.parametrize(
    ("ensembles", "message"),
    [
        ({"e": ["s", "gone"]}, "no dataset has all of s, gone.* are: s, s-ensemble"),
        ({"e": ["s", "majority"]}, "'majority' gives pairs no probabilities"),
        ({"s-ensemble": ["s", "s"]}, "names two systems"),
    ],
)
def test_an_ensemble_needs_members_with_probabilities(configure, ensembles, message):
    keys = configure({"seeds": 2}, a=(DEMO_NOTES, {"split": "test"})).model_dump(exclude_unset=True)
    with pytest.raises(TempreError, match=message):
        Run.of(validate(Config, keys | {"ensembles": ensembles}, "config"), Path())
