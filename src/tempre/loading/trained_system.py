"""A tagger or a classifier that the workflow has trained. torch loads only when one is used."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from tempre.config import Config, Dataset, Supervised
from tempre.config.experiments import Experiment, ranked
from tempre.core.documents import Document, Pair
from tempre.errors import TempreError
from tempre.migrations import scheme_of_model
from tempre.pairs.nearby import near_pairs
from tempre.pipeline import paths
from tempre.pipeline.experiment_files import model_folders, note_files
from tempre.util.files import opening, read_stored
from tempre.zeroshot.shards import Shard

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    """A trained tagger or classifier, with the folders of its models."""

    name: str
    system: Supervised
    folders: list[Path]
    """The models whose probabilities are averaged."""
    dataset: Dataset
    """The dataset that it was trained on."""
    training_notes: list[list[Path]]
    """For each fold, the files in which the run kept the notes that it learned from."""

    @property
    def scheme(self) -> str:
        """Return what the classifier's relations compare: intervals or start points."""
        from tempre.supervised.model_kinds import RECORD

        with opening(file := self.folders[0] / RECORD):
            return scheme_of_model(read_stored(file), self.dataset)

    def find(self, documents: Sequence[Document], language: str) -> list[Document]:
        """Return the documents with the mentions that this tagger finds."""
        from tempre.supervised.mentions.prediction import tag_notes

        with self._running():
            return tag_notes(self.system, self.folders, language, documents)[0]

    def pairs(self, document: Document, dataset: Dataset) -> list[Pair]:
        """Return the pairs of nearby mentions that a classifier is asked about."""
        return near_pairs(document, dataset.language)

    def answer(self, shard: Shard, language: str) -> pd.DataFrame:
        """Predict the relation of each note's pairs, and return a table of predictions."""
        from tempre.supervised.relations.prediction import answer_pairs

        with self._running():
            return answer_pairs(self.system, self.folders, language, shard)[0]

    def check_language(self, language: str) -> None:
        """Warn if the notes are in another language than the training notes."""
        if language != (learned := self.dataset.language):
            log.warning(
                f"'{self.name}' learned from notes in {learned}, not in {language}, so its "
                "predictions may be poor"
            )

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Use the system's threads, and leave the caller's threads and random state unchanged."""
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(self.system.threads or threads)
        try:
            with torch.random.fork_rng(devices=[]):
                yield
        finally:
            torch.set_num_threads(threads)


def trained_systems(settings: Config) -> dict[str, Supervised]:
    """Map the name of each trained system, and of each seed ensemble, to its config entry."""
    return {each.name: each.entry for name in settings.datasets for each in ranked(settings, name)}


def tagger_names(settings: Config) -> list[str]:
    """Return the names of the config's trained systems that find mentions."""
    return [name for name, each in settings.supervised.items() if each.finds_mentions]


def open_trained(
    settings: Config, results: Path, name: str, dataset: str | None, option: str
) -> Trained:
    """Find the models that belong to a name in a folder of results.

    `dataset` chooses where the system has models for several. `option` is the user's word for it.
    """
    datasets = trained_systems(settings)[name].datasets or settings.datasets
    on = {each: Experiment.named(settings, each, name) for each in datasets}
    if dataset is None and len({each.trainings[0] for each in on.values()}) == 1:
        dataset = next(iter(on))
    if dataset not in on:
        fault = f"was not trained on '{dataset}'" if dataset else "was trained on several datasets"
        raise TempreError(f"'{name}' {fault}; choose {option} from: {', '.join(on)}")
    system, stored = on[dataset], partial(paths.under, results)
    folders = [*map(stored, model_folders(system))]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise TempreError(
            f"'{name}' has not been trained: there is no {missing[0]}. Use `tempre run` first, "
            "or name the folder of the run that trained it"
        )
    notes = [[*map(stored, note_files(each).values())] for each in system.trainings]
    return Trained(name, system.entry, folders, settings.datasets[system.sources[0]], notes)
