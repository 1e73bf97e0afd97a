"""The inputs and `params` of the rules that read users' files."""

import re
from pathlib import Path
from typing import Any

from tempre.config import Config, Dataset
from tempre.config.dataset_config import DEMO_PATH, absolute
from tempre.corpora import corpus_files, digest_corpus
from tempre.corpora.common.document_drafts import files_under
from tempre.corpora.downloads import download_folder, e3c_download, maccrobat_download
from tempre.pipeline.placement import any_of
from tempre.util import bundle
from tempre.util.digests import digest_files
from tempre.util.files import opening

SAMPLE = {"documents", "max_documents"}
MEANING = {"link_types", "mention_types", "link_layers", "annotators", "scheme"}
READING = {"format", "language", "text_path", "note_type", "link_list", "split", *MEANING, *SAMPLE}
TRAINING = {"train_split", "dev_split", "max_train_documents"}
CHOOSING = {"pairs", "candidate_rules", "parser", "scorable_only", "orientation", "language"}
READER_VERSIONS = {"timeml": 2}
"""Raised when one format's documents change, so that nothing on the others is trained again."""
ONCE_DROPPED = {
    "anafora": rb"<type>\s*(after|contains[-_ ]subevent|noted[-_ ]on|(begins|ends)[_ ]on)\s*<",
    "e3c": rb'role="\s*(after|contains[-_ ]subevent|noted[-_ ]on|(begins|ends)[_ ]on)\s*"',
    "i2b2": rb"""type=["']\s*(contains|before[- ]overlap|(begun|ended)[- ]by)\s*["']""",
    "maccrobat": rb"(?m)^(r\S+|\*)\s+contains ",
    "omnitemp": rb'"_relation"\s*:\s*"\s*(contains|is[- ]included)\s*"',
    "timeml": rb"""(?m)(reltype=["']|[\t,;|]"?)\s*"""
    rb"""(contains|is[- ]included|(begun|ended)[- ]by|during[- ]inv)\s*(["']|$)""",
}
"""Labels, in lower case, that earlier versions dropped. Only a corpus with one is read anew."""


class DatasetParams:
    """Files are known by their content, since a copy or a checkout changes their times."""

    e3c_commit = e3c_download.RELEASE.commit
    maccrobat_digest = maccrobat_download.RELEASE.digest

    def __init__(self, settings: Config, base: Path, digested: bool) -> None:
        self._datasets = datasets = settings.datasets
        self.paths = {name: d.locate(d.path, base) for name, d in datasets.items() if d.path}
        self._corpora: dict[str, str] = {}
        self._with_more_links: set[str] = set()
        self._files: dict[str | None, str] = {}
        for name, dataset in datasets.items() if digested else ():
            if dataset.path:
                self._corpora[name] = digest_corpus(dataset, self.paths[name], base)
                if _has_labels_once_dropped(dataset, self.paths[name], base):
                    self._with_more_links.add(name)
            if any(system.self_training for system in settings.trained_on(name).values()):
                with opening(path := dataset.locate_unlabelled(base)):
                    self._files[dataset.unlabelled] = digest_files(files_under(path))
            for file in filter(None, [dataset.pair_list, *dataset.predictions.values()]):
                with opening(path := absolute(file, base)):
                    self._files[file] = digest_files(files_under(path))

    @property
    def imported(self) -> str:
        """A pattern for the systems that are files of predictions."""
        names = {name for dataset in self._datasets.values() for name in dataset.predictions}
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
            "digest": self._corpora.get(name),
        }
        if dataset.format in READER_VERSIONS:
            where["reader"] = READER_VERSIONS[dataset.format]
        if name in self._with_more_links:
            where["labels"] = 2
        return dataset.model_dump(include=READING | {"orientation"}, exclude_defaults=True) | where

    def training(self, wildcards: Any) -> dict[str, object]:
        """Scoring more or fewer notes trains nothing anew."""
        dataset, source = self._datasets[wildcards.dataset], self.source(wildcards)
        keys = {k: v for k, v in source.items() if k not in (*SAMPLE, "orientation")}
        return keys | dataset.model_dump(include=TRAINING, exclude_defaults=True)

    def unlabelled(self, wildcards: Any) -> dict[str, object]:
        digest = self._files.get(self._datasets[wildcards.dataset].unlabelled)
        return self.training(wildcards) | {"unlabelled": digest}

    def choosing(self, wildcards: Any) -> dict[str, object]:
        dataset = self._datasets[wildcards.dataset]
        keys = dataset.model_dump(include=CHOOSING, exclude_defaults=True)
        return keys | {"pair_list": self._files.get(dataset.pair_list)}

    def choosing_environment(self, wildcards: Any) -> str:
        name = "parser" if self._datasets[wildcards.dataset].needs_parser else "tempre"
        return str(bundle.ROOT / "envs" / f"{name}.yaml")

    def orientation(self, wildcards: Any) -> str:
        return self._datasets[wildcards.dataset].orientation

    def predictions(self, wildcards: Any) -> str | None:
        return self._files.get(self._datasets[wildcards.dataset].predictions[wildcards.system])


def _has_labels_once_dropped(dataset: Dataset, path: Path, base: Path) -> bool:
    if not (pattern := ONCE_DROPPED.get(dataset.format)):
        return False
    with opening(path):
        files = corpus_files(dataset, path, base)
        return any(re.search(pattern, file.read_bytes().lower()) for file in files)
