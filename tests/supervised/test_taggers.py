"""Taggers, trained for real on a tiny checkpoint, and the scores of found mentions."""

import random
from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from standins import NOTES, marked, reader, store

from tempre.config import Config, Supervised
from tempre.core.documents import Document, Link, Section, with_spans
from tempre.core.relations import Label, Relation
from tempre.core.sentences import WORD
from tempre.corpora import jsonl
from tempre.errors import TempreError
from tempre.evaluation.dictionary_baseline import Dictionary
from tempre.evaluation.f1 import measures
from tempre.evaluation.mention_scores import count_overlaps, count_spans, count_triples
from tempre.pairs.nearby import near_pairs
from tempre.supervised import model_kinds
from tempre.supervised.chosen_settings import choose
from tempre.supervised.mentions.passages import cut_passages
from tempre.supervised.mentions.prediction import find_mentions, tag_notes
from tempre.supervised.mentions.word_tags import TAG_COUNT, likeliest_tags, spans_of, tags_of
from tempre.supervised.task_training import open_training
from tempre.util.validation import validate

CUDA = pytest.param(1, marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))
TRAINING = [*NOTES, marked("d", "A [chest film] [scan] of {3 May} was 🙂 clear.")]


def spans(document):
    return [(each.start, each.end, each.kind) for each in document.mentions]


def shown(document):
    return [document.surface(each) for each in document.mentions]


def random_spans(rng, words):
    edges = sorted(rng.choices(range(len(words) + 1), k=8))
    return [
        (words[first][0], words[stop - 1][1], rng.choice(["event", "time"]))
        for first, stop in zip(edges[::2], edges[1::2], strict=True)
        if first < stop
    ]


@pytest.mark.parametrize("gpus", [0, CUDA])
def test_a_tagger_learns_its_notes_and_finds_them_again_from_its_folder(standins, tmp_path, gpus):
    own = reader(standins, kind="tagger", rate=0.003, epochs=40, gpus=gpus)
    jsonl.write(TRAINING, tmp_path / "train.jsonl")
    jsonl.write([], tmp_path / "dev.jsonl")
    training = open_training(own, tmp_path / "train.jsonl", store(own, tmp_path))
    training.train(choose(own.system, []), 0, tmp_path / "model")
    plain = [Document(each.id, each.text, (), ()) for each in TRAINING]
    found, _ = tag_notes(own.system, [tmp_path / "model"] * 2, "English", plain)
    assert [*map(spans, found)] == [*map(spans, TRAINING)]
    assert [each.id for each in found[-1].mentions] == ["e1", "e2", "t3"]

    with pytest.raises(TempreError, match="was trained with another 'kind'"):
        model_kinds.load(Supervised(id="bert", kind="relation"), tmp_path / "model", "English")


def test_tuning_scores_the_spans_of_dev_after_each_epoch_of_the_grid(standins, tmp_path):
    own = reader(standins, kind="tagger", rate=0.003, epochs=[1, 40])
    jsonl.write(TRAINING, tmp_path / "train.jsonl")
    (trial,) = own.system.trials.values()
    dev = [marked("e", "The [scan] of {Monday} [led] to a [biopsy].")]
    rows = open_training(own, tmp_path / "train.jsonl", store(own, tmp_path)).tune(
        trial, dev, tmp_path / "work"
    )
    assert [rows[1][key] for key in ("epochs", "precision", "recall")] == [40, 1, 3 / 4]
    assert choose(own.system, rows)["epochs"] == 40


def test_what_is_found_depends_on_neither_gold_nor_the_batch(standins, demo):
    tagger = model_kinds.build(reader(standins, kind="tagger"))
    together = find_mentions([tagger], demo[:3], 64)
    alone = [find_mentions([tagger], [with_spans(each, [])], 64)[0] for each in demo[:3]]
    assert together == alone and all(each.mentions and not each.links for each in together)


@pytest.mark.parametrize(
    "text",
    ["fever " * 1500, "One. " + "z" * 90 + "-q" * 700 + " Two.", "\u200b \x00 ok", "", " \n"],
)
def test_each_word_is_read_once_in_a_passage_that_fits(standins, text):
    own, note = reader(standins, kind="tagger"), Document("a", text, (), ())
    passages = cut_passages(note, own, 64)
    assert [w for each in passages for w in each.words] == [w.span() for w in WORD.finditer(text)]
    assert all(own.length(each.text) <= own.context for each in passages)
    assert find_mentions([model_kinds.build(own)], [note], 64)[0].text == text


def test_a_section_that_was_not_annotated_is_not_read(standins):
    note = marked("a", "A [fever]. A fever.")
    note = replace(note, sections=(Section(0, 9, "1"), Section(9, 17, "2", annotated=False)))
    passages = cut_passages(note, reader(standins, kind="tagger"), 64)
    assert [each.text for each in passages] == ["A fever."]
    assert spans(Dictionary([note]).tag(note)) == spans(note)


