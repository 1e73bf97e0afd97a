"""The classifiers of pairs, trained for real on a tiny checkpoint."""

import random
from dataclasses import replace

import pandas as pd
import pytest
import torch
from standins import marked, reader, store
from systems import variants

from tempre.config import Config, Supervised
from tempre.core.documents import Link, Mention, Pair
from tempre.core.relations import Label, Relation
from tempre.core.tables import PAIR, PROBABILITIES
from tempre.corpora import jsonl
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.supervised import model_kinds
from tempre.supervised.chosen_settings import choose
from tempre.supervised.relations.classes import CLASSES, Output, prediction_row, targets
from tempre.supervised.relations.classifier import in_reading_order
from tempre.supervised.relations.pair_encoding import Passages
from tempre.supervised.relations.prediction import answer_pairs, class_probabilities
from tempre.supervised.task_training import open_training
from tempre.util.validation import validate

CUDA = pytest.param(1, marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))
ENCODINGS = ["note", "pair"]
CHANCES = list(PROBABILITIES.values())


def linked(id, text, links):
    return replace(marked(id, text), links=tuple(Link(f"m{a}", f"m{b}", r) for a, b, r in links))


NOTES = [
    linked(
        "a",
        "In {May} a [fever] and a [cough] began. No [rash] was seen.",
        [(0, 1, Relation.INCLUDES), (1, 2, Label.OVERLAP), (3, 2, Relation.AFTER), (0, 3, None)],
    ),
    linked("b", "The [scan] came after [surgery].", [(0, 1, Relation.AFTER)]),
]
GOLD = {
    ("a", "m0", "m1"): ["includes"],
    ("a", "m1", "m2"): ["overlap"],
    ("a", "m2", "m3"): ["before"],
    ("a", "m0", "m3"): [],
    ("b", "m0", "m1"): ["after"],
}
QUESTIONS = [(note, gold_pairs(note)) for note in NOTES]


def training(own, folder, train=NOTES, dev=()):
    jsonl.write(train, folder / "train.jsonl")
    jsonl.write(dev, folder / "dev.jsonl")
    return open_training(own, folder / "train.jsonl", store(own, folder))


def answers(table):
    return dict(zip(map(tuple, table[PAIR].to_numpy()), table["relations"], strict=True))


@pytest.mark.parametrize("gpus", [0, CUDA])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_learns_by_heart_and_answers_in_both_directions(
    standins, tmp_path, encoding, gpus
):
    rate = {"note": 0.001, "pair": 0.01}[encoding]
    own = reader(standins, kind="relation", encoding=encoding, rate=rate, epochs=30, gpus=gpus)
    training(own, tmp_path).train(choose(own.system, []), 0, tmp_path / "model")

    table, (record,) = answer_pairs(own.system, [tmp_path / "model"], "English", QUESTIONS)
    assert answers(table) == GOLD
    assert record["train_examples"] == record["outputs"] == 5

    turned = [(note, [Pair(b, a) for a, b, _ in pairs]) for note, pairs in QUESTIONS]
    other, _ = answer_pairs(own.system, [tmp_path / "model"], "English", turned)
    other = other.rename(columns={"source": "target", "target": "source"}).sort_values(PAIR)
    assert answers(other)["a", "m0", "m1"] == ["is_included"]
    inverses = [PROBABILITIES[each.inverse] for each in Relation]
    assert other[inverses].to_numpy() == pytest.approx(table[CHANCES].to_numpy())


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_an_answer_depends_neither_on_gold_nor_on_what_else_is_asked(standins, demo, encoding):
    classifier = model_kinds.build(reader(standins, kind="relation", encoding=encoding))
    questions = [*QUESTIONS, (NOTES[1], []), (demo[0], gold_pairs(demo[0])[:4])]
    together = class_probabilities(classifier, questions, 20)
    alone = [
        class_probabilities(classifier, [(replace(note, links=()), [Pair(a, b)])], 20)
        for note, pairs in questions
        for a, b, _ in pairs
    ]
    torch.testing.assert_close(together, torch.cat(alone), atol=1e-5, rtol=0)
    assert len(together.unique(dim=0)) == len(together) == 9


def test_class_weights_are_chosen_on_dev_and_seeds_are_averaged(standins, tmp_path):
    own = reader(standins, kind="relation", epochs=[1, 2], class_weights=["none", "Balanced"])
    tuning = training(own, tmp_path, dev=NOTES[:1])
    assert [*own.system.trials] == [
        "chunk250_rate5e-05_decay0.01_weights-balanced",
        "chunk250_rate5e-05_decay0.01",
    ]
    trials = own.system.trials.values()
    rows = [row for trial in trials for row in tuning.tune(trial, NOTES[:1], tmp_path / "work")]
    assert [row["class_weights"] for row in rows] == ["balanced"] * 2 + ["none"] * 2
    rows[1]["f1"] = 2
    chosen, folders = choose(own.system, rows), [tmp_path / "0", tmp_path / "1"]
    for seed, folder in enumerate(folders):
        tuning.train(chosen, seed, folder)
    classifier, record = model_kinds.load(own.system, folders[0], "English")
    assert (record["class_weights"], record["epochs"]) == ("balanced", 2)
    weights = dict(zip(CLASSES, classifier.network.head.output.weights.tolist(), strict=True))
    assert weights[Relation.AFTER] == 2 * weights[Relation.BEFORE] > weights[Relation.IS_INCLUDED]

    first, second, both = (
        answer_pairs(own.system, used, "English", QUESTIONS)[0][CHANCES]
        for used in (folders[:1], folders[1:], folders)
    )
    pd.testing.assert_frame_equal((first + second) / 2, both, atol=1e-6)
    assert not first.equals(second)
    assert both["p_is_included"].equals(both["p_simultaneous"])  # Only `overlap` speaks for them.


