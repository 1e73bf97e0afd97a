"""Attention for a row of packed branches, each of which sees only its own path."""

import mmap
from contextlib import suppress
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple

import torch
from torch import Tensor

from tempre.backends.transformers.attention_kernel import Kernel, Stored
from tempre.backends.transformers.attention_layout import Layout


@dataclass
class Store:
    """One layer's KV cache, with a slot for each token, on the device of that layer."""

    window: int | None
    _tensors: list[Tensor] = field(default_factory=list)

    def write(self, slots: Tensor, size: int, key: Tensor, value: Tensor) -> None:
        """Store new keys and values in these slots, after growing the cache to `size` if needed."""
        new = [states[0].transpose(0, 1) for states in (key, value)]
        self._tensors = self._tensors or [states[:0] for states in new]
        for index, states in enumerate(new):
            if size > len(self._tensors[index]):
                self._tensors[index] = _grown(self._tensors[index], size)
            self._tensors[index].index_copy_(0, slots.to(states.device), states)

    def slot_bytes(self) -> list[tuple[torch.device, int]]:
        """Return the device and the bytes for one token, of the keys and of the values."""
        return [(each.device, each[0].nbytes) for each in self._tensors]

    def read(self, slots: Tensor | slice, blocks: int) -> Stored:
        """Return the keys and values in these slots, split into `blocks` equal parts."""
        keys, values = (
            each[slots] if isinstance(slots, slice) else each.index_select(0, slots)
            for each in self._tensors
        )
        return Stored(*(each.unflatten(0, (blocks, -1)).transpose(1, 2) for each in (keys, values)))


def _grown(stored: Tensor, size: int) -> Tensor:
    """Return a copy of a KV cache tensor with room for at least `size` slots.

    On the CPU it gets pages of its own, since on the heap it would leave a hole whenever it grows.
    They take no memory until they are used, so it gets enough for a long time.
    """
    shape = 4 * size if stored.is_cpu else size, *stored.shape[1:]
    if stored.is_cpu:
        pages = mmap.mmap(-1, prod(shape) * stored.itemsize, mmap.MAP_PRIVATE)
        with suppress(AttributeError, OSError):  # Only Linux may have large pages.
            pages.madvise(mmap.MADV_HUGEPAGE)
        larger = torch.frombuffer(pages, dtype=stored.dtype).view(shape)
    else:
        larger = stored.new_empty(shape)
    larger[: len(stored)] = stored
    return larger


class Pass(NamedTuple):
    """The KV caches and the layout of one forward pass, given to every layer as a keyword."""

    stores: list[Store]
    size: int
    slots: Tensor
    layout: Layout


def tree_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    tree_pass: Pass,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: object,
) -> tuple[Tensor, None]:
    """Compute one layer's attention for packed sequences that share prefixes in the KV cache.

    It follows transformers' AttentionInterface: (1, heads, tokens, size) in, tokens first out.
    """
    store, layout = tree_pass.stores[module.layer_idx], tree_pass.layout
    store.write(tree_pass.slots, tree_pass.size, key, value)
    groups = query.shape[1] // key.shape[1]
    kernel = Kernel(query.shape[-1] ** -0.5 if scaling is None else scaling, softcap)
    by_token = query[0].transpose(0, 1)

    needs_totals = bool(layout.trunks) or s_aux is not None
    outputs, totals = [], []
    stacked = by_token.index_select(0, layout.into_stacks.to(query.device))
    parts = stacked.split([prod(stack.shape) for stack in layout.stacks])
    for stack, part in zip(layout.stacks, parts, strict=True):
        slots, mask = stack.view(query, groups, store.window)
        rows = _folded(part.unflatten(0, stack.shape), groups)
        stored = store.read(slots, len(rows))
        if needs_totals:
            output, total = kernel.partial(rows, stored, mask)
            totals.append(_unfolded(total, groups))
        else:
            output = kernel.whole(rows, stored, mask)
        outputs.append(_unfolded(output, groups))
    order = layout.out_of_stacks.to(query.device)
    output = torch.cat(outputs).index_select(0, order)
    if needs_totals:
        total = torch.cat(totals).index_select(0, order)
        for queries, slots_of_trunk in layout.trunks:
            rows = _folded(by_token[None, queries], groups)
            parts = kernel.partial(rows, store.read(slots_of_trunk, 1), None)
            shared, shared_total = (_unfolded(each, groups) for each in parts)
            # Each part counts by its share of the total weight, as in one softmax over all keys.
            share = (shared_total - total[queries]).sigmoid()
            output[queries].lerp_(shared, share.to(output.dtype)[..., None])
            total[queries] = total[queries].logaddexp(shared_total)
        if s_aux is not None:  # gpt-oss's score, for each head, of a key whose value is zero.
            output *= (total - s_aux).sigmoid().to(output.dtype)[..., None]
    return output[None], None


def _folded(queries: Tensor, groups: int) -> Tensor:
    """Fold the heads that share keys into the rows, so that the keys need no copies.

    (blocks, tokens, heads, size) becomes (blocks, key heads, tokens × groups, size).
    """
    return torch.unflatten(queries, 2, (-1, groups)).transpose(1, 2).flatten(2, 3)


def _unfolded(rows: Tensor, groups: int) -> Tensor:
    """Undo `_folded`: reshape rows of grouped heads to (tokens of all blocks, heads, ...)."""
    return torch.unflatten(rows, 2, (-1, groups)).transpose(1, 2).flatten(2, 3).flatten(0, 1)
