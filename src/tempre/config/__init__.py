"""The typed config: the whole of it here, and each section in a module of its own.

A key is one field, as `key_marks.py` explains. `make docs` writes `docs/config.md` from the
fields and their docstrings. Where a default stands for something else, the docstring ends in
`Default: ...`.
"""

from collections import Counter
from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from tempre.config.dataset import Dataset as Dataset
from tempre.config.dataset import absolute as absolute
from tempre.config.enforce import Enforcement as Enforcement
from tempre.config.learned_prompt import with_prompts
from tempre.config.model import Model as Model
from tempre.config.prompt import Prompt as Prompt
from tempre.config.report import Report as Report
from tempre.config.reserved_names import BASELINES as BASELINES
from tempre.config.reserved_names import (
    DICTIONARY,
    ENSEMBLE,
    FIXED_BASELINES,
    NEAREST_TIME,
    ORACLE,
    Name,
)
from tempre.config.reserved_names import GOLD as GOLD
from tempre.config.supervised import MOST_TRIALS
from tempre.config.supervised import Supervised as Supervised
from tempre.core.system_names import model_and_prompt, system_name
from tempre.util.validation import Strict, unknown_word


class Config(Strict):
    datasets: Annotated[dict[Name, Dataset], Field(min_length=1)]
    """The [corpora](#datasets), and the pairs that are asked."""
    models: dict[Name, Model] = {}
    """The [language models](#models) that are prompted."""
    prompts: dict[Name, Prompt] = {
        "batchqa": Prompt(strategy="batchqa"),
        "cot": Prompt(strategy="cot"),
    }
    """[What they are asked](#prompts). Default: `batchqa` and `cot`."""
    enforce: Enforcement = Enforcement()
    """How predictions are [made consistent](#enforce)."""
    supervised: dict[Name, Supervised] = {}
    """The [systems that are trained](#supervised)."""
    ensembles: dict[Name, Annotated[list[str], Field(min_length=2)]] = {}
    """Systems whose [probabilities are averaged](experiments.md#seeds-and-ensembles), as in
    `{both: [minilm, llama+choice]}`."""
    report: Report = Report()
    """What the [report](#report) shows and tests."""

    @field_validator("datasets", "models", "prompts", "supervised", "ensembles", mode="before")
    @classmethod
    def _without_false(cls, named: object) -> object:
        """Drop each entry that is `false`, so that a later file can remove an earlier one's."""
        return (
            {k: v for k, v in named.items() if v is not False} if isinstance(named, dict) else named
        )

    @field_validator("supervised", mode="before")
    @classmethod
    def _with_their_prompts(cls, systems: object, info: ValidationInfo) -> object:
        """Replace the name of a trained system's prompt with that prompt's keys."""
        return with_prompts(systems, info.data.get("prompts"))

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        """Refuse a reserved dataset name, and a model that has no prompt or an unknown one."""
        for name in self.datasets:
            if name.lower() in ("report", "models", "journal"):
                raise ValueError(f"rename the dataset '{name}': results/{name} has another use")
        if self.models and not self.prompts:
            raise ValueError(
                "'prompts' is empty, so no model would be asked anything; add a prompt"
            )
        for name, model in self.models.items():
            for prompt in set(model.prompts or []) - self.prompts.keys():
                problem = unknown_word("prompt", prompt, self.prompts)
                raise ValueError(f"models.{name}.prompts: {problem}")
        return self

    @model_validator(mode="after")
    def _samples_can_differ(self) -> Self:
        """Refuse a vote whose samples would all be the same."""
        for name, prompt in map(model_and_prompt, self.systems):
            options = self.models[name].request_options
            is_fixed = options.get("seed") is not None or options.get("temperature") == 0
            if is_fixed and self.prompts[prompt].samples > 1:
                raise ValueError(
                    f"models.{name}.request_options: a fixed 'seed' or a 'temperature' of 0 would "
                    f"make all samples of '{prompt}' the same"
                )
        return self

    @model_validator(mode="after")
    def _is_trainable(self) -> Self:
        """Refuse a trained system with a reserved name, no training notes or too many trainings."""
        for name, system in self.supervised.items():
            taken = [*(BASELINES if system.answers_pairs else FIXED_BASELINES), NEAREST_TIME]
            if system.finds_mentions:
                taken += [DICTIONARY, GOLD]
            if name.lower() in taken or name.lower().startswith(f"{ORACLE}-"):
                raise ValueError(f"rename supervised.{name}: the report uses that name")
            for key in ("datasets", "train_on"):
                for unknown in set(getattr(system, key) or []) - self.datasets.keys():
                    problem = unknown_word("dataset", unknown, self.datasets)
                    raise ValueError(f"supervised.{name}.{key}: {problem}")
            if system.learning_curve and not system.answers_pairs:
                raise ValueError(
                    f"supervised.{name}: 'learning_curve' is not for {system.kind}, but only for "
                    "systems that order pairs; remove it"
                )
        for dataset in self.datasets:
            for name, system in self.scored_on(dataset).items():
                points = 1 + len(system.learning_curve or [])
                if (self.folds_of(name, dataset) or 1) * system.seeds * points > MOST_TRIALS:
                    raise ValueError(
                        f"supervised.{name}: its folds, seeds and learning curve are over the "
                        f"limit of {MOST_TRIALS} trainings for '{dataset}'; ask for fewer"
                    )
                for source in system.train_on or [dataset]:
                    if obstacle := self._obstacle(system, source, is_scored=source == dataset):
                        raise ValueError(f"datasets.{source}: to train '{name}', {obstacle}")
        return self

    def _obstacle(self, system: Supervised, source: str, is_scored: bool) -> str | None:
        """Tell why a system cannot learn from a dataset."""
        dataset = self.datasets[source]
        if system.self_training and (dataset.folds or system.train_on):
            return "leave out its 'self_training', which works with neither 'folds' nor 'train_on'"
        if dataset.folds or not (dataset.split or is_scored):
            return None
        problem = dataset.obstacle_to_training(bool(system.self_training))
        return problem if dataset.split else f"{problem}, or give it 'folds'"

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        """Refuse two systems of one name, since two rules would write the same predictions."""
        of_seeds = [name + ENSEMBLE for name, each in self.supervised.items() if each.seeds > 1]
        for name, count in Counter([*self.supervised, *of_seeds, *self.ensembles]).items():
            if count > 1:
                raise ValueError(f"'{name}' names two systems; rename one of them")
        for title, dataset in self.datasets.items():
            for name in dataset.predictions:
                entry = self.supervised.get(name)
                is_trained = entry and (entry.answers_pairs or name in self.scored_on(title))
                if is_trained or name in of_seeds:
                    raise ValueError(
                        f"'{name}' names both predictions and a trained system; rename one of them"
                    )
                if name in self.ensembles:
                    raise ValueError(
                        f"'{name}' names both predictions and an ensemble; rename one of them"
                    )
        for name in self.ensembles:
            if name.lower() in (*BASELINES, GOLD):
                raise ValueError(f"rename ensembles.{name}: the report uses that name")
        return self

    @model_validator(mode="after")
    def _has_examples(self) -> Self:
        """Refuse a prompt with examples if a dataset has no training notes to take them from."""
        for name, prompt in self.prompts_in_use.items():
            for title, dataset in self.datasets.items() if prompt.examples else ():
                if problem := dataset.obstacle_to_training(self_training=False):
                    raise ValueError(f"datasets.{title}: for the examples of '{name}', {problem}")
        return self

    @property
    def prompts_in_use(self) -> dict[str, Prompt]:
        """Return the prompts that at least one model is asked."""
        names = {model_and_prompt(system)[1] for system in self.systems}
        return {name: prompt for name, prompt in self.prompts.items() if name in names}

    def prompt_of(self, system: str) -> Prompt | None:
        """Return a system's prompt, or None for a system that is not prompted."""
        return self.prompts.get(model_and_prompt(system)[1])

    def scored_on(self, dataset: str) -> dict[str, Supervised]:
        """Return the trained systems that are scored on a dataset."""
        systems = self.supervised.items()
        return {name: each for name, each in systems if dataset in (each.datasets or [dataset])}

    def folds_of(self, system: str, dataset: str) -> int | None:
        """Return the number of folds in which a system is cross-validated on a dataset, if any.

        A system that learns only from other datasets needs none.
        """
        learns_from_it = dataset in (self.supervised[system].train_on or [dataset])
        return self.datasets[dataset].folds if learns_from_it else None

    def finds_contains_in(self, dataset: str) -> bool:
        """Tell whether any trained system looks for CONTAINS links in this dataset."""
        return any(each.finds_contains for each in self.scored_on(dataset).values())

    @property
    def systems(self) -> list[str]:
        """Return the name of each prompted system, which is `{model}+{prompt}`."""
        return [
            system_name(name, prompt)
            for name, model in self.models.items()
            for prompt in self.prompts
            if prompt in (model.prompts or self.prompts)
        ]
