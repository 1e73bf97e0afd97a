"""The tuned path gives the answers of the authors' method, whatever the architecture."""

import random
from copy import deepcopy

import numpy as np
import pytest
import torch
from authors import AuthorsBackend
from tiny import TEXT, ask, assert_same, note, save_tiny, tiny_backend, tiny_model
from transformers import AutoModelForCausalLM, T5Config, T5ForConditionalGeneration

from tempre.backends import open_backend
from tempre.backends.interface import Generate, Score
from tempre.backends.transformers import (
    attention_kernel,
    attention_layout,
    engine_selection,
    tree_engine,
)
from tempre.backends.transformers.backend import TransformersBackend
from tempre.backends.transformers.engine import PlainEngine
from tempre.backends.transformers.forked_engine import ForkedEngine
from tempre.backends.transformers.linear_layers import PackedLinear, pack_linear_layers
from tempre.backends.transformers.prefix_tree import PrefixTree
from tempre.backends.transformers.pretrained import load_pretrained
from tempre.backends.weights import fetch
from tempre.config import Model, Prompt
from tempre.pairs.gold import gold_pairs

PROMPTS = [
    Prompt(strategy="batchqa", answers="score"),
    Prompt(strategy="cot", answers="score"),
    Prompt(strategy="batchqa", max_new_tokens=12),
    Prompt(strategy="cot", max_new_tokens=4),
]
PATHS = [
    *((name, "tree") for name in ("llama", "gemma", "mistral", "mixtral")),
    *((name, "tree") for name in ("gemma2", "gpt_oss", "qwen3", "gpt2")),
    *((name, "tree") for name in ("gemma3n_text", "gemma4_text")),
    ("bloom", "forked"),
    ("lfm2", "forked"),
]
CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
DEVICES = ["cpu", pytest.param("cuda", marks=CUDA)]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("architecture", "path"), PATHS)
def test_same_answers_as_the_authors_method(tokenizer, architecture, path, device):
    ours, theirs = (tiny_model(architecture, tokenizer).to(device) for _ in range(2))
    tuned = TransformersBackend(ours, tokenizer, Model(id="tiny", token_budget=1500))
    theirs.set_attn_implementation("eager")  # The one that follows each architecture in full.
    authors = AuthorsBackend(theirs, tokenizer)
    for prompt in PROMPTS:
        assert_same(ask(tuned, prompt, note()), ask(authors, prompt, note()))
    assert tuned.engine.name == path


def test_a_recurrent_model_steps_down_and_is_right(tokenizer, caplog):
    tuned, plain = tiny_backend(tokenizer, "mamba"), tiny_backend(tokenizer, "mamba")
    plain.selection.engine = PlainEngine(plain.engine.model)
    assert "in place of the tree path" in caplog.text
    pairs = gold_pairs(note())[:2]
    assert_same(ask(tuned, PROMPTS[0], note(), pairs), ask(plain, PROMPTS[0], note(), pairs))


@pytest.mark.slow
def test_same_answers_on_real_weights():
    settings = Model(id="HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32", device_map="cpu")
    weights = fetch(settings)
    tuned = TransformersBackend(*load_pretrained(settings, weights), settings)
    authors = AuthorsBackend(*load_pretrained(settings, weights))
    pairs = gold_pairs(note())[:2]
    assert tuned.engine.name == "tree"
    for prompt in PROMPTS:
        last = ask(authors, prompt, note(), pairs[1:])
        assert_same(ask(tuned, prompt, note(), pairs)[len(last) :], last)


@pytest.mark.slow
def test_encoder_decoder_batches_match_single_requests():
    settings = Model(id="google/flan-t5-small", dtype="float32", device_map="cpu")
    model, tokenizer = load_pretrained(settings, fetch(settings))
    backend = TransformersBackend(model, tokenizer, settings)
    texts = [
        "Is ice cold? Answer with Yes or No.",
        "Translate to German: I saw the old dog.",
        "2+2=",
    ]
    conversations = [(text,) for text in texts]

    written = backend.answer(conversations, Generate(10))
    scored = backend.answer(conversations, Score(("",), ("Yes", "No")))
    assert len({reply.reply_tokens for reply in written}) > 1
    yes = [id for t, id in tokenizer.get_vocab().items() if t.strip("▁") in ("Yes", "yes", "YES")]
    for text, wrote, score in zip(texts, written, scored, strict=True):
        alone = model.generate(
            **tokenizer(text, return_tensors="pt"),
            max_new_tokens=10,
            output_logits=True,
            return_dict_in_generate=True,
        )
        assert wrote.text == tokenizer.decode(alone.sequences[0, 1:]).removesuffix("</s>").strip()
        expected = float(alone.logits[0][0].log_softmax(-1)[yes].logsumexp(0))
        assert score.logprobs[0][0] == pytest.approx(expected, abs=1e-3)
    assert len(ask(backend, PROMPTS[0], note())[0].logprobs) == 5
    assert backend.answer([("word " * 600,)], Generate(4))[0].failure == "prompt_too_long"


