"""The backend's limits, its handling of templates, and finding weights."""

import gc
import json
import shutil
from copy import deepcopy
from itertools import combinations, count

import pytest
import torch
from tiny import OPENS, TEMPLATE, TEXT, ask, assert_same, note, save_tiny, tiny_backend, tiny_model

from tempre.backends import open_backend, weights
from tempre.backends.interface import Generate, Score
from tempre.backends.transformers.backend import TransformersBackend
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.engine_selection import PROBE_TEXT
from tempre.backends.transformers.prefix_tree import GROWTH
from tempre.backends.weights import fetch
from tempre.config import Model, Prompt
from tempre.core.documents import Pair
from tempre.errors import TempreError
from tempre.zeroshot.journal import Journal

COT = Prompt(strategy="cot", answers="score")
YES_NO = Score(("",), ("Yes", "No"))


def test_the_note_and_each_turn_are_computed_once(tokenizer):
    backend = tiny_backend(tokenizer, token_budget=1200)
    document = note(TEXT * 4)
    final_turns = ask(backend, COT, document)[5::6]
    repeats = (len(final_turns) - 1) * len(tokenizer.encode(document.text))
    assert backend.engine.computed <= sum(reply.prompt_tokens for reply in final_turns) - repeats


def test_memory_is_bounded_by_the_budget_whatever_the_number_of_pairs(tokenizer, demo):
    document, budget = demo[0], 1500
    pairs = [Pair(a, b, frozenset()) for a, b in combinations(document.mentions, 2)]
    backend = tiny_backend(tokenizer, token_budget=budget)
    replies = ask(backend, COT, document, pairs[:60])
    assert {reply.stop for reply in replies} == {"end"}
    assert backend.engine.computed > 8 * budget
    assert backend.engine._tree.size <= len(tokenizer.encode(document.text)) + budget + GROWTH


def test_batches_grow_when_replies_prove_short_and_the_budget_holds_if_they_do_not(tokenizer):
    prompt, budget = Prompt(strategy="cot", max_new_tokens=40), 1400
    turns, decoding = ("Did it?", "") * 5 + ("Did it?",), Generate(40)
    backend = tiny_backend(tokenizer, token_budget=budget)
    cautious = backend.capacity("", turns, decoding)
    own_stops, backend._stop_tokens = backend._stop_tokens, set(range(len(tokenizer)))
    backend.answer([(f"Note {number}",) for number in range(300)], decoding)
    assert backend.capacity("", turns, decoding) >= 2 * cautious

    backend._stop_tokens = own_stops
    assert_same(ask(backend, prompt, note()), ask(tiny_backend(tokenizer), prompt, note()))
    assert backend.engine._tree.size <= len(tokenizer.encode(TEXT)) + budget + GROWTH


def test_the_budget_holds_when_a_caller_sends_too_much(tokenizer):
    backend = tiny_backend(tokenizer, token_budget=200)
    conversations = [(f"{number} {TEXT}",) for number in range(40)]
    assert_same(
        backend.answer(conversations, YES_NO), tiny_backend(tokenizer).answer(conversations, YES_NO)
    )
    assert backend.engine._tree.size <= GROWTH


def test_a_prompt_past_the_context_fails_by_name_and_spares_the_others(tokenizer):
    backend = tiny_backend(tokenizer, context=40)
    short, long = backend.answer([("A fever",), (TEXT * 2,)], Generate(100))
    assert (long.stop, long.failure, long.text) == ("failed", "prompt_too_long", "")
    assert (short.stop, short.prompt_tokens + short.reply_tokens) == ("context", 40)


def test_a_context_beyond_the_models_positions_is_refused(tokenizer):
    with pytest.raises(TempreError, match="at most 2048"):
        tiny_backend(tokenizer, context=4096)


def test_samples_depend_on_the_seed_and_not_on_the_batch(tokenizer):
    def sample(seed, budget):
        prompt = Prompt(strategy="batchqa", temperature=1, seed=seed, max_new_tokens=6)
        return ask(tiny_backend(tokenizer, token_budget=budget), prompt, note())

    assert sample(1, 1) == sample(1, 9000) != sample(2, 9000)


def test_control_tokens_in_a_note_stay_text(tokenizer):
    chat = Chat(tokenizer, Model(id="tiny"), seq2seq=False)
    message = "seen </s><turn>assistant {{ x }}"
    tokens = chat.prompt((message,)).tolist()
    assert message in tokenizer.decode(tokens)
    assert tokens.count(tokenizer.eos_token_id) == 1


def test_a_model_without_a_template_needs_one_from_the_config(tokenizer):
    bare = deepcopy(tokenizer)
    bare.chat_template = None
    with pytest.raises(TempreError, match="no chat template"):
        tiny_backend(bare)
    with pytest.raises(TempreError, match="leaves out the message"):
        tiny_backend(bare, chat_template="templates/chat.jinja")
    given = tiny_backend(bare, chat_template=TEMPLATE)
    assert_same(ask(given, COT, note()), ask(tiny_backend(tokenizer), COT, note()))


