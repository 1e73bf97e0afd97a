"""What earlier releases stored is kept, unless it was wrong."""

import json

import numpy as np
import pytest
import torch
import transformers
from notes import save
from renumbering import renumbered
from tiny import job, note, save_tiny, tiny_model

from tempre import migrations
from tempre.backends import weights
from tempre.backends.interface import Reply, Score
from tempre.backends.weights import Weights, fetch
from tempre.config import Model, Prompt
from tempre.core.documents import Document
from tempre.core.stable_ids import StableIds
from tempre.corpora import jsonl
from tempre.migrations import KnownFaults, known_faults
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot import job_records, journal, prompting_job
from tempre.zeroshot.journal import Journal

YES_NO = Score(("",), ("Yes", "No"))


@pytest.mark.parametrize(
    ("config", "window"),
    [
        ({"model_type": "gemma3n", "text_config": {}}, 512),
        ({"model_type": "gemma3n_text", "num_kv_shared_layers": 0}, None),
        ({"model_type": "gemma4", "text_config": {"num_kv_shared_layers": 20}}, 512),
        ({"model_type": "gemma4", "text_config": {"sliding_window": 1024}}, None),
        ({"text_config": {"model_type": "gemma4_unified_text", "num_kv_shared_layers": 2}}, 1024),
        ({"model_type": "llama", "sliding_window": 4096}, 4096),
        ({"model_type": "llama", "sliding_window": None}, None),
        ({"model_type": "mistral", "sliding_window": 4096}, None),
        ({"model_type": "gemma3", "text_config": {"sliding_window": 1024}}, None),
    ],
)
def test_the_affected_models_are_known_by_their_config(config, window):
    assert migrations.faults_by_config(config).window == window


def test_the_lists_of_affected_models_agree_with_the_library():
    for family in {*migrations.SHARING_KEYS, *migrations.WITHOUT_WINDOW}:
        if family in transformers.CONFIG_MAPPING:
            usual = transformers.AutoConfig.for_model(family).to_dict()
            for key, value in migrations.SHARING_KEYS.get(family, {"sliding_window": None}).items():
                assert usual.get(key) == value, family


def test_a_stored_reply_is_kept_if_all_that_the_model_read_was_within_the_window(
    tmp_path, monkeypatch
):
    replies = {(str(n),): Reply("Yes", prompt_tokens=500, reply_tokens=n) for n in (13, 14, 15)}
    with monkeypatch.context() as earlier:
        earlier.setattr(journal, "FORMAT", 5)
        Journal(tmp_path, {"id": "m"}, YES_NO, "").add(replies)
        Journal(tmp_path, {"id": "m", "mended_past": 512}, YES_NO, "").add(
            {("15",): replies["15",]}
        )
    stored = Journal(tmp_path, {"id": "m"}, YES_NO, "", faults=KnownFaults(512))
    assert [stored.get(asked) for asked in replies] == [replies["13",], None, replies["15",]]


def test_the_window_was_right_from_format_6_on(tmp_path, monkeypatch):
    reply = Reply("Yes", prompt_tokens=600, served_as="My Model", served_model="My Model")
    with monkeypatch.context() as earlier:
        earlier.setattr(journal, "FORMAT", 6)
        Journal(tmp_path, {}, YES_NO, "").add({("q",): reply})
    assert Journal(tmp_path, {}, YES_NO, "", faults=KnownFaults(512)).get(("q",)) == reply


@pytest.mark.parametrize("format", [2, 5, 6])
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ([0.99, 0.989999], [0.99, 0.01]),
        ([0.25, 0.95], [0.05, 0.95]),
        ([0.799999, 0.8, 0.799999, 0.799999, 0.799999], [0.05, 0.8, 0.05, 0.05, 0.05]),
        ([0.6, 0.4], [0.6, 0.4]),
        ([0.45, 0.449999], [0.45, 0.449999]),
        ([1.0, 0.002], [1.0, 0.002]),
        ([], []),
    ],
)
def test_an_unlisted_choice_of_a_stored_reply_gets_at_most_the_rest(
    tmp_path, monkeypatch, format, stored, expected
):
    with monkeypatch.context() as earlier:
        earlier.setattr(journal, "FORMAT", format)
        reply = Reply("Yes", logprobs=[np.log(stored).tolist()])
        Journal(tmp_path, {}, YES_NO, "").add({("q",): reply})
    (scores,) = Journal(tmp_path, {}, YES_NO, "").get(("q",)).logprobs
    assert np.exp(scores) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("other", "is_kept"), [(None, False), (Reply("Yes"), True)])
def test_replies_that_all_went_into_the_reasoning_are_asked_again(
    tmp_path, monkeypatch, other, is_kept
):
    lost = Reply("", "empty", reply_tokens=3, thinking_tokens=3)
    with monkeypatch.context() as earlier:
        earlier.setattr(journal, "FORMAT", 5)
        Journal(tmp_path, {}, YES_NO, "").add({("a",): lost, ("b",): other or lost})
    assert Journal(tmp_path, {}, YES_NO, "").get(("a",)) == (lost if is_kept else None)


