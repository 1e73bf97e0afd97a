"""Attention for a row of packed branches, each of which sees only its own path."""

import mmap
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from tempre.backends.transformers.attention_kernel import Kernel, Stored
from tempre.backends.transformers.prefix_tree import Branch


class Block:
    """Neighbouring branches that attend in one call, to the union of their paths."""

    def __init__(self, branches: Sequence[Branch]) -> None:
        self.queries = sum(branch.new for branch in branches)
        self._slots = np.unique(np.concatenate([branch.slots for branch in branches]))
        # How far each key lies behind each query: negative for later ones and other paths.
        self._behind = np.full((self.queries, len(self._slots)), -1, dtype=np.int32)
        row = 0
        for branch in branches:
            positions = np.arange(len(branch.slots), dtype=np.int32)
            columns = np.searchsorted(self._slots, branch.slots)
            self._behind[row : row + branch.new, columns] = (
                positions[branch.start :, None] - positions
            )
            row += branch.new
        self._views: dict[object, tuple[Tensor, Tensor]] = {}

    def view(self, query: Tensor, groups: int, window: int | None) -> tuple[Tensor, Tensor]:
        """The slots to gather and the mask to add, made once for all layers that are alike."""
        kind = (query.device, query.dtype, groups, window)
        if kind not in self._views:
            behind = torch.as_tensor(self._behind, device=query.device)
            hidden = behind < 0 if window is None else (behind < 0) | (behind >= window)
            mask = query.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)
            slots = torch.as_tensor(self._slots, device=query.device)
            self._views[kind] = slots, mask.repeat_interleave(groups, 0)[None, None]
        return self._views[kind]


@dataclass
class Store:
    """One layer's keys and values by slot, on the device of that layer."""

    window: int | None
    _tensors: list[Tensor] = field(default_factory=list)

    def write(self, slots: Tensor, size: int, key: Tensor, value: Tensor) -> None:
        new = [states[0].transpose(0, 1) for states in (key, value)]
        self._tensors = self._tensors or [states[:0] for states in new]
        for index, states in enumerate(new):
            if size > len(self._tensors[index]):
                self._tensors[index] = _grown(self._tensors[index], size)
            self._tensors[index].index_copy_(0, slots.to(states.device), states)

    def read(self, slots: Tensor | slice) -> Stored:
        keys, values = (
            each[slots] if isinstance(slots, slice) else each.index_select(0, slots)
            for each in self._tensors
        )
        return Stored(keys.transpose(0, 1)[None], values.transpose(0, 1)[None])


def _grown(stored: Tensor, size: int) -> Tensor:
    """On the CPU it gets pages of its own. On the heap, each would leave a hole when it grows."""
    shape = size, *stored.shape[1:]
    if stored.is_cpu:
        pages = mmap.mmap(-1, prod(shape) * stored.itemsize, mmap.MAP_PRIVATE)
        larger = torch.frombuffer(pages, dtype=stored.dtype).view(shape)
    else:
        larger = stored.new_empty(shape)
    larger[: len(stored)] = stored
    return larger


@dataclass
class Layout:
    """What one forward pass holds. It travels to every layer as a keyword argument."""

    stores: list[Store]
    size: int
    slots: Tensor
    trunk: slice
    """Slots that all new tokens see, and that the blocks leave out."""
    blocks: list[Block]


def tree_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    tree_layout: Layout,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: object,
) -> tuple[Tensor, None]:
    """Follows transformers' AttentionInterface: (1, heads, tokens, size) in, tokens first out."""
    store = tree_layout.stores[module.layer_idx]
    store.write(tree_layout.slots, tree_layout.size, key, value)
    groups = query.shape[1] // key.shape[1]
    kernel = Kernel(query.shape[-1] ** -0.5 if scaling is None else scaling, softcap, s_aux)
    # Heads that share keys are folded into the rows, token by token, so the keys need no copies.
    rows = query.unflatten(1, (-1, groups)).transpose(2, 3).flatten(2, 3)

    calls = []
    parts = rows.split([block.queries * groups for block in tree_layout.blocks], dim=2)
    for block, part in zip(tree_layout.blocks, parts, strict=True):
        slots, mask = block.view(part, groups, store.window)
        calls.append((part, slots, mask))
    if tree_layout.trunk.stop:
        own = [kernel.partial(part, store.read(slots), mask) for part, slots, mask in calls]
        output, total = (torch.cat(each, dim=2) for each in zip(*own, strict=True))
        shared, shared_total = kernel.partial(rows, store.read(tree_layout.trunk), None)
        # Each part counts by its share of the total weight, as in one softmax over all keys.
        output.lerp_(shared, (shared_total - total).sigmoid().to(output.dtype)[..., None])
        output = kernel.sink(output, total, shared_total)
    else:
        output = torch.cat([kernel.whole(p, store.read(s), mask) for p, s, mask in calls], dim=2)
    return output.unflatten(2, (-1, groups)).transpose(1, 2).flatten(2, 3).contiguous(), None
