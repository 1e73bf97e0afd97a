"""A model's `quantization` as the config object that transformers takes."""

from inspect import signature
from typing import Any

import torch
from transformers import PreTrainedConfig
from transformers.quantizers.auto import AutoQuantizationConfig

from tempre.backends.transformers.checkpoints import loading, require_extra
from tempre.config import Model
from tempre.errors import TempreError


def quantization_config(settings: Model, checkpoint: PreTrainedConfig) -> Any:
    """Build transformers' quantisation config from the model's `quantization` options.

    It refuses what transformers would pass over with a warning at most.
    """
    options = dict(settings.quantization or {})
    parts = (checkpoint, checkpoint.get_text_config(decoder=True))
    if any(getattr(part, "quantization_config", None) for part in parts):
        raise TempreError(f"'{settings.id}' is quantised already; remove its 'quantization'")
    if options.get("load_in_4bit") or options.get("load_in_8bit"):
        require_extra("bitsandbytes", "quantization", "'quantization'")
    if options.get("load_in_4bit"):
        # It would compute in float32, which is several times slower on a GPU.
        options.setdefault("bnb_4bit_compute_dtype", _dtype(settings, checkpoint))
    with loading(settings.id):
        config = AutoQuantizationConfig.from_dict(options)
    known = {"quant_method", *signature(type(config)).parameters}
    if unknown := sorted(options.keys() - known):
        raise TempreError(f"'quantization': {type(config).__name__} has no option '{unknown[0]}'")
    return config


def _dtype(settings: Model, checkpoint: PreTrainedConfig) -> object:
    """Return the dtype in which the model computes, taking the checkpoint's for `auto`."""
    return (checkpoint.dtype or torch.float32) if settings.dtype == "auto" else settings.dtype
