"""The models whose long replies the transformers backend once got wrong.

It took each layer's window from the library's cache, which has none for a layer that shares keys,
and has one for any model whose config holds the key. Within the window, the replies were right.
"""

from collections.abc import Mapping
from typing import Any

from tempre.backends.backend_interface import Reply

MENDS = 1
"""Raised when a model is added here. Each job of the backend then looks at its journal again."""
MENDED_PAST = "mended_past"
"""The key in such a model's identity. Replies from before the fix are stored without it."""

SHARING_KEYS = {
    "gemma3n_text": {"num_kv_shared_layers": 15, "sliding_window": 512},
    "gemma4_text": {"num_kv_shared_layers": 0, "sliding_window": 512},
    "gemma4_unified_text": {"num_kv_shared_layers": 0, "sliding_window": 1024},
}
"""With the values that hold where a config names none."""
_WITHOUT_WINDOW = """
    apertus arcee biogpt cohere deepseek_v2 deepseek_v3 ernie4_5 ernie4_5_moe exaone falcon gemma
    glm glm4 glm4_moe gpt2 gpt_neox granite granitemoe hunyuan_v1_dense hunyuan_v1_moe internlm3
    llama minimax_m2 nemotron olmo olmo2 olmoe opt phi seed_oss stablelm
"""
WITHOUT_WINDOW = set(_WITHOUT_WINDOW.split())


def mended_past(config: Mapping[str, Any]) -> int | None:
    """The window of an affected model, from its `config.json`."""
    text = config.get("text_config", config) or {}
    family = text.get("model_type") or f"{config.get('model_type')}_text"
    text = {**SHARING_KEYS.get(family, {}), **text}
    shares_keys = family in SHARING_KEYS and text["num_kv_shared_layers"]
    return text.get("sliding_window") if shares_keys or family in WITHOUT_WINDOW else None


def was_right(reply: Reply, window: int) -> bool:
    """A reply's last token never went through the model."""
    return reply.prompt_tokens + reply.reply_tokens - 1 <= window
