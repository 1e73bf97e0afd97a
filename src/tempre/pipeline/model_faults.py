"""The faults of a model's settings that show without loading it.

Each is certain. Where an option or a wrapper could mend one, it is left to the job.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

from tempre.backends import weights
from tempre.backends.openai.providers import provider_name
from tempre.config import Model, absolute
from tempre.errors import TempreError
from tempre.pipeline.model_sizes import (
    ModelFiles,
    fixed_revision,
    folder_at_hand,
    json_object,
    most_gib,
)

LEAST_BUDGET_OF_ANTHROPIC = 1024
REASONING = ("reasoning-parser", "reasoning-config")
SAVING_GPU_MEMORY = ("offload", "quantization", "--load-format", "--hf-overrides")
"""Parts of the names of the options with which vLLM may hold less than the whole weights."""


class Site(NamedTuple):
    """Where the jobs of a run will run."""

    base: Path
    on_cluster: bool
    has_own_environments: bool


def faults_of(model: Model, record: Path, site: Site) -> Iterator[str]:
    """Yield a message for each problem in a model's settings that would fail every request.

    `record` is the file that records which weights were fetched.
    """
    if not model.has_weights:
        yield from _api_faults(model)
        return
    folder = _small_files(model, record, site.base)
    files = ModelFiles.of(folder)
    if model.is_served:
        yield from _server_faults(model, files, site)
    elif model.backend == "transformers":
        yield from _transformers_faults(model, files, folder, site)


def _small_files(model: Model, record: Path, base: Path) -> Path | None:
    """Return the folder with a model's config and tokenizer, downloading them if needed."""
    revision, folder = fixed_revision(model, record), folder_at_hand(model, record, base)
    if revision or weights.local_folder(model, base):
        return folder
    with suppress(TempreError):  # The download of the model will tell of it.
        return weights.fetch_small_files(model)
    return None


def _api_faults(model: Model) -> Iterator[str]:
    """Yield the problems in the settings of a model behind an API."""
    is_sent = provider_name(model) == "anthropic" and "thinking" not in model.request_options
    if is_sent and 0 < (model.thinking_budget or 0) < LEAST_BUDGET_OF_ANTHROPIC:
        yield f"Anthropic takes no 'thinking_budget' below {LEAST_BUDGET_OF_ANTHROPIC}; raise it"


def _transformers_faults(
    model: Model, files: ModelFiles, folder: Path | None, site: Site
) -> Iterator[str]:
    """Yield the problems in the settings of a model that the transformers backend runs."""
    is_seq2seq, options = files.config.get("is_encoder_decoder"), model.quantization or {}
    if is_seq2seq and model.thinking_budget:
        yield "it is an encoder-decoder, which cannot think; remove its 'thinking_budget'"
    if files.quantisation and options:
        yield "it is quantised already; remove its 'quantization'"
    is_decoder = any("CausalLM" in name for name in files.config.get("architectures") or ())
    if folder and is_decoder and not (model.chat_template or model.adapter or is_seq2seq):
        tokenizer = json_object(folder / "tokenizer_config.json")
        others = [*folder.glob("*chat_template*"), *folder.glob("tekken.json")]
        if tokenizer and not (tokenizer.get("chat_template") or others):
            yield "it has no chat template; give one as 'chat_template' in the config"
    # T5's config has `n_positions` too, but its positions are relative and have no end.
    limits = ["max_position_embeddings", *([] if is_seq2seq else ["n_positions"])]
    yield from _context_faults(model, files.number(*limits))
    has_bits = options.get("load_in_4bit") or options.get("load_in_8bit")
    extras = [(model.adapter, "peft", "lora"), (has_bits, "bitsandbytes", "quantization")]
    for is_needed, package, extra in extras:
        if is_needed and not (site.has_own_environments or find_spec(package)):
            yield f"it needs {package}; install tempre with the extra '{extra}'"
    if site.on_cluster and not model.device_map and (has_bits or not options):
        yield from _gpu_memory_faults(model, files, site.base)


def _server_faults(model: Model, files: ModelFiles, site: Site) -> Iterator[str]:
    """Yield the problems in the command and settings of a server that tempre starts."""
    program, *given = [*(model.command or ["vllm"]), *model.tuning]
    path = str(absolute(program, site.base)) if "/" in program else program
    if not (site.on_cluster or site.has_own_environments or "{" in path or shutil.which(path)):
        yield (
            f"cannot start '{program}', which was not found; put it on the PATH, name it in "
            "'command', or run with --sdm conda"
        )
    # Both servers take an option in several spellings.
    arguments = [part.replace("_", "-") for word in given for part in word.split("=", 1)]
    if Path(program).name == "vllm" and "--config" not in arguments:
        yield from _vllm_faults(model, files, arguments, site)
    elif Path(program).name == "llama-server" and _sends_budget(model, "thinking_budget_tokens"):
        is_in_environment = "LLAMA_ARG_THINK_BUDGET_MESSAGE" in os.environ
        if not (is_in_environment or "--reasoning-budget-message" in arguments):
            yield (
                "llama.cpp needs --reasoning-budget-message for a 'thinking_budget'; add it to "
                "'command', with a line break as its text"
            )


