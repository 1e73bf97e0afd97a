"""The fast path: each distinct prefix is computed once, and new tokens share one row."""

import ctypes
import platform
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import Self

import numpy as np
import torch
from transformers import AttentionInterface, PreTrainedModel

from tempre.backends.transformers.attention import Pass, Store, tree_attention
from tempre.backends.transformers.attention_layout import Layout, Sizes
from tempre.backends.transformers.attention_windows import layer_windows
from tempre.backends.transformers.engine import CausalEngine, Tokens
from tempre.backends.transformers.linear_layers import pack_linear_layers
from tempre.backends.transformers.prefix_tree import Branch, PrefixTree

ATTENTION = "tempre_tree"
AttentionInterface.register(ATTENTION, tree_attention)

# A CPU pays for every score, and a GPU for every call.
CPU = Sizes(forward=1024, waste=2**11, keys=2**11, trunk=True)
GPU = Sizes(forward=4096, waste=2**15, keys=2**18, trunk=False)
SMALLEST_PASS = 128
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


class TreeEngine(CausalEngine):
    """The fastest engine, in which all sequences share one KV cache as a tree of prefixes."""

    name = "tree"
    description = "each shared prefix is computed once, the fastest"
    stores_note_once = resumes = True
    share_of_memory = 0.7  # The stores grow in steps, and also hold the first note.

    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__(model)
        self._stores = [Store(window) for window in layer_windows(model.config)]
        model.set_attn_implementation(ATTENTION)
        pack_linear_layers(model)
        prepare_heap()
        self._window = min(store.window or inf for store in self._stores)
        self._tree = PrefixTree()
        self._has_one_device = len({each.device for each in model.parameters()}) == 1
        self._sizes = (
            CPU if all(each.is_cpu or each.is_meta for each in model.parameters()) else GPU
        )

    def bytes_for_a_token(self) -> dict[torch.device, float]:
        sizes: dict[torch.device, float] = defaultdict(float)
        for store in self._stores:
            for device, size in store.slot_bytes():
                sizes[device] += size
        return sizes

    def lightened(self) -> Self:
        engine = super().lightened()
        forward = max(SMALLEST_PASS, self._sizes.forward // 2)
        engine._sizes = replace(self._sizes, forward=forward, keys=self._sizes.keys // 2)
        return engine

    def _forget_all_but(self, sequences: Sequence[Tokens]) -> None:
        self._tree.keep(sequences)

    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        passes = _passes(self._tree.add(sequences), self._sizes.forward)
        logits = [self._forward(parts, ends) for parts, ends in passes]
        return torch.cat(logits) if len(logits) > 1 else logits[0]

    def _forward(self, parts: list[Branch], ends: list[int]) -> torch.Tensor:
        """Run the branches' new tokens as one packed row, and return the logits at `ends`."""
        tokens = np.concatenate([part.tokens[part.start :] for part in parts])
        positions = np.concatenate([np.arange(part.start, len(part.tokens)) for part in parts])
        slots = np.concatenate([part.slots[part.start :] for part in parts])
        layout = Layout(parts, self._sizes, self._window, self.model.device)
        # A list is copied at the end of the pass, which waits for the GPU. A tensor is copied now,
        # but a model on several devices would move it to the first and use it on the last.
        kept = self._row(np.array(ends, dtype=np.int64))[0] if self._has_one_device else ends
        output = self.model(
            input_ids=self._row(tokens),
            position_ids=self._row(positions),
            use_cache=False,
            logits_to_keep=kept,
            tree_pass=Pass(self._stores, self._tree.size, self._row(slots)[0], layout),
        )
        self.computed += len(tokens)
        logits: torch.Tensor = output.logits[0]
        return logits


def prepare_heap(kept_bytes: int = 2**28) -> None:
    """Make glibc release its free memory now, and keep up to `kept_bytes` for reuse later.

    It would otherwise keep the holes that converting and packing the weights have left.
    """
    if platform.libc_ver()[0] == "glibc":
        glibc = ctypes.CDLL(None)
        glibc.malloc_trim(0)
        # It then keeps freed blocks for reuse, so a layer's activations need no fresh pages.
        glibc.mallopt(M_MMAP_THRESHOLD, 2**25)
        glibc.mallopt(M_TRIM_THRESHOLD, kept_bytes)


def _passes(branches: list[Branch], size: int) -> Iterator[tuple[list[Branch], list[int]]]:
    """Split the new tokens into forward passes of `size`, each with the ends of its branches."""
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
