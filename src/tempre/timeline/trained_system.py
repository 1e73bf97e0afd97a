"""A tagger or a classifier that the workflow has trained. torch loads only when one is used."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tempre.config import Config, Dataset, Supervised
from tempre.core.documents import Document, Pair
from tempre.errors import TempreError
from tempre.migrations import scheme_of_model
from tempre.pairs.nearby_pairs import near_pairs
from tempre.pipeline import paths
from tempre.zeroshot.shards import Shard

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trained:
    name: str
    system: Supervised
    folders: list[Path]
    """The model from each seed."""
    dataset: Dataset
    """What it learned from."""

    has_probabilities = True

    def find(self, documents: Sequence[Document], language: str) -> list[Document]:
        from tempre.supervised.mentions.tagger_prediction import tag_notes

        self._prepare(language)
        found, _ = tag_notes(self.system, self.folders, language, documents)
        return found

    def pairs(self, document: Document, dataset: Dataset) -> list[Pair]:
        return near_pairs(document, dataset.language)

    def answer(self, shard: Shard, language: str) -> pd.DataFrame:
        from tempre.supervised.relations.relation_prediction import answer_pairs

        self._prepare(language)
        answered, records = answer_pairs(self.system, self.folders, language, shard)
        if scheme_of_model(records[0], self.dataset) != "intervals":
            raise TempreError(
                f"'{self.name}' has learned to compare start points, and a timeline's bars are "
                "intervals; use a classifier that is trained on a corpus of intervals"
            )
        return answered

    def _prepare(self, language: str) -> None:
        import torch

        if language != (learned := self.dataset.language):
            log.warning(f"'{self.name}' learned from notes in {learned}, not in {language}")
        if self.system.threads:
            torch.set_num_threads(self.system.threads)


def open_trained(settings: Config, name: str, dataset: str | None, directory: Path) -> Trained:
    """`directory` is that of the run. `dataset` chooses where the system is trained on several."""
    system = settings.supervised[name]
    datasets = system.datasets or list(settings.datasets)
    if dataset is None and len(datasets) == 1:
        (dataset,) = datasets
    if dataset not in datasets:
        raise TempreError(f"--dataset takes one that '{name}' is trained on: {', '.join(datasets)}")
    pattern = paths.fill(paths.TRAINED_MODEL, dataset=dataset, system=name)
    folders = [directory / paths.fill(pattern, seed=seed) for seed in range(system.seeds)]
    for folder in folders:
        if not folder.is_dir():
            raise TempreError(
                f"'{name}' has not been trained: there is no {folder}. Use `tempre run` with this "
                "config first, or name the folder of that run with --directory"
            )
    return Trained(name, system, folders, settings.datasets[dataset])
