"""The names of a system's variants, and what each is made from."""

from dataclasses import dataclass
from itertools import product
from typing import Literal, get_args

Method = Literal["unique", "ilp", "timeline"]
Weights = Literal["answers", "probabilities", "debiased"]

ENDINGS: dict[Weights, str] = {
    "answers": "",
    "probabilities": "-probabilities",
    "debiased": "-debiased",
}
"""Of a variant's name, after its method."""
BOTH_DIRECTIONS = "both-directions"
"""The variant that joins the answers about a pair with those about the turned pair."""
DERIVED = ("fallback", BOTH_DIRECTIONS, "debiased")
"""The variants that follow from a system's answers without a solver."""


@dataclass(frozen=True)
class Variant:
    """Predictions after enforcement."""

    method: Method
    weights: Weights

    @property
    def name(self) -> str:
        return self.method + ENDINGS[self.weights]

    @property
    def control(self) -> str:
        """The variant with the same weights and without transitivity."""
        return Variant("unique", self.weights).name

    @property
    def basis(self) -> str:
        return "debiased" if self.weights == "debiased" else "raw"


_VARIANTS = [
    Variant(method, weights) for weights, method in product(get_args(Weights), get_args(Method))
]
ENFORCED = {variant.name: variant for variant in _VARIANTS}
