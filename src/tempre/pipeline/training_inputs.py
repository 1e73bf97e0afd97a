"""The input functions of the rules that train systems and let them answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from snakemake.io import ancient

from tempre.config.experiments import Experiment
from tempre.corpora.downloads import download_folder
from tempre.pipeline import paths
from tempre.pipeline.experiment_files import model_folders, note_files
from tempre.pipeline.run import Job, Run


class TrainingInputs:
    def __init__(self, run: Run) -> None:
        self._run = run

    def checkpoint(self, wildcards: Any) -> str:
        return paths.fill(paths.CHECKPOINT, system=self._experiment(wildcards).system)

    def downloads(self, wildcards: Any) -> list[str]:
        training, datasets = self._experiment(wildcards), self._run.config.datasets
        used = (datasets[name] for name in [*training.sources, *training.scored_on])
        return [*map(ancient, sorted({download_folder(each) for each in used if not each.path}))]

    def notes(self, wildcards: Any) -> dict[str, str]:
        training = self._experiment(wildcards)
        record = {"about_notes": paths.fill(paths.OWN_NOTES_RECORD, **training.keys)}
        return note_files(training) | (record if training.has_own_notes else {})

    def notes_of_folds(self, wildcards: Any) -> list[str]:
        trainings = self._experiment(wildcards).trainings
        return [file for each in trainings for file in note_files(each).values()]

    def examples(self, wildcards: Any) -> list[str]:
        """Return those of a trial, or else those of each chunk size of the grid."""
        training = self._experiment(wildcards)
        trial = training.entry.trials.get(wildcards.get("trial"))
        sizes = [trial.chunk_size] if trial else training.entry.chunk_size
        if training.entry.finds_contains:
            return [paths.fill(paths.EXAMPLES, **training.keys, size=size) for size in sizes]
        # A classifier of pairs and a tagger learn from the notes themselves.
        return [note_files(training)["train"]] * len(sizes)

    def trials(self, wildcards: Any) -> list[str]:
        system = self._experiment(wildcards)
        return [
            paths.fill(paths.TRIAL, **training.keys, trial=name)
            for training in system.trainings
            for name in system.trials
        ]

    def chosen(self, wildcards: Any) -> str:
        return paths.fill(paths.CHOSEN_SETTINGS, **self._experiment(wildcards).in_full.keys)

    def models(self, wildcards: Any) -> list[str]:
        system = self._experiment(wildcards)
        if seed := wildcards.get("seed"):
            system = replace(system, seed=int(seed))
        return model_folders(system)

    def classifier_models(self, wildcards: Any) -> list[str]:
        classifiers = Job(self._run, wildcards).classifiers
        return [*{folder: None for folders in classifiers.values() for folder in folders}]

    def of_seeds(self, pattern: str) -> Callable[[Any], list[str]]:
        def files(wildcards: Any) -> list[str]:
            system = self._experiment(wildcards)
            return [paths.fill(pattern, **system.keys, seed=n) for n in range(system.entry.seeds)]

        return files

    def repeats(self, wildcards: Any) -> list[str]:
        system = self._experiment(wildcards)
        pattern = paths.RAW_PREDICTIONS if system.entry.answers_pairs else paths.TAGGED_NOTES
        return [paths.fill(pattern, **each.keys) for each in system.repeats]

    def _experiment(self, wildcards: Any) -> Experiment:
        return Job(self._run, wildcards).experiment
