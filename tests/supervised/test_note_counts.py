"""`max_train_documents` limits train and dev separately, and the plan says what that adds up to."""

import json

import pytest

from tempre.cli.plan import print_plan
from tempre.config import Config
from tempre.corpora import jsonl

WITH_DEV = ["train"] * 6 + ["dev"] * 5 + ["test"]
WITHOUT_DEV = ["train"] * 11 + ["test"]


@pytest.mark.parametrize(
    ("splits", "said"),
    [
        (WITH_DEV, "learns from 10 labelled notes: 5 of train and 5 of dev"),
        (WITHOUT_DEV, "learns from 5 labelled notes: 4 of train and 1 of dev"),
        (["test"] * 12, "the training would fail"),
    ],
)
def test_the_plan_says_how_many_notes_a_model_learns_from(demo, tmp_path, capsys, splits, said):
    notes = (jsonl.as_note(note) | {"split": own} for note, own in zip(demo, splits, strict=True))
    path = tmp_path / "notes.jsonl"
    path.write_text("\n".join(map(json.dumps, notes)))
    dataset = {"format": "jsonl", "path": str(path), "split": "test", "max_train_documents": 5}
    settings = Config(datasets={"a": dataset}, supervised={"b": {"id": "c", "kind": "relation"}})
    print_plan(settings, tmp_path, as_json=False)
    assert said in " ".join(capsys.readouterr().err.split())
