"""A few steps of each kind of training, and which trainings a plan still lists."""

from itertools import count

import pytest
from standins import NOTES, reader, store

from tempre.backends.weights import fetch
from tempre.config import Config
from tempre.config.experiments import Experiment
from tempre.corpora import jsonl
from tempre.pipeline.plan.training_rows import chosen_settings, plan_training, trials_left
from tempre.supervised import trainer_loop
from tempre.supervised.chosen_settings import choose, trial_of
from tempre.supervised.containment.chunk_examples import write_examples
from tempre.supervised.task_training import open_training
from tempre.supervised.training_check import check_training
from tempre.supervised.training_splits import read_splits
from tempre.util import bundle


@pytest.fixture
def check(standins, tmp_path, demo, monkeypatch):
    """Each step seems to take one second."""

    def check(family, **keys):
        system = {"id": str(standins / family), "gpus": 0} | keys
        dataset = {"format": "jsonl", "path": "builtin:demo", "split": "test", "unlabelled": "-"}
        settings = Config(datasets={"d": dataset}, supervised={"s": system})
        weights = fetch(settings.supervised["s"].checkpoint, standins / family)
        training = Experiment(settings, "d", "s")
        return training, check_training(training, weights, files)

    files = {part: str(tmp_path / f"{part}.jsonl") for part in ("train", "dev")}
    jsonl.write(demo[:5], tmp_path / "train.jsonl")
    jsonl.write(NOTES, tmp_path / "dev.jsonl")
    monkeypatch.setattr(trainer_loop, "TIMED_STEPS", 3)
    monkeypatch.setattr(trainer_loop, "time", type("Clock", (), {"monotonic": count().__next__}))
    return check


@pytest.mark.parametrize(
    ("family", "keys"),
    [
        ("t5", {"kind": "seq2seq"}),
        ("bert", {"kind": "pairwise", "self_training": 0.9}),
        *(("bert", {"kind": kind}) for kind in ("softmax", "pointer", "tagger")),
        *(("bert", {"kind": "relation", "encoding": each}) for each in ("note", "pair")),
    ],
    ids=str,
)
def test_each_kind_trains_a_few_steps(check, family, keys):
    _, result = check(family, **keys)
    assert (result.faults, result.steps, result.gpus) == ([], 4, 0)


def test_the_time_of_an_epoch_is_that_of_all_its_steps(check, demo, tmp_path):
    training, result = check("bert", kind="relation", batch_size=2, epochs=[2, 10], seeds=2)
    assert result.epoch_seconds == 3
    (tmp_path / "results/checks/d").mkdir(parents=True)
    (tmp_path / "results/checks/d/s.json").write_text(result.model_dump_json())
    parts = demo[:5], *read_splits(training.config.datasets["d"], bundle.DEMO_CORPUS)
    checked, train, dev = (sum(len(note.text) for note in part) for part in parts)
    expected = [30 * size / checked for size in (train, train + dev, train + dev)]
    assert plan_training(training, tmp_path).seconds == pytest.approx(expected)


def test_what_would_fail_in_training_is_a_fault(check):
    (fault,) = check("t5", kind="tagger")[1].faults
    assert "needs an encoder like BERT" in fault
    (fault,) = check("bert", kind="relation", learning_curve=[2, 500])[1].faults
    assert "asks for 500 notes" in fault


def test_only_what_the_store_lacks_is_pending(standins, tmp_path):
    def left(**changes):
        changed = reader(standins, **keys | changes)
        system, stored = changed.system, store(changed, tmp_path, **notes)
        chosen = chosen_settings(system, stored)
        done = chosen and stored.has_model(trial_of(chosen), epochs=1, seed=system.seeds - 1)
        return trials_left(system, stored), int(not done)

    keys, notes = (
        {"kind": "pointer", "epochs": 1, "rate": [0.01, 0.1]},
        {"train": NOTES, "dev": NOTES},
    )
    own = reader(standins, **keys)
    write_examples(own, notes, 175, tmp_path / "examples")
    training = open_training(own, tmp_path / "examples", store(own, tmp_path, **notes))
    rows, seen = [], [left()]
    for trial in own.system.trials.values():
        rows += training.tune(trial, NOTES, tmp_path / "work")
        seen.append(left())
    training.train(choose(own.system, rows), 0, tmp_path / "model")
    assert [*seen, left()] == [(2, 1), (1, 1), (0, 1), (0, 0)]
    assert (left(seeds=3), left(batch_size=2), left(threshold=0.3)) == ((0, 1), (2, 1), (0, 1))
