"""The GPUs that a job was given, as the scheduler and the driver tell of them."""

import logging
import os
import subprocess
from typing import NamedTuple

from tempre.errors import TempreError

log = logging.getLogger(__name__)

ALLOCATION_VARIABLES = ("SLURM_GPUS_ON_NODE", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS")
TRANSIENT_ERRORS = "busy or unavailable|uncorrectable ECC"
"""Matches CUDA's errors that are transient or due to one GPU, so that a retry can succeed."""


class Gpu(NamedTuple):
    name: str
    driver: str
    capability: str


def visible_gpus() -> list[Gpu]:
    """List the GPUs through nvidia-smi, which finds one even if torch cannot use it."""
    query = ["nvidia-smi", "--query-gpu=name,driver_version,compute_cap", "--format=csv,noheader"]
    try:
        listed = subprocess.run(query, capture_output=True, text=True, timeout=60, check=True)
    except (OSError, subprocess.SubprocessError):
        return []
    return [Gpu(*line.rsplit(", ", 2)) for line in listed.stdout.splitlines()]


def has_allocation() -> bool:
    """Tell whether a scheduler has reserved GPUs for this process."""
    return any(os.environ.get(name) for name in ALLOCATION_VARIABLES)


def report_idle_gpus(message: str) -> None:
    """Report that GPUs would go unused: as an error if they are reserved, and else as a warning."""
    if has_allocation():
        raise TempreError(message)
    log.warning(message)
