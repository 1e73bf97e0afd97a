"""What a CUDA device would meet, on any machine: the device type is faked, and the network cut."""

import json
import socket
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from authors import AuthorsBackend
from safetensors.torch import load_file, save_file
from standins import NOTES, reader, store
from tiny import TEXT, ask, assert_same, note, save_tiny, tiny_backend, tiny_model
from transformers.integrations import hub_kernels
from transformers.quantizers import quantizer_mxfp4

from tempre.backends import open_backend
from tempre.backends.interface import Score
from tempre.backends.transformers import devices, pretrained, tree_engine
from tempre.backends.transformers.checkpoints import read_model
from tempre.backends.weights import fetch
from tempre.config import Model, Prompt
from tempre.config.supervised import Decoding
from tempre.errors import TemporaryError, TempreError
from tempre.supervised import hardware, model_kinds
from tempre.supervised.chosen_settings import choose
from tempre.supervised.containment.chunk_examples import write_examples
from tempre.supervised.containment.prediction import find_links
from tempre.supervised.task_training import open_training

YES_NO = Score(("",), ("Yes", "No"))
KERNELS = pytest.mark.skipif(
    not transformers.utils.is_kernels_available(), reason="needs the package `kernels`"
)


@pytest.fixture
def offline_gpu(monkeypatch):
    """An H100 as transformers sees one. A connection fails the test, even one that is caught."""
    calls = []

    def refuse(*arguments, **_):
        calls.append(arguments)
        raise OSError("this node has no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(hub_kernels, "get_device_type", lambda *_: "cuda", raising=False)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda *_: (9, 0))
    if transformers.utils.is_kernels_available():  # As in a process that has loaded nothing yet.
        monkeypatch.setattr(
            hub_kernels, "get_kernel_hub", pytest.importorskip("kernels").get_kernel
        )
    yield
    assert not calls


class OneDevice(torch.overrides.TorchFunctionMode):
    """Refuses to compute with tensors from two devices, as CUDA does."""

    def __torch_function__(self, function, types, arguments=(), named=None):
        given = [*arguments, *(named or {}).values()]
        given += [each for group in given if isinstance(group, list | tuple) for each in group]
        tensors = [each for each in given if isinstance(each, torch.Tensor) and each.ndim]
        assert len({each.device for each in tensors}) <= 1, function
        return function(*arguments, **named or {})


def opened(folder, **settings):
    model = Model(id=str(folder), **{"device_map": "cpu", "dtype": "float32"} | settings)
    return open_backend(model, fetch(model, folder), threads=1)


def placed(**attributes):
    return SimpleNamespace(device=torch.device("cuda"), **attributes)


def change_config(folder, **keys):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


@pytest.mark.parametrize("architecture", ["llama", "mixtral", "gpt_oss", "gemma4_text", "mamba"])
def test_a_model_loads_and_answers_offline(tokenizer, tmp_path, offline_gpu, architecture):
    loaded = opened(save_tiny(tmp_path, tokenizer, architecture=architecture))
    expected = tiny_backend(tokenizer, architecture).answer([(TEXT,)], YES_NO)
    assert_same(loaded.answer([(TEXT,)], YES_NO), expected)
    assert not loaded.engine.model.use_kernels


@pytest.mark.parametrize(
    ("family", "kind"), [("bert", "pointer"), ("bart", "seq2seq"), ("t5", "seq2seq")]
)
def test_a_model_trains_and_predicts_offline(standins, tmp_path, offline_gpu, family, kind):
    own = reader(standins, family, kind=kind, epochs=1)
    notes = {"train": NOTES, "dev": (), "unlabelled": ()}
    write_examples(own, notes, own.system.chunk_size[0], tmp_path / "examples")
    training = open_training(own, tmp_path / "examples", store(own, tmp_path))
    training.train(choose(own.system, []), 0, tmp_path / "model")
    model, _ = model_kinds.load(own.system, tmp_path / "model", "English")
    assert find_links(model, NOTES, 60, Decoding()).counts["outputs"] >= len(NOTES)
    assert not any(getattr(part, "use_kernels", False) for part in model.network.modules())


@pytest.mark.parametrize(
    "keys",
    [
        {"attn_implementation": "kernels-community/flash-attn2"},
        {"attn_implementation": "flash_attention_2"},
        {"experts_implementation": "sonicmoe"},
    ],
    ids=str,
)
def test_kernels_that_a_checkpoint_names_are_passed_over(tokenizer, tmp_path, offline_gpu, keys):
    change_config(save_tiny(tmp_path, tokenizer, architecture="mixtral"), **keys)
    expected = tiny_backend(tokenizer, "mixtral").answer([(TEXT,)], YES_NO)
    assert_same(opened(tmp_path).answer([(TEXT,)], YES_NO), expected)


def test_gpt_oss_is_unpacked_from_mxfp4(tokenizer, tmp_path, offline_gpu, monkeypatch):
    weights = load_file(save_tiny(tmp_path, tokenizer, 0, "gpt_oss") / "model.safetensors")
    for name in [name for name in weights if name.endswith(("gate_up_proj", "down_proj"))]:
        experts, inputs, outputs = weights.pop(name).shape
        # Two values of 1.0 in each byte, and a scale of 2 ** (124 - 127).
        blocks = torch.full((experts, outputs, inputs // 32, 16), 0x22, dtype=torch.uint8)
        weights[f"{name}_blocks"] = blocks
        weights[f"{name}_scales"] = torch.full_like(blocks[..., 0], 124)
    save_file(weights, tmp_path / "model.safetensors")
    change_config(tmp_path, quantization_config={"quant_method": "mxfp4"})
    monkeypatch.setattr(quantizer_mxfp4, "is_triton_available", lambda *_: True)
    with monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: True)
        model, missing = read_model(transformers.AutoModelForCausalLM, tmp_path, dtype="bfloat16")
    assert not missing
    assert model.model.layers[1].mlp.experts.down_proj.unique().tolist() == [1 / 8]
    assert model(input_ids=torch.tensor([[5, 6]])).logits.isfinite().all()


def test_fp8_weights_are_unpacked(tokenizer, tmp_path, offline_gpu, monkeypatch):
    weights = load_file(save_tiny(tmp_path, tokenizer) / "model.safetensors")
    for name in [name for name in weights if name.endswith("_proj.weight")]:
        weights[name] = weights[name].to(torch.float8_e4m3fn)
        weights[f"{name}_scale_inv"] = torch.full([size // 16 for size in weights[name].shape], 2.0)
    save_file(weights, tmp_path / "model.safetensors")
    packing = {"quant_method": "fp8", "weight_block_size": [16, 16]}
    change_config(tmp_path, quantization_config=packing)
    with monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: True)
        model, _ = read_model(transformers.AutoModelForCausalLM, tmp_path, dtype="float32")
    name = "model.layers.0.mlp.up_proj.weight"
    assert torch.equal(model.get_parameter(name), 2 * weights[name].float())
    assert model(input_ids=torch.tensor([[5, 6]])).logits.isfinite().all()


@KERNELS
def test_weights_that_need_a_kernel_are_refused_with_advice(
    tokenizer, tmp_path, offline_gpu, monkeypatch
):
    change_config(save_tiny(tmp_path, tokenizer), quantization_config={"quant_method": "eetq"})
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with pytest.raises(TempreError, match=r"runs no downloaded code; .* 'backend: vllm'"):
        opened(tmp_path)


@pytest.mark.parametrize(
    ("has_gpu", "settings", "device_map"),
    [
        (True, {}, "auto"),
        (True, {"gpus": 0}, "cpu"),
        (True, {"device_map": "cuda:1"}, "cuda:1"),
        (False, {}, "cpu"),
    ],
)
def test_where_a_model_is_put(tokenizer, tmp_path, monkeypatch, has_gpu, settings, device_map):
    model = Model(id=str(save_tiny(tmp_path, tokenizer)), **settings)
    monkeypatch.setattr(pretrained, "can_use_gpu", lambda: has_gpu)
    monkeypatch.setattr(pretrained, "read_model", lambda *_, **options: (placed(**options), set()))
    loaded, _ = pretrained.load_pretrained(model, fetch(model, tmp_path))
    assert loaded.device_map == device_map


@pytest.mark.parametrize("place", ["cpu", "disk"])
def test_layers_that_are_left_over_stop_a_cluster_job(
    tokenizer, tmp_path, monkeypatch, caplog, place
):
    def load(**settings):
        model = Model(id=str(tmp_path), **settings)
        pretrained.load_pretrained(model, fetch(model, tmp_path))

    save_tiny(tmp_path, tokenizer)
    spread = placed(hf_device_map={"model.layers.0": 0, "model.layers.1": place})
    monkeypatch.setattr(pretrained, "can_use_gpu", lambda: True)
    monkeypatch.setattr(pretrained, "read_model", lambda *_, **__: (spread, set()))
    load()
    assert "does not fit on its GPUs" in caplog.text
    monkeypatch.setenv("SLURM_GPUS_ON_NODE", "1")
    load(device_map="auto")
    with pytest.raises(TempreError, match="does not fit on its GPUs"):
        load()


@pytest.fixture
def blind_torch(tmp_path, monkeypatch):
    """Return a function that gives the driver's answer, on a node whose GPU torch does not find."""

    def driver_says(line):
        (program := tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{line}'; [ '{line}' ]")
        program.chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", "13.2")
    devices.can_use_gpu.cache_clear()
    yield driver_says
    devices.can_use_gpu.cache_clear()


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("NVIDIA A100-SXM4-80GB, 550.54.15, 8.0", r"A100.*550.*Install torch==[\d.]+\+cu126"),
        ("Tesla V100-SXM2-32GB, 580.65.06, 7.0", r"\+cu126"),
        ("NVIDIA H100 80GB HBM3, 580.65.06, 9.0", r"\+cu130"),
        ("NVIDIA B200, 570.133.20, 10.0", r"\+cu128, or a driver from 580"),
        ("Tesla T4, 510.47.03, 7.5", "older than 525"),
        ("", "neither does nvidia-smi"),
    ],
)
def test_a_cluster_job_that_cannot_use_its_gpu_fails_with_advice(
    tokenizer, standins, tmp_path, monkeypatch, blind_torch, line, advice
):
    blind_torch(line)
    monkeypatch.setenv("SLURM_GPUS_ON_NODE", "1")
    folder = save_tiny(tmp_path / "model", tokenizer)
    assert opened(folder, device_map=None, gpus=0).inspect().device == "cpu"
    for device_map in (None, "auto"):
        with pytest.raises(TempreError, match=advice):
            opened(folder, device_map=device_map)
    with pytest.raises(TempreError, match=advice):
        model_kinds.build(reader(standins, kind="pointer", gpus=1))


@pytest.mark.parametrize(
    ("cause", "kind", "words"),
    [
        ("CUDA-capable device(s) is/are busy or unavailable", TemporaryError, "busy"),
        ("out of memory", TemporaryError, "out of memory"),
        ("no kernel image is available for execution on the device", TempreError, r"\+cu126"),
        ("unspecified launch failure", TempreError, "launch failure"),
    ],
)
def test_cudas_own_error_decides_on_a_retry(blind_torch, monkeypatch, cause, kind, words):
    def fail(*_, **__):
        raise RuntimeError(f"CUDA error: {cause}\nFor debugging consider more.")

    blind_torch("Tesla V100-SXM2-32GB, 580.65.06, 7.0")
    monkeypatch.setenv("SLURM_GPUS_ON_NODE", "1")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    with pytest.raises(TempreError, match=words) as caught:
        devices.can_use_gpu()
    assert caught.type is kind


@pytest.mark.parametrize(("line", "warns"), [("NVIDIA L4, 550.54.15, 8.9", True), ("", False)])
def test_off_a_cluster_only_an_idle_gpu_gives_a_warning(blind_torch, caplog, line, warns):
    blind_torch(line)
    assert not devices.can_use_gpu()
    assert ("cu126" in caplog.text) == bool(caplog.text) == warns


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "gpt_oss", "gemma4_text"])
def test_the_attention_of_a_gpu_gives_the_authors_answers(tokenizer, monkeypatch, architecture):
    theirs, prompt = tiny_model(architecture, tokenizer), Prompt(strategy="cot", answers="score")
    theirs.set_attn_implementation("eager")
    expected = ask(AuthorsBackend(theirs, tokenizer), prompt, note())
    monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)
    backend = tiny_backend(tokenizer, architecture, "cpu")
    assert_same(ask(backend, prompt, note()), expected)
    assert backend.engine._sizes is tree_engine.GPU
    assert type(backend.engine.model.lm_head) is torch.nn.Linear


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "gemma4_text"])
@torch.inference_mode()
def test_no_tensor_of_the_fast_path_stays_on_the_cpu(tokenizer, monkeypatch, architecture):
    """The meta device stands for the GPU. It computes only shapes."""
    monkeypatch.setattr(tree_engine, "CPU", tree_engine.GPU)
    engine = tree_engine.TreeEngine(tiny_model(architecture, tokenizer).to("meta"))
    with OneDevice():
        engine.start([np.arange(3, 200), np.arange(3, 20)], [])
        logits = engine.extend([1], [[4]])
    assert (logits.device.type, logits.shape) == ("meta", (1, len(tokenizer)))


def test_an_inspection_names_the_gpus_and_adds_their_peaks(tokenizer, monkeypatch):
    backend = tiny_backend(tokenizer, device="cpu")
    gpus = [torch.device("cuda", n) for n in range(2)]
    monkeypatch.setattr(devices, "gpus_of", lambda model: gpus)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda gpu: "H100")
    monkeypatch.setattr(torch.cuda, "max_memory_allocated", lambda gpu: 10 + gpu.index)
    found = backend.inspect()
    assert (found.device, found.peak_memory_bytes) == ("2 × H100, cpu", 21)


@pytest.mark.parametrize(
    ("precision", "has_bfloat16", "dtype"),
    [("auto", True, "bfloat16"), ("auto", False, "float32"), ("float16", False, "float16")],
)
def test_the_precision_of_training_on_a_gpu(standins, monkeypatch, precision, has_bfloat16, dtype):
    model = model_kinds.build(reader(standins, kind="pointer", precision=precision))
    monkeypatch.setattr(hardware, "device", lambda model: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bfloat16)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "H100")
    found = hardware.describe(model)
    assert (found["hardware"], found["dtype"]) == ("H100", dtype)
