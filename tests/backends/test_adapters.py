"""LoRA adapters and quantised weights, against peft and transformers used as their docs say."""

import json
import shutil

import pytest
import torch
import transformers
from tiny import TEMPLATE, TEXT, job, note, save_tiny, tiny_model, train_adapter

from tempre.backends import open_backend
from tempre.backends.interface import Score
from tempre.backends.transformers import checkpoints
from tempre.backends.weights import fetch, source
from tempre.config import Model, Prompt
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.util.validation import validate

peft = pytest.importorskip("peft", reason="needs the extra 'lora'")
pytest.importorskip("bitsandbytes", reason="needs the extra 'quantization'")

YES_NO = Score(("",), ("Yes", "No"))
WIDE = {"hidden_size": 64, "intermediate_size": 128, "head_dim": 16}
"""bitsandbytes quantises in blocks of 64."""


@pytest.fixture(scope="module")
def base(tokenizer, tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp("base"), tokenizer, **WIDE)


@pytest.fixture(scope="module")
def trained(base, tmp_path_factory):
    return train_adapter(base, tmp_path_factory.mktemp("adapter"))


@pytest.fixture
def adapter(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "adapter")


def load(base, **settings):
    model = Model(id=str(base), gpus=0, **settings)
    return open_backend(model, fetch(model, base), 1)


def scores(backend):
    return backend.answer([(TEXT,)], YES_NO)[0].logprobs[0]


@torch.inference_mode()
def scores_of_the_library(model, chat):
    logits = model(input_ids=torch.tensor(chat.prompt((TEXT,)))[None]).logits[0, -1].float()
    return [float(logits.log_softmax(0)[chat.spellings(w)].logsumexp(0)) for w in ("Yes", "No")]


@pytest.mark.parametrize("quantization", [None, "4bit"])
def test_an_adapter_gives_the_answers_of_peft_on_the_fast_path(base, adapter, quantization):
    backend = load(base, adapter=str(adapter), quantization=quantization)
    options = backend._settings.quantization
    options = {"quantization_config": transformers.BitsAndBytesConfig(**options)} if options else {}
    theirs = transformers.AutoModelForCausalLM.from_pretrained(base, device_map="cpu", **options)
    expected = scores_of_the_library(peft.PeftModel.from_pretrained(theirs, adapter), backend._chat)
    assert scores(backend) == pytest.approx(expected, abs=0.1 if quantization else 1e-3)
    assert scores(backend) != pytest.approx(scores(load(base, quantization=quantization)), abs=0.3)
    assert backend.engine.name == "tree"


def test_replies_go_by_the_adapters_content_and_not_its_place(base, adapter, tmp_path):
    def first_reply(**settings):
        model, prompt = Model(id=str(base), **settings), Prompt(strategy="choice", answers="score")
        transcripts = job(model, prompt, tmp_path, [(note(), gold_pairs(note())[:1])]).transcripts()
        return transcripts[0].exchanges[0].reply

    plain, adapted = first_reply(), first_reply(adapter="adapter")
    assert plain.logprobs != adapted.logprobs
    (adapter / "trainer_state.json").write_text("{}")
    adapter = adapter.rename(tmp_path / "moved")
    assert first_reply(adapter="moved") == adapted
    before = source(Model(id=str(base), adapter="moved"), tmp_path)
    train_adapter(base, adapter, steps=1)
    assert source(Model(id=str(base), adapter="moved"), tmp_path) != before
    assert first_reply(adapter="moved").logprobs != adapted.logprobs
    assert first_reply(quantization="4bit").id != plain.id
    assert first_reply() == plain


def test_an_adapter_that_is_trained_further_during_a_run_is_refused(base, adapter):
    model = Model(id=str(base), adapter=str(adapter))
    weights = fetch(model, base)
    train_adapter(base, adapter, steps=1)
    with pytest.raises(TempreError, match="changed during the run"):
        open_backend(model, weights, 1)


def test_an_adapter_brings_its_chat_template(base, adapter, tokenizer):
    tokenizer.save_pretrained(adapter)
    (adapter / "chat_template.jinja").write_text(f"Monday{TEMPLATE}")
    prompt = load(base, adapter=str(adapter))._chat.prompt(("A fever",))
    assert tokenizer.decode(prompt).startswith("Monday")


def test_an_adapter_among_a_models_files_is_not_applied_unasked(base, adapter, caplog):
    shutil.copytree(base, adapter, dirs_exist_ok=True)
    assert scores(load(adapter)) == scores(load(base))
    assert "holds an adapter" in caplog.text
    assert scores(load(adapter, adapter=str(adapter))) != pytest.approx(scores(load(base)), abs=0.3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"num_hidden_layers": 3}, "does not fit"),
        ({"num_hidden_layers": 1}, "does not fit"),
        ({"intermediate_size": 64}, "size mismatch"),
    ],
)
def test_an_adapter_of_another_model_is_refused(adapter, tokenizer, tmp_path, changes, message):
    other = save_tiny(tmp_path / "other", tokenizer, **WIDE | changes)
    with pytest.raises(TempreError, match=message):
        load(other, adapter=str(adapter))


def test_what_is_no_lora_adapter_is_refused(base, adapter, tokenizer, tmp_path):
    soft_prompt = peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2)
    model = peft.get_peft_model(tiny_model("llama", tokenizer, **WIDE), soft_prompt)
    model.save_pretrained(tmp_path / "prompt")
    with pytest.raises(TempreError, match="not a plain LoRA"):
        load(base, adapter=str(tmp_path / "prompt"))
    with pytest.raises(TempreError, match="is not an adapter"):
        load(base, adapter=str(base))
    with pytest.raises(TempreError, match="name it as 'adapter'"):
        load(adapter)
    (adapter / "adapter_model.safetensors").write_text("version https://git-lfs")
    with pytest.raises(TempreError, match="damaged"):
        load(base, adapter=str(adapter))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "layer"), [("4-bit", "Linear4bit"), ("INT8", "Linear8bitLt")])
def test_real_weights_are_quantised_and_keep_the_fast_path(name, layer):
    model = Model(
        id="HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32", quantization=name, gpus=0
    )
    backend = open_backend(model, fetch(model), 1)
    assert type(backend.engine.model.model.layers[0].mlp.up_proj).__name__ == layer
    assert backend.engine.name == "tree"


@pytest.mark.parametrize(
    ("value", "message"),
    [("3bit", "write 4bit, 8bit"), (True, "write 4bit"), ({"bits": 4}, "need 'quant_method'")],
)
def test_a_quantization_that_names_no_method_is_refused(value, message):
    with pytest.raises(TempreError, match=message):
        validate(Model, {"id": "m", "quantization": value}, "m")


def test_options_that_transformers_would_pass_over_are_refused(base, tmp_path):
    with pytest.raises(TempreError, match="has no option 'bnb_4bit_type'"):
        load(base, quantization={"load_in_4bit": True, "bnb_4bit_type": "nf4"})
    folder = shutil.copytree(base, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    config["quantization_config"] = {"quant_method": "fp8"}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(TempreError, match="is quantised already"):
        load(folder, quantization="4bit")


def test_a_missing_extra_is_named(base, adapter, monkeypatch):
    monkeypatch.setattr(checkpoints, "find_spec", lambda name: None)
    with pytest.raises(TempreError, match=r"tempre\[lora\]"):
        load(base, adapter=str(adapter))
    with pytest.raises(TempreError, match=r"tempre\[quantization\]"):
        load(base, quantization="8bit")