def _vllm_faults(
    model: Model, files: ModelFiles, arguments: list[str], site: Site
) -> Iterator[str]:
    """Yield the problems that vLLM would have with a model's thinking, GPUs or context."""

    def has(*options: str) -> bool:
        """Tell whether any of these options occurs in the server's arguments."""
        return any(option in word for option in options for word in arguments)

    if _sends_budget(model, "thinking_token_budget") and not has(*REASONING):
        where = "command" if model.command else "tuning"
        yield f"vLLM needs --reasoning-parser for a 'thinking_budget'; add the model's to '{where}'"
    if not has("--hf-overrides"):
        yield from _attention_head_faults(files, _tensor_parallelism(model, arguments))
        if not (has("--rope-scaling") or "VLLM_ALLOW_LONG_MAX_MODEL_LEN" in os.environ):
            yield from _context_faults(model, _longest_for_vllm(files))
    may_save = "-q" in arguments or has(*SAVING_GPU_MEMORY)
    if site.on_cluster and not may_save:
        yield from _gpu_memory_faults(model, files, site.base)


def _sends_budget(model: Model, field: str) -> bool:
    """Tell whether requests carry the model's thinking budget in this field."""
    return bool(model.thinking_budget and model.request_options.get(field, True))


def _tensor_parallelism(model: Model, arguments: list[str]) -> int:
    """Return the number of GPUs among which vLLM will divide the model's layers."""
    size = "1" if model.command else "{gpus}"
    for option, value in pairwise(arguments):
        if option in ("--tensor-parallel-size", "-tp"):
            size = value
    return int(size) if size.isdecimal() else model.gpus


def _attention_head_faults(files: ModelFiles, gpus: int) -> Iterator[str]:
    """Yield a problem if vLLM cannot divide the model's attention heads among the GPUs.

    Each GPU takes as many heads as the others. Too few heads of keys and values are copied.
    """
    heads = files.heads or 0
    shared = files.number("num_key_value_heads") or heads
    counts = [n for n in range(1, heads + 1) if heads % n == 0 and 0 in (shared % n, n % shared)]
    if heads and gpus > 1 and gpus not in counts:
        yield (
            f"vLLM cannot divide its {heads} attention heads ({shared} for keys and values) among "
            f"{gpus} GPUs; set 'gpus' to one of {', '.join(map(str, counts[:5]))}"
        )


def _longest_for_vllm(files: ModelFiles) -> int | None:
    """Return the longest context that vLLM allows for a model, or None if it is not known.

    vLLM multiplies the model's positions by the factor of most kinds of RoPE scaling.
    """
    positions = files.number("max_position_embeddings", "n_positions")
    rope = files.config.get("rope_parameters") or files.config.get("rope_scaling") or {}
    if not positions or any(isinstance(each, dict) for each in rope.values()):
        return None
    unscaled = rope.get("original_max_position_embeddings") or positions
    scaled = int(unscaled * (rope.get("factor") or 1))
    is_scaled = (rope.get("rope_type") or rope.get("type")) != "llama3"
    return max(positions, scaled if is_scaled else 0, files.number("model_max_length") or 0)


def _context_faults(model: Model, longest: int | None) -> Iterator[str]:
    """Yield a problem if the configured `context` exceeds the model's longest."""
    if longest and (model.context or 0) > longest:
        yield f"its 'context' can be at most {longest}; lower it, or leave it out"


def _gpu_memory_faults(model: Model, files: ModelFiles, base: Path) -> Iterator[str]:
    """Yield a problem if the model's weights cannot fit into the GPUs that it asks for."""
    if not (gib := most_gib(model.gpu_model or "")):
        return
    if files.config and not files.stored_bytes and not weights.local_folder(model, base):
        files = replace(files, stored_bytes=_size_on_the_hub(model))
    size, room = files.loaded_bytes(model) / 2**30, gib * model.gpus
    if files.quantisation and not model.is_served:
        size *= 0.8  # Not all of its layers are packed, and their size is known only roughly.
    if size > room:
        yield (
            f"its weights take at least {size:.0f} GiB, but {model.gpus} × {model.gpu_model} can "
            f"hold at most {room}; give it {ceil(size / gib)} or more 'gpus', a larger "
            "'gpu_model', or quantised weights"
        )


def _size_on_the_hub(model: Model) -> int | None:
    """Ask the Hub for the bytes of a single-file checkpoint, which has no index that tells them."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with suppress(Exception):  # The download of the model will tell of any fault.
        url = hf_hub_url(model.id, "model.safetensors", revision=model.revision)
        return get_hf_file_metadata(url).size
    return None
