"""What the models that find CONTAINS links share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from tempre.config.supervised import Decoding
from tempre.supervised.containment.representations import Decoded, Example
from tempre.supervised.trainable_model import Batch, TrainableModel


class ContainmentModel(TrainableModel[Example]):
    """A model that finds CONTAINS links."""

    def inputs(self, examples: Sequence[Example]) -> Batch:
        return self.reader.encode([example.input for example in examples])

    def length(self, example: Example) -> int:
        return self.reader.length(example.input)

    @abstractmethod
    def find_containers(
        self, examples: Sequence[Example], inputs: Batch, decoding: Decoding
    ) -> list[Decoded]:
        """Predict the CONTAINS links of each example in a batch."""


def pick(scores: Tensor, none: Tensor, threshold: float | None) -> tuple[Any, Any]:
    """Return the chosen column of each row of logits, and its probability, as two lists.

    `none` marks the column for no link. With a `threshold`, the likeliest link is chosen if and
    only if its probability reaches it.
    """
    chances = scores.softmax(dim=-1)
    if threshold is not None:
        is_sure = chances.masked_fill(none, 0).amax(dim=-1, keepdim=True) >= threshold
        chances = chances.masked_fill(none == is_sure, -1)
    probabilities, answers = chances.max(dim=-1)
    return answers.tolist(), probabilities.tolist()
