"""What differs between the supported versions of transformers."""

from inspect import signature
from typing import Any

from transformers import PreTrainedModel


def cache_name(model: PreTrainedModel) -> str:
    """Return the name of the cache in the model's arguments and outputs.

    Later versions of transformers all say `cache`.
    """
    taken = signature(model.forward).parameters
    return next((name for name in ("past_key_values", "cache_params") if name in taken), "cache")


def recompute_activations(model: Any) -> None:
    """Turn on gradient checkpointing, which later versions call activation checkpointing."""
    enable = getattr(model, "activation_checkpointing_enable", model.gradient_checkpointing_enable)
    enable({"use_reentrant": False})
    model.disable_input_require_grads()  # Or the backward pass would reach the frozen first layers.


def keep_soft_cap(model: PreTrainedModel) -> None:
    """Switch a model that soft-caps its attention scores, such as Gemma 2, to eager attention.

    Earlier versions of transformers give it an attention that silently drops the cap.
    """
    layers: Any = model.modules()
    if any(getattr(layer, "attn_logit_softcapping", None) for layer in layers):
        model.set_attn_implementation("eager")
