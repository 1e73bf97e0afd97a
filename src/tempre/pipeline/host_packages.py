"""Keeping the packages of the Python that runs Snakemake out of a job's own environment.

With `--sdm conda`, Snakemake appends its own search path to a script's. A library then finds
optional packages there, and fails on binaries that were built for another Python.
"""

import re
import sys

from tempre.util.version import tempre_version


def hide_host_packages() -> None:
    """tempre and Snakemake are imported by now, and find their modules without the search path."""
    of_another_python = re.compile(rf"/lib(64)?/python3\.(?!{sys.version_info.minor}\b)\d+")
    if any(map(of_another_python.search, sys.path)):
        tempre_version()  # It keeps the answer, which comes from the host's record of the install.
        sys.path[:] = [path for path in sys.path if not of_another_python.search(path)]
