"""The fast path: each distinct prefix is computed once, and new tokens share one row."""

import ctypes
import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Self

import numpy as np
import torch
from transformers import AttentionInterface, PreTrainedModel

from tempre.backends.transformers.attention import Block, Layout, Store, tree_attention
from tempre.backends.transformers.attention_windows import layer_windows
from tempre.backends.transformers.engine import CausalEngine, Tokens, shared_length
from tempre.backends.transformers.linear_layers import pack_linear_layers
from tempre.backends.transformers.prefix_tree import Branch, PrefixTree

ATTENTION = "tempre_tree"
AttentionInterface.register(ATTENTION, tree_attention)


@dataclass(frozen=True)
class Sizes:
    forward: int
    """New tokens in one forward pass, which bounds the activations."""
    waste: int
    """Scores between different branches that a block may compute only to mask them."""
    trunk: bool
    """Whether the prefix that a whole pass shares is attended to in a call of its own."""


# A CPU pays for every score, and a GPU for every call.
CPU = Sizes(forward=1024, waste=2**12, trunk=True)
GPU = Sizes(forward=4096, waste=2**22, trunk=False)
SMALLEST_PASS = 128


class TreeEngine(CausalEngine):
    name = "tree"
    description = "each shared prefix is computed once, the fastest"
    stores_note_once = resumes = True

    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__(model)
        self._stores = [Store(window) for window in layer_windows(model.config)]
        model.set_attn_implementation(ATTENTION)
        pack_linear_layers(model)
        _prepare_heap()
        self._window = min(store.window or inf for store in self._stores)
        self._tree = PrefixTree()
        self._sizes = (
            CPU if all(each.is_cpu or each.is_meta for each in model.parameters()) else GPU
        )

    def lightened(self) -> Self:
        engine = super().lightened()
        engine._sizes = replace(self._sizes, forward=max(SMALLEST_PASS, self._sizes.forward // 2))
        return engine

    def _forget_all_but(self, sequences: Sequence[Tokens]) -> None:
        self._tree.keep(sequences)

    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        passes = _passes(self._tree.add(sequences), self._sizes.forward)
        return torch.cat([self._forward(parts, ends) for parts, ends in passes])

    def _forward(self, parts: list[Branch], ends: list[int]) -> torch.Tensor:
        tokens = np.concatenate([part.tokens[part.start :] for part in parts])
        positions = np.concatenate([np.arange(part.start, len(part.tokens)) for part in parts])
        slots = np.concatenate([part.slots[part.start :] for part in parts])
        trunk = self._trunk(parts)
        twigs = [part.beyond(trunk) for part in parts]
        blocks = [Block(group) for group in _groups(twigs, self._sizes.waste)]
        output = self.model(
            input_ids=self._row(tokens),
            position_ids=self._row(positions),
            use_cache=False,
            # A list, because a tensor would be moved to the first GPU and used on the last.
            logits_to_keep=ends,
            tree_layout=Layout(
                self._stores, self._tree.size, self._row(slots)[0], slice(trunk), blocks
            ),
        )
        self.computed += len(tokens)
        logits: torch.Tensor = output.logits[0]
        return logits

    def _trunk(self, parts: list[Branch]) -> int:
        """How many of the first slots every new token sees. They need no mask and no copy."""
        if not self._sizes.trunk or max(len(part.tokens) for part in parts) > self._window:
            return 0
        return shared_length(np.arange(parts[0].start), *(p.slots[: p.start] for p in parts))


def _prepare_heap() -> None:
    """For glibc, which would keep the holes that converting and packing the weights have left."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
        # Having freed a block this large, it keeps smaller ones for reuse (see mallopt), and the
        # activations of each layer need not come as fresh pages.
        torch.empty(31 * 2**20, dtype=torch.uint8)


def _passes(branches: list[Branch], size: int) -> Iterator[tuple[list[Branch], list[int]]]:
    """Cut the new tokens into passes of `size`, each with the places where a branch ends."""
    parts: list[Branch] = []
    ends: list[int] = []
    filled = 0
    for branch in branches:
        start = branch.start
        while start < len(branch.tokens):
            stop = min(len(branch.tokens), start + size - filled)
            parts.append(branch.part(start, stop))
            filled, start = filled + stop - start, stop
            if stop == len(branch.tokens):
                ends.append(filled - 1)
            if filled == size:
                yield parts, ends
                parts, ends, filled = [], [], 0
    if parts:
        yield parts, ends


def _groups(parts: list[Branch], waste: int) -> Iterator[list[Branch]]:
    """Join neighbours for as long as their queries, times the keys they do not share, stay few."""
    group = [parts[0]]
    queries, unshared = parts[0].new, 0
    for part in parts[1:]:
        queries += part.new
        unshared += len(part.slots) - shared_length(part.slots, group[-1].slots)
        if queries * unshared > waste:
            yield group
            group, queries, unshared = [], part.new, 0
        group.append(part)
    yield group
