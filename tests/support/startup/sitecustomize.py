"""Python runs this at the start of each process that a test starts.

Most are short jobs, which would spend a tenth of their time collecting garbage among their imports.
"""

import gc
import os

gc.set_threshold(100_000)

# The GPUs of the tests' SLURM are placeholders, so its jobs compute on the CPU.
if not os.environ.get("TEMPRE_TEST_INSISTS_ON_GPUS"):
    for name in ("SLURM_GPUS_ON_NODE", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS"):
        os.environ.pop(name, None)
