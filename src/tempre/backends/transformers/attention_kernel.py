"""Attention over some keys, whole or as a part to be merged with another."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


class Stored(NamedTuple):
    keys: Tensor
    values: Tensor


@dataclass(frozen=True)
class Kernel:
    """Queries are (blocks, key heads, tokens × heads that share them, size)."""

    scale: float
    softcap: float | None
    """Gemma 2's bound on a score."""
    sinks: Tensor | None
    """gpt-oss's score, for each head, of a key whose value is zero."""

    def whole(self, queries: Tensor, stored: Stored, mask: Tensor) -> Tensor:
        if self.softcap is None and self.sinks is None:
            return scaled_dot_product_attention(
                queries, stored.keys, stored.values, mask, scale=self.scale
            )
        output, total = self.partial(queries, stored, mask)
        if self.sinks is None:
            return output
        by_row = self.sinks.view(output.shape[1], -1)
        by_row = by_row.repeat(1, output.shape[2] // by_row.shape[1])
        return output * (total - by_row).sigmoid().to(output.dtype)[..., None]

    def partial(
        self, queries: Tensor, stored: Stored, mask: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The output, and the logarithm of each query's total weight."""
        keys, values = stored
        if queries.is_cpu and self.softcap is None and keys.shape == values.shape:
            # The kernel behind the public function, which drops the totals.
            output, total = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
                queries, keys, values, attn_mask=mask, scale=self.scale
            )
            return output, total
        scores = queries @ keys.mT * self.scale
        if self.softcap is not None:
            scores = torch.tanh(scores / self.softcap) * self.softcap
        scores = (scores if mask is None else scores + mask).float()
        return scores.softmax(-1).to(values.dtype) @ values, scores.logsumexp(-1)
