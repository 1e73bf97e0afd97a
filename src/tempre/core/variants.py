"""The names of a system's variants, and what each is made from."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, get_args

from tempre.config import Config, Method, Weights

ENDINGS: dict[Weights, str] = {
    "answers": "",
    "probabilities": "-probabilities",
    "debiased": "-debiased",
}
"""Of a variant's name, after its method."""
DERIVED = ("fallback", "debiased")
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


ENFORCED = {
    variant.name: variant
    for weights, method in product(get_args(Weights), get_args(Method))
    for variant in [Variant(method, weights)]
}


def variants(settings: Config, dataset: str, system: str) -> list[str]:
    weights = _weights(settings, dataset, system)
    return [
        "raw",
        *["fallback"] * (system not in settings.floors_of(dataset)),
        *["debiased"] * ("debiased" in weights),
        *(
            name
            for name, variant in ENFORCED.items()
            if variant.method in settings.enforce.methods and variant.weights in weights
        ),
    ]


def _weights(settings: Config, dataset: str, system: str) -> set[Weights]:
    """Only scored answers, votes and trained classifiers have probabilities to weigh by."""
    prompt = settings.prompt_of(system)
    if prompt and prompt.answers == "score":
        return {*settings.enforce.weights}
    if settings.is_vote(system):  # Its shares are too coarse to be debiased.
        return (
            {"probabilities", "answers"}
            if "answers" in settings.enforce.weights
            else {"probabilities"}
        )
    if system in settings.classifiers_of(dataset):  # It has learned how common each relation is.
        return {
            "probabilities" if each == "debiased" else each for each in settings.enforce.weights
        }
    return {"answers"}


def suffix(pairs: str) -> str:
    """Follows a variant's name in the paths of a pair set. Gold has none."""
    return "" if pairs == "gold" else f".{pairs}"


def pair_set(suffix: str) -> str:
    return suffix.removeprefix(".") or "gold"


def predictions_file(dataset: str, system: str, variant: str, on: str = "") -> str:
    """Answers serve all pair sets. What is derived from a whole set has a file for each."""
    on = "" if variant in ("raw", "fallback") else on
    return f"results/{dataset}/predictions/{system}/{variant}{on}.parquet"


class Result(NamedTuple):
    """One variant of a system on one pair set, with its files."""

    dataset: str
    system: str
    variant: str
    pairs: str

    @property
    def predictions(self) -> str:
        return predictions_file(self.dataset, self.system, self.variant, suffix(self.pairs))

    @property
    def raw(self) -> str:
        return predictions_file(self.dataset, self.system, "raw")

    @property
    def gold(self) -> str:
        return f"results/{self.dataset}/pairs/gold.parquet"

    @property
    def asked(self) -> str:
        return f"results/{self.dataset}/pairs/asked.parquet"

    @property
    def scores(self) -> str:
        return f"results/{self.dataset}/scores/{self._name}.json"

    @property
    def basis(self) -> "Result":
        """What an enforced variant was made from."""
        return self._replace(variant=ENFORCED[self.variant].basis)

    @property
    def tables(self) -> dict[str, str]:
        """Those that its scores are made from, apart from the pairs."""
        if self.variant not in ENFORCED:
            return {"predictions": self.predictions}
        folder = f"results/{self.dataset}/enforcement/{self._name}"
        return {
            "predictions": self.predictions,
            "before": self.basis.predictions,
            "labellings": f"{folder}/labellings.parquet",
            "solves": f"{folder}/solves.parquet",
        }

    @property
    def _name(self) -> str:
        return f"{self.system}/{self.variant}{suffix(self.pairs)}"


_FILE_OF_A_RESULT = re.compile(
    r"results/([^/]+)/(?:scores|predictions|enforcement)/([^/]+)/"
    rf"({'|'.join(['raw', *DERIVED, *ENFORCED])})(\.\w+)?(?:\.json|\.parquet|/.+)"
)


def results_behind(paths: Iterable[str]) -> Iterator[Result]:
    """A run may name the file of a variant that its config does not list."""
    for found in filter(None, map(_FILE_OF_A_RESULT.fullmatch, paths)):
        dataset, system, variant, on = found.groups("")
        yield Result(dataset, system, variant, pair_set(on))
