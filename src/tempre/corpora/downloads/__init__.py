"""The corpora that are fetched for a dataset without a `path`."""

from pathlib import Path

from tempre.config import Dataset
from tempre.corpora.downloads import e3c, maccrobat


def download_folder(dataset: Dataset) -> str:
    """Return the folder that a dataset's corpus is downloaded to, relative to the run's folder."""
    return f"resources/e3c/{dataset.language}" if dataset.format == "e3c" else "resources/maccrobat"


def download(dataset: Dataset, target: Path) -> None:
    """Download the dataset's corpus, which is E3C or MACCROBAT, into `target`."""
    if dataset.format == "e3c":
        e3c.download(dataset.language, target)
    else:
        maccrobat.download(target)
