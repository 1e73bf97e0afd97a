"""A run's config as it was at the start, and the part of it that one job's wildcards name.

A cluster job reads the Snakefile again, days later and in another folder. It must see neither an
edit to the config in the meantime, nor relative paths from where it happens to start.
"""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from tempre.config import Config, Dataset, Model, Prompt, Supervised
from tempre.config.systems import System, own_systems
from tempre.core.system_names import model_and_prompt, system_name
from tempre.corpora.downloads import download_folder
from tempre.pipeline import paths
from tempre.util.digests import digest
from tempre.util.files import read_json, write_json

VARIABLE = "TEMPRE_RUN"


class Run(BaseModel):
    config: Config
    systems: list[System]
    base: Path = Path()
    """Relative paths start where the command was typed, and not at `--directory`."""

    @classmethod
    def of(cls, config: Config, base: Path) -> Self:
        systems = []
        for name, dataset in config.datasets.items():
            systems += own_systems(config, name)
            if dataset.predictions:
                # It loads pandas.
                from tempre.interchange.given_predictions import imported_systems

                systems += imported_systems(config, name, base)
        return cls(config=config, systems=systems, base=base)

    @classmethod
    def frozen(cls) -> Self:
        """Return the run that started this process."""
        return cls.model_validate(read_json(os.environ[VARIABLE]))

    def freeze(self) -> None:
        """Store the run for all processes that this one starts."""
        content = self.model_dump(mode="json", exclude_unset=True)
        path = Path(paths.RUN_FILES, f"{digest(content)[:20]}.json").absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(content, path)
        os.environ[VARIABLE] = str(path)

    def without_base(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True, exclude={"base"})

    @cached_property
    def by_name(self) -> dict[tuple[str, str], System]:
        return {(each.dataset, each.name): each for each in self.systems}


class Job:
    """The entries of the config that a job's wildcards name. One that is gone raises KeyError."""

    def __init__(self, run: Run, wildcards: Mapping[str, str]) -> None:
        self.run, self.config, self.base = run, run.config, run.base
        self.wildcards = dict(wildcards.items())
        self.names = dict(self.wildcards)
        """The wildcards, with a prompted system named both as a whole and by its parts."""
        if "model" in self.names and "prompt" in self.names:
            self.names["system"] = system_name(self.names["model"], self.names["prompt"])
        elif self.names.get("system") in self.config.systems:
            self.names["model"], self.names["prompt"] = model_and_prompt(self.names["system"])

    def path(self, pattern: str, **more: object) -> str:
        return paths.fill(pattern, **self.names | more)

    def of_seeds(self, pattern: str, system: str) -> list[str]:
        seeds = range(self.config.supervised[system].seeds)
        return [self.path(pattern, system=system, seed=seed) for seed in seeds]

    @property
    def dataset(self) -> Dataset:
        return self.config.datasets[self.names["dataset"]]

    @property
    def corpus(self) -> Path:
        """The dataset's own files, or the folder into which it is downloaded."""
        path = self.dataset.path
        return self.dataset.locate(path, self.base) if path else Path(download_folder(self.dataset))

    @property
    def model(self) -> Model:
        return self.config.models[self.names["model"]]

    @property
    def prompt(self) -> Prompt:
        return self.config.prompts[self.names["prompt"]]

    @property
    def trained(self) -> Supervised:
        return self.config.supervised[self.names["system"]]

    @property
    def training_notes(self) -> dict[str, str]:
        """The file of each part of the notes from which the trained system learns."""
        parts = {"train": paths.TRAIN_NOTES, "dev": paths.DEV_NOTES}
        if self.trained.self_training:
            parts["unlabelled"] = paths.UNLABELLED_NOTES
        return {part: self.path(pattern) for part, pattern in parts.items()}

    @property
    def system(self) -> System:
        return self.run.by_name[self.names["dataset"], self.names["system"]]

    @property
    def place(self) -> int:
        """The system's place among those of its dataset."""
        own = [each for each in self.run.systems if each.dataset == self.names["dataset"]]
        return own.index(self.system)

    @property
    def keys(self) -> dict[str, str]:
        """The columns that identify its rows in the report's tables."""
        return {key: self.names[key] for key in ("dataset", "system") if key in self.names}
