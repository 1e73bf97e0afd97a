"""Faults for the prompting jobs of a run, put in by the `sitecustomize` of their processes."""

import os

PROGRAM = """
import os, process_setup, signal, sys, time
from pathlib import Path

if sys.orig_argv[-1].endswith(".{script}.py"):
    from tempre.errors import TemporaryError, TempreError
    from tempre.zeroshot import shards

    with Path({starts!r}).open("a") as starts:
        starts.write(".")
    if Path({starts!r}).stat().st_size <= {times}:

        def split(documents, asked, prompt, *more, real=shards.split):
            if prompt.strategy != "cot":
                return real(documents, asked, prompt, *more)
            {statement}

        shards.split = split
"""


class Fault:
    def __init__(self, folder, statement, times, script="prompt_shard"):
        """The first jobs, as many as `times`, run the `statement` in place of a CoT prompt."""
        (folder := folder / "fault").mkdir()
        self._starts = folder / "starts"
        values = {"times": times, "statement": statement, "script": script}
        program = PROGRAM.format(starts=str(self._starts), **values)
        (folder / "sitecustomize.py").write_text(program)
        self.environment = {"PYTHONPATH": f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"}

    @property
    def starts(self):
        return self._starts.stat().st_size if self._starts.exists() else 0
