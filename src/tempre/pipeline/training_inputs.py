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
        """Return the file that records which checkpoint the job's system starts from."""
        return paths.fill(paths.CHECKPOINT, system=self._experiment(wildcards).system)

    def downloads(self, wildcards: Any) -> list[str]:
        """Return the download folders of the datasets that the system trains or is scored on."""
        training, datasets = self._experiment(wildcards), self._run.config.datasets
        used = (datasets[name] for name in [*training.sources, *training.scored_on])
        return [*map(ancient, sorted({download_folder(each) for each in used if not each.path}))]

    def notes(self, wildcards: Any) -> dict[str, str]:
        """Return the files of a training's notes by split, with their record if it has its own."""
        training = self._experiment(wildcards)
        record = {"about_notes": paths.fill(paths.OWN_NOTES_RECORD, **training.keys)}
        return note_files(training) | (record if training.has_own_notes else {})

    def notes_of_folds(self, wildcards: Any) -> list[str]:
        """Return the files of training notes for all folds of the job's system."""
        trainings = self._experiment(wildcards).trainings
        return [file for each in trainings for file in note_files(each).values()]

    def examples(self, wildcards: Any) -> list[str]:
        """Return the training examples' path for the job's trial, or for each chunk size."""
        training = self._experiment(wildcards)
        trial = training.entry.trials.get(wildcards.get("trial"))
        sizes = [trial.chunk_size] if trial else training.entry.chunk_size
        if training.entry.finds_contains:
            return [paths.fill(paths.EXAMPLES, **training.keys, size=size) for size in sizes]
        # A classifier of pairs and a tagger learn from the notes themselves.
        return [note_files(training)["train"]] * len(sizes)

    def trials(self, wildcards: Any) -> list[str]:
        """Return the file of dev scores for each hyperparameter trial of each fold."""
        system = self._experiment(wildcards)
        return [
            paths.fill(paths.TRIAL, **training.keys, trial=name)
            for training in system.trainings
            for name in system.trials
        ]

    def chosen(self, wildcards: Any) -> str:
        """Return the file with the hyperparameters chosen for the system's full training."""
        return paths.fill(paths.CHOSEN_SETTINGS, **self._experiment(wildcards).in_full.keys)

    def models(self, wildcards: Any) -> list[str]:
        """Return the folders of the system's trained models, for the job's seed if it has one."""
        system = self._experiment(wildcards)
        if seed := wildcards.get("seed"):
            system = replace(system, seed=int(seed))
        return model_folders(system)

    def classifier_models(self, wildcards: Any) -> list[str]:
        """Return the model folders of all classifiers that order this tagger's mentions."""
        classifiers = Job(self._run, wildcards).classifiers
        return [*{folder: None for folders in classifiers.values() for folder in folders}]

    def of_seeds(self, pattern: str) -> Callable[[Any], list[str]]:
        """Return an input function that fills a path pattern for each seed of a job's system."""

        def files(wildcards: Any) -> list[str]:
            system = self._experiment(wildcards)
            return [paths.fill(pattern, **system.keys, seed=n) for n in range(system.entry.seeds)]

        return files

    def repeats(self, wildcards: Any) -> list[str]:
        """Return the file of predictions for each seed and each point of the learning curve."""
        system = self._experiment(wildcards)
        pattern = paths.RAW_PREDICTIONS if system.entry.answers_pairs else paths.TAGGED_NOTES
        return [paths.fill(pattern, **each.keys) for each in system.repeats]

    def _experiment(self, wildcards: Any) -> Experiment:
        """Return the trained system that a job's wildcards name, on their dataset."""
        return Job(self._run, wildcards).experiment
