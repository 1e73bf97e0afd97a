"""The systems of a run: everything that gets a row in the report, on one dataset."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import Literal

from pydantic import BaseModel

from tempre.config import BASELINES, Config, Enforcement, Prompt, Supervised
from tempre.config.experiments import ranked
from tempre.core.variants import BOTH_DIRECTIONS, ENFORCED, Weights
from tempre.errors import TempreError

Task = Literal["pairs", "links", "mentions"]
"""A system orders the asked pairs, finds CONTAINS links, or finds events and times."""


class System(BaseModel, frozen=True):
    """One system on one dataset, with what decides which variants and files it has."""

    dataset: str
    name: str
    source: Literal["baseline", "prompted", "trained", "imported", "ensemble"]
    task: Task = "pairs"
    file: str | None = None
    """The path of an imported system. Its export states the fields below."""
    prompt: Prompt | None = None
    is_trained: bool = False
    paper_row: int | None = None
    has_scores: bool = False
    """Whether its file gives the relations a score."""
    has_repeats: bool = False
    """Whether it is also scored with further seeds, or with fewer training notes."""
    has_curve: bool = False
    has_both_directions: bool = False
    """Whether the turned pairs were asked too, although its own answers do not use them."""
    members: tuple[str, ...] = ()
    """The systems whose probabilities an ensemble averages."""

    @property
    def has_probabilities(self) -> bool:
        """Tell whether it gives the relations of a pair probabilities."""
        is_scored = self.prompt and self.prompt.answers == "score"
        return self.task == "pairs" and bool(is_scored or self.may_tie or self.is_trained)

    @property
    def may_tie(self) -> bool:
        """Tell whether its probabilities are a vote's shares or a file's scores, which can tie."""
        return self.has_scores or bool(self.prompt and self.prompt.samples > 1)

    def variants(self, enforce: Enforcement) -> list[str]:
        """Return the variants of its answers to pairs that a run scores."""
        weights = self._weights(set(enforce.weights))
        names = ["raw"] if self.source == "baseline" else ["raw", "fallback"]
        if self.has_both_directions:
            names.append(BOTH_DIRECTIONS)
        if "debiased" in weights:
            names.append("debiased")
        for name, variant in ENFORCED.items():
            if variant.method in enforce.methods and variant.weights in weights:
                names.append(name)
        return names if self.task == "pairs" else []

    def _weights(self, wanted: set[Weights]) -> set[Weights]:
        """Return the kinds of weights with which it is enforced, given those that are wanted.

        Only scored answers, votes, classifiers and files with scores have probabilities.
        """
        is_scored = self.prompt and self.prompt.answers == "score"
        if is_scored and not (self.prompt and self.prompt.traits.is_two_way):
            return wanted
        if self.may_tie:  # Such scores are no answers to questions, which could be debiased.
            return (wanted - {"debiased"}) | {"probabilities"}
        if self.is_trained or is_scored:  # Training, or the two directions, remove the bias.
            return {"probabilities" if each == "debiased" else each for each in wanted}
        return {"answers"}


def own_systems(settings: Config, dataset: str) -> list[System]:
    """Return a dataset's baselines, and the systems that the run prompts or trains."""
    systems = [System(dataset=dataset, name=name, source="baseline") for name in BASELINES]
    for name in settings.systems:
        prompt = settings.prompt_of(name)
        systems.append(
            System(
                dataset=dataset,
                name=name,
                source="prompted",
                prompt=prompt,
                has_both_directions=bool(
                    prompt and prompt.symmetry and not prompt.traits.is_two_way
                ),
            )
        )
    for each in ranked(settings, dataset):
        systems.append(
            System(
                dataset=dataset,
                name=each.name,
                source="trained",
                task=_task(each.entry),
                is_trained=True,
                paper_row=each.entry.paper_row,
                has_repeats=bool(each.repeats),
                has_curve=any(repeat.notes for repeat in each.repeats),
            )
        )
    return systems


def ensembles_of(settings: Config, systems: Sequence[System]) -> Iterator[System]:
    """Yield each of the config's ensembles for each dataset that has all its members."""
    known = {(each.dataset, each.name): each for each in systems}
    for name, members in settings.ensembles.items():
        datasets = [d for d in settings.datasets if all((d, each) in known for each in members)]
        if not datasets:
            able = ", ".join({each.name: None for each in systems if each.has_probabilities})
            raise TempreError(
                f"ensembles.{name}: no dataset has all of {', '.join(members)}. The systems with "
                f"probabilities are: {able or 'none'}"
            )
        for dataset in datasets:
            own = [known[dataset, member] for member in members]
            for member in filterfalse(lambda each: each.has_probabilities, own):
                raise TempreError(
                    f"ensembles.{name}: '{member.name}' gives pairs no probabilities. Only "
                    "classifiers, scored answers, votes and files with scores do"
                )
            is_trained = any(each.is_trained for each in own)
            yield System(
                dataset=dataset,
                name=name,
                source="ensemble",
                is_trained=is_trained,
                has_scores=not is_trained,
                members=tuple(members),
            )


def _task(entry: Supervised) -> Task:
    """Return whether a trained system orders pairs, finds mentions or finds CONTAINS links."""
    if entry.answers_pairs:
        return "pairs"
    return "mentions" if entry.finds_mentions else "links"
