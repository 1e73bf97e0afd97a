"""What the classifiers of pairs share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from torch import Tensor, nn

from tempre.config.supervised import ClassWeights
from tempre.core.documents import Document, Pair
from tempre.supervised.relations.classes import targets
from tempre.supervised.trainable_model import Batch, EncoderWithHead, TrainableModel


class WithPairs(Protocol):
    """An example that holds the pairs to classify."""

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
        """Return logits, with a row for each pair of the batch and a column for each class."""
        raise NotImplementedError

    def forward(self, labels: Tensor, **inputs: Tensor) -> Batch:
        return {"loss": self.head.output.loss(self.scores(**inputs), labels)}


class PairClassifier(TrainableModel[E]):
    """A model that classifies pairs of mentions. Its `network` has `scores`, like `Network`."""

    @abstractmethod
    def examples(self, document: Document, pairs: Sequence[Pair], size: int) -> list[E]:
        """Return examples that hold a note's `pairs` in the given order.

        Each pair must be `in_reading_order`.
        """

    def training_examples(self, document: Document, pairs: Sequence[Pair], size: int) -> list[E]:
        """Return the examples to learn from, which may reorder the pairs or leave some out."""
        return self.examples(document, pairs, size)

    @abstractmethod
    def set_class_weights(self, targets: Tensor, class_weights: ClassWeights) -> None:
        """Set the class weights of the loss from the training targets."""

    def labels(self, examples: Sequence[E]) -> Tensor:
        return targets([pair for example in examples for pair in example.pairs])


class EncoderClassifier(PairClassifier[E], EncoderWithHead[E]):
    """A classifier of pairs that consists of a fine-tuned encoder and a head."""

    def set_class_weights(self, targets: Tensor, class_weights: ClassWeights) -> None:
        self.network.head.output.set_class_weights(targets, class_weights)


def in_reading_order(pair: Pair) -> Pair:
    """Return the pair with its earlier mention first, inverting its relations if it is swapped.

    A classifier sees each pair in one direction, so the direction asked gives nothing away.
    """
    first, second = sorted(pair[:2], key=lambda mention: (mention.start, -mention.end, mention.id))
    if first == pair.source:
        return pair
    return Pair(first, second, frozenset(relation.inverse for relation in pair.relations))
