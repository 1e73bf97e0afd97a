"""An engine turns token sequences into next-token logits, remembering what it can.

The last layer runs for every token, although few logits are read. Leaving that out would save at
most one layer in 30, and need code for each architecture.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import PreTrainedModel

from tempre.errors import TempreError

Tokens = NDArray[np.int64]


def shared_length(*sequences: Tokens) -> int:
    """The length of the prefix that all sequences share."""
    first, length = sequences[0], min(map(len, sequences))
    for other in sequences[1:]:
        differences = np.flatnonzero(first[:length] != other[:length])
        length = int(differences[0]) if len(differences) else length
    return length


def join(sequence: Tokens, more: Sequence[int]) -> Tokens:
    return np.concatenate([sequence, np.array(more, dtype=np.int64)])


def finite(logits: torch.Tensor) -> torch.Tensor:
    if not logits.amax(-1).isfinite().all():
        raise TempreError("the model's logits are not finite; try 'dtype: bfloat16' or 'float32'")
    return logits.float()


class Engine(ABC):
    name: str
    description: str
    stores_note_once = False
    resumes = False
    """Whether half a reply, given to `start` as the end of its prompt, goes on at no cost."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.model = model
        self.computed = 0
        """Tokens that went through the model."""
        self.prefix: Tokens = np.empty(0, dtype=np.int64)
        """Where it is known, the prefix of this batch that later batches will have too."""

    @abstractmethod
    def start(self, prompts: Sequence[Tokens], opening: Sequence[int]) -> torch.Tensor:
        """Begin a reply to each prompt with `opening`. Returns one row of logits each."""

    @abstractmethod
    def extend(self, rows: Sequence[int], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        """Go on with these rows of the last result, adding equally many tokens to each."""

    def lightened(self) -> Self:
        """Return an engine that holds no state yet, and needs less memory at once if it can."""
        return type(self)(self.model)

    def _row(self, values: Tokens) -> torch.Tensor:
        return torch.as_tensor(values, device=self.model.device)[None]


class CausalEngine(Engine):
    """For decoder-only models, where prompt and reply are one sequence."""

    def start(self, prompts: Sequence[Tokens], opening: Sequence[int]) -> torch.Tensor:
        self._sequences = [join(prompt, opening) for prompt in prompts]
        self._forget_all_but(self._sequences)
        return self._logits(self._sequences)

    def extend(self, rows: Sequence[int], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        self._sequences = [
            join(self._sequences[row], more) for row, more in zip(rows, tokens, strict=True)
        ]
        return self._logits(self._sequences)

    def _forget_all_but(self, sequences: Sequence[Tokens]) -> None:
        """Free the state that none of these sequences can use."""

    @abstractmethod
    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor: ...


class PlainEngine(CausalEngine):
    """A whole forward pass for every token: right for any model, and the measure of the others."""

    name = "plain"
    description = "a whole forward pass for every token, the slowest"

    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        self.computed += sum(map(len, sequences))
        outputs = (
            self.model(input_ids=self._row(sequence), use_cache=False, logits_to_keep=1)
            for sequence in sequences
        )
        return torch.stack([output.logits[0, -1] for output in outputs])
