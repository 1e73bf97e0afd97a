"""The classes that a pair can have, their weights in training, and their probabilities as rows."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tempre.config.supervised_config import ClassWeights
from tempre.core.documents import Pair
from tempre.core.relations import READINGS, Label, Reading, Relation, meanings
from tempre.core.tables import P_VAGUE, PROBABILITIES

CLASSES: tuple[Reading | None, ...] = (*READINGS.values(), None)
"""None is vague."""

EXPONENTS: dict[ClassWeights, float] = {"none": 0, "sqrt": 0.5, "balanced": 1}
IMPOSSIBLE = -1e4
"""A score whose probability is 0. Minus infinity would make the loss not a number."""


class Output(nn.Module):
    """The last layer. It never answers with a class that training did not show."""

    weights: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, len(CLASSES))
        self.register_buffer("weights", torch.ones(len(CLASSES)))

    def forward(self, pairs: Tensor) -> Tensor:
        scores: Tensor = self.linear(pairs).float()
        return scores.masked_fill(self.weights == 0, IMPOSSIBLE)

    def weigh(self, targets: Tensor, class_weights: ClassWeights) -> None:
        self.weights.copy_(weights_of_classes(targets, class_weights))

    def loss(self, scores: Tensor, targets: Tensor) -> Tensor:
        return nn.functional.cross_entropy(scores, targets, self.weights)


def weights_of_classes(targets: Tensor, class_weights: ClassWeights) -> Tensor:
    """Weigh each class by the inverse of its count, or its root. The average pair weighs 1."""
    counts = targets.sum(dim=0)
    weights = torch.where(counts > 0, counts ** -EXPONENTS[class_weights], 0)
    return weights * counts.sum() / (weights * counts).sum()


def targets(pairs: Sequence[Pair]) -> Tensor:
    """A row for each pair. Conflicting gold labels share it equally."""
    rows = []
    for pair in pairs:
        gold = pair.relations or {None}
        rows.append([reading in gold for reading in CLASSES])
    is_gold = torch.tensor(rows)
    return is_gold / is_gold.sum(dim=1, keepdim=True)


def prediction_row(chances: Sequence[float], is_turned: bool) -> dict[str, object]:
    """From the probability of each class, for the pair as classified or the other way round.

    The answer is the likeliest relation of the likeliest label, since scores count the labels.
    """
    of_class = {
        reading.inverse if reading and is_turned else reading: chance
        for reading, chance in zip(CLASSES, chances, strict=True)
    }
    by_label: dict[Label | None, list[Reading | None]] = {}
    for reading in CLASSES:
        by_label.setdefault(reading.coarse if reading else None, []).append(reading)
    likeliest = max(by_label.values(), key=lambda classes: sum(map(of_class.__getitem__, classes)))
    answer = max(likeliest, key=of_class.__getitem__)

    of_relation = dict.fromkeys(Relation, 0.0)
    for reading in READINGS.values():
        for relation in meanings(reading):  # An `overlap` speaks for each of its three.
            of_relation[relation] += of_class[reading]
    row: dict[str, object] = {
        PROBABILITIES[relation]: chance for relation, chance in of_relation.items()
    }
    return row | {P_VAGUE: of_class[None], "relations": [answer.value] if answer else []}