def test_a_server_of_an_affected_model_keeps_its_replies(tokenizer, tmp_path):
    folder = save_tiny(tmp_path, tokenizer, architecture="gemma4_text")
    inside, served = (Model(id=str(folder), backend=each) for each in ("transformers", "vllm"))
    assert known_faults(inside, fetch(inside, folder)).window == 100
    assert known_faults(served, fetch(served, folder)) == KnownFaults()


def test_a_config_that_has_left_the_cache_is_fetched_alone(tmp_path, monkeypatch):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gemma3n_text"}))
    fetched = []
    monkeypatch.setattr(weights, "_download", lambda _, files: fetched.extend(files) or tmp_path)
    faults = known_faults(Model(id="gone/model"), Weights("gone/model", "0" * 40))
    assert (faults.window, fetched) == (512, ["config.json"])


@pytest.mark.parametrize(
    ("architecture", "dtype", "format", "is_asked_again"),
    [
        ("mamba", "auto", 4, True),
        ("jamba", "bfloat16", 4, True),
        ("bamba", "auto", 3, True),
        ("bamba", "auto", 4, False),
        ("mamba", "auto", 5, False),
        ("mamba", "float32", 4, False),
        ("llama", "auto", 3, False),
    ],
)
def test_recurrent_models_in_16_bits_are_asked_again(
    tokenizer, tmp_path, monkeypatch, architecture, dtype, format, is_asked_again
):
    def reply_id():
        (transcript,) = job(model, prompt, tmp_path, [(short, gold_pairs(short)[:1])]).transcripts()
        return transcript.exchanges[0].reply.id

    tiny_model(architecture, tokenizer).to(torch.bfloat16).save_pretrained(tmp_path / "model")
    tokenizer.save_pretrained(tmp_path / "model")
    model = Model(id=str(tmp_path / "model"), dtype=dtype, gpus=0)
    prompt = Prompt(strategy="choice", answers="score", order="fixed")
    short = note("A fever on Monday.", ("fever", "Monday"))
    with monkeypatch.context() as earlier:
        earlier.setattr(journal, "FORMAT", format)
        stored = reply_id()
    now = reply_id()
    assert (now != stored) == is_asked_again
    assert reply_id() == now


def own_ids(document: Document):
    return StableIds(document.id, {each.id: each.id for each in document.mentions})


@pytest.mark.parametrize("strategy", ["batchqa", "compact"])
def test_replies_that_ids_had_ordered_are_kept_also_after_a_renumbering(
    server, tmp_path, monkeypatch, demo, strategy
):
    def ask(documents):
        shard = [(each, gold_pairs(each)) for each in documents]
        job(model, Prompt(strategy=strategy), tmp_path, shard).transcripts()
        return len(server.requests)

    model = Model(backend="openai", id="m", base_url=server.url, stop_early=False)
    with monkeypatch.context() as earlier:
        earlier.setattr(journal, "FORMAT", 5)
        earlier.setattr(job_records, "FORMAT", 1)
        earlier.setattr(prompting_job, "stable_ids", lambda journals: own_ids)
        paid = ask(demo[:2])
    assert ask(demo[:2]) == ask(map(renumbered, demo[:2])) == paid > 0


@pytest.mark.parametrize(
    ("served_as", "model"),
    [
        ("gpt-4o-2024-08-06 fp_1a2b", "gpt-4o-2024-08-06"),
        ("weights-2026", "weights-2026"),
        ("smol b9222-0c1d", "smol"),
        ("My Model v1", None),
    ],
)
def test_the_served_model_is_told_from_its_build_only_where_that_is_clear(served_as, model):
    assert migrations.with_served_model(Reply("", served_as=served_as)).served_model == model


@pytest.mark.parametrize("kind", ["pointer", "relation"])
@pytest.mark.parametrize(("learned_from", "is_kept"), [(3, True), (2, False)])
def test_a_model_is_kept_only_if_it_fits_the_stored_notes(
    tmp_path, demo, kind, learned_from, is_kept
):
    """The folder was copied without `.snakemake/`, so only its own files can tell."""
    own = demo[:learned_from]
    record = {"chunk_size": 9, "rate": 0.1, "decay": 0.01, "epochs": 1, "seed": 0}
    record["train_examples"] = sum(len(gold_pairs(note)) for note in [*own, demo[3]])
    files = {
        "models/supervised/s.json": [{"revision": "abc"}],
        "d/corpus.json": [{}],
        "d/training/train.jsonl": map(jsonl.as_note, demo[:3]),
        "d/training/dev.jsonl": map(jsonl.as_note, demo[3:4]),
        "d/supervised/s/seed-0/model/tempre.json": [record],
    }
    if kind == "relation":
        files["d/supervised/s/classifier.json"] = [{"encoding": "note"}]
    else:
        files["d/supervised/s/examples/9/train.jsonl"] = [{"document": each.id} for each in own]
    save(tmp_path, {name: "\n".join(map(json.dumps, lines)) for name, lines in files.items()})
    migrations.upgrade_folder(tmp_path)
    assert any(tmp_path.glob("models/trained/former/s/*/model/tempre.json")) == is_kept
