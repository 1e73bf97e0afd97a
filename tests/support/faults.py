"""Faults for the prompting jobs of a run, put in by the `sitecustomize` of their processes."""

import os

PROGRAM = """
import os, signal, sys, time
from pathlib import Path

if sys.orig_argv[-1].endswith(".prompt.py"):
    from tempre.errors import TemporaryError, TempreError
    from tempre.zeroshot import shards

    with Path({starts!r}).open("a") as starts:
        starts.write(".")
    if Path({starts!r}).stat().st_size <= {times}:

        def split(*arguments):
            {statement}

        shards.split = split
"""


class Fault:
    def __init__(self, folder, statement, times):
        """The first jobs, as many as `times`, run the `statement` in place of their work."""
        (folder := folder / "fault").mkdir()
        self._starts = folder / "starts"
        program = PROGRAM.format(starts=str(self._starts), times=times, statement=statement)
        (folder / "sitecustomize.py").write_text(program)
        self.environment = {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"}

    @property
    def starts(self):
        return self._starts.stat().st_size if self._starts.exists() else 0