def test_a_fast_path_that_is_silently_wrong_is_caught_at_load(tokenizer, monkeypatch, caplog):
    view = attention_layout.Stack.view

    def unmasked(*arguments):
        slots, mask = view(*arguments)
        return slots, torch.zeros_like(mask)

    monkeypatch.setattr(attention_layout.Stack, "view", unmasked)
    tuned = tiny_backend(tokenizer)
    assert tuned.engine.name == "forked"
    assert "differ from a plain pass" in caplog.text
    authors = AuthorsBackend(tiny_model("llama", tokenizer), tokenizer)
    assert_same(ask(tuned, PROMPTS[1], note()), ask(authors, PROMPTS[1], note()))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", [tree_engine.TreeEngine, ForkedEngine])
@pytest.mark.parametrize("seed", range(8))
@torch.inference_mode()
def test_any_sequence_of_calls_matches_a_plain_pass(tokenizer, monkeypatch, kind, seed, device):
    """Few distinct tokens give duplicates, prefixes of one another and rewritten histories."""
    rng = random.Random(seed)
    choices = [3, 16, 64], [0, 50, 9999], [1, 64, 9999]
    sizes = attention_layout.Sizes(*map(rng.choice, choices), trunk=seed > 0)
    monkeypatch.setattr(attention_layout, "KEYS_FOR_A_CALL", 1)
    monkeypatch.setattr(tree_engine, "CPU" if device == "cpu" else "GPU", sizes)
    window = 6 if seed < 2 else 20
    fast = kind(tiny_model("mistral", tokenizer, sliding_window=window).to(device))
    plain = PlainEngine(tiny_model("mistral", tokenizer, sliding_window=window).to(device))
    prompts = [[5]]
    for _ in range(12):
        prompts = [
            rng.choice(prompts)[: rng.randint(1, 30)] + rng.choices([5, 6], k=rng.randint(0, 6))
            for _ in range(rng.randint(1, 5))
        ]
        arrays = [np.array(prompt) for prompt in prompts]
        rows = sorted(rng.sample(range(len(prompts)), rng.randint(1, len(prompts))))
        more = [rng.choices([5, 6], k=2) for _ in rows]
        found, expected = ([e.start(arrays, []), e.extend(rows, more)] for e in (fast, plain))
        torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32], ids=str)
@pytest.mark.parametrize("most_scores", [1, 5000, 2**20])
def test_attention_as_plain_products_is_as_exact_as_torchs(monkeypatch, dtype, most_scores):
    """Scores of several hundred would be rounded in 16 bits, and 300 such values would overflow."""
    monkeypatch.setattr(attention_kernel, "SCORES_FOR_A_THREAD", most_scores)
    monkeypatch.setattr(attention_kernel, "_has_bfloat16_without_amx", lambda: True)
    torch.manual_seed(0)
    queries, keys, values = (torch.randn(2, 3, length, 32) for length in (50, 300, 300))
    if dtype == torch.float16:
        queries, values = queries / 100, values + 300
    else:
        keys += 100
    queries, keys, values = (each.to(dtype) for each in (queries, keys, values))
    mask = torch.zeros(2, 1, 50, 300, dtype=dtype)
    mask[0, :, :4, 7:] = -torch.inf
    kernel = attention_kernel.Kernel(0.2, softcap=None)
    stored = attention_kernel.Stored(keys, values[..., :16])
    output, total = kernel.partial(queries, stored, mask)
    scores = queries.double() @ keys.double().mT * 0.2 + mask
    expected = scores.softmax(-1) @ stored.values.double()
    torch.testing.assert_close(output.double(), expected, atol=0.02, rtol=0.01)
    torch.testing.assert_close(total.double(), scores.logsumexp(-1), atol=0.01, rtol=0)


