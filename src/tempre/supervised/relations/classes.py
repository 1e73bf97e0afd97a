"""The classes that a pair can have, their weights in training, and their probabilities as rows."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from tempre.config.supervised import ClassWeights
from tempre.core.documents import Pair
from tempre.core.relations import READINGS, Label, Reading, Relation, meanings
from tempre.core.tables import P_VAGUE, PROBABILITIES

CLASSES: tuple[Reading | None, ...] = (*READINGS.values(), None)
"""The classes that a classifier tells apart, where None stands for a vague pair."""

EXPONENTS: dict[ClassWeights, float] = {"none": 0, "sqrt": 0.5, "balanced": 1}
IMPOSSIBLE = -1e4
"""A logit whose probability is 0. Minus infinity would make the loss NaN."""


class Output(nn.Module):
    """A classifier's last layer, which never predicts a class that training did not show."""

    weights: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, len(CLASSES))
        self.register_buffer("weights", torch.ones(len(CLASSES)))

    def forward(self, pairs: Tensor) -> Tensor:
        scores: Tensor = self.linear(pairs).float()
        return scores.masked_fill(self.weights == 0, IMPOSSIBLE)

    def set_class_weights(self, targets: Tensor, class_weights: ClassWeights) -> None:
        """Set the class weights of the loss from the training targets."""
        self.weights.copy_(weights_of_classes(targets, class_weights))

    def loss(self, scores: Tensor, targets: Tensor) -> Tensor:
        """Return the cross-entropy loss with the class weights."""
        return nn.functional.cross_entropy(scores, targets, self.weights)


def weights_of_classes(targets: Tensor, class_weights: ClassWeights) -> Tensor:
    """Weigh each class by the inverse of its count, or its root. The average pair weighs 1."""
    counts = targets.sum(dim=0)
    weights = torch.where(counts > 0, counts ** -EXPONENTS[class_weights], 0)
    return weights * counts.sum() / (weights * counts).sum()


def targets(pairs: Sequence[Pair]) -> Tensor:
    """Return each pair's gold distribution over the classes. Conflicting labels share equally."""
    rows = []
    for pair in pairs:
        gold = pair.relations or {None}
        rows.append([reading in gold for reading in CLASSES])
    is_gold = torch.tensor(rows)
    return is_gold / is_gold.sum(dim=1, keepdim=True)


def prediction_row(chances: Sequence[float], is_turned: bool) -> dict[str, object]:
    """Turn a pair's class probabilities into a row of predictions, inverted if `is_turned`.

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
