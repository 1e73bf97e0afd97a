"""A forward pass over a forest of prompts, in which each token sees only its own prompt.

The row is taken in blocks. A block's mask covers only its own tokens and the beginning that leads
up to it, so memory grows with the number of prompts and not with its square. Unlike the backend's
attention, this one has gradients.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from tempre.backends.transformers.attention_kernel import has_quick_products
from tempre.backends.transformers.attention_windows import layer_windows
from tempre.supervised.lora.token_forest import Forest

ATTENTION = "tempre_forest"
BLOCK = {"cpu": 128, "cuda": 1024}
"""The number of tokens in a block. A CPU pays for every score, and a GPU for every call."""


class Blocks(NamedTuple):
    """The keys and the attention mask for each block of a packed sequence."""

    seen: Tensor
    """The places of the tokens that each block attends to, one block after another."""
    masks: Sequence[Tensor]
    """The additive attention mask of each block, from its own tokens to the `seen` ones."""


def last_logits(model: Any, forest: Forest) -> Tensor:
    """Return the logits after each prompt. The model must have been set to `ATTENTION`."""
    windows = layer_windows(model.config)
    blocks = {window: _cut_into_blocks(forest, window, model.dtype) for window in set(windows)}
    logits: Tensor = model(
        input_ids=forest.tokens[None],
        position_ids=forest.positions[None],
        logits_to_keep=forest.last_tokens,
        use_cache=False,
        blocks_of_layer=[blocks[window] for window in windows],
    ).logits
    return logits[0].float()


def _cut_into_blocks(forest: Forest, window: int | None, dtype: torch.dtype) -> Blocks:
    """Split a packed sequence into blocks, and build the attention mask of each."""
    places = torch.arange(len(forest.tokens), device=forest.tokens.device)
    seen_by_block, masks = [], []
    for own in places.split(BLOCK[places.device.type]):
        seen = places[(places <= own[-1]) & (forest.ends > own[0])]
        is_visible = (seen <= own[:, None]) & (forest.ends[seen] > own[:, None])
        if window:
            is_visible &= forest.positions[own, None] - forest.positions[seen] < window
        seen_by_block.append(seen)
        masks.append(torch.where(is_visible, 0, -torch.inf).to(dtype))
    return Blocks(torch.cat(seen_by_block), masks)


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    blocks_of_layer: Sequence[Blocks],
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: object,
) -> tuple[Tensor, None]:
    """Compute one layer's attention over packed prompts, block by block.

    It follows transformers' AttentionInterface: (1, heads, tokens, size) in, tokens first out.
    """
    if s_aux is not None:
        raise NotImplementedError("it has attention sinks")
    seen, masks = blocks_of_layer[module.layer_idx]
    heights, widths = zip(*(mask.shape for mask in masks), strict=True)
    scaled = query[0] * (query.shape[-1] ** -0.5 if scaling is None else scaling)
    queries = scaled.unflatten(0, (key.shape[1], -1)).split(heights, dim=2)
    keys, values = (each[0].index_select(1, seen).split(widths, dim=1) for each in (key, value))
    outputs = [
        _attend_in_block(*block, softcap)
        for block in zip(queries, keys, values, masks, strict=True)
    ]
    return torch.cat(outputs, dim=2).flatten(0, 1).transpose(0, 1)[None], None


def _attend_in_block(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, softcap: float | None
) -> Tensor:
    """Compute masked attention for one block of queries that are already scaled.

    Queries are (key heads, heads that share them, tokens, size), so the keys need no copies.
    """
    rows, mask = queries.flatten(1, 2), mask.repeat(queries.shape[1], 1)
    if softcap is not None:
        scores = (rows @ keys.mT / softcap).tanh() * softcap + mask
        output = scores.softmax(dim=-1).to(values.dtype) @ values
    elif has_quick_products(rows[None]):
        output = torch.baddbmm(mask, rows, keys.mT).softmax(dim=-1) @ values
    else:
        output = scaled_dot_product_attention(rows[None], keys[None], values[None], mask, scale=1)[
            0
        ]
    return output.view(*queries.shape[:3], -1)


AttentionInterface.register(ATTENTION, _attend)
