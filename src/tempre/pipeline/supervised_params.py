"""The inputs and `params` of the rules that train and score supervised systems.

The keys that are named here stand in the `params` of stored runs also at their defaults. Leaving
one out, or changing their order, would have those systems trained again.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from tempre.backends import weights
from tempre.config import Config, Supervised
from tempre.config.key_marks import Changes, set_values
from tempre.pipeline import paths
from tempre.pipeline.report_params import SystemOnDataset, files_of
from tempre.supervised.chosen_settings import GRID

PAPER_SIZES = (50, 75, 175)


class SupervisedParams:
    def __init__(self, settings: Config, base: Path, missing: Sequence[str]) -> None:
        self._settings, self._base = settings, base
        self._trained: list[SystemOnDataset] = []
        self._classifiers: list[SystemOnDataset] = []
        self._taggers: list[SystemOnDataset] = []
        self._containment: list[SystemOnDataset] = []
        for dataset in settings.datasets:
            for name, system in settings.trained_on(dataset).items():
                if f"{dataset}/{name}" in missing:
                    continue
                entry = SystemOnDataset(dataset, name)
                self._trained.append(entry)
                if system.answers_pairs:
                    self._classifiers.append(entry)
                elif system.finds_mentions:
                    self._taggers.append(entry)
                else:
                    self._containment.append(entry)

    def of_containment(self, pattern: str) -> list[str]:
        """`pattern` for each system of the report that finds CONTAINS links."""
        return files_of(self._containment, pattern)

    @property
    def choices(self) -> list[str]:
        return files_of(self._trained, paths.CHOSEN_SETTINGS)

    @property
    def classifiers(self) -> list[str]:
        return files_of(self._classifiers, paths.CLASSIFIER_RECORD)

    @property
    def taggers(self) -> list[str]:
        return files_of(self._taggers, paths.TAGGER_SCORES)

    @property
    def figures(self) -> list[str]:
        figures = []
        for dataset in dict.fromkeys(each.dataset for each in self._containment):
            figures += [f"{dataset}/containment/chunk-size", f"{dataset}/containment/distance"]
        return figures

    def source(self, wildcards: Any) -> dict[str, object]:
        return weights.source(self._system(wildcards).checkpoint, self._base)

    def reading(self, wildcards: Any) -> dict[str, object]:
        system = self._system(wildcards)
        keys = system.model_dump(include={"kind", "representation"})
        if system.answers_pairs:
            keys["encoding"] = system.encoding
        keys |= set_values(system, Changes.EVERYTHING)
        return keys | {"language": self._settings.datasets[wildcards.dataset].language}

    def unlabelled(self, wildcards: Any) -> dict[str, str]:
        file = paths.fill(paths.UNLABELLED_NOTES, dataset=wildcards.dataset)
        return {"unlabelled": file} if self._system(wildcards).self_training else {}

    def training(self, wildcards: Any) -> dict[str, object]:
        system = self._system(wildcards)
        keys = system.model_dump(include={"batch_size", "precision", "self_training"})
        keys |= set_values(system, Changes.TRAINING)
        return self.reading(wildcards) | keys | {"most_epochs": max(system.epochs)}

    def tuning(self, wildcards: Any) -> dict[str, object]:
        within = self._system(wildcards).model_dump(include={"epochs", "beams", "threshold"})
        return self.training(wildcards) | within

    def grid(self, wildcards: Any) -> dict[str, object]:
        system = self._system(wildcards)
        return system.model_dump(include=set(GRID)) | set_values(system, Changes.GRID)

    def sizes(self, wildcards: Any) -> list[int]:
        """Those whose reach is reported."""
        system = self._system(wildcards)
        return sorted({*system.chunk_size, *(PAPER_SIZES if system.kind != "pairwise" else ())})

    def trial_examples(self, wildcards: Any) -> str:
        return self._examples(wildcards, self._system(wildcards).trials[wildcards.trial].chunk_size)

    def all_examples(self, wildcards: Any) -> list[str]:
        """In the order of the chunk sizes."""
        return [self._examples(wildcards, size) for size in self._system(wildcards).chunk_size]

    def trials(self, wildcards: Any) -> list[str]:
        """A grid of one point needs none."""
        system = self._system(wildcards)
        names = system.trials if system.has_choices else ()
        return [paths.fill(paths.TRIAL, **wildcards, trial=name) for name in names]

    def of_seeds(self, pattern: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self._of_seeds(wildcards.dataset, wildcards.system, pattern)

    def classifier_folders(self, wildcards: Any) -> dict[str, list[str]]:
        """The models of each classifier that is trained on a tagger's dataset."""
        return {
            system: self._of_seeds(dataset, system, paths.TRAINED_MODEL)
            for dataset, system in self._classifiers
            if dataset == wildcards.dataset
        }

    def classifier_models(self, wildcards: Any) -> list[str]:
        return [*chain.from_iterable(self.classifier_folders(wildcards).values())]

    def paper_rows(self, wildcards: Any) -> dict[str, int]:
        systems = self._settings.supervised.items()
        return {name: system.paper_row for name, system in systems if system.paper_row}

    def _of_seeds(self, dataset: str, system: str, pattern: str) -> list[str]:
        seeds = range(self._settings.supervised[system].seeds)
        return [paths.fill(pattern, dataset=dataset, system=system, seed=seed) for seed in seeds]

    def _examples(self, wildcards: Any, size: int) -> str:
        """A classifier of pairs and a tagger learn from the notes themselves."""
        pattern = paths.EXAMPLES if self._system(wildcards).finds_contains else paths.TRAIN_NOTES
        return paths.fill(pattern, dataset=wildcards.dataset, system=wildcards.system, size=size)

    def _system(self, wildcards: Any) -> Supervised:
        return self._settings.supervised[wildcards.system]
