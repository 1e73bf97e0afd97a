"""The middle path: each conversation continues its own copy of the note's cache."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from inspect import signature

import numpy as np
import torch
from transformers import Cache, PreTrainedModel

from tempre.backends.transformers.engine import CausalEngine, Tokens, shared_length
from tempre.backends.transformers.transformers_versions import cache_name

LOSING_THEIR_STATE = {"falcon_mamba", "jamba", "mamba", "zamba"}
"""Their scan begins anew when several tokens follow the cache. In 16 bits, the check against a
plain pass can take that for rounding."""


@dataclass(eq=False)
class _State:
    tokens: Tokens = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    cache: Cache | None = None

    def leads_to(self, sequence: Tokens) -> bool:
        return shared_length(self.tokens, sequence[:-1]) == len(self.tokens)


class ForkedEngine(CausalEngine):
    """Uses the model's own cache and attention, so it suits recurrent and hybrid layers too.

    Such a cache cannot be cut back, so a state is of use only to a sequence that extends it.
    """

    name = "forked"
    description = "each conversation continues its own copy of the note's cache"

    def __init__(self, model: PreTrainedModel) -> None:
        super().__init__(model)
        self._cache_name = cache_name(model)
        self._takes_positions = "position_ids" in signature(model.forward).parameters
        self._note = _State()
        self._shared = _State()
        """The note and whatever else the last batch had in common."""
        self._states: list[_State] = []

    def _forget_all_but(self, sequences: Sequence[Tokens]) -> None:
        useful = [state for state in self._states if any(map(state.leads_to, sequences))]
        self._states = useful[: len(sequences)]
        if all(self._has_state_for(sequence) for sequence in sequences):
            return
        shared = sequences[0][: shared_length(*(sequence[:-1] for sequence in sequences))]
        note = self.prefix[: shared_length(self.prefix, shared)]
        if not np.array_equal(note, self._note.tokens):
            self._note = self._shared = self._continued(_State(), note)
        # A state that serves most of the new prefix is kept as it is, for later batches too.
        serves_all = all(map(self._shared.leads_to, sequences))
        if not serves_all or 2 * len(self._shared.tokens) < len(shared):
            self._shared = self._continued(self._note, shared)

    def _has_state_for(self, sequence: Tokens) -> bool:
        return any(state.leads_to(sequence) for state in self._states)

    def _continued(self, state: _State, sequence: Tokens) -> _State:
        if len(sequence) > len(state.tokens):
            state = deepcopy(state)
            self._advance(state, sequence)
        return state

    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        return torch.stack(
            [self._advance(self._state_for(sequence), sequence) for sequence in sequences]
        )

    def _state_for(self, sequence: Tokens) -> _State:
        usable = [state for state in self._states if state.leads_to(sequence)]
        if usable:
            return max(usable, key=lambda state: len(state.tokens))
        self._states.append(deepcopy(self._shared) if self._shared.leads_to(sequence) else _State())
        return self._states[-1]

    def _advance(self, state: _State, sequence: Tokens) -> torch.Tensor:
        new = sequence[len(state.tokens) :]
        inputs: dict[str, object] = {"input_ids": self._row(new), self._cache_name: state.cache}
        if self._takes_positions:  # Bamba would count from 0 again.
            inputs["position_ids"] = self._row(np.arange(len(state.tokens), len(sequence)))
        output = self.model(**inputs, use_cache=True, logits_to_keep=1)
        state.tokens, state.cache = sequence, output[self._cache_name]
        self.computed += len(new)
        logits: torch.Tensor = output.logits[0, -1]
        return logits


class StepwiseEngine(ForkedEngine):
    """For recurrent layers that go on from their cache only with one token at a time."""

    name = "stepwise"
    description = "each conversation continues a copy of the note's cache, a token at a time"

    def _advance(self, state: _State, sequence: Tokens) -> torch.Tensor:
        if state.cache is not None:
            for length in range(len(state.tokens) + 1, len(sequence)):
                super()._advance(state, sequence[:length])
        return super()._advance(state, sequence)


def engines_with_own_cache(model: PreTrainedModel) -> list[type[ForkedEngine]]:
    """The fastest first."""
    if model.config.get_text_config(decoder=True).model_type in LOSING_THEIR_STATE:
        return [StepwiseEngine]
    return [ForkedEngine, StepwiseEngine]
