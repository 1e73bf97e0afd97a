"""An engine turns token sequences into next-token logits, remembering what it can.

The last layer runs for every token, although few logits are read. Leaving that out would save at
most one layer in 30, and need code for each architecture.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import PreTrainedModel

from tempre.errors import TempreError

Tokens = NDArray[np.int64]
NO_TOKENS: Tokens = np.empty(0, dtype=np.int64)


def shared_length(*sequences: Tokens) -> int:
    """Return the length of the prefix that all sequences share."""
    first, length = sequences[0], min(map(len, sequences))
    for other in sequences[1:]:
        differs = first[:length] != other[:length]
        if length and differs[place := differs.argmax()]:
            length = int(place)
    return length


def join(sequence: Tokens, more: Sequence[int]) -> Tokens:
    """Return the token sequence with more tokens appended."""
    return np.concatenate([sequence, np.array(more, dtype=np.int64)])


def is_being_computed(tensor: torch.Tensor) -> bool:
    """Tell whether the tensor's GPU, which runs asynchronously, still has work queued."""
    return tensor.is_cuda and not torch.cuda.current_stream(tensor.device).query()


def require_numbers(values: torch.Tensor) -> None:
    """Raise an error if any value is NaN, as happens after the logits overflow."""
    if values.isnan().any():
        raise TempreError("the model's logits are not finite; try 'dtype: bfloat16' or 'float32'")


def tempered(logits: torch.Tensor, temperature: float) -> Iterator[torch.Tensor]:
    """Yield the temperature-scaled logits in float32, a few rows at a time to save memory."""
    for rows in logits.split(8 if logits.is_cpu else 128):
        yield rows.float() if temperature == 1 else rows.float() / temperature


class Engine(ABC):
    """One way of running a model to get next-token logits for a batch of sequences."""

    name: str
    description: str
    stores_note_once = False
    resumes = False
    """Whether half a reply, given to `start` as the end of its prompt, goes on at no cost."""
    share_of_memory = 1.0
    """How much of the free memory the state of its conversations may fill."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.model = model
        self.computed = 0
        """How many tokens have gone through the model."""
        self.notes: Sequence[Tokens] = ()
        """The prefixes in this batch that later batches may have too, where they are known."""
        self.meanwhile: Iterator[object] = iter(())
        """Small steps of other work, which are taken while a GPU finishes a batch's passes."""

    @abstractmethod
    def start(self, prompts: Sequence[Tokens], opening: Sequence[int]) -> torch.Tensor:
        """Begin a reply to each prompt with `opening`, and return each one's next-token logits."""

    @abstractmethod
    def extend(self, rows: Sequence[int], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        """Add equally many tokens to these rows of the last batch, and return their next logits."""

    def bytes_for_a_token(self) -> dict[torch.device, float]:
        """Return the cache's bytes for a token on each device, judging by the tokens read."""
        return {}

    def lightened(self) -> Self:
        """Return an engine that holds no state yet, and needs less memory at once if it can."""
        return type(self)(self.model)

    def _row(self, values: Tokens) -> torch.Tensor:
        """Convert an array to a tensor on the model's device, as a batch of one row."""
        return torch.as_tensor(values, device=self.model.device)[None]


class CausalEngine(Engine):
    """An engine for decoder-only models, where prompt and reply are one sequence."""

    def start(self, prompts: Sequence[Tokens], opening: Sequence[int]) -> torch.Tensor:
        self._sequences = [join(prompt, opening) for prompt in prompts]
        self._forget_all_but(self._sequences)
        return self._awaited(self._logits(self._sequences))

    def extend(self, rows: Sequence[int], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        self._sequences = [
            join(self._sequences[row], more) for row, more in zip(rows, tokens, strict=True)
        ]
        return self._awaited(self._logits(self._sequences))

    def _awaited(self, logits: torch.Tensor) -> torch.Tensor:
        """Do steps of other work while the GPU computes these logits, and then return them."""
        while is_being_computed(logits) and next(self.meanwhile, None) is not None:
            pass
        return logits

    def _forget_all_but(self, sequences: Sequence[Tokens]) -> None:
        """Free the cached state that none of these sequences can use."""

    @abstractmethod
    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        """Return the next-token logits of each sequence."""


class PlainEngine(CausalEngine):
    """An engine with no cache, which suits any model and is the reference for the others."""

    name = "plain"
    description = "a whole forward pass for every token, the slowest"

    def _logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        self.computed += sum(map(len, sequences))
        outputs = (
            self.model(input_ids=self._row(sequence), use_cache=False, logits_to_keep=1)
            for sequence in sequences
        )
        return torch.stack([output.logits[0, -1] for output in outputs])
