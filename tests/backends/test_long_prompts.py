"""Far into a note: each layer's window, the check on a job's own prompts, and stored replies."""

import numpy as np
import pytest
import torch
import transformers
from tiny import TEXT, assert_same, job, note, save_tiny, tiny_backend, tiny_model

from tempre.backends.interface import Generate, Score
from tempre.backends.transformers import engine_selection, tree_engine
from tempre.backends.transformers.attention_windows import layer_windows
from tempre.backends.transformers.backend import TransformersBackend
from tempre.backends.transformers.engine import PlainEngine
from tempre.config import Model, Prompt
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot import journal

YES_NO = Score(("",), ("Yes", "No"))


def random_tokens(count):
    return np.random.default_rng(0).integers(3, 400, count)


def forget_windows(monkeypatch):
    monkeypatch.setattr(
        tree_engine, "layer_windows", lambda config: [None] * len(layer_windows(config))
    )


def plain_backend(tokenizer, architecture):
    backend = tiny_backend(tokenizer, architecture)
    backend.selection.engine = PlainEngine(tiny_model(architecture, tokenizer))
    return backend


@pytest.mark.parametrize(
    ("architecture", "path"),
    [("gemma3n_text", "tree"), ("gemma4_text", "tree"), ("llama", "tree"), ("mpt", "forked")],
)
@torch.inference_mode()
def test_logits_are_right_past_a_window_or_a_stray_key(tokenizer, architecture, path):
    ours, theirs = (tiny_model(architecture, tokenizer, sliding_window=512) for _ in range(2))
    engine, prompt = TransformersBackend(ours, tokenizer, Model(id="t")).engine, random_tokens(1500)
    found = [engine.start([prompt[:-1]], []), engine.extend([0], [prompt[-1:].tolist()])]
    expected = theirs(input_ids=torch.tensor(prompt)[None], use_cache=False).logits[0, -2:]
    assert engine.name == path
    torch.testing.assert_close(torch.cat(found), expected, atol=2e-3, rtol=0)


@torch.inference_mode()
def test_the_plain_pass_keeps_gemma_2s_soft_cap(tokenizer):
    backend, eager = tiny_backend(tokenizer, "gemma2"), tiny_model("gemma2", tokenizer)
    eager.set_attn_implementation("eager")
    expected = eager(input_ids=torch.tensor(random_tokens(50))[None]).logits[
        0, -engine_selection.ENDS :
    ]
    found = backend.selection._plain_ends(random_tokens(50)).cpu()
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("architecture", ["mistral", "gpt_oss"])
def test_a_fault_past_the_window_is_caught_on_the_first_long_prompt(
    tokenizer, monkeypatch, caplog, architecture, dtype
):
    forget_windows(monkeypatch)
    model = tiny_model(architecture, tokenizer).to(dtype)
    backend = TransformersBackend(model, tokenizer, Model(id="tiny"))
    assert backend.engine.name == "tree"
    asked = [("A fever",), (TEXT * 6,)]
    replies = backend.answer(asked, YES_NO)
    assert backend.engine.name == "forked"
    assert backend.inspect().checked_tokens == replies[1].prompt_tokens
    assert f"% on {replies[1].prompt_tokens} tokens" in caplog.text
    if dtype == torch.float32:
        assert_same(replies, plain_backend(tokenizer, architecture).answer(asked, YES_NO))


@pytest.mark.parametrize(("is_faulty", "path"), [(False, "tree"), (True, "forked")])
def test_a_model_with_a_tower_for_sound_is_checked_too(tokenizer, monkeypatch, is_faulty, path):
    """As Gemma 4 is published. Its tower refuses the attention that its text uses."""
    if is_faulty:
        forget_windows(monkeypatch)
    text = tiny_model("gemma4_text", tokenizer).config.to_dict()
    sound = {"hidden_size": 32, "num_hidden_layers": 1, "output_proj_dims": 32}
    config = transformers.AutoConfig.for_model("gemma4", text_config=text, audio_config=sound)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.float32).eval()
    backend = TransformersBackend(model, tokenizer, Model(id="tiny"))
    (reply,) = backend.answer([(TEXT * 6,)], YES_NO)
    assert (backend.engine.name, backend.inspect().checked_tokens) == (path, reply.prompt_tokens)
    assert backend.inspect().disagreement < 1e-4