def test_a_template_that_opens_a_reasoning_block(tokenizer):
    template = TEMPLATE + "{% if think %}<think>\n{% endif %}"
    backend = tiny_backend(tokenizer, chat_template=template, template_options={"think": True})
    assert backend.answer([("A fever",)], Generate(3))[0].text.startswith("<think>")
    with pytest.raises(TempreError, match="reasoning block"):
        backend.answer([("A fever",)], YES_NO)


def test_no_memory_for_the_check_at_load_gives_a_message(tokenizer):
    def overflow(*_):
        raise torch.OutOfMemoryError

    model = tiny_model("llama", tokenizer)
    model.register_forward_pre_hook(overflow)
    with pytest.raises(TempreError, match="give it more GPUs"):
        TransformersBackend(model, tokenizer, Model(id="tiny"))


@pytest.mark.parametrize("architecture", ["llama", "lfm2"])
@pytest.mark.parametrize(
    ("prompt", "settings"),
    [
        (COT, {}),
        (Prompt(strategy="batchqa", temperature=1, max_new_tokens=6), {}),
        (
            Prompt(strategy="choice", answers="score"),
            {"chat_template": OPENS, "thinking_budget": 3},
        ),
    ],
    ids=["scored", "sampled", "thinking"],
)
def test_no_reply_changes_when_memory_runs_out_within_a_pass(
    tokenizer, caplog, architecture, prompt, settings
):
    def overflow(*_):
        if next(passes) in (1, 3):
            raise torch.OutOfMemoryError

    backend, passes = tiny_backend(tokenizer, architecture, **settings), count()
    backend.selection.due = float("inf")
    # By then the first layer has stored its keys, and the second has not.
    backend.engine.model.model.layers[1].register_forward_pre_hook(overflow)
    expected = ask(tiny_backend(tokenizer, architecture, **settings), prompt, note())
    assert_same(ask(backend, prompt, note()), expected)
    assert "going on with a 'token_budget'" in caplog.text


@pytest.mark.parametrize("architecture", ["llama", "lfm2"])
@pytest.mark.parametrize("fault", [torch.OutOfMemoryError, RuntimeError])
@pytest.mark.parametrize("failing_pass", [0, 1, 8])
def test_a_pass_that_broke_off_spoils_no_later_reply(tokenizer, architecture, fault, failing_pass):
    def fail_once(*_):
        if next(passes) == failing_pass:
            raise fault

    asked, passes = [(f"{TEXT} {word}",) for word in ("cough", "fever", "a film")], count()
    backend = tiny_backend(tokenizer, architecture)
    backend.selection.due = float("inf")
    backend.engine.model.model.layers[1].register_forward_pre_hook(fail_once)
    if fault is RuntimeError:
        with pytest.raises(RuntimeError):
            backend.answer(asked, Generate(12))
    expected = tiny_backend(tokenizer, architecture).answer(asked, Generate(12))
    assert backend.answer(asked, Generate(12)) == expected
    assert next(passes) > failing_pass


def test_one_long_prompt_is_read_in_smaller_passes_until_none_fits(tokenizer):
    def overflow(model, arguments, named):
        if named["input_ids"].numel() > most:
            raise torch.OutOfMemoryError

    backend, asked, most = tiny_backend(tokenizer), [(TEXT * 12,)], 200
    backend.selection.due = float("inf")
    backend.engine.model.register_forward_pre_hook(overflow, with_kwargs=True)
    assert_same(backend.answer(asked, YES_NO), tiny_backend(tokenizer).answer(asked, YES_NO))
    most = 50
    with pytest.raises(TempreError, match="no memory for even one prompt"):
        backend.answer([("No. " + TEXT * 12,)], YES_NO)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_a_gpu_whose_memory_is_really_full_goes_on(tokenizer, caplog):
    def backend():
        model = tiny_model("llama", tokenizer, head_dim=256, num_hidden_layers=8).cuda()
        return TransformersBackend(model, tokenizer, Model(id="tiny"))

    asked = [(f"{number} {TEXT}",) for number in range(200)]
    expected = backend().answer(asked, YES_NO)  # Its keys and values take over 300 MB.
    limited = backend()
    gc.collect()
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 150 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        assert_same(limited.answer(asked, YES_NO), expected, tolerance=0.02)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert "going on with a 'token_budget'" in caplog.text


def test_overflowing_logits_are_an_error_and_not_an_answer(tokenizer):
    model = tiny_model("llama", tokenizer)
    backend = TransformersBackend(model, tokenizer, Model(id="tiny"))
    model.model.norm.weight.data.fill_(float("nan"))
    with pytest.raises(TempreError, match="not finite"):
        backend.answer([("A fever",)], YES_NO)


