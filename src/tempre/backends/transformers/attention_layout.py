"""Arranging a pass's new tokens, so that attention takes few calls and computes few masked scores.

Neighbouring branches form a block, which attends to the union of their paths. Blocks of a similar
size are padded and stacked into one call. A trunk is a prefix that many blocks share, such as a
note. Where trunks are used, it gets a call of its own, which needs no mask and no copies.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tempre.backends.transformers.engine import Tokens, shared_length
from tempre.backends.transformers.prefix_tree import Branch

OFF_THE_PATH = 2**30
"""The position given to a key that a branch must not see. It is later than any query."""
KEYS_FOR_A_CALL = 512
"""A trunk must save copying this many keys to be worth its call."""


@dataclass(frozen=True)
class Sizes:
    forward: int
    """The most new tokens in one forward pass, which bounds the activations."""
    waste: int
    """The most scores between different branches that a block may compute only to mask them."""
    keys: int
    """The most keys that are copied for one call, unless a single block has more."""
    trunk: bool
    """Whether trunks are used. That needs a kernel whose results can be merged."""


class Trunk(NamedTuple):
    """A prefix that many blocks share: its KV cache slots, and the queries that attend to it."""

    queries: slice
    slots: Tensor | slice


@dataclass
class _Block:
    """Neighbouring branches whose queries attend to the union of their keys under one mask."""

    branches: list[Branch]
    first_query: int
    queries: int
    common: Tokens
    """The slots that all its queries see, without the keys of the queries themselves."""
    trunk: int = 0
    """How many of the common slots are attended to in a trunk's call instead."""

    def slots(self) -> Tokens:
        """Return the KV cache slots that the block attends to: common ones, then others sorted."""
        own = np.concatenate([branch.slots[len(self.common) :] for branch in self.branches])
        own.sort()
        return np.concatenate([self.common[self.trunk :], own[:1], own[1:][own[1:] != own[:-1]]])


