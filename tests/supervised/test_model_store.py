"""A training is found again by what it was made from."""

import shutil
import stat

import pytest
from renumbering import renumbered
from standins import NOTES, reader, store

from tempre.config import Dataset
from tempre.corpora import jsonl
from tempre.supervised import training
from tempre.supervised.chosen_settings import choose
from tempre.supervised.containment.chunk_examples import write_examples
from tempre.supervised.task_training import open_training
from tempre.supervised.training_splits import read_splits
from tempre.util import bundle
from tempre.util.digests import fingerprint
from tempre.util.files import closed_to_others


@pytest.fixture
def fits(monkeypatch):
    """The trainings that were run."""
    calls, fit = [], training.fit
    monkeypatch.setattr(training, "fit", lambda *given: calls.append(1) or fit(*given))
    return calls


def run(own, folder, notes=NOTES):
    """Tune and train as the rules do, and return the rows of scores on dev."""
    parts = {"train": notes, "dev": notes[:2]}
    write_examples(own, parts, own.system.chunk_size[0], folder / "examples")
    opened = open_training(own, folder / "examples", store(own, folder, **parts))
    (trial,) = own.system.trials.values()
    rows = opened.tune(trial, parts["dev"], folder / "work")
    opened.train(choose(own.system, rows), 0, folder / "model")
    return rows


@pytest.mark.parametrize(
    ("family", "keys", "more"),
    [
        ("bert", {"kind": "pointer", "threshold": [0.1, 0.3]}, {"threshold": [0.01, 0.1, 0.3]}),
        ("bert", {"kind": "softmax"}, {"threshold": [0.01, 0.5]}),
        ("t5", {"beams": [1, 2], "epochs": 60}, {"beams": [1, 2, 3]}),
    ],
)
@pytest.mark.slow
def test_a_further_decoding_is_scored_without_training(
    standins, tmp_path, fits, family, keys, more
):
    keys = {"epochs": 8, "rate": 0.01} | keys
    run(reader(standins, family, **keys), tmp_path / "a")
    assert len(fits) == 2
    later = reader(standins, family, **keys | more)
    rows = run(later, tmp_path / "a")
    assert len(fits) == 2
    assert rows == run(later, tmp_path / "fresh")
    assert any(row["f1"] for row in rows)
    weights = {fingerprint(path) for path in tmp_path.glob("*/model/model.safetensors")}
    assert len(weights) == 1


def test_only_a_change_of_content_or_a_damaged_model_is_trained_again(standins, tmp_path, fits):
    def trainings(notes=NOTES, **keys):
        fits.clear()
        run(reader(standins, kind="pointer", epochs=1, **keys), tmp_path, notes)
        return len(fits)

    assert trainings() == 2
    assert trainings([*map(renumbered, NOTES)], mem_mb=99, seeds=3) == 0
    shutil.rmtree(tmp_path / "model")
    assert trainings() == 0
    (tmp_path / "model/head.safetensors").write_bytes(b"cut")
    assert trainings() == 1
    assert trainings(NOTES[:2]) == trainings(batch_size=2) == 2
    assert trainings(batch_size=3, keep_trials=False) == 2
    assert trainings(batch_size=3, keep_trials=False, threshold=0.4) == 1


def test_a_model_is_closed_to_others_and_open_to_the_group(standins, tmp_path):
    with closed_to_others():
        run(reader(standins, kind="pointer", epochs=1), tmp_path)
        (tmp_path / "plain").touch()
    usual = stat.S_IMODE((tmp_path / "plain").stat().st_mode)
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("model/*")} == {usual}


def test_the_dev_notes_do_not_depend_on_ids(tmp_path):
    dataset = Dataset(format="jsonl", path="builtin:demo", split="test")
    usual = read_splits(dataset, bundle.DEMO_CORPUS)
    for number in range(5):
        text = bundle.DEMO_CORPUS.read_text().replace('"id": "train', f'"id": "{number}-train')
        assert text != bundle.DEMO_CORPUS.read_text()
        (tmp_path / "notes.jsonl").write_text(text)
        dev = read_splits(dataset, tmp_path / "notes.jsonl").dev
        assert [note.text for note in dev] == [note.text for note in usual.dev]


@pytest.mark.parametrize(
    ("kind", "usage"), [("relation", 'load_system("path/to/results", "s")'), ("pointer", "run`")]
)
def test_a_stored_model_gets_a_card_without_training(standins, tmp_path, fits, kind, usage):
    own = reader(standins, kind=kind, epochs=1)
    for part in "train", "dev":
        jsonl.write(NOTES, tmp_path / f"{part}.jsonl")
    examples = tmp_path / "examples"
    write_examples(own, {"train": NOTES, "dev": NOTES}, 50, examples)
    for folder in "first", "second":
        opened = open_training(own, examples, store(own, tmp_path))
        opened.train(choose(own.system, []), 0, tmp_path / folder)
    assert len(fits) == 1
    assert not [*tmp_path.glob("store/**/README.md")]
    card = (tmp_path / "second/README.md").read_text()
    assert usage in card
    assert "only the encoder, with a random head" in card
    assert str(standins) not in card
    assert "fever" not in card


def test_a_new_key_leaves_the_recipes_of_earlier_trainings_as_they_are(standins, tmp_path):
    recipe = store(reader(standins, kind="relation"), tmp_path)._recipe
    own = {"kind", "batch_size"}
    assert recipe.keys() == {"version", "checkpoint", "language", "most_epochs", *own}
