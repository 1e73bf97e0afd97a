"""Batches are full, for hybrid models and across notes too, and that changes no reply."""

import random
from collections import Counter
from functools import partial
from itertools import chain

import numpy as np
import pytest
import torch
from tiny import DEVICE, TEXT, ask, assert_same, note, tiny_backend, tiny_model

from tempre.backends.interface import Generate, Score
from tempre.backends.transformers import batch_sizes, cache_batches, engine, forked_engine
from tempre.backends.transformers.chat_tokens import PiecewiseEncoder
from tempre.backends.transformers.engine import PlainEngine
from tempre.backends.transformers.generation import Generation, choose_tokens
from tempre.config import Prompt
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.runner import ask_documents
from tempre.zeroshot.strategies import make_strategy

HYBRIDS = ["qwen3_5_text", "llama4_text", "bamba", "lfm2", "falcon_h1", "minimax", "jamba"]
NOTES = [note(f"Case {number}. {TEXT * (2 + number % 3)}") for number in range(6)]
COT = Prompt(strategy="cot", answers="score")


def unchecked(tokenizer, family="llama", **settings):
    backend = tiny_backend(tokenizer, family, **settings)
    backend.selection.due = float("inf")
    return backend


def watch_passes(backend):
    passes = []
    backend.engine.model.register_forward_pre_hook(lambda *_: passes.append(1))
    return passes


def ask_all(backend, prompt, notes, folder):
    strategy = make_strategy(prompt)
    journal = partial(Journal, folder, {}, strategy.decoding)
    work = [(each, gold_pairs(each), journal(each.text)) for each in notes]
    dialogues = chain(*ask_documents(work, strategy, lambda: backend))
    return [exchange.reply for dialogue in dialogues for exchange in dialogue.exchanges]


@pytest.mark.parametrize("family", ["qwen3_5_text", "llama4_text"])
def test_a_hybrid_writes_forty_replies_together(tokenizer, family):
    asked = [(TEXT + " a" * number + " cough",) for number in range(40)]
    backend, alone = unchecked(tokenizer, family), unchecked(tokenizer, family, token_budget=1)
    backend._stop_tokens = alone._stop_tokens = set()
    passes = watch_passes(backend)
    replies = backend.answer(asked, Generate(20))
    assert len({reply.prompt_tokens for reply in replies}) == 40
    assert {reply.reply_tokens for reply in replies} == {20}
    assert len(passes) <= 60
    assert replies[::13] == alone.answer(asked[::13], Generate(20))


@pytest.mark.parametrize("family", HYBRIDS)
@pytest.mark.parametrize("seed", range(2))
@torch.inference_mode()
def test_rows_that_join_and_leave_match_a_plain_pass(tokenizer, family, seed):
    """The lengths lie on both sides of Llama 4's chunk, and of where it scales its attention."""
    rng, changes = random.Random(seed), {"floor_scale": 115} if "llama4" in family else {}
    model = tiny_model(family, tokenizer, **changes).to(DEVICE)
    fast, plain = forked_engine.engines_with_own_cache(model)[0](model), PlainEngine(model)

    def words(count):
        return rng.choices(range(5, 400), k=count)

    text, prompts = words(90), []
    for _ in range(4):
        prompts = [each + words(rng.randint(1, 2)) for each in prompts if rng.random() < 0.8]
        prompts += [text + words(rng.randint(1, 20)) for _ in range(2)]
        rows = sorted(rng.sample(range(len(prompts)), len(prompts) - 1))
        more = [words(2) for _ in rows]
        arrays = [*map(np.array, prompts)]
        found, expected = ([e.start(arrays, []), e.extend(rows, more)] for e in (fast, plain))
        torch.testing.assert_close(found, expected, atol=2e-3, rtol=0)
        for row, tokens in zip(rows, more, strict=True):
            prompts[row] += tokens


def test_a_cache_that_cannot_be_joined_is_used_a_row_at_a_time(tokenizer, monkeypatch):
    expected = ask(tiny_backend(tokenizer, "lfm2"), COT, note())
    monkeypatch.setattr(cache_batches.CacheBatch, "attention_mask", lambda *_: None)
    backend = tiny_backend(tokenizer, "lfm2")
    assert backend.engine.name == "single"
    assert_same(ask(backend, COT, note()), expected)


@pytest.mark.parametrize("family", ["llama", "qwen3_5_text"])
@pytest.mark.parametrize("token_budget", [2500, 100_000])
@pytest.mark.parametrize("prompt", [COT, Prompt(strategy="cot", max_new_tokens=3)])
def test_notes_share_batches_and_are_computed_once(
    tokenizer, tmp_path, family, token_budget, prompt
):
    together, apart = (unchecked(tokenizer, family, token_budget=token_budget) for _ in range(2))
    passes = watch_passes(together), watch_passes(apart)
    expected = [reply for each in NOTES for reply in ask(apart, prompt, each)]
    assert_same(ask_all(together, prompt, NOTES, tmp_path), expected)
    assert_same(ask_all(None, prompt, NOTES, tmp_path), expected)
    assert together.engine.computed <= 1.05 * apart.engine.computed
    if token_budget > 2500:
        assert len(passes[0]) < len(passes[1]) / 2


