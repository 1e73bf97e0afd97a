"""A tiny random model of each current family, on a note that is longer than its window."""

import pytest
import torch
from tiny import TEXT, ask, assert_same, note, tiny_backend, tiny_model

from tempre.backends.transformers.backend import TransformersBackend
from tempre.backends.transformers.engine import PlainEngine
from tempre.config import Model, Prompt
from tempre.pairs.gold import gold_pairs

TREE = """llama mistral mixtral ministral3 gemma2 gemma3_text gemma3n_text gemma4_text gpt_oss qwen3
    qwen3_moe smollm3 olmo3 cohere2 exaone4 phi3 glm4_moe deepseek_v3"""
OWN_CACHE = """llama4_text qwen3_next qwen3_5_text qwen3_5_moe_text olmo_hybrid granitemoehybrid
    falcon_h1 bamba nemotron_h kimi_linear lfm2 jamba mamba minimax"""
FAMILIES = [*TREE.split(), *OWN_CACHE.split()]
NOTE = note(TEXT * 4)
CHOICE = Prompt(strategy="choice", answers="score")


def count_passes_over_the_note(backend):
    """A list that gets an entry whenever the model reads the note's last sentences."""
    sentences = str(backend._chat.tokens(NOTE.text)[-100:-1]).strip("[]")
    passes = []

    def see(model, arguments, named):
        if sentences in str(named["input_ids"].tolist()):
            passes.append(named["input_ids"].numel())

    # The comparison with a plain pass reads the note too, so it is done before the counting.
    backend.selection.check(backend._chat.prompt((NOTE.text + TEXT,)))
    backend.engine.model.register_forward_pre_hook(see, with_kwargs=True)
    return passes


@pytest.mark.parametrize("family", FAMILIES)
def test_the_note_is_computed_once_and_the_answers_are_those_of_a_plain_pass(tokenizer, family):
    backend, plain = tiny_backend(tokenizer, family), tiny_backend(tokenizer, family)
    plain.selection.engine = PlainEngine(tiny_model(family, tokenizer))
    plain.engine.model.set_attn_implementation("eager")  # It follows each architecture in full.
    plain.selection.due = float("inf")
    passes, pairs = count_passes_over_the_note(backend), gold_pairs(NOTE)[:2]
    found = ask(backend, CHOICE, NOTE, pairs)
    assert found[0].prompt_tokens > 300
    assert_same(found, ask(plain, CHOICE, NOTE, pairs))
    assert (backend.engine.name == "tree") == (family in TREE.split())
    assert len(passes) == 1


@pytest.mark.parametrize("family", ["qwen3_5_text", "nemotron_h"])
@pytest.mark.parametrize("token_budget", [1, 16384], ids=["a pair at a time", "all at once"])
def test_a_hybrid_keeps_the_note_through_turns_and_batches(tokenizer, family, token_budget):
    backend = tiny_backend(tokenizer, family, token_budget=token_budget)
    passes = count_passes_over_the_note(backend)
    backend.selection.due = float("inf")
    ask(backend, Prompt(strategy="cot", max_new_tokens=2), NOTE, gold_pairs(NOTE)[2:])
    assert (backend.engine.name, len(passes)) == ("forked", 1)


@pytest.mark.parametrize("family", OWN_CACHE.split())
def test_rounding_in_16_bits_lets_no_path_pass_that_is_wrong_in_32(tokenizer, family):
    def path(dtype):
        model = tiny_model(family, tokenizer).to(dtype)
        return TransformersBackend(model, tokenizer, Model(id="tiny")).engine.name

    order = ["forked", "stepwise", "single", "plain"]
    assert order.index(path(torch.bfloat16)) >= order.index(path(torch.float32))
