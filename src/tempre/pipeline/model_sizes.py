"""A model's shape and size, as its small files tell them, and the memory of named GPUs."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tempre.backends.weights import INDEXES, local_folder, read_weights, weight_files
from tempre.config import Model
from tempre.errors import TempreError

BYTES = {"float32": 4, "bfloat16": 2, "float16": 2}
PARAMETERS_IN_A_BYTE = {"fp8": 1.0, "mxfp4": 1.8}
"""The most parameters in a byte, for each quantisation that the transformers backend unpacks."""
MOST_GIB = {
    "p100": 16,
    "t4": 16,
    "a10": 24,
    "a10g": 24,
    "a30": 24,
    "a5000": 24,
    "l4": 24,
    "v100": 32,
    "v100s": 32,
    "a40": 48,
    "a6000": 48,
    "l40": 48,
    "l40s": 48,
    "a100": 80,
    "h100": 96,
    "h200": 141,
    "b200": 192,
    "mi300x": 192,
}
"""The memory of each GPU model in GiB. Where several cards share a name, it is the largest."""


@dataclass(frozen=True)
class ModelFiles:
    """A model's config and the size of its stored weights."""

    config: dict[str, Any]
    """Its config.json, with the keys of a multimodal model's language part on top."""
    stored_bytes: int | None

    @classmethod
    def of(cls, path: Path | None) -> Self:
        """Read a model's config and size from its folder, or from a server's single file.

        The weights need not be in the folder yet.
        """
        if not path:
            return cls({}, None)
        if path.is_file():
            return cls({}, path.stat().st_size)
        config = json_object(path / "config.json")
        return cls(config | (config.get("text_config") or {}), _stored_bytes(path))

    def number(self, *keys: str) -> int | None:
        """Return the first positive integer that the model's config has under these keys.

        Model families name the same setting differently.
        """
        values = map(self.config.get, keys)
        return next((value for value in values if isinstance(value, int) and value > 0), None)

    @property
    def heads(self) -> int | None:
        """Return the number of attention heads, if the config states it."""
        return self.number("num_attention_heads", "n_head", "num_heads")

    @property
    def quantisation(self) -> str | None:
        """Return the method with which the stored weights are quantised, if they are."""
        options = self.config.get("quantization_config")
        return str(options.get("quant_method")) if options else None

    @property
    def parameters(self) -> float:
        """Estimate the number of parameters from the stored size, or return 0 if it is unknown."""
        packing = PARAMETERS_IN_A_BYTE.get(self.quantisation or "", 1 / self._stored_width)
        return (self.stored_bytes or 0) * packing

    def loaded_bytes(self, model: Model) -> float:
        """Return the memory that the weights take once this model's backend has loaded them."""
        is_unpacked = not model.is_served and self.quantisation in PARAMETERS_IN_A_BYTE
        if not self.config or (self.quantisation and not is_unpacked):
            return self.stored_bytes or 0
        options = model.quantization or {}
        width = 0.5 if options.get("load_in_4bit") else 1 if options.get("load_in_8bit") else None
        return self.parameters * (width or self._width(model))

    def bytes_for_a_token(self, model: Model) -> int:
        """Return the bytes that one token takes in the key-value cache, or 0 if unknown."""
        layers = self.number("num_hidden_layers", "n_layer", "num_layers") or 0
        hidden, heads = self.number("hidden_size", "n_embd", "d_model") or 0, self.heads or 1
        size = self.number("head_dim", "d_kv") or hidden // heads
        return (
            2 * layers * (self.number("num_key_value_heads") or heads) * size * self._width(model)
        )

    @property
    def _stored_width(self) -> int:
        """Return the bytes that one stored parameter takes.

        A checkpoint that names no dtype is from the time when float32 was the rule.
        """
        named = self.config.get("dtype") or self.config.get("torch_dtype")
        return BYTES.get(str(named), 2 if self.quantisation else 4)

    def _width(self, model: Model) -> int:
        """Return the bytes that one parameter takes once the model is loaded.

        vLLM runs a checkpoint in float32 at half precision, unless it is told otherwise.
        """
        return BYTES.get(model.dtype) or (2 if model.is_served else self._stored_width)


def folder_at_hand(model: Model, record: Path, base: Path) -> Path | None:
    """Return the model's own folder, or that in the Hub's cache. It never calls the Hub."""
    if folder := local_folder(model, base):
        return folder
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):  # The id is malformed, which the start of the run tells.
        revision = fixed_revision(model, record) or model.revision
        config = try_to_load_from_cache(model.id, "config.json", revision=revision)
        if isinstance(config, str):
            return Path(config).parent
    return None


def fixed_revision(model: Model, record: Path) -> str | None:
    """Return the commit that an earlier run has fixed for this id and revision, if one has."""
    with suppress(FileNotFoundError, TempreError):
        last = read_weights(record)
        if last.source == model.id and last.wanted in (model.revision, None):
            return last.revision
    return None


def json_object(file: Path) -> dict[str, Any]:
    """Read a JSON object, or return an empty dict if the file is missing or damaged.

    Loading the model reports such a file.
    """
    with suppress(OSError, ValueError):
        if isinstance(content := json.loads(file.read_bytes()), dict):
            return content
    return {}


def _stored_bytes(folder: Path) -> int | None:
    """Return the total size of a model's weights, from their index or else from the files."""
    files = []
    with suppress(TempreError):
        files = weight_files(folder)
    # A single file is loaded in place of an index that was left beside it.
    if not any(f"{file.name}.index.json" in INDEXES for file in files):
        for index in INDEXES:
            if size := (json_object(folder / index).get("metadata") or {}).get("total_size"):
                return int(size)
    return sum(file.stat().st_size for file in files) or None


def most_gib(gpu_model: str) -> int | None:
    """Return the most memory that a GPU of this name can have, or None for an unknown name."""
    name = gpu_model.lower()
    kinds = MOST_GIB.keys() & re.split("[^a-z0-9]+", name)
    sizes = re.findall(r"(?<![a-z0-9])(\d+)gb(?![a-z0-9])", name)
    is_slice = re.search(r"\dg\.\d+gb", name)  # As in 1g.5gb, of a GPU that is divided.
    if len(sizes) == 1 and (kinds or is_slice):
        return int(sizes[0])
    return max(map(MOST_GIB.__getitem__, kinds), default=None)