def test_the_budget_holds_across_notes(tokenizer, tmp_path):
    notes = [note(f"Case {number}. {TEXT * 8}") for number in range(12)]
    backend = unchecked(tokenizer, token_budget=2000)
    replies = ask_all(backend, Prompt(strategy="compact", answers="score"), notes, tmp_path)
    assert backend.engine.computed > 8000
    assert backend.engine._tree.size <= replies[0].prompt_tokens + 2000 + 512


def test_later_prompts_are_encoded_while_the_device_works(tokenizer, tmp_path, monkeypatch):
    prompt = Prompt(strategy="batchqa", answers="score")
    expected = ask_all(unchecked(tokenizer), prompt, NOTES, tmp_path / "idle")
    backend, is_busy, encoded = unchecked(tokenizer, token_budget=900), [False], Counter()
    encode = backend._chat.prompt
    backend._chat.prompt = lambda asked: encoded.update([is_busy[0]]) or encode(asked)

    def works_for_two_steps(tensor):
        is_busy[0] = next(steps) % 3 < 2
        return is_busy[0]

    steps = iter(range(10**6))
    monkeypatch.setattr(engine, "is_being_computed", works_for_two_steps)
    assert_same(ask_all(backend, prompt, NOTES, tmp_path / "busy"), expected)
    assert encoded[True] >= 0.8 * len(expected)
    assert not backend._prepared


@pytest.mark.parametrize("family", ["llama", "lfm2"])
def test_the_default_budget_fills_the_memory_that_is_free(tokenizer, monkeypatch, family):
    """A layer with attention holds 2 heads of 8 numbers for the key, and as many for the value."""
    monkeypatch.setattr(batch_sizes, "MEMORY_ON_A_CPU", 2**26)
    monkeypatch.setattr(batch_sizes, "_room", lambda gpu: 2**26)
    backend = tiny_backend(tokenizer, family)
    held = backend.budget.tokens * {"llama": 2, "lfm2": 1}[family] * 2 * 2 * 8 * 4
    assert held == pytest.approx(backend.engine.share_of_memory * 2**26, rel=0.01)
    assert tiny_backend(tokenizer, family, token_budget=77).budget.tokens == 77


@pytest.mark.parametrize("temperature", [0.5, 1, 2])
def test_samples_follow_the_probabilities(temperature):
    logits = torch.tensor([-torch.inf, 1, -torch.inf, 0, 2, -torch.inf], device=DEVICE)
    generations = [Generation(np.array([n]), Generate(99, temperature), 99, ()) for n in range(100)]
    drawn = choose_tokens(logits.expand(8000, -1), generations, [80] * 100)
    shares = torch.bincount(torch.tensor(drawn), minlength=6) / 8000
    assert set(drawn) == {1, 3, 4}
    torch.testing.assert_close(shares, (logits / temperature).softmax(0).cpu(), atol=0.02, rtol=0)


@pytest.mark.parametrize("seed", range(10))
def test_pieces_are_not_used_where_a_token_spans_a_cut(seed):
    """This tokenizer joins two words into one token, as SuperBPE does."""
    rng = random.Random(seed)

    def encode(text):
        return [*map(ord, text.replace("of the", "§"))]

    text = " ".join(
        rng.choices(["of", "the", "fever", "\n", "  ", "é."], [9, 9, 1, 1, 1, 1], k=300)
    )
    assert PiecewiseEncoder(encode).encode(text).tolist() == encode(text)


def test_a_note_is_encoded_once_for_all_its_pairs(tokenizer):
    backend, characters = unchecked(tokenizer), []
    encode, text = backend._chat._tokenizer.encode, TEXT * 10
    backend._chat._encoder = PiecewiseEncoder(
        lambda piece: characters.append(len(piece)) or encode(piece, add_special_tokens=False)
    )
    backend.answer([(f"{text} Is it {n}?",) for n in range(50)], Score(("",), ("Yes", "No")))
    assert sum(characters) < len(text) + 50 * 300


def test_replies_that_outgrow_their_reserved_tokens_wait_and_stay_the_same(tokenizer):
    asked, decoding = [(f"{TEXT} Case {number}",) for number in range(30)], Generate(80)
    backend, roomy = unchecked(tokenizer, token_budget=500), unchecked(tokenizer)
    backend._stop_tokens = roomy._stop_tokens = set()
    backend.budget.reply_lengths[decoding].extend([2] * 1000)
    assert backend.answer(asked, decoding) == roomy.answer(asked, decoding)
    assert backend.engine._tree.size <= 1024 < roomy.engine._tree.size / 2
    assert backend.engine.computed < 1.6 * roomy.engine.computed
