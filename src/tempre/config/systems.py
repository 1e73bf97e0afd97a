"""The systems of a run: everything that gets a row in the report, on one dataset."""

from typing import Literal

from pydantic import BaseModel

from tempre.config import Config, Enforcement, Prompt, Supervised
from tempre.core.variants import ENFORCED, Weights

Task = Literal["pairs", "links", "mentions"]
"""A system orders the asked pairs, finds CONTAINS links, or finds events and times."""


class System(BaseModel, frozen=True):
    dataset: str
    name: str
    source: Literal["baseline", "prompted", "trained", "imported"]
    task: Task = "pairs"
    file: str | None = None
    """The path of an imported system. Its export states the fields below."""
    prompt: Prompt | None = None
    is_trained: bool = False
    paper_row: int | None = None
    has_scores: bool = False
    """Whether its file gives the relations a score."""

    @property
    def may_tie(self) -> bool:
        """Whether its probabilities are a vote's shares or a file's scores, which may be counts."""
        return self.has_scores or bool(self.prompt and self.prompt.samples > 1)

    def variants(self, enforce: Enforcement) -> list[str]:
        """Return the variants of its answers to pairs that a run scores."""
        weights = self._weights(set(enforce.weights))
        names = ["raw"] if self.source == "baseline" else ["raw", "fallback"]
        if "debiased" in weights:
            names.append("debiased")
        for name, variant in ENFORCED.items():
            if variant.method in enforce.methods and variant.weights in weights:
                names.append(name)
        return names if self.task == "pairs" else []

    def _weights(self, wanted: set[Weights]) -> set[Weights]:
        """Only scored answers, votes, classifiers and files with scores have probabilities."""
        if self.prompt and self.prompt.answers == "score":
            return wanted
        if self.may_tie:  # Such scores are no answers to questions, which could be debiased.
            return (wanted - {"debiased"}) | {"probabilities"}
        if self.is_trained:  # It has learned how common each relation is.
            return {"probabilities" if each == "debiased" else each for each in wanted}
        return {"answers"}


def own_systems(settings: Config, dataset: str) -> list[System]:
    """Return a dataset's baselines, and the systems that the run prompts or trains."""
    systems = [
        System(dataset=dataset, name=name, source="baseline")
        for name in settings.baselines_of(dataset)
    ]
    for name in settings.systems:
        prompt = settings.prompt_of(name)
        systems.append(System(dataset=dataset, name=name, source="prompted", prompt=prompt))
    for name, entry in settings.trained_on(dataset).items():
        systems.append(
            System(
                dataset=dataset,
                name=name,
                source="trained",
                task=_task(entry),
                is_trained=True,
                paper_row=entry.paper_row,
            )
        )
    return systems


def _task(entry: Supervised) -> Task:
    if entry.answers_pairs:
        return "pairs"
    return "mentions" if entry.finds_mentions else "links"
