import json
from dataclasses import replace

import pytest
from standins import marked

from tempre.config import Dataset
from tempre.core.documents import Link
from tempre.core.relations import Relation
from tempre.corpora import jsonl, read_corpus
from tempre.corpora.common.loss_warnings import losses_in
from tempre.evaluation.baselines import learn_baseline
from tempre.evaluation.scores import align, scores
from tempre.pairs.tables import gold_table

BEFORE, AFTER, INCLUDES = Relation.BEFORE, Relation.AFTER, Relation.INCLUDES


def note(id, *links):
    text = f"The [cough] and [fever] of {id} began. Then came a [rash]. It led to a [scan]."
    return replace(marked(id, text), links=tuple(Link(f"m{a}", f"m{b}", r) for a, b, r in links))


@pytest.fixture
def path(tmp_path):
    notes = {
        "train": note("a", (0, 1, INCLUDES), (2, 0, AFTER), (1, 2, None), (2, 3, None)),
        "test": note("b", (0, 1, AFTER), (2, 1, BEFORE), (0, 3, AFTER)),
    }
    lines = (json.dumps(jsonl.as_note(each) | {"split": split}) for split, each in notes.items())
    (tmp_path / "notes.jsonl").write_text("\n".join(lines))
    return tmp_path / "notes.jsonl"


def answers(path, orientation="text", **keys):
    dataset = Dataset(format="jsonl", path=str(path), **keys)
    documents = read_corpus(dataset, path).documents
    baseline = learn_baseline(dataset, path, documents)
    table = baseline.predict(documents, gold_table(documents, orientation))
    return baseline.learned_from, [name for (name,) in table["relations"]]


def test_it_learns_from_train_and_takes_the_nearest_distance_that_it_saw(path):
    assert answers(path, split="test") == ("train", ["simultaneous", "before", "before"])
    assert answers(path, "annotated", split="test")[1] == ["simultaneous", "before", "after"]


@pytest.mark.parametrize("keys", [{"split": "test", "train_split": "other"}, {"documents": "b"}])
def test_a_lone_note_without_a_training_split_gets_word_order(path, keys):
    assert answers(path, **keys) == (None, ["before"] * 3)


def test_without_a_training_split_a_note_and_its_copies_do_not_inform_its_answers(path):
    others = ["after", "after", "after", "after", "simultaneous", "before", "before"]
    assert answers(path) == (None, others)
    copy = json.loads(path.read_text().splitlines()[1]) | {"id": "c"}
    path.write_text(f"{path.read_text()}\n{json.dumps(copy)}")
    assert answers(path) == (None, [*others, *others[4:]])


def test_its_score_on_timebank_dense_which_has_no_training_split(published):
    folder = published / "timebank-dense/gold"
    dataset = Dataset(format="timeml", path=str(folder))
    documents = read_corpus(dataset, folder).documents
    gold = gold_table(documents)
    predictions = learn_baseline(dataset, folder, documents).predict(documents, gold)
    found = [scores(align(gold, predictions, fine))["f1"] for fine in (False, True)]
    assert found == pytest.approx([0.4350, 0.4275], abs=5e-5)


@pytest.mark.parametrize(("split", "f1"), [("dev", 0.6011), ("test", 0.6147)])
def test_its_score_on_maccrobat(maccrobat, split, f1):
    dataset = Dataset(format="maccrobat", path=str(maccrobat), split=split)
    documents = read_corpus(dataset, maccrobat).documents
    gold = gold_table(documents)
    predictions = learn_baseline(dataset, maccrobat, documents).predict(documents, gold)
    assert scores(align(gold, predictions))["f1"] == pytest.approx(f1, abs=5e-5)


def test_a_file_of_predictions_cannot_take_the_baselines_name():
    with pytest.raises(ValueError, match="rename the predictions 'Distance'"):
        Dataset(format="e3c", predictions={"Distance": "mine.csv"})


def test_links_that_the_training_split_loses_are_told(path):
    train, test = map(json.loads, path.read_text().splitlines())
    train["links"][0]["target"] = "absent"
    path.write_text(f"{json.dumps(train)}\n{json.dumps(test)}")
    corpus = read_corpus(Dataset(format="jsonl", path=str(path), split="test"), path)
    (warning,) = corpus.loss_warnings()
    assert "1 of the 4 temporal links of the split 'train' (25.0%)" in warning
    assert losses_in(corpus.other_splits)["train"] in warning
