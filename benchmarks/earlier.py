"""Unpack an earlier commit, so that one run of a benchmark can time both versions."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).resolve().parents[1]


@contextmanager
def checkout(revision: str) -> Iterator[Path]:
    """Yield a temporary folder that holds the repository's files at this revision."""
    command = ["git", "-C", str(REPOSITORY), "archive", revision]
    archive = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    with TemporaryDirectory(prefix="tempre-") as folder:
        subprocess.run(["tar", "-x", "-C", folder], check=True, input=archive)
        yield Path(folder)


def environment(root: Path) -> dict[str, str]:
    """Return the environment in which a new Python process imports tempre from this folder."""
    folders = [str(root / "src"), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, folders))}


def output_of(root: Path, *arguments: object) -> bytes:
    """Run a script with the tempre of this folder, and return what it prints."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment(root), stdout=subprocess.PIPE, check=True).stdout