@pytest.mark.parametrize("seed", range(20))
def test_tags_give_back_their_mentions(seed):
    words = [(3 * place, 3 * place + 2) for place in range(12)]
    note = with_spans(Document("a", "", (), ()), random_spans(random.Random(seed), words))
    assert [*spans_of(words, tags_of(words, note.mentions))] == spans(note)


@pytest.mark.parametrize("seed", range(10))
def test_decoding_finds_the_likeliest_sequence_that_is_well_formed(seed):
    chances = np.random.default_rng(seed).dirichlet(np.ones(TAG_COUNT), 4)
    words = [(place, place + 1) for place in range(4)]

    def is_well_formed(tags):
        note = with_spans(Document("a", "", (), ()), spans_of(words, tags))
        return tags_of(words, note.mentions) == [*tags]

    possible = filter(is_well_formed, product(range(TAG_COUNT), repeat=4))
    best = max(possible, key=lambda tags: chances[range(4), tags].prod())
    assert likeliest_tags(chances) == [*best]


def test_a_span_needs_its_offsets_and_its_kind():
    gold = [marked("a", "A [chest film] on {Monday} showed [fluid] and [air].")]
    found = [marked("a", "A chest [film] on [Monday] showed [fluid] and air.")]
    assert count_spans(gold, found).tolist() == [[1, 3, 4]]
    assert count_overlaps(gold, found).tolist() == [[2, 3, 4]]
    assert measures(count_spans(gold, found)) == {"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7}


@pytest.mark.parametrize("seed", range(30))
def test_overlaps_are_a_largest_matching(seed):
    rng, words = random.Random(seed), [(place, place + 1) for place in range(12)]
    gold, found = (with_spans(Document("a", "", (), ()), random_spans(rng, words)) for _ in "12")
    graph = nx.Graph(
        (("gold", true), ("found", said))
        for true, said in product(gold.mentions, found.mentions)
        if true.kind == said.kind and true.start < said.end and said.start < true.end
    )
    assert count_overlaps([gold], [found])[0, 0] == len(nx.max_weight_matching(graph))


def test_a_relation_needs_both_spans_and_its_label():
    links = [("m1", "m0", Relation.AFTER), ("m1", "m2", Label.OVERLAP), ("m2", "m3", Label.BEFORE)]
    gold = marked("a", "[Pain], [fever], [cough], then a [chest film].")
    gold = replace(gold, links=tuple(map(Link._make, links)))
    found = with_spans(gold, [*spans(gold)[:3], (gold.text.index("film"), 37, "event")])
    said = [
        ("e2", "e1", ["after"]),  # Right, in the other direction.
        ("e2", "e3", ["includes"]),  # Right, as a kind of overlap.
        ("e1", "e3", ["before"]),  # Not labelled in gold.
        ("e3", "e4", ["before"]),  # Only a part of the mention.
        ("e1", "e4", []),
    ]
    table = pd.DataFrame(said, columns=["source", "target", "relations"]).assign(document="a")
    assert count_triples([gold], [found], table).tolist() == [[2, 4, 3]]


def test_the_dictionary_takes_the_longest_phrase_that_is_usually_marked():
    training = [marked("a", "A [Chest film], a [film], {May}. It may, it may. [Pain], no pain.")]
    found = Dictionary(training).tag(
        Document("b", "chest\nfilm, film; in May, pains, PAIN", (), ())
    )
    assert shown(found) == ["chest\nfilm", "film", "PAIN"]


def test_near_pairs_reach_two_sentences_and_the_next_mention():
    note = marked("a", "[A] and [b].\nNo.\n[C].\n[D].\nNo.\nNo.\n[E].")
    pairs = near_pairs(replace(note, has_sentence_lines=True), "English")
    assert ["".join(map(note.surface, pair[:2])) for pair in pairs] == [
        "Ab",
        "AC",
        "bC",
        "CD",
        "DE",
    ]


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("t", {"threshold": 0.5}, "'threshold' is not for the kind tagger"),
        ("t", {"class_weights": "sqrt"}, "'class_weights' is for the kind relation"),
        ("Dictionary", {}, "the report uses that name"),
        ("gold", {}, "the report uses that name"),
    ],
)
def test_a_config_that_would_mislead_is_refused(name, keys, message):
    config = {
        "datasets": {"d": {"format": "maccrobat", "split": "test"}},
        "supervised": {name: {"id": "x", "kind": "tagger", **keys}},
    }
    with pytest.raises(TempreError, match=message):
        validate(Config, config, "config")
