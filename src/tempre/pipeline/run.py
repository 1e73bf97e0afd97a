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
from tempre.config.experiments import Experiment, ranked
from tempre.config.report_names import check_report
from tempre.config.systems import System, ensembles_of, own_systems
from tempre.core.system_names import model_and_prompt, system_name
from tempre.corpora.downloads import download_folder
from tempre.pipeline import paths
from tempre.pipeline.experiment_files import model_folders, note_files
from tempre.util.digests import digest
from tempre.util.files import read_json, write_json

VARIABLE = "TEMPRE_RUN"


def corpus_path(dataset: Dataset, directory: Path = Path(), base: Path = Path()) -> Path:
    """Return the path of a dataset's own files from `base`, or of its download in `directory`."""
    path = dataset.path
    return dataset.locate(path, base) if path else directory / download_folder(dataset)


class Run(BaseModel):
    """A run's config with all the systems that it defines."""

    config: Config
    systems: list[System]
    base: Path = Path()
    """The folder where the command was typed. Relative paths start there, not at `--directory`."""

    @classmethod
    def of(cls, config: Config, base: Path) -> Self:
        """Build a run from a config, listing its own, imported and ensemble systems."""
        systems = []
        for name, dataset in config.datasets.items():
            systems += own_systems(config, name)
            if dataset.predictions:
                # It loads pandas.
                from tempre.interchange.given_predictions import imported_systems

                systems += imported_systems(config, name, base)
        systems += [*ensembles_of(config, systems)]
        check_report(config, systems)
        return cls(config=config, systems=systems, base=base)

    @classmethod
    def frozen(cls) -> Self:
        """Load the run that the main Snakemake process stored for this process."""
        return cls.model_validate(read_json(os.environ[VARIABLE]))

    def freeze(self) -> None:
        """Store the run for all processes that this one starts."""
        content = self.model_dump(mode="json", exclude_unset=True)
        path = Path(paths.RUN_FILES, f"{digest(content)[:20]}.json").absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(content, path)
        os.environ[VARIABLE] = str(path)

    def corpus(self, name: str) -> Path:
        """Return the path of a dataset's own files, or the folder into which it is downloaded."""
        return corpus_path(self.config.datasets[name], base=self.base)

    def without_base(self) -> dict[str, Any]:
        """Return the run as JSON data, without the folder in which it was started."""
        return self.model_dump(mode="json", exclude_unset=True, exclude={"base"})

    @cached_property
    def by_name(self) -> dict[tuple[str, str], System]:
        """Map each dataset name and system name to the system."""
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
        """Fill a path pattern with the job's wildcards and any further values."""
        return paths.fill(pattern, **self.names | more)

    @property
    def dataset(self) -> Dataset:
        return self.config.datasets[self.names["dataset"]]

    @property
    def corpus(self) -> Path:
        """Return the path of the corpus of the job's dataset."""
        return self.run.corpus(self.names["dataset"])

    @property
    def model(self) -> Model:
        return self.config.models[self.names["model"]]

    @property
    def prompt(self) -> Prompt:
        return self.config.prompts[self.names["prompt"]]

    @property
    def experiment(self) -> Experiment:
        """Return the trained system that the job's wildcards name, on their dataset."""
        return Experiment.named(self.config, self.names.get("dataset", ""), self.names["system"])

    @property
    def trained(self) -> Supervised:
        """Return the config entry of the job's trained system."""
        return self.experiment.entry

    @property
    def training_notes(self) -> dict[str, str]:
        """Return the file of each split that the job's system is trained on."""
        return note_files(self.experiment)

    @property
    def classifiers(self) -> dict[Experiment, list[str]]:
        """Map each classifier that orders this tagger's mentions to its models' folders."""
        if self.experiment.seed:
            return {}
        systems = ranked(self.config, self.names["dataset"])
        return {each: model_folders(each) for each in systems if each.entry.answers_pairs}

    @property
    def system(self) -> System:
        return self.run.by_name[self.names["dataset"], self.names["system"]]

    @property
    def place(self) -> int:
        """Return the index of the job's system among the systems of its dataset."""
        own = [each for each in self.run.systems if each.dataset == self.names["dataset"]]
        return own.index(self.system)

    @property
    def keys(self) -> dict[str, str]:
        """Return the dataset and system names that identify the job's rows in the report."""
        return {key: self.names[key] for key in ("dataset", "system") if key in self.names}
