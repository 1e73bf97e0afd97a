"""How far back each layer of a model attends."""

from typing import Any

from transformers import PreTrainedConfig


def layer_windows(config: PreTrainedConfig) -> list[int | None]:
    """Return each layer's sliding window in tokens, or None for a layer with full attention.

    The library's cache cannot tell: it has no window for a layer that uses another's keys.
    """
    text: Any = config.get_text_config(decoder=True)
    layers = getattr(text, "per_layer_config", None) or [text] * text.num_hidden_layers
    kinds = getattr(text, "layer_types", None) or ["sliding_attention"] * len(layers)
    if others := set(kinds) - {"full_attention", "sliding_attention"}:
        raise NotImplementedError(f"it has layers of the kind {', '.join(sorted(others))}")
    return [
        getattr(layer, "sliding_window", None) if kind == "sliding_attention" else None
        for kind, layer in zip(kinds, layers, strict=False)
    ]


def drop_stray_window(config: PreTrainedConfig) -> None:
    """Remove `sliding_window` from the config of an architecture that has no such setting.

    A Llama that was converted from a Mistral may keep the key. Only its cache would heed it.
    """
    text = config.get_text_config(decoder=True)
    if vars(text).get("sliding_window") and not hasattr(type(text)(), "sliding_window"):
        delattr(text, "sliding_window")