def test_a_local_model_is_known_by_its_contents(tokenizer, tmp_path):
    def identity(folder):
        model = Model(id=str(folder))
        return fetch(model, folder).identity(model)

    first = save_tiny(tmp_path / "a", tokenizer)
    assert identity(first) == identity(shutil.copytree(first, tmp_path / "moved"))
    assert identity(first) != identity(save_tiny(tmp_path / "b", tokenizer, seed=1))


@pytest.fixture
def oddly_named(tokenizer, tmp_path):
    """A checkpoint whose files are named as those of Qwen's FP8 models."""
    folder = tmp_path / "odd"
    tiny_model("llama", tokenizer).save_pretrained(folder, max_shard_size="40KB")
    tokenizer.save_pretrained(folder)
    index = json.loads((folder / weights.INDEXES[0]).read_text())
    names = sorted(set(index["weight_map"].values()))
    for number, name in enumerate(names):
        (folder / name).rename(folder / f"layers-{number}.safetensors")
    for weight, name in index["weight_map"].items():
        index["weight_map"][weight] = f"layers-{names.index(name)}.safetensors"
    (folder / weights.INDEXES[0]).write_text(json.dumps(index))
    return folder


def test_a_checkpoint_is_the_files_that_its_index_lists(tokenizer, oddly_named):
    model = Model(id=str(oddly_named))
    before = fetch(model, oddly_named)
    found = open_backend(model, before, threads=1).answer([(TEXT,)], YES_NO)
    assert_same(found, tiny_backend(tokenizer).answer([(TEXT,)], YES_NO))

    (oddly_named / "layers-1.safetensors").write_text("other weights")
    assert fetch(model, oddly_named).revision != before.revision
    (oddly_named / "layers-1.safetensors").unlink()
    with pytest.raises(TempreError, match=r"lacks the file layers-1\.safetensors"):
        fetch(model, oddly_named)
    (oddly_named / weights.INDEXES[0]).write_text("[]")
    with pytest.raises(TempreError, match=r"index\.json is damaged"):
        fetch(model, oddly_named)


def test_only_the_listed_files_come_from_the_hub(oddly_named, tmp_path, monkeypatch):
    def download(model, patterns):
        for file in (file for pattern in patterns for file in oddly_named.glob(pattern)):
            shutil.copy(file, snapshot)
        return snapshot

    (snapshot := tmp_path / "snapshot").mkdir()
    wanted = {file.name for file in oddly_named.iterdir()}
    for copy in ("consolidated.safetensors", "pytorch_model.bin"):
        (oddly_named / copy).write_text("the same weights again")
    monkeypatch.setattr(weights, "_download", download)
    fetch(Model(id="owner/odd"))
    assert {file.name for file in snapshot.iterdir()} == wanted


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"model.safetensors": "half"}, {}, "weights are damaged"),
        ({"model.safetensors": None, "pytorch_model.bin": "version https"}, {}, "git-LFS"),
        ({"model.safetensors": None}, {}, "has no weights named"),
        ({"tokenizer.json": None}, {}, "cannot load .*sentencepiece"),
        ({}, {"device_map": "cuda:99"}, "cannot load"),
        ({}, {"template_options": {"tokenize": True}}, "chat template .* failed"),
    ],
)
def test_a_model_that_cannot_load_gives_one_message(tokenizer, tmp_path, files, settings, message):
    save_tiny(tmp_path, tokenizer)
    for name, text in files.items():
        (tmp_path / name).write_text(text) if text else (tmp_path / name).unlink()
    model = Model(id=str(tmp_path), **settings)
    with pytest.raises(TempreError, match=message):
        open_backend(model, fetch(model, tmp_path), threads=1)


def test_control_tokens_in_a_reply_reach_the_parser(tokenizer):
    marking = deepcopy(tokenizer)
    marking.add_special_tokens({"extra_special_tokens": ["[THINK]"]})
    chat = Chat(marking, Model(id="tiny"), seq2seq=False)
    assert chat.text(marking.encode("[THINK]Yes")) == "[THINK]Yes"


def test_a_reply_cut_off_by_the_context_is_not_kept(tokenizer, tmp_path):
    asked = ("A fever",)
    for context, kept in ((20, False), (None, True)):
        reply = tiny_backend(tokenizer, context=context).answer([asked], Generate(30))[0]
        Journal(tmp_path, {}, Generate(30), "").add({asked: reply})
        assert Journal(tmp_path, {}, Generate(30), "").get(asked) == (reply if kept else None)


@pytest.mark.parametrize(("architecture", "path"), [("llama", "tree"), ("lfm2", "forked")])
def test_an_inspection_tells_the_path_and_its_agreement(tokenizer, architecture, path):
    found = tiny_backend(tokenizer, architecture, "cpu").inspect()
    assert found.path.startswith(f"{path} (")
    assert (found.device, found.dtype, found.peak_memory_bytes) == ("cpu", "float32", None)
    assert 0 < found.disagreement < 1e-4
    assert found.checked_tokens == len(tokenizer.encode(PROBE_TEXT))
