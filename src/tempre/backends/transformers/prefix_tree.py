"""The bookkeeping of the fast path: which token of which sequence lies in which slot."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tempre.backends.transformers.engine import Tokens, shared_length

GROWTH = 512


@dataclass(frozen=True)
class Branch:
    """A sequence, the slot of each of its tokens, and the first position not yet computed."""

    tokens: Tokens
    slots: Tokens
    start: int

    @property
    def new(self) -> int:
        """Return how many of the branch's tokens are not yet computed."""
        return len(self.tokens) - self.start

    def part(self, start: int, stop: int) -> "Branch":
        """Return the branch cut off at `stop`, with the tokens from `start` on still to compute."""
        return Branch(self.tokens[:stop], self.slots[:stop], start)


class PrefixTree:
    """Assigns KV cache slots to tokens, so that sequences share those of a common prefix."""

    def __init__(self) -> None:
        self.size = 0
        """How many slots each layer's KV cache must have."""
        # Sorted by their bytes, so that the longest common prefix is with a neighbour.
        self._keys: list[bytes] = []
        self._branches: list[Branch] = []

    def keep(self, sequences: Sequence[Tokens]) -> None:
        """Free every KV cache slot that holds no prefix of any of these sequences."""
        known = [(sequence, self._known_slots(sequence)) for sequence in sequences]
        self._keys, self._branches = [], []
        for sequence, slots in known:
            self._insert(Branch(sequence[: len(slots)], slots, len(slots)))

    def add(self, sequences: Sequence[Tokens]) -> list[Branch]:
        """Give KV cache slots to the tokens that are not yet cached, and return a branch for each.

        A branch may rest on new tokens of an earlier one.
        """
        used = np.zeros(self.size, dtype=bool)
        for branch in self._branches:
            used[branch.slots] = True
        free = np.flatnonzero(~used)

        added = []
        for sequence in sequences:
            known = self._known_slots(sequence)
            needed = len(sequence) - len(known)
            if needed > len(free):
                # Growing copies the stores, so large ones grow in proportion.
                more = max(GROWTH, self.size // 8, needed - len(free))
                free = np.concatenate([free, np.arange(self.size, self.size + more)])
                self.size += more
            added.append(Branch(sequence, np.concatenate([known, free[:needed]]), len(known)))
            free = free[needed:]
            self._insert(added[-1])
        return added

    def _known_slots(self, sequence: Tokens) -> Tokens:
        """Return the KV cache slots of the sequence's longest cached prefix.

        The last token never counts: its logits are wanted, and logits are not stored.
        """
        wanted = sequence[:-1]
        at = bisect_left(self._keys, wanted.tobytes())
        neighbours = self._branches[max(at - 1, 0) : at + 1]
        found = (each.slots[: shared_length(each.tokens, wanted)] for each in neighbours)
        return max(found, key=len, default=wanted[:0])

    def _insert(self, branch: Branch) -> None:
        """Insert a branch in sorted order, in place of a preceding one that is its prefix."""
        key = branch.tokens.tobytes()
        at = bisect_left(self._keys, key)
        outgrown = at - 1 if at and key.startswith(self._keys[at - 1]) else at
        self._keys[outgrown:at] = [key]
        self._branches[outgrown:at] = [branch]
