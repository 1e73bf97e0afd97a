"""The middle path: each conversation continues its own copy of the note's cache."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from inspect import signature
from math import inf

import numpy as np
import torch
from transformers import PreTrainedModel

from tempre.backends.transformers.cache_batches import CacheBatch, joined
from tempre.backends.transformers.engine import NO_TOKENS, CausalEngine, Tokens, shared_length
from tempre.backends.transformers.versions import cache_name

LOSING_THEIR_STATE = {"falcon_mamba", "jamba", "mamba", "zamba"}
"""The architectures that lose their recurrent state when several tokens follow the cache.

In 16 bits, the check against a plain pass can take that for rounding.
"""
TOKENS_IN_A_PASS = 4096


@dataclass(eq=False)
class _State:
    """The tokens that a conversation has read, and the row of a cache that holds them."""

    tokens: Tokens = field(default_factory=lambda: NO_TOKENS)
    batch: CacheBatch = field(default_factory=lambda: CacheBatch(None, [0]))
    row: int = 0

    def leads_to(self, sequence: Tokens) -> bool:
        """Tell whether the tokens read so far are a proper prefix of the sequence."""
        if (length := len(self.tokens)) >= len(sequence):
            return False
        return shared_length(self.tokens, sequence) == length

    def fork(self) -> "_State":
        """Return a copy of this state with a cache of its own."""
        return _State(self.tokens, self.batch.select([self.row]))


class ForkedEngine(CausalEngine):
    """An engine that computes a note once, and copies its cache for each conversation.

    It uses the model's own cache and attention, so it suits recurrent and hybrid layers too. Such a
    cache cannot be cut back, so a state is of use only to a sequence that extends it. Conversations
    share a pass if they have equally many new tokens, as they do while they write.
    """

    name = "forked"
    description = "each conversation continues its own copy of the note's cache"
    share_of_memory = 0.3  # A batch is held twice while it is joined or split.
    most_new_tokens: float = inf
    """The most tokens that a conversation with a cache may add in one pass."""
    most_rows = TOKENS_IN_A_PASS

    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__(model)
        self._cache_name = cache_name(model)
        self._takes_positions = "position_ids" in signature(model.forward).parameters
        # From this length on, Llama 4 scales its attention by a position that counts the padding.
        self._longest_padded = getattr(model.config.get_text_config(), "floor_scale", inf) - 1
        self._notes: dict[bytes, tuple[_State, _State]] = {}
        """Each note's cached state, and that of the prefix which its last batch shared."""
        self._states: list[_State] = []
        self._going: list[_State] = []
        """The states whose replies have not ended, in the order of the last logits."""

    def bytes_for_a_token(self) -> dict[torch.device, float]:
        return self._states[0].batch.bytes_for_a_token()

    def extend(self, rows: Sequence[int], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        self._going = [self._going[row] for row in rows]
        return super().extend(rows, tokens)

    def _forget_all_but(self, sequences: Sequence[Tokens]) -> None:
        """Give each sequence the longest cached state that begins it, or a copy of its note's."""
        # Sorted by their bytes, the sequences to which a state leads follow its own place.
        free = sorted((sequence[:-1].tobytes(), place) for place, sequence in enumerate(sequences))
        found: dict[int, _State] = {}
        for state in sorted(self._states, key=lambda state: -len(state.tokens)):
            at = bisect_left(free, (read := state.tokens.tobytes(), 0))
            if at < len(free) and free[at][0].startswith(read):
                found[free.pop(at)[1]] = state
        self._states = [*found.values()]
        for batch in {state.batch for state in self._states}:
            _set_apart([state for state in self._states if state.batch is batch])
        notes = {note.tobytes(): note for note in sorted([NO_TOKENS, *self.notes], key=len)}
        self._notes = {key: states for key, states in self._notes.items() if key in notes}
        by_note = defaultdict(list)
        for start, place in free:
            by_note[next(filter(start.startswith, reversed(notes)))].append(place)
        for key, places in by_note.items():
            shared = self._shared_state(notes[key], [sequences[place] for place in places])
            found |= {place: shared.fork() for place in places}
        self._states = [found[place] for place in range(len(sequences))]
        self._going = list(self._states)

    def _shared_state(self, note: Tokens, sequences: Sequence[Tokens]) -> _State:
        """Return a cached state for a prefix that these sequences about one note share."""
        common = sequences[0][: shared_length(*(sequence[:-1] for sequence in sequences))]
        of_note, shared = self._notes.get(note.tobytes()) or [self._continued(_State(), note)] * 2
        # A state that serves most of the new prefix is kept as it is, for later batches too.
        if not all(map(shared.leads_to, sequences)) or 2 * len(shared.tokens) < len(common):
            shared = self._continued(of_note, common)
        self._notes[note.tobytes()] = of_note, shared
        return shared

    def _continued(self, state: _State, sequence: Tokens) -> _State:
        """Return a copy of the state that has read the sequence, or itself if nothing is new."""
        if len(sequence) > len(state.tokens):
            self._read({(state := state.fork()): sequence})
        return state

    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        return self._read(dict(zip(self._going, sequences, strict=True)))

    def _read(self, wanted: dict[_State, Tokens]) -> torch.Tensor:
        """Advance each state to the end of its sequence, and return the logits there."""
        logits: dict[_State, torch.Tensor] = {}
        while behind := {s: each for s, each in wanted.items() if len(s.tokens) < len(each)}:
            for states, new in self._passes(behind):
                states = self._gathered(states)
                sequences = [behind[state][: len(state.tokens) + new] for state in states]
                logits |= zip(states, self._forward(states, sequences, new), strict=True)
        return torch.stack([logits[state] for state in wanted])

    def _passes(self, behind: dict[_State, Tokens]) -> Iterator[tuple[list[_State], int]]:
        """Yield each group of states that can share a forward pass, with its new token count."""
        alike = defaultdict(list)
        widest = max(map(len, behind.values()))
        for state, sequence in behind.items():
            known, new = len(state.tokens), len(sequence) - len(state.tokens)
            may_pad = known > 0 and widest <= self._longest_padded
            new = int(min(new, self.most_new_tokens)) if known else new
            alike[new, None if may_pad else known].append(state)
        for (new, _), states in alike.items():
            rows = max(1, min(self.most_rows, TOKENS_IN_A_PASS // new))
            yield from ((states[at : at + rows], new) for at in range(0, len(states), rows))

    def _gathered(self, states: list[_State]) -> list[_State]:
        """Join the states' cache rows into one batch, and return the states in its order."""
        by_batch = defaultdict(list)
        for state in states:
            by_batch[state.batch].append(state)
        for batch, own in by_batch.items():
            if len(own) < len(batch.lengths):
                _set_apart(own)
                _set_apart([state for state in self._states if state.batch is batch])
            own.sort(key=lambda state: state.row)
        together = joined([own[0].batch for own in by_batch.values()])
        states = [state for own in by_batch.values() for state in own]
        for row, state in enumerate(states):
            state.batch, state.row = together, row
        return states

    def _forward(self, states: list[_State], sequences: list[Tokens], new: int) -> torch.Tensor:
        """Run each sequence's last `new` tokens on the states' cache, and return the logits."""
        batch, device = states[0].batch, self.model.device
        inputs = {"input_ids": torch.as_tensor(np.stack([each[-new:] for each in sequences]))}
        if self._takes_positions:  # Bamba would count from 0 again.
            inputs["position_ids"] = torch.tensor(batch.lengths)[:, None] + torch.arange(new)
        if (mask := batch.attention_mask(new)) is not None:
            inputs["attention_mask"] = mask
        arguments: dict[str, object] = {name: each.to(device) for name, each in inputs.items()}
        arguments[self._cache_name] = batch.cache
        output = self.model(**arguments, use_cache=True, logits_to_keep=1)
        batch.cache, batch.lengths = output[self._cache_name], [*map(len, sequences)]
        for state, sequence in zip(states, sequences, strict=True):
            state.tokens = sequence
        self.computed += new * len(states)
        logits: torch.Tensor = output.logits[:, -1]
        return logits


def _set_apart(states: list[_State]) -> None:
    """Move these states' cache rows into a batch of their own, unless they already fill theirs."""
    if states and len(states) < len(states[0].batch.lengths):
        batch = states[0].batch.select([state.row for state in states])
        for row, state in enumerate(states):
            state.batch, state.row = batch, row


class SingleEngine(ForkedEngine):
    """A forked engine that runs one conversation at a time, for caches that cannot be batched."""

    name = "single"
    description = "one conversation at a time continues its own copy of the note's cache"
    most_rows = 1


class StepwiseEngine(ForkedEngine):
    """A forked engine for recurrent layers that continue from a cache only token by token."""

    name = "stepwise"
    description = "each conversation continues a copy of the note's cache, a token at a time"
    most_new_tokens = 1


def engines_with_own_cache(model: PreTrainedModel) -> list[type[ForkedEngine]]:
    """Return the engines to try that use the model's own cache, the fastest first."""
    if model.config.get_text_config(decoder=True).model_type in LOSING_THEIR_STATE:
        return [StepwiseEngine]
    return [ForkedEngine, StepwiseEngine, SingleEngine]
