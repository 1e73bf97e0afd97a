"""The inputs and `params` of the rules that read users' files."""

from pathlib import Path
from typing import Any

from tempre.config import Config, Dataset
from tempre.config.dataset_config import DEMO_PATH, absolute
from tempre.config.key_marks import Changes, keys_that_change, set_values
from tempre.corpora import digest_corpus
from tempre.corpora.common.document_drafts import files_under
from tempre.corpora.downloads import download_folder, e3c_download, maccrobat_download
from tempre.pipeline import versions
from tempre.pipeline.dropped_labels import has_labels_once_dropped
from tempre.pipeline.placement import any_of
from tempre.util import bundle
from tempre.util.digests import digest_files
from tempre.util.files import opening


class DatasetParams:
    """Files are known by their content, since a copy or a checkout changes their times."""

    e3c_commit = e3c_download.RELEASE.commit
    maccrobat_digest = maccrobat_download.RELEASE.digest

    def __init__(self, settings: Config, base: Path, digested: bool) -> None:
        self._settings, self._datasets, self._base = settings, settings.datasets, base
        self.paths: dict[str, Path] = {}
        self._corpus_digests: dict[str, str] = {}
        self._file_digests: dict[str | None, str] = {}
        self._with_more_links: set[str] = set()
        for name, dataset in self._datasets.items():
            if dataset.path:
                self.paths[name] = dataset.locate(dataset.path, base)
            if digested:
                self._digest(name, dataset)

    @property
    def imported(self) -> str:
        """A pattern for the systems that are files of predictions."""
        names: set[str] = set()
        for dataset in self._datasets.values():
            names.update(dataset.predictions)
        return any_of(sorted(names))

    def download(self, wildcards: Any) -> list[str]:
        dataset = self._datasets[wildcards.dataset]
        return [] if dataset.path else [download_folder(dataset)]

    def source(self, wildcards: Any) -> dict[str, object]:
        name = wildcards.dataset
        dataset = self._datasets[name]
        # The demo keeps its name, because its place changes with every installation.
        path = DEMO_PATH if dataset.path == DEMO_PATH else self.paths.get(name)
        where: dict[str, object] = {
            "path": str(path or self.download(wildcards)[0]),
            "digest": self._corpus_digests.get(name),
        }
        where["restricted"] = not dataset.is_public
        if dataset.format in versions.READERS:
            where["reader"] = versions.READERS[dataset.format]
        if name in self._with_more_links:
            where["labels"] = 2
        keys = keys_that_change(Dataset, Changes.EVERYTHING, Changes.SAMPLE)
        keys.add("orientation")  # The corpus's labels are counted in that direction.
        return dataset.model_dump(include=keys, exclude_defaults=True) | where

    def training(self, wildcards: Any) -> dict[str, object]:
        """Scoring more or fewer notes trains nothing anew."""
        dataset, source = self._datasets[wildcards.dataset], self.source(wildcards)
        for key in keys_that_change(Dataset, Changes.SAMPLE, Changes.PAIRS):
            source.pop(key, None)
        del source["restricted"]
        return source | set_values(dataset, Changes.TRAINING_NOTES)

    def unlabelled(self, wildcards: Any) -> dict[str, object]:
        digest = self._file_digests.get(self._datasets[wildcards.dataset].unlabelled)
        return self.training(wildcards) | {"unlabelled": digest}

    def choosing(self, wildcards: Any) -> dict[str, object]:
        dataset = self._datasets[wildcards.dataset]
        keys = keys_that_change(Dataset, Changes.PAIRS)
        keys.add("language")  # Candidates depend on sentences.
        values = dataset.model_dump(include=keys, exclude_defaults=True)
        return values | {"pair_list": self._file_digests.get(dataset.pair_list)}

    def choosing_environment(self, wildcards: Any) -> str:
        name = "parser" if self._datasets[wildcards.dataset].needs_parser else "tempre"
        return str(bundle.ROOT / "envs" / f"{name}.yaml")

    def orientation(self, wildcards: Any) -> str:
        return self._datasets[wildcards.dataset].orientation

    def predictions(self, wildcards: Any) -> str | None:
        return self._file_digests.get(
            self._datasets[wildcards.dataset].predictions[wildcards.system]
        )

    def _digest(self, name: str, dataset: Dataset) -> None:
        if path := self.paths.get(name):
            self._corpus_digests[name] = digest_corpus(dataset, path, self._base)
            if has_labels_once_dropped(dataset, path, self._base):
                self._with_more_links.add(name)
        if any(system.self_training for system in self._settings.trained_on(name).values()):
            self._digest_files(dataset.unlabelled, dataset.locate_unlabelled(self._base))
        for file in filter(None, [dataset.pair_list, *dataset.predictions.values()]):
            self._digest_files(file, absolute(file, self._base))

    def _digest_files(self, written: str | None, path: Path) -> None:
        with opening(path):
            self._file_digests[written] = digest_files(files_under(path))