def test_slots_are_shared_exactly_where_beginnings_are():
    first, second, third = PrefixTree().add([np.array(s) for s in ([1, 2, 3], [1, 2, 4], [7, 2])])
    assert (first.new, second.new, third.new) == (3, 1, 2)
    assert list(first.slots[:2]) == list(second.slots[:2])
    assert len({*first.slots, *second.slots, *third.slots}) == 6


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 2), (3,), (1, 5)])
@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="needs an x86 CPU")
@torch.inference_mode()
def test_a_packed_layer_is_the_usual_one(shape, bias):
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(6, 7, bias), torch.randn(*shape, 12)[..., ::2]
    model = torch.nn.Sequential(layer)
    pack_linear_layers(model)
    assert type(model[0]) is PackedLinear
    assert torch.equal(model[0].weight, layer.weight)
    torch.testing.assert_close(model(rows), layer(rows), check_stride=True)


def test_layers_spread_by_a_device_map(tokenizer, tmp_path):
    """Offloading sends every argument through the same accelerate hooks as several GPUs do."""
    places = {"model.layers.1": "disk"} | dict.fromkeys(
        ["model.embed_tokens", "model.layers.0", "model.norm", "model.rotary_emb", "lm_head"], "cpu"
    )
    folder = save_tiny(tmp_path / "model", tokenizer)
    model = AutoModelForCausalLM.from_pretrained(folder, device_map=places, offload_folder=tmp_path)
    spread = TransformersBackend(model, tokenizer, Model(id="tiny"))
    assert spread.engine.name == "tree"
    assert_same(ask(spread, PROMPTS[1], note()), ask(tiny_backend(tokenizer), PROMPTS[1], note()))


@pytest.mark.parametrize(
    ("device", "dtype"),
    [
        ("cpu", torch.bfloat16),
        *(pytest.param("cuda", dtype, marks=CUDA) for dtype in (torch.bfloat16, torch.float16)),
    ],
    ids=str,
)
@pytest.mark.parametrize(("architecture", "path"), PATHS)
@torch.inference_mode()
def test_16_bits_round_no_worse_than_a_plain_pass(tokenizer, architecture, path, device, dtype):
    def error(engine):
        return engine_selection._relative_errors(
            engine_selection._exercise(engine, text), exact
        ).median()

    text = np.array(tokenizer.encode(TEXT * 6))
    model = tiny_model(architecture, tokenizer).to(device, dtype)
    model.set_attn_implementation("eager")
    exact = engine_selection._exercise(PlainEngine(deepcopy(model).float()), text)
    rounding = error(PlainEngine(model))
    tuned = TransformersBackend(model, tokenizer, Model(id="tiny"))
    tuned.selection.check(text)
    assert (tuned.engine.name, tuned.inspect().checked_tokens) == (path, len(text))
    assert error(tuned.engine) < 2 * rounding


@CUDA
@pytest.mark.parametrize(("settings", "device"), [({}, "cuda"), ({"gpus": 0}, "cpu")])
def test_a_saved_model_goes_to_the_gpu_unless_told_not_to(tokenizer, tmp_path, settings, device):
    model = Model(id=str(save_tiny(tmp_path, tokenizer)), **settings)
    loaded = open_backend(model, fetch(model, tmp_path), threads=1)
    assert (loaded.engine.name, loaded.engine.model.device.type) == ("tree", device)
    sampled = Prompt(strategy="batchqa", temperature=1, max_new_tokens=6)
    for prompt in (PROMPTS[1], sampled):
        assert_same(ask(loaded, prompt, note()), ask(tiny_backend(tokenizer), prompt, note()))


@CUDA
def test_an_encoder_decoder_answers_on_cuda_as_on_the_cpu(tokenizer):
    def replies(device):
        torch.manual_seed(0)
        sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4}
        config = T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
        model = T5ForConditionalGeneration(config).eval().to(device)
        backend = TransformersBackend(model, tokenizer, Model(id="tiny"))
        backend.answer([("A fever",), (TEXT,)], Generate(2))
        with torch.inference_mode():
            after_one_left = backend.engine.extend([1], [[5]]).cpu()
        return ask(backend, PROMPTS[0], note()), after_one_left

    (found, ours), (expected, theirs) = replies("cuda"), replies("cpu")
    assert_same(found, expected)
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)
