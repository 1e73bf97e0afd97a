"""Fetching E3C at a pinned commit. Only the files of one language's first layer are transferred."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from tempre.config import Dataset
from tempre.core.languages import Language
from tempre.corpora import e3c
from tempre.corpora.common.drafts import Source
from tempre.errors import TemporaryError, TempreError
from tempre.util.digests import digest_files


@dataclass(frozen=True)
class Release:
    url: str
    commit: str
    digests: dict[str, str] = field(default_factory=dict)
    """The hash of each language's files. Git also checks every file against the commit."""


RELEASE = Release(
    "https://github.com/hltfbk/E3C-Corpus.git",
    "8196181eacd5d65828d324dcc63970c503aff5e9",
    {"English": "a4b5f09e32ae0bcde009d5cc1ae298af4d26170de69be97341e5ee7dbcf269c3"},
)


def download(language: Language, target: Path, release: Release = RELEASE) -> None:
    """Download one language of E3C into `target`, which appears only when whole and checked."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as scratch:
        folder = Path(scratch) / "e3c"
        folder.mkdir()
        for step in (
            ["init", "--quiet"],
            ["remote", "add", "origin", release.url],
            [
                "sparse-checkout",
                "set",
                "--no-cone",
                f"/{e3c.layer(language)}",
                f"/{e3c.SPLIT_FILE}",
            ],
            ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", release.commit],
            ["checkout", "--quiet", release.commit],
        ):
            _git(step, folder, release)
        shutil.rmtree(folder / ".git")
        source = Source(folder, Dataset(format="e3c", language=language))
        found = digest_files(e3c.files(source))
        if found != release.digests.get(language, found):
            raise TempreError(
                f"the {language} files from {release.url} have the digest {found}, not "
                f"{release.digests[language]}; run again, or give the dataset a 'path' to a copy"
            )
        folder.rename(target)


def _git(arguments: list[str], folder: Path, release: Release) -> None:
    """Run one git command of the download, and turn a failure into an error with advice."""
    try:
        subprocess.run(
            ["git", "-c", "core.autocrlf=false", *arguments],
            cwd=folder,
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            capture_output=True,
            text=True,
            check=True,
        )
    except FileNotFoundError:
        fault, reason = TempreError, "git is not installed"
    except subprocess.CalledProcessError as error:
        fault, reason = TemporaryError, error.stderr.strip().partition("\n")[0]
    else:
        return
    raise fault(
        f"cannot download E3C from {release.url} ({reason}); "
        "you can give the dataset a 'path' to a copy instead"
    )