class Stack:
    """Blocks that attend in one call. Each is padded by repeating its last query and key."""

    def __init__(self, blocks: Sequence[tuple[_Block, Tokens]], device: torch.device) -> None:
        width = max(block.queries for block, _ in blocks)
        length = -(-max(len(slots) for _, slots in blocks) // 16) * 16  # As kernels align a mask.
        branches = [branch for block, _ in blocks for branch in block.branches]
        gathered = np.empty((len(blocks), length), dtype=np.int64)
        key_positions = np.full((len(branches), length), OFF_THE_PATH, dtype=np.int32)
        paths = iter(key_positions)
        for row, (block, slots) in zip(gathered, blocks, strict=True):
            row[: len(slots)], row[len(slots) :] = slots, slots[-1]
            common, shown = len(block.common), len(block.common) - block.trunk
            for branch, path in zip(block.branches, paths, strict=False):
                path[:shown] = np.arange(block.trunk, common)
                columns = shown + slots[shown:].searchsorted(branch.slots[common:])
                path[columns] = np.arange(common, len(branch.slots))

        counts = np.array([block.queries for block, _ in blocks])
        in_block = np.minimum(np.arange(width), counts[:, None] - 1)
        in_stack = in_block + (counts.cumsum() - counts)[:, None]
        positions = np.concatenate([np.arange(b.start, len(b.slots)) for b in branches])
        owners = np.arange(len(branches)).repeat([branch.new for branch in branches])
        self.shape = len(blocks), width
        self.queries = in_block + np.array([block.first_query for block, _ in blocks])[:, None]
        """The place in the pass of each of its queries."""
        self._slots = torch.as_tensor(gathered.ravel(), device=device)
        self._positions = torch.as_tensor(positions[in_stack], dtype=torch.int32, device=device)
        self._owners = torch.as_tensor(owners[in_stack], device=device)
        self._key_positions = torch.as_tensor(key_positions, device=device)
        self._views: dict[object, tuple[Tensor, Tensor]] = {}

    def view(self, query: Tensor, groups: int, window: int | None) -> tuple[Tensor, Tensor]:
        """Return the KV cache slots to gather and the attention mask, cached for similar layers."""
        kind = (query.device, query.dtype, groups, window)
        if kind not in self._views:
            behind = self._positions[..., None] - self._key_positions[self._owners]
            hidden = behind < 0 if window is None else (behind < 0) | (behind >= window)
            mask = query.new_zeros(hidden.shape).masked_fill_(hidden.to(query.device), -torch.inf)
            by_head = mask[:, None, :, None].expand(-1, -1, -1, groups, -1).flatten(2, 3)
            self._views[kind] = self._slots.to(query.device), by_head
        return self._views[kind]


class Layout:
    """The calls of attention for one pass, whose new tokens are those of the branches in order."""

    def __init__(
        self, branches: Sequence[Branch], sizes: Sizes, window: float, device: torch.device
    ) -> None:
        """Arrange the branches' new tokens into stacks and trunks.

        `window` is the layers' shortest sliding window. Past it no trunk is used, since some
        queries would not see all of one.
        """
        blocks = list(_blocks(branches, sizes.waste))
        self.trunks: list[Trunk] = []
        if sizes.trunk and max(len(branch.slots) for branch in branches) <= window:
            self.trunks = [_take_trunk(run, length, device) for run, length in _runs(blocks)]
        self.stacks = [Stack(each, device) for each in _similar(blocks, sizes.keys)]
        stacked = np.concatenate([stack.queries.ravel() for stack in self.stacks])
        self.into_stacks = torch.as_tensor(stacked, device=device)
        """For each query of the stacks, its place in the pass."""
        self.out_of_stacks = torch.as_tensor(np.unique(stacked, True)[1], device=device)
        """For each query of the pass, its place in the stacks."""


def _blocks(branches: Sequence[Branch], waste: int) -> Iterator[_Block]:
    """Group neighbouring sequences into attention blocks that mask at most `waste` scores."""
    first = branches[0]
    block, unshared = _Block([first], 0, first.new, first.slots[: first.start]), 0
    for before, branch in pairwise(branches):
        shared = shared_length(before.slots, branch.slots)
        unshared += len(branch.slots) - shared
        if (block.queries + branch.new) * unshared > waste:
            yield block
            block = _Block([], block.first_query + block.queries, 0, branch.slots)
            shared, unshared = branch.start, 0
        block.branches.append(branch)
        block.queries += branch.new
        block.common = block.common[: min(shared, branch.start)]
    yield block


def _runs(blocks: list[_Block]) -> list[tuple[list[_Block], int]]:
    """Choose the runs of blocks that attend to their shared prefix in one call, with its length.

    The choice minimises the keys that are copied.
    """
    shared = [shared_length(left.common, right.common) for left, right in pairwise(blocks)]

    def best(start: int, stop: int) -> tuple[int, list[tuple[list[_Block], int]]]:
        """Return the most key copies that a range of blocks can save, and the runs that do so."""
        if stop - start == 1:
            return 0, []
        length = min(shared[start : stop - 1])
        cuts = [at + 1 for at in range(start, stop - 1) if shared[at] == length]
        parts = [best(*part) for part in pairwise([start, *cuts, stop])]
        apart = sum(saved for saved, _ in parts)
        together = (stop - start - 1) * length - KEYS_FOR_A_CALL
        if together > apart:
            return together, [(blocks[start:stop], length)]
        return apart, [run for _, runs in parts for run in runs]

    return best(0, len(blocks))[1]


def _take_trunk(run: list[_Block], length: int, device: torch.device) -> Trunk:
    """Give the first `length` slots, which these blocks share, an attention call of their own."""
    for block in run:
        block.trunk = length
    queries = slice(run[0].first_query, run[-1].first_query + run[-1].queries)
    slots = run[0].common[:length]
    if (np.diff(slots) == 1).all():
        return Trunk(queries, slice(slots[0], slots[-1] + 1))
    return Trunk(queries, torch.as_tensor(slots, device=device))


def _similar(blocks: list[_Block], most_keys: int) -> Iterator[list[tuple[_Block, Tokens]]]:
    """Group the blocks, each with its slots, by size, so that padding at most doubles them."""
    by_size = defaultdict(list)
    for block in blocks:
        slots = block.slots()
        by_size[max(block.queries, 4).bit_length(), len(slots).bit_length()].append((block, slots))
    for (_, key_bits), similar in by_size.items():
        similar.sort(key=lambda each: len(each[1]))
        count = max(1, most_keys >> key_bits)
        yield from (similar[start : start + count] for start in range(0, len(similar), count))
