"""Attention over some keys, whole or as a part to be merged with another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import e, log2, prod
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

SCORES_FOR_A_THREAD, SCORES_ON_A_GPU = 2**20, 2**27
"""How many scores are held at once, where attention is computed as plain products."""
FEWEST_ROWS = 48
"""The fewest queries for which plain matrix products gain more than copying the keys costs."""
LOG2_E = log2(e)

Partial = tuple[Tensor, Tensor]
"""An attention output, with each query's log-sum-exp of its scores."""


class Stored(NamedTuple):
    keys: Tensor
    values: Tensor


@dataclass(frozen=True)
class Kernel:
    """Scaled dot-product attention.

    Queries are (blocks, key heads, tokens × heads that share them, size).
    """

    scale: float
    softcap: float | None
    """Gemma 2's bound on a score."""

    def whole(self, queries: Tensor, stored: Stored, mask: Tensor) -> Tensor:
        """Return the attention output of the queries over all their keys and values."""
        if self.softcap is None and not has_quick_products(queries):
            return scaled_dot_product_attention(queries, *stored, mask, scale=self.scale)
        output, _ = self.partial(queries, stored, mask)
        return output

    def partial(self, queries: Tensor, stored: Stored, mask: Tensor | None) -> Partial:
        """Return the attention output over some keys, and the log-sum-exp by which parts merge."""
        keys, values = stored
        is_usual = self.softcap is None and keys.shape == values.shape
        if queries.is_cpu and is_usual and not has_quick_products(queries):
            # The kernel behind the public function, which drops the totals.
            output, total = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
                queries, keys, values, attn_mask=mask, scale=self.scale
            )
            return output, total
        output = queries.new_empty(*queries.shape[:3], values.shape[3])
        total = queries.new_empty(queries.shape[:3], dtype=torch.float32)
        most = SCORES_FOR_A_THREAD * torch.get_num_threads() if queries.is_cpu else SCORES_ON_A_GPU
        for part in _parts(queries.shape[:3], most // keys.shape[2]):
            blocks, heads, rows = part
            own = Stored(keys[blocks, heads], values[blocks, heads])
            own_mask = None if mask is None else mask[blocks, :, rows]
            output[part], total[part] = self._by_products(queries[part], own, own_mask)
        return output, total

    def _by_products(self, queries: Tensor, stored: Stored, mask: Tensor | None) -> Partial:
        """Compute attention and its log-sum-exp by plain matrix products, with no fused kernel."""
        scores, scale = _products(queries, stored.keys), self.scale
        if self.softcap is not None:
            scores, scale = scores.mul_(scale / self.softcap).tanh_(), self.softcap
        if mask is not None:
            scores += mask
        largest = scores.amax(-1, keepdim=True) * scale
        # On AMD's processors, torch's exp2 is four times as fast as its exp.
        weights = torch.add(largest * -LOG2_E, scores, alpha=scale * LOG2_E, out=scores).exp2_()
        sums = weights.sum(-1, keepdim=True)
        values = stored.values.contiguous()
        if values.dtype == torch.float16:  # The weighted sum would overflow before it is divided.
            output = weights.div_(sums).half() @ values
        else:
            output = weights.to(values.dtype) @ values / sums
        return output, (largest + sums.log())[..., 0]


def has_quick_products(queries: Tensor) -> bool:
    """Tell whether plain matrix products are faster here than torch's fused attention kernel.

    That kernel uses AMX but not AVX512-BF16.
    """
    return (
        _is_bfloat16_on_a_cpu(queries)
        and queries.shape[2] >= FEWEST_ROWS
        and _has_bfloat16_without_amx()
    )


def _is_bfloat16_on_a_cpu(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.bfloat16


@cache
def _has_bfloat16_without_amx() -> bool:
    return torch.cpu._is_avx512_bf16_supported() and not torch.cpu._is_amx_tile_supported()


def _products(queries: Tensor, keys: Tensor) -> Tensor:
    """Return the product of each query with each key, in float32."""
    if not _is_bfloat16_on_a_cpu(queries):
        return (queries @ keys.mT).float()
    # With this setting, oneDNN multiplies the same 16-bit numbers but does not round their sums.
    settings = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    usual, settings.fp32_precision = settings.fp32_precision, "bf16"
    try:
        wide = [
            each.to(torch.float32, memory_format=torch.contiguous_format)
            for each in (queries, keys)
        ]
        return wide[0] @ wide[1].mT
    finally:
        settings.fp32_precision = usual


def _parts(shape: Sequence[int], most: int) -> Iterator[tuple[slice, ...]]:
    """Cut an array of this shape into parts of at most so many cells, keeping its last axes."""
    steps = [max(1, most // prod(shape[axis + 1 :])) for axis in range(len(shape))]
    cuts = [
        [slice(start, start + step) for start in range(0, size, step)]
        for size, step in zip(shape, steps, strict=True)
    ]
    return product(*cuts)
