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
"""The suffix that each kind of weights adds to a variant's name, after its method."""
BOTH_DIRECTIONS = "both-directions"
"""The variant that joins the answers about a pair with those about the turned pair."""
DERIVED = ("fallback", BOTH_DIRECTIONS, "debiased")
"""The variants that follow from a system's answers without a solver."""


@dataclass(frozen=True)
class Variant:
    """A kind of enforced predictions, given by its enforcement method and its weights."""

    method: Method
    weights: Weights

    @property
    def name(self) -> str:
        """Return the variant's name, such as `ilp` or `ilp-probabilities`."""
        return self.method + ENDINGS[self.weights]

    @property
    def control(self) -> str:
        """Return the name of the variant with the same weights and without transitivity."""
        return Variant("unique", self.weights).name

    @property
    def basis(self) -> str:
        """Return the name of the unenforced variant that this one is made from."""
        return "debiased" if self.weights == "debiased" else "raw"


_VARIANTS = [
    Variant(method, weights) for weights, method in product(get_args(Weights), get_args(Method))
]
ENFORCED = {variant.name: variant for variant in _VARIANTS}
