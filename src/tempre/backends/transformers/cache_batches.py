"""Joining and splitting the rows of a model's own cache, whatever kinds of layers it has.

Recurrent states have one size, so they are simply stacked. Keys and values are padded on the left
to the longest row's length. Whether a model is right on such a cache is checked when it is loaded.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import Cache

WITH_POSITIONS = ("keys", "values")
SHORT_PROMPT = 512


@dataclass(eq=False)
class CacheBatch:
    """A model's own cache for a batch of sequences, with the length of each."""

    cache: Cache | None
    """The model's cache, or None before the first forward pass."""
    lengths: list[int]
    """The tokens that each row has read."""

    def select(self, rows: Sequence[int]) -> "CacheBatch":
        """Return a copy of these rows, without the padding that none of them needs."""
        lengths = [self.lengths[row] for row in rows]
        width, index = max(lengths), torch.tensor(rows)
        padding = max(self.lengths) - width

        def selected(name: str, parts: list[Any]) -> Any:
            """Return the chosen rows of one value of the cache, without surplus padding."""
            (part,) = parts
            if name.startswith("cumulative_length"):
                return part - padding
            if not _has_rows(part):
                return part
            part = part[..., -width:, :] if name in WITH_POSITIONS else part
            return part.index_select(0, index.to(part.device))

        return CacheBatch(_combined("", [self.cache], selected), lengths)

    def bytes_for_a_token(self) -> dict[torch.device, float]:
        """Return a row's bytes for each token, with its recurrent states spread over a prompt."""
        sizes: dict[torch.device, float] = defaultdict(float)

        def count(name: str, parts: list[Any]) -> None:
            """Add one cache tensor's bytes for a token to the total of its device."""
            if _has_rows(part := parts[0]):
                tokens = part.shape[-2] if name in WITH_POSITIONS else SHORT_PROMPT
                sizes[part.device] += part[0].nbytes / tokens

        _combined("", [self.cache], count)
        return sizes

    def attention_mask(self, new: int) -> Tensor | None:
        """Return the mask for a pass with `new` tokens in each row, or None if none is padded."""
        width = max(self.lengths)
        layers = self.cache.layers if self.cache is not None else []
        if min(self.lengths) == width or not any(hasattr(layer, "keys") for layer in layers):
            return None
        return (torch.arange(width + new) >= width - torch.tensor(self.lengths)[:, None]).long()


def joined(batches: Sequence[CacheBatch]) -> CacheBatch:
    """Concatenate caches into one batch, which replaces them and may share their tensors."""
    if len(batches) == 1:
        return batches[0]

    def stacked(name: str, parts: list[Any]) -> Any:
        """Concatenate the same value of several caches, padding keys and values on the left."""
        if name.startswith("cumulative_length"):
            return max(parts)
        if not _has_rows(parts[0]):
            return parts[0]
        if name in WITH_POSITIONS:
            width = max(part.shape[-2] for part in parts)
            parts = [torch.nn.functional.pad(p, (0, 0, width - p.shape[-2], 0)) for p in parts]
        return torch.cat(parts)

    cache = _combined("", [batch.cache for batch in batches], stacked)
    return CacheBatch(cache, [length for batch in batches for length in batch.lengths])


def _has_rows(part: object) -> bool:
    """Tell whether a value in a cache is a tensor with a row for each sequence."""
    return isinstance(part, Tensor) and part.ndim > 1


def _combined(name: str, parts: list[Any], combine: Callable[[str, list[Any]], Any]) -> Any:
    """Walk caches of the same structure together, and build one from `combine` of their leaves."""
    first = parts[0]
    if isinstance(first, list):
        return [_combined(name, [*each], combine) for each in zip(*parts, strict=True)]
    if isinstance(first, dict):
        result = copy(first)
        result.update({key: _combined(name, [p[key] for p in parts], combine) for key in first})
        return result
    if hasattr(first, "reorder_cache") and not isinstance(first, type):  # A cache or its layer.
        result = copy(first)
        for key in vars(first):
            vars(result)[key] = _combined(key, [vars(part)[key] for part in parts], combine)
        return result
    return combine(name, parts)
