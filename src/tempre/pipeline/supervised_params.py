"""The inputs and `params` of the rules that train and score supervised systems."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from tempre.backends import weights
from tempre.config import Config, Supervised
from tempre.supervised.chosen_settings import GRID, WEIGHTS

FOLDER = "results/{dataset}/supervised/{system}"
PAPER_SIZES = (50, 75, 175)


class Extraction:
    def __init__(self, settings: Config, base: Path, missing: Sequence[str]) -> None:
        self._settings, self._base = settings, base
        self._trained = [
            (dataset, system)
            for dataset in settings.datasets
            for system in settings.trained_on(dataset)
            if f"{dataset}/{system}" not in missing
        ]
        self._classifiers = [(d, s) for d, s in self._trained if s in settings.classifiers_of(d)]
        self._taggers = [(d, s) for d, s in self._trained if s in settings.taggers_of(d)]
        self._reported = [(d, s) for d, s in self._trained if settings.supervised[s].finds_contains]

    def of_each(self, file: str) -> list[str]:
        """`file` in the folder of each CONTAINS system that the report shows."""
        return _files(self._reported, file)

    @property
    def choices(self) -> list[str]:
        return _files(self._trained, "chosen.json")

    @property
    def classifiers(self) -> list[str]:
        return _files(self._classifiers, "classifier.json")

    @property
    def taggers(self) -> list[str]:
        return _files(self._taggers, "mentions.json")

    @property
    def figures(self) -> list[str]:
        datasets = dict.fromkeys(dataset for dataset, _ in self._reported)
        return [f"{d}/containment/{name}" for d in datasets for name in ("chunk-size", "distance")]

    def source(self, wildcards: Any) -> dict[str, object]:
        return weights.source(self._system(wildcards).checkpoint, self._base)

    def reading(self, wildcards: Any) -> dict[str, object]:
        system = self._system(wildcards)
        keys = system.model_dump(include={"kind", "representation"})
        keys |= {"encoding": system.encoding} if system.answers_pairs else {}
        language = self._settings.datasets[wildcards.dataset].language
        return keys | {"language": language}

    def unlabelled(self, wildcards: Any) -> dict[str, str]:
        file = f"results/{wildcards.dataset}/training/unlabelled.jsonl"
        return {"unlabelled": file} if self._system(wildcards).self_training else {}

    def training(self, wildcards: Any) -> dict[str, object]:
        system = self._system(wildcards)
        keys = system.model_dump(include={"batch_size", "precision", "self_training"})
        keys |= system.model_dump(include={"negatives"}, exclude_defaults=True)
        return self.reading(wildcards) | keys | {"most_epochs": max(system.epochs)}

    def tuning(self, wildcards: Any) -> dict[str, object]:
        within = self._system(wildcards).model_dump(include={"epochs", "beams", "threshold"})
        return self.training(wildcards) | within

    def grid(self, wildcards: Any) -> dict[str, object]:
        system = self._system(wildcards)
        weights = system.model_dump(include={WEIGHTS}, exclude_defaults=True)
        return system.model_dump(include=set(GRID)) | weights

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
        return [f"{FOLDER.format(**wildcards)}/trials/{name}.json" for name in names]

    def of_seeds(self, file: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self._of_seeds(wildcards.dataset, wildcards.system, file)

    def classifier_folders(self, wildcards: Any) -> dict[str, list[str]]:
        """The models of each classifier that is trained on a tagger's dataset."""
        return {
            system: self._of_seeds(dataset, system, "model")
            for dataset, system in self._classifiers
            if dataset == wildcards.dataset
        }

    def classifier_models(self, wildcards: Any) -> list[str]:
        return [*chain.from_iterable(self.classifier_folders(wildcards).values())]

    def paper_rows(self, wildcards: Any) -> dict[str, int]:
        return {n: s.paper_row for n, s in self._settings.supervised.items() if s.paper_row}

    def _of_seeds(self, dataset: str, system: str, file: str) -> list[str]:
        folder, seeds = (
            FOLDER.format(dataset=dataset, system=system),
            self._settings.supervised[system].seeds,
        )
        return [f"{folder}/seed-{seed}/{file}" for seed in range(seeds)]

    def _examples(self, wildcards: Any, size: int) -> str:
        """A classifier of pairs and a tagger learn from the notes themselves."""
        if not self._system(wildcards).finds_contains:
            return f"results/{wildcards.dataset}/training/train.jsonl"
        return f"{FOLDER.format(**wildcards)}/examples/{size}"

    def _system(self, wildcards: Any) -> Supervised:
        return self._settings.supervised[wildcards.system]


def _files(systems: Sequence[tuple[str, str]], file: str) -> list[str]:
    return [
        f"{FOLDER.format(dataset=dataset, system=system)}/{file}" for dataset, system in systems
    ]
