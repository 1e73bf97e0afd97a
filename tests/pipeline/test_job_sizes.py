"""A cluster job's memory and cores follow from its model."""

import re

import pytest
from checkpoints import describe
from runs import COT, DEMO, configure, tempre

from tempre.config import Model, Supervised
from tempre.pipeline import placement
from tempre.pipeline.model_sizes import ModelFiles

FP8 = {"quantization_config": {"quant_method": "fp8"}}
AWQ = {"quantization_config": {"quant_method": "awq"}}


@pytest.mark.parametrize(
    ("settings", "config", "gigabytes"),
    [
        ({}, {}, 140),
        ({"dtype": "float32"}, {}, 280),
        ({}, {"dtype": "float32"}, 140),
        ({"dtype": "bfloat16"}, {"dtype": None, "torch_dtype": "float32"}, 70),
        ({"backend": "vllm"}, {"dtype": "float32"}, 70),
        ({"quantization": "4bit"}, {}, 35),
        ({"quantization": "8bit"}, {}, 70),
        ({}, FP8, 280),
        ({"backend": "vllm"}, FP8, 140),
        ({"dtype": "float32"}, AWQ, 140),
    ],
)
def test_loaded_weights_follow_the_dtype_and_the_quantisation(
    tmp_path, settings, config, gigabytes
):
    files = ModelFiles.of(describe(tmp_path, 140, **config))
    assert files.loaded_bytes(Model(id="m", **settings)) == gigabytes * 1e9


def test_one_file_counts_in_place_of_an_index_and_damaged_files_count_as_unknown(tmp_path):
    (describe(tmp_path) / "model.safetensors").write_bytes(bytes(10))
    assert ModelFiles.of(tmp_path).stored_bytes == 10
    served = Model(id="m", backend="vllm")
    assert ModelFiles.of(tmp_path / "model.safetensors").loaded_bytes(served) == 10
    (tmp_path / "model.safetensors").unlink()
    for name in ("config.json", "model.safetensors.index.json"):
        (tmp_path / name).write_text("[")
    assert ModelFiles.of(tmp_path) == ModelFiles({}, None)


@pytest.mark.parametrize(
    ("entry", "gigabytes", "memory", "threads"),
    [
        (Model(id="m", backend="vllm", gpus=4), 141, 169_000, 12),
        (Model(id="m", backend="vllm"), 0.27, 11_000, 6),
        (Model(id="m", gpus=2), 141, 149_000, 4),
        (Model(id="m", quantization="4bit"), 141, 42_000, 2),
        (Model(id="m", gpus=0, dtype="float32"), 16, 51_000, 16),
        (Model(id="m", gpus=0, token_budget=100_000), 2, 43_000, 4),
        (Supervised(id="m"), 0.2, 16_000, 2),
        (Supervised(id="m", gpus=0), 6, 76_000, 12),
        (Supervised(id="m", kind="lora"), 16, 32_000, 2),
        (Supervised(id="m", kind="lora", gpus=0), 16, 56_000, 16),
    ],
)
def test_memory_and_threads(tmp_path, entry, gigabytes, memory, threads):
    files = ModelFiles.of(describe(tmp_path, gigabytes))
    assert (placement.memory_mb(entry, files), placement.threads(entry, files)) == (memory, threads)


def test_a_dry_run_derives_them_offline_and_only_for_a_cluster(tmp_path):
    describe(tmp_path / "large")
    large = {"backend": "vllm", "id": "large", "gpus": 4}
    own = large | {"mem_mb": 4000, "threads": 3}
    models = {"large": large, "own": own, "unseen": large | {"id": "nobody/nothing"}}
    configure(tmp_path, datasets={"demo": DEMO}, models=models, prompts=COT)

    def planned(*more):
        output = tempre(tmp_path, "--dry-run", "--cores", "64", *more, HF_HUB_OFFLINE="1")
        job = r"(?s)rule prompt:.*?model=(\w+).*?threads: (\d+).*?mem_mb=([^,]+)"
        return {name: (int(threads), memory) for name, threads, memory in re.findall(job, output)}

    on_cluster = {"large": (12, "169000"), "own": (3, "4000"), "unseen": (12, "<TBD>")}
    assert planned("--profile", "slurm") == on_cluster
    assert planned() == {"large": (64, "4000"), "own": (3, "4000"), "unseen": (64, "4000")}