def test_half_a_reply_is_written_anew_after_a_step_down(tokenizer, monkeypatch):
    forget_windows(monkeypatch)
    backend, decoding = tiny_backend(tokenizer, "mistral"), Generate(12)
    short, long = ("A fever",), (TEXT * 6,)
    with monkeypatch.context() as patch:  # One reply ends early, and pauses the other.
        patch.setattr(backend, "_room", lambda prompt: 3 if len(prompt) > 30 else 100)
        assert short not in backend.advance([short, (TEXT,)], decoding)
    replies = backend.answer([short, long], decoding)
    assert backend.engine.name == "forked"
    assert replies == plain_backend(tokenizer, "mistral").answer([short, long], decoding)


def test_only_a_much_longer_prompt_is_checked_and_none_beyond_a_limit(tokenizer, monkeypatch):
    monkeypatch.setattr(engine_selection, "LONGEST_CHECK", 700)
    backend, checked = tiny_backend(tokenizer), []
    for length in (200, 299, 300, 600, 699, 750, 2000):
        backend.selection.check(random_tokens(length))
        checked.append(backend.inspect().checked_tokens)
    assert checked == [200, 200, 300, 600, 600, 700, 700]
    assert backend.selection.due == float("inf")


def test_a_check_without_the_memory_for_its_plain_pass_takes_a_shorter_one(tokenizer, caplog):
    def overflow(model, arguments, named):
        if "tree_pass" not in named and named["input_ids"].numel() > 300:
            raise torch.OutOfMemoryError

    backend = tiny_backend(tokenizer)
    backend.engine.model.register_forward_pre_hook(overflow, with_kwargs=True)
    (reply,) = backend.answer([(TEXT * 8,)], YES_NO)
    assert reply.prompt_tokens // 2 == backend.inspect().checked_tokens
    assert backend.engine.name == "tree"
    assert "no memory to compare the fast path" in caplog.text
    assert_same([reply], tiny_backend(tokenizer).answer([(TEXT * 8,)], YES_NO))


def test_one_row_that_rounding_gave_to_other_experts_is_no_reason_to_step_down(tokenizer):
    expected = torch.randn(8, 50, generator=torch.Generator().manual_seed(0))
    found = torch.cat([-expected[:1], expected[1:]])

    def error(architecture, dtype):
        model = tiny_model(architecture, tokenizer).to(dtype)
        return engine_selection.Selection(model, random_tokens(40))._error(found, expected)

    assert error("gpt_oss", torch.bfloat16) == 0
    assert error("gpt_oss", torch.float32) == error("llama", torch.bfloat16) > 0.5


@pytest.mark.parametrize(
    ("architecture", "asked_anew"),
    [("gemma3n_text", True), ("gemma4_text", True), ("gemma2", False)],
)
def test_only_replies_past_the_window_of_an_affected_model_are_asked_anew(
    tokenizer, tmp_path, monkeypatch, architecture, asked_anew
):
    def replies():
        asking = job(model, prompt, tmp_path, [(n, gold_pairs(n)[:1]) for n in notes])
        return [each.exchanges[0].reply for each in asking.transcripts()]

    folder = save_tiny(tmp_path / "model", tokenizer, 0, architecture, sliding_window=900)
    model, prompt = (
        Model(id=str(folder)),
        Prompt(strategy="batchqa", answers="score", order="fixed"),
    )
    notes = [note(), note(TEXT * 16)]
    with monkeypatch.context() as before_the_fix:
        before_the_fix.setattr(journal, "FORMAT", 4)
        before_the_fix.setattr(engine_selection.Selection, "check", lambda *_: None)
        if asked_anew:
            forget_windows(before_the_fix)
        short, long = replies()
    assert short.prompt_tokens + short.reply_tokens < 900 < long.prompt_tokens

    found = replies()
    assert found[0] == short
    assert (found[1].id != long.id) == (found[1].logprobs != long.logprobs) == asked_anew
    assert replies() == found
