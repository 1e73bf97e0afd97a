"""Settings for each process that a test starts. A test's own `sitecustomize` imports this too."""

import atexit
import gc
import os
import sys
from importlib.machinery import PathFinder

# Most processes are short, and would spend a tenth of their time collecting garbage among their
# imports, and as much again at their exit.
gc.set_threshold(100_000)
atexit.register(gc.freeze)

# The GPUs of the tests' SLURM are placeholders, so its jobs compute on the CPU.
if not os.environ.get("TEMPRE_TEST_INSISTS_ON_GPUS"):
    for name in ("SLURM_GPUS_ON_NODE", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS"):
        os.environ.pop(name, None)


class BlankFigures:
    """An import hook that has the report write an empty file in place of each figure."""

    def find_spec(self, name, path, target=None):
        if name != "tempre.report.from_results":
            return None
        from blank_figures import Drawing, save_blank

        Drawing.save_all = save_blank
        return PathFinder.find_spec(name, path)


if os.environ.get("TEMPRE_TEST_BLANK_FIGURES"):
    sys.meta_path.insert(0, BlankFigures())
