"""What the two classifiers share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from torch import Tensor, nn

from tempre.core.documents import Document, Pair
from tempre.supervised.relations.relation_classes import targets
from tempre.supervised.trainable_model import Batch, Headed


class WithPairs(Protocol):
    @property
    def pairs(self) -> Sequence[Pair]: ...


E = TypeVar("E", bound=WithPairs)


class Network(nn.Module):
    """An `encoder` under a `head`, whose last layer is `output`."""

    accepts_loss_kwargs = False  # Or the Trainer would add its own to the inputs.

    def __init__(self, encoder: Any, head: Any) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def scores(self, **inputs: Tensor) -> Tensor:
        """A row for each pair of the batch, and a column for each class."""
        raise NotImplementedError

    def forward(self, labels: Tensor, **inputs: Tensor) -> Batch:
        return {"loss": self.head.output.loss(self.scores(**inputs), labels)}


class PairClassifier(Headed[E]):
    @abstractmethod
    def examples(self, document: Document, pairs: Sequence[Pair], size: int) -> list[E]:
        """They hold the `pairs` in the same order. Each pair is `in_reading_order`."""

    def labels(self, examples: Sequence[E]) -> Tensor:
        return targets([pair for example in examples for pair in example.pairs])


def in_reading_order(pair: Pair) -> Pair:
    """A classifier sees each pair in one direction, so the direction asked gives nothing away."""
    first, second = sorted(pair[:2], key=lambda mention: (mention.start, -mention.end, mention.id))
    if first == pair.source:
        return pair
    return Pair(first, second, frozenset(relation.inverse for relation in pair.relations))
