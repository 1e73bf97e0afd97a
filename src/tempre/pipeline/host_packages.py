"""Keeping the packages of the Python that runs Snakemake out of a job's own environment.

With `--sdm conda`, Snakemake appends its own search path to a script's. A library then finds
optional packages there, and fails on binaries that were built for another Python.
"""

import atexit
import re
import shutil
import sys
import tempfile
from pathlib import Path


def hide_host_packages() -> None:
    """Remove another Python version's packages from `sys.path`, except for tempre itself.

    The record of tempre's version stays too, since a job's worker processes need both. Snakemake is
    imported by now, and finds its modules without the search path.
    """
    of_another_python = re.compile(rf"/lib(64)?/python3\.(?!{sys.version_info.minor}\b)\d+")
    if not (hidden := [*filter(of_another_python.search, sys.path)]):
        return
    links = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, links, ignore_errors=True)
    ours = {each.name: each for path in reversed(hidden) for each in Path(path).glob("tempre*")}
    for name, target in ours.items():
        Path(links, name).symlink_to(target)
    sys.path[:] = [*(path for path in sys.path if path not in hidden), links]
