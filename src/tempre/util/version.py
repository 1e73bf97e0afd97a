"""tempre's version, which names its commit."""

import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from tempre.util import bundle


@cache
def tempre_version() -> str:
    """Return tempre's version, with the current commit if it runs from a git checkout.

    There git is asked, since an editable install keeps the version it began with.
    """
    installed = "unknown"  # A checkout can also run from the PYTHONPATH.
    with suppress(PackageNotFoundError):
        installed = version("tempre")
    if (bundle.ROOT / ".git").exists():
        command = ["git", "describe", "--always", "--dirty=.modified", "--exclude=*", "--abbrev=9"]
        with suppress(OSError, subprocess.SubprocessError):
            done = subprocess.run(command, cwd=bundle.ROOT, capture_output=True, check=True)
            return f"{installed.partition('+')[0]}+g{done.stdout.decode().strip()}"
    return installed
