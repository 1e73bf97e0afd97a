"""A result is one variant of a system on one pair set. Which ones a run has, and their files."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tempre.config import Config
from tempre.core.variants import DERIVED, ENFORCED, Weights
from tempre.pipeline import paths


class Result(NamedTuple):
    dataset: str
    system: str
    variant: str
    pairs: str

    @property
    def predictions(self) -> str:
        """Answers serve all pair sets. What is derived from a whole set has a file for each."""
        if self.variant in ("raw", "fallback"):
            return paths.fill(paths.PREDICTIONS, **self._asdict(), on="")
        return self.path(paths.PREDICTIONS)

    @property
    def raw(self) -> str:
        return self.path(paths.RAW_PREDICTIONS)

    @property
    def gold(self) -> str:
        return self.path(paths.GOLD_TABLE)

    @property
    def asked(self) -> str:
        return self.path(paths.ASKED_TABLE)

    @property
    def scores(self) -> str:
        return self.path(paths.SCORES)

    @property
    def basis(self) -> "Result":
        """What an enforced variant was made from."""
        return self._replace(variant=ENFORCED[self.variant].basis)

    @property
    def tables(self) -> dict[str, str]:
        """Those that its scores are made from, apart from the pairs."""
        if self.variant not in ENFORCED:
            return {"predictions": self.predictions}
        return {
            "predictions": self.predictions,
            "before": self.basis.predictions,
            "labellings": self.path(paths.LABELLINGS),
            "solves": self.path(paths.SOLVES),
        }

    def path(self, pattern: str) -> str:
        on = "" if self.pairs == "gold" else f".{self.pairs}"
        return paths.fill(pattern, **self._asdict(), on=on)


def pair_set(on: str) -> str:
    """The pair set that the wildcard `on` stands for."""
    return on.removeprefix(".") or "gold"


def variants(settings: Config, dataset: str, system: str) -> list[str]:
    weights = _weights(settings, dataset, system)
    names = ["raw"]
    if system not in settings.baselines_of(dataset):
        names.append("fallback")
    if "debiased" in weights:
        names.append("debiased")
    for name, variant in ENFORCED.items():
        if variant.method in settings.enforce.methods and variant.weights in weights:
            names.append(name)
    return names


def _weights(settings: Config, dataset: str, system: str) -> set[Weights]:
    """Only scored answers, votes and trained classifiers have probabilities to weigh by."""
    wanted = set(settings.enforce.weights)
    prompt = settings.prompt_of(system)
    if prompt and prompt.answers == "score":
        return wanted
    if settings.is_vote(system):  # Its shares are too coarse to be debiased.
        return (wanted - {"debiased"}) | {"probabilities"}
    if system in settings.classifiers_of(dataset):  # It has learned how common each relation is.
        return {"probabilities" if each == "debiased" else each for each in wanted}
    return {"answers"}


def _as_regex(pattern: str) -> re.Pattern[str]:
    groups = {
        "dataset": "([^/]+)",
        "system": "([^/]+)",
        "variant": f"({'|'.join(['raw', *DERIVED, *ENFORCED])})",
        "on": r"(\.\w+)?",
    }
    return re.compile(paths.fill(pattern.replace(".", r"\."), **groups))


_FILES_OF_A_RESULT = [
    _as_regex(pattern)
    for pattern in (paths.SCORES, paths.PREDICTIONS, paths.LABELLINGS, paths.SOLVES)
]


def results_behind(targets: Iterable[str]) -> Iterator[Result]:
    """A run may name the file of a variant that its config does not list."""
    for target in targets:
        for regex in _FILES_OF_A_RESULT:
            if found := regex.fullmatch(target):
                dataset, system, variant, on = found.groups("")
                yield Result(dataset, system, variant, pair_set(on))
