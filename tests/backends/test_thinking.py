"""A thinking budget inside the job, against the library's own `generate` and forward pass."""

import pytest
import torch
from tiny import OPENS, TEXT, ask, note, tiny_backend, tiny_model

from tempre.backends.interface import Choose, Generate, Score
from tempre.backends.reasoning import KNOWN_REASONING
from tempre.backends.transformers.thinking import ThinkingGeneration
from tempre.backends.weights import Weights
from tempre.config import Model, Prompt
from tempre.errors import TempreError

YES_NO = Score(("",), ("Yes", "No"))
ASKED = [(TEXT,), (f"{TEXT} A fever?",)]


def think(tokenizer, script, budget=50, **settings):
    """The thought of a model that wants to write `script`, and then to stop."""
    chat = tiny_backend(tokenizer, **settings)._chat
    thought = ThinkingGeneration(chat.prompt(("Hello",)), YES_NO, budget, chat, {1})
    wanted = iter(chat.marker_tokens(script))
    while not thought.stop:
        thought.take(next(wanted, 1))
    return chat.text(thought.written), chat.decode(thought.written), thought.spent


@pytest.mark.parametrize("architecture", ["llama", "qwen3_5_text"])
@torch.inference_mode()
def test_the_answer_follows_the_thought_that_the_budget_ended(tokenizer, architecture):
    backend = tiny_backend(tokenizer, architecture, chat_template=OPENS, thinking_budget=6)
    model, chat = tiny_model(architecture, tokenizer), backend._chat
    replies = zip(backend.answer(ASKED, YES_NO), backend.answer(ASKED, Generate(3)), strict=True)
    for asked, (scored, written) in zip(ASKED, replies, strict=True):
        prompt = torch.tensor(chat.prompt(asked))[None]
        thought = model.generate(prompt, max_new_tokens=6, do_sample=False)
        closed = torch.cat([thought, torch.tensor([chat.marker_tokens("\n</think>")])], dim=1)
        logprobs = model(input_ids=closed).logits[0, -1].log_softmax(-1)
        expected = [float(logprobs[chat.spellings(word)].logsumexp(0)) for word in ("Yes", "No")]
        assert scored.logprobs[0] == pytest.approx(expected, abs=2e-3)
        answer = model.generate(closed, max_new_tokens=3, do_sample=False)[0, closed.shape[1] :]
        assert KNOWN_REASONING.answer(written.text).strip() == tokenizer.decode(answer).strip()
        assert (scored.thinking_tokens, scored.prompt_tokens) == (6, prompt.numel())
        assert written.reply_tokens == closed.numel() - prompt.numel() + 3


@pytest.mark.parametrize(
    ("script", "thought"),
    [
        ("<think>A fever.</think>\n\nYes", "<think>A fever.</think>\n\n"),
        ("\n[THINK]A fever.[/THINK]Yes", "\n[THINK]A fever.[/THINK]"),
        ("<think>A fever.", "<think>A fever.\n</think>"),
        ("<think>A fever.\n", "<think>A fever.\n</think>"),
        ("Yes", ""),
        (TEXT, ""),
    ],
)
def test_a_thought_ends_where_the_answer_begins(tokenizer, script, thought):
    _, written, spent = think(tokenizer, script)
    assert written == thought
    assert bool(spent) == bool(thought)


@pytest.mark.parametrize("script", ["<think>\n\n</think>\n\n", "</think>\n\n"])
def test_an_empty_thought_counts_as_none(tokenizer, script):
    assert think(tokenizer, f"{script}Yes")[1:] == (script, 0)


def test_a_constraint_does_not_pass_over_a_wish_to_reason(tokenizer):
    decoding = Choose(("",), ("Yes", "No"))
    first = tiny_backend(tokenizer).answer(ASKED[:1], Generate(1))[0].text
    backend = tiny_backend(tokenizer, reasoning_markers={"start": first, "end": "</end>"})
    with pytest.raises(TempreError, match="wants to reason"):
        backend.answer(ASKED[:1], decoding)


def test_a_model_with_its_own_markers(tokenizer):
    markers = {"start": "((", "end": "))"}
    text, _, spent = think(tokenizer, f"(({TEXT}", budget=10, reasoning_markers=markers)
    assert (text[:9], text[-3:], spent) == ("((A fever", "\n))", 10)


@pytest.mark.parametrize(
    ("start", "closing"),
    [
        ("<seed:think>", "</seed:think>"),
        ("<|channel>thought", "<channel|>"),
        ("<|channel|>analysis", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("<unused94>", "<unused95>"),
    ],
)
def test_each_closing_is_read_as_the_end_of_reasoning(start, closing):
    assert KNOWN_REASONING.closing(start) == closing
    assert KNOWN_REASONING.answer(f"{start} No. {closing}Yes") == "Yes"


def test_reasoning_whose_end_is_unknown_is_refused(tokenizer):
    template = OPENS.replace("<think>", "<|START_THINKING|>")
    with pytest.raises(TempreError, match="needs the model's 'reasoning_markers'"):
        think(tokenizer, TEXT, chat_template=template)


def test_a_model_that_does_not_reason_answers_as_without_a_budget(tokenizer):
    found = tiny_backend(tokenizer, thinking_budget=20).answer(ASKED, YES_NO)
    expected = tiny_backend(tokenizer).answer(ASKED, YES_NO)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.logprobs[0] == pytest.approx(theirs.logprobs[0], abs=1e-4)
        assert (ours.text, ours.thinking_tokens) == (theirs.text, 0)


def test_a_sample_does_not_depend_on_its_batch(tokenizer):
    backend = tiny_backend(tokenizer, chat_template=OPENS, thinking_budget=8)
    decoding = Choose(("",), ("Yes", "No"), temperature=1, seed=3)
    together = backend.answer(ASKED, decoding)
    assert together[1:] == backend.answer(ASKED[1:], decoding)
    assert together != backend.answer(ASKED, Choose(("",), ("Yes", "No"), 1, seed=4))


def test_the_note_is_computed_once_for_thoughts_and_answers(tokenizer):
    backend = tiny_backend(tokenizer, chat_template=OPENS, thinking_budget=4)
    replies = ask(backend, Prompt(strategy="choice", answers="score"), note(TEXT * 12))
    own = sum(r.prompt_tokens + r.reply_tokens for r in replies)
    assert backend.engine.computed < own - 4 * len(backend._chat.tokens(TEXT * 12)) + 10


def test_a_context_without_room_for_the_budget_fails_the_pair(tokenizer):
    backend = tiny_backend(tokenizer, chat_template=OPENS, thinking_budget=2000)
    assert backend.answer(ASKED[:1], YES_NO)[0].failure == "prompt_too_long"


def test_reasoning_without_a_budget_is_counted(tokenizer):
    (reply,) = tiny_backend(tokenizer, chat_template=OPENS).answer(ASKED[:1], Generate(7))
    assert reply.thinking_tokens == 7
    assert tiny_backend(tokenizer).answer(ASKED[:1], Generate(7))[0].thinking_tokens == 0


def test_only_keys_that_are_set_enter_the_journals_key():
    def identity(**settings):
        return Weights("a/b", "0").identity(Model(id="a/b", backend="vllm", **settings))

    assert {*identity()} == {
        *("id", "revision", "backend_version", "backend", "dtype", "chat_template"),
        *("template_options", "request_options", "prefill", "command"),
    }
    assert identity(thinking_budget=5) != identity(thinking_budget=6)
