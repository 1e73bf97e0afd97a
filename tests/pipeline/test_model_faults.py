"""Settings with which a model cannot answer stop a run at its start, if the run needs it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from checkpoints import describe
from runs import COT, DEMO, TEMPRE, WHERE, configure, rules, tempre

from tempre.config import Model
from tempre.pipeline import model_faults
from tempre.pipeline.model_faults import Site, faults_of
from tempre.pipeline.model_sizes import most_gib
from tempre.util import bundle

VLLM = {"backend": "vllm"}
THINKS = VLLM | {"thinking_budget": 100}
OWN = "vllm serve {path} --port {port}"
LLAMA_CPP = "llama-server -m {path} --port {port}"
LONG = {"context": 200_000}
SMALL_GPU = {"gpu_model": "a100-40gb"}


@pytest.fixture
def faults(tmp_path):
    describe(tmp_path / "m")

    def faults(settings, config=None, on_cluster=True, has_own_environments=False):
        if config:
            describe(tmp_path / "m", **config)
        site = Site(tmp_path, on_cluster, has_own_environments)
        return [*faults_of(Model(id="m", **settings), tmp_path / "no record", site)]

    return faults


@pytest.mark.parametrize(
    ("settings", "config", "words"),
    [
        (
            THINKS,
            {},
            "needs --reasoning-parser for a 'thinking_budget'; add the model's to 'tuning'",
        ),
        (THINKS | {"command": OWN}, {}, "add the model's to 'command'"),
        (THINKS | {"command": LLAMA_CPP}, {}, "needs --reasoning-budget-message"),
        (VLLM | {"gpus": 3}, {}, "among 3 GPUs; set 'gpus' to one of 1, 2, 4, 8, 16"),
        (VLLM | {"gpus": 3}, {"num_attention_heads": 24}, "24 attention heads (8 for keys"),
        (VLLM | {"gpus": 3, "command": OWN + " -tp {gpus}"}, {}, "among 3 GPUs"),
        (VLLM | {"gpus": 2}, {"text_config": {"num_attention_heads": 9}}, "9 attention heads"),
        (LONG, {}, "'context' can be at most 131072"),
        (VLLM | LONG, {"rope_scaling": {"rope_type": "llama3", "factor": 8}}, "at most 131072"),
        ({"thinking_budget": 9}, {"is_encoder_decoder": True}, "is an encoder-decoder"),
        ({"quantization": "4bit"}, {"quantization_config": {"bits": 4}}, "quantised already"),
        (VLLM | {"gpu_model": "H100"}, {}, "131 GiB, but 1 × H100 can hold at most 96; give it 2 "),
        (SMALL_GPU | {"gpus": 2}, {}, "2 × a100-40gb can hold at most 80; give it 4 or more"),
        (SMALL_GPU | {"quantization": "8bit"}, {}, "at least 66 GiB"),
        (SMALL_GPU | {"gpus": 4, "dtype": "float32"}, {}, "at least 263 GiB"),
    ],
)
def test_a_certain_fault_is_named(faults, settings, config, words):
    (fault,) = faults(settings, config)
    assert words in fault


@pytest.mark.parametrize(
    ("settings", "config"),
    [
        (THINKS | {"tuning": "--reasoning_parser=qwen3"}, {}),
        (THINKS | {"command": OWN + " --reasoning-parser qwen3"}, {}),
        (THINKS | {"tuning": "--config more.yaml"}, {}),
        (THINKS | {"request_options": {"thinking_token_budget": None}}, {}),
        (THINKS | {"command": "./wrapper {port}", "provider": "vllm"}, {}),
        (THINKS | {"command": LLAMA_CPP + " --reasoning-budget-message '\n'"}, {}),
        (VLLM | {"gpus": 16}, {}),
        (VLLM | {"gpus": 3, "tuning": "--tensor-parallel-size=1 -pp 3"}, {}),
        (VLLM | {"gpus": 3, "command": OWN}, {}),
        ({"gpus": 3}, {}),
        ({"context": 131072}, {}),
        (LONG, {"max_position_embeddings": None}),
        (LONG, {"max_position_embeddings": None, "n_positions": 512, "is_encoder_decoder": True}),
        (VLLM | LONG, {"rope_scaling": {"type": "linear", "factor": 2}}),
        (VLLM | LONG | {"tuning": "--hf-overrides {}"}, {}),
        (VLLM | {"gpu_model": "h100", "gpus": 2}, {}),
        (VLLM | {"gpu_model": "a100", "gpus": 2}, {}),
        (VLLM | {"gpu_model": "ampere"}, {}),
        (VLLM | SMALL_GPU | {"tuning": "--cpu-offload-gb 120"}, {}),
        (VLLM | SMALL_GPU | {"command": LLAMA_CPP}, {}),
        (SMALL_GPU | {"quantization": "4bit"}, {}),
        (SMALL_GPU | {"device_map": "auto"}, {}),
    ],
)
def test_what_may_work_is_not_refused(faults, settings, config):
    assert faults(settings, config) == []


def test_the_gpus_of_a_cluster_do_not_bind_a_local_run(faults):
    assert faults(SMALL_GPU, on_cluster=False) == []


def test_a_missing_program_counts_only_where_nothing_else_can_supply_it(faults, tmp_path):
    settings = VLLM | {"command": "./serve {port}"}
    (fault,) = faults(settings, on_cluster=False)
    assert "cannot start './serve'" in fault
    assert faults(settings) == faults(settings, on_cluster=False, has_own_environments=True) == []
    (tmp_path / "serve").touch(0o755)
    assert faults(settings, on_cluster=False) == []


def test_a_missing_extra_counts_only_without_conda(faults, monkeypatch):
    monkeypatch.setattr(model_faults, "find_spec", lambda name: None)
    assert faults({"adapter": "a"}) == ["it needs peft; install tempre with the extra 'lora'"]
    assert faults({"adapter": "a"}, has_own_environments=True) == []


def test_a_decoder_needs_a_chat_template_from_somewhere(faults, tmp_path):
    (tmp_path / "m/tokenizer_config.json").write_text(json.dumps({"bos_token": "<s>"}))
    (fault,) = faults({})
    assert "no chat template" in fault and faults({"chat_template": "{{ messages }}"}) == []
    (tmp_path / "m/chat_template.jinja").touch()
    assert faults({}) == []


def test_anthropic_takes_no_small_budget(faults):
    api = {"backend": "openai", "provider": "anthropic", "thinking_budget": 1023}
    (fault,) = faults(api)
    assert "below 1024" in fault
    assert faults(api | {"thinking_budget": 1024}) == []
    assert faults(api | {"request_options": {"thinking": None}}) == []


@pytest.mark.parametrize(
    ("name", "gib"),
    {
        "a100-40gb": 40,
        "NVIDIA_A100_80GB_PCIe": 80,
        "a100": 80,
        "a100_1g.5gb": 5,
        "tesla_v100": 32,
        "a10": 24,
        "a100l": None,
        "gh200": None,
        "node-16gb": None,
        "rtx6000": None,
    }.items(),
)
def test_a_name_stands_for_the_largest_gpu_that_it_can_mean(name, gib):
    assert most_gib(name) == gib


@pytest.mark.slow
def test_a_check_starts_no_job_and_a_plan_names_the_fault(tmp_path):
    describe(tmp_path / "m")
    model = THINKS | {"id": "./m", "tokenizer": "HuggingFaceTB/SmolLM2-135M-Instruct"}
    configure(tmp_path, datasets={"demo": DEMO}, models={"m": model}, prompts=COT)
    for command in ("check", "plan"):
        words = [TEMPRE, command, *WHERE]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert "vLLM needs --reasoning-parser" in done.stderr
        assert bool(done.returncode) == (command == "check")
    assert not [*tmp_path.glob("out dir/logs/**/*.log")]


@pytest.mark.slow
def test_a_fault_stops_the_run_at_its_start_unless_the_journal_has_every_reply(tmp_path):
    script, requests = Path(__file__).parents[1] / "support/stalling_server.py", tmp_path / "asked"
    requests.touch()
    (tmp_path / "weights.gguf").touch()
    model = VLLM | {"id": "weights.gguf", "command": ["./serve", "{port}", str(requests), "0"]}
    config = {"datasets": {"demo": DEMO}, "prompts": COT, "enforce": {"methods": []}}
    configure(tmp_path, models={"m": model}, **config)
    refusal = "tempre: error: the model 'm' cannot be asked: cannot start './serve'"
    output = tempre(tmp_path, ok=False)
    assert refusal in output and not rules(output)

    server = f"PYTHONPATH={bundle.ROOT / 'benchmarks'} exec {sys.executable} {script}"
    (tmp_path / "serve").write_text(f'#!/bin/sh\n{server} "$@"\n')
    (tmp_path / "serve").chmod(0o755)
    predictions = "--", "results/demo/predictions/m+cot/raw.parquet"
    tempre(tmp_path, *predictions)
    (tmp_path / "serve").unlink()
    configure(tmp_path, models={"m": model | {"shards": 2}}, **config)
    assert "prompt" in rules(tempre(tmp_path, *predictions))

    config["datasets"] = {"demo": DEMO | {"max_documents": 4}}
    configure(tmp_path, models={"m": model}, **config)
    output = tempre(tmp_path, ok=False)
    assert refusal in output and not rules(output)