@pytest.mark.parametrize(("name", "rare"), [("none", 1), ("sqrt", 3), ("balanced", 9)])
def test_a_rare_class_weighs_more_and_an_unseen_one_is_never_answered(name, rare):
    a, b = NOTES[1].mentions
    pairs = [Pair(a, b, frozenset([Relation.BEFORE]))] * 9 + [Pair(a, b)]
    output = Output(4)
    output.set_class_weights(targets(pairs), name)
    assert output.weights[-1] / output.weights[0] == pytest.approx(rare)
    assert (targets(pairs) @ output.weights).mean() == pytest.approx(1)
    assert not output(torch.randn(5, 4)).softmax(dim=-1)[:, 1:-1].any()


def test_the_answer_is_of_the_likeliest_label():
    chances = {Relation.BEFORE: 0.4, Relation.INCLUDES: 0.35, Label.OVERLAP: 0.25}
    row = prediction_row([chances.get(each, 0) for each in CLASSES], is_turned=False)
    assert row["relations"] == ["includes"]
    assert [row[name] for name in CHANCES] == pytest.approx([0.4, 0, 0.6, 0.25, 0.25])


def test_any_two_mentions_are_marked_once_each_within_the_size(standins, demo):
    own, rng = reader(standins, kind="relation", encoding="pair"), random.Random(0)
    note = replace(demo[0], text="<e> [SEP] " + demo[0].text)
    for size in (2, 9, 40, 200):
        passages = Passages(note, own, size)
        for _ in range(50):
            starts = rng.choices(range(len(note.text) - 1), k=2)
            starts[1] = rng.choice([starts[1], starts[0], starts[0] + 1])
            ends = (min(len(note.text), start + rng.choice([1, 8, 300])) for start in starts)
            pair = Pair(*map(Mention, starts, ends, "ab", ["event", "time"]))
            pieces = own.tokenizer.tokenize(passages.marked(in_reading_order(pair)))
            assert [pieces.count(tag) for tag in ("<e>", "</e>", "<t>", "</t>")] == [1] * 4
            assert len(pieces) <= size + 30 and "[SEP]" not in pieces


def test_a_pair_is_read_with_its_sentences_or_else_with_the_words_around_it(standins):
    own = reader(standins, kind="relation", encoding="pair")
    note = marked("n", "No. In {May} a b c.\n\nD e f.\n\nG h [i] j.\n\nK.")
    pair = Pair(*note.mentions)
    assert Passages(note, own, 99).marked(pair) == "In <t> May </t> a b c. D e f. G h <e> i </e> j."
    assert Passages(note, own, 8).marked(pair).endswith(" ... G h <e> i </e> j")


def test_a_mention_that_the_encoder_cannot_hold_is_named(standins):
    note = linked("n", "[" + "a " * 600 + "] and [b].", [(0, 1, Relation.BEFORE)])
    with pytest.raises(TempreError, match="the mention 'm0' of the note 'n' is too long"):
        classifier = model_kinds.build(reader(standins, kind="relation"))
        class_probabilities(classifier, [(note, gold_pairs(note))], 250)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "relation", "threshold": 0.2}, "'threshold' is not for the kind relation"),
        ({"kind": "pairwise", "class_weights": "sqrt"}, "'class_weights' is for the kind relation"),
        ({"encoding": "pair"}, "'encoding' is for the kind relation"),
        ({"kind": "relation", "class_weights": True}, "balanced"),
        ({"threshold": 0.2, "beams": 1}, "at least 2 'beams'"),
        ({"threshold": 0.2, "representation": "relations"}, "needs an answer for no link"),
        ({"kind": "pointer", "negatives": 2}, "'negatives' is for pairwise and 1-container"),
    ],
)
def test_a_key_without_an_effect_is_refused(keys, message):
    with pytest.raises(TempreError, match=message):
        validate(Supervised, {"id": "x"} | keys, "config")


def test_a_classifier_is_weighed_by_its_probabilities_and_not_debiased():
    settings = Config(
        datasets={"d": {"format": "e3c", "split": "test"}},
        supervised={"own": {"id": "x", "kind": "relation"}, "links": {"id": "x"}},
        enforce={"methods": "ilp", "weights": ["answers", "debiased"]},
    )
    assert variants(settings, "d", "links") == []
    assert variants(settings, "d", "own") == ["raw", "fallback", "ilp", "ilp-probabilities"]
