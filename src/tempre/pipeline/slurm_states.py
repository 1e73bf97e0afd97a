"""What has become of a SLURM job, by the queue, the accounting database and the job's own log."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path

from tempre.errors import TempreError

LOST = "LOST"
"""Our name for a job that is gone without a word, as after the failure of its node."""
INTERRUPTIONS = {
    "PREEMPTED": "was preempted",
    "CANCELLED": "was cancelled",
    "TIMEOUT": "reached its time limit",
    "NODE_FAIL": "lost its node",
    "BOOT_FAIL": "got a node that did not start",
    LOST: "left the queue without a result",
}
"""The endings that are no fault of the job, so that another attempt can go on with its work."""
FAILURES = {
    "FAILED": "failed",
    "DEADLINE": "missed its deadline",
    "OUT_OF_MEMORY": "ran out of memory, so raise its 'mem_mb'",
}
ENDINGS = {"COMPLETED", *INTERRUPTIONS, *FAILURES}
ENDED_BY_SLURM = {"OUT_OF_MEMORY", *INTERRUPTIONS}

SECONDS_TO_ANSWER = 120
SECONDS_TO_CATCH_UP = 600
"""How long the database may list a job as active after the queue has forgotten it."""
LOG_BYTES = 2**16
SIGNS_IN_A_LOG = {
    "OUT_OF_MEMORY": r"error: .*(oom.kill event|\d: Out Of Memory|[Ee]xceeded.* memory limit)",
    "PREEMPTED": r"\*\*\* .* DUE TO PREEMPTION",
    "TIMEOUT": r"\*\*\* .* DUE TO TIME LIMIT",
    "CANCELLED": r"\*\*\* .* CANCELLED AT ",
    "FAILED": r"Exiting because a job execution failed|srun: error: |Traceback \(most recent",
}
"""The pattern in a job's log that shows each ending.

The first that is found counts, since a job that SLURM ends also reports a failure of its own.
"""


def require_slurm() -> None:
    """Raise an error if `sbatch` or `squeue` is not on the PATH."""
    for command in ("sbatch", "squeue"):
        if not shutil.which(command):
            raise TempreError(
                f"this run is for SLURM, but '{command}' is not on the PATH; start it on the "
                "cluster's login node, or leave out --profile slurm to run on this machine"
            )


def queue_states(name: str, clusters: Collection[str]) -> dict[str, str] | None:
    """Return squeue's state for each job with this name, or None if it does not answer."""
    return _states(["squeue", "--all", "--array", "--states=all", "--format=%i|%T"], name, clusters)


def accounting_states(name: str, clusters: Collection[str], ids: Collection[str]) -> dict[str, str]:
    """Return the state of each job that the accounting database has, if there is a database."""
    command = ["sacct", "--allocations", "--parsable2", "--format=JobID,State"]
    return _states([*command, f"--jobs={','.join(ids)}"], name, clusters) or {}


def state_in_log(log: Path) -> str | None:
    """Return the final SLURM state that a job's log shows, if it shows any."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - LOG_BYTES))
            text = file.read().decode(errors="replace")
    except OSError:
        return None
    # A cluster may append a requeued job's output to that of its earlier start.
    *earlier, last = text.split("steps (100%) done")
    signs = (state for state, sign in SIGNS_IN_A_LOG.items() if re.search(sign, last))
    return next(signs, "COMPLETED" if earlier else None)


def ending(
    queued: str | None, accounted: str | None, log: Path, seconds_gone: float = 0
) -> str | None:
    """Return how a job has ended, or None while it waits or runs.

    The queue knows best, since a job that SLURM has requeued is pending there. It forgets a job
    soon after its end. The database may be absent or behind, and may never close a job's record.
    """
    if queued and queued not in ENDINGS:
        return None
    state = queued or accounted
    if state not in ENDINGS:
        may_catch_up = accounted and seconds_gone < SECONDS_TO_CATCH_UP
        return state_in_log(log) or (None if may_catch_up else LOST)
    # A job counts as failed if SLURM has ended only its step, as it does in the grace time before
    # preemption. And SLURM may cancel a job for its memory.
    if state in ("FAILED", "CANCELLED") and (logged := state_in_log(log)) in ENDED_BY_SLURM:
        return logged
    return state


def nodes_of(id: str) -> list[str]:
    """Return the nodes on which a job ran, as far as the accounting database knows them."""
    nodes = _output(["sacct", "--allocations", "--parsable2", "--format=NodeList", f"--jobs={id}"])
    return re.findall(r"(?m)^\S+$", nodes or "")


def _states(command: list[str], name: str, clusters: Collection[str]) -> dict[str, str] | None:
    """Run squeue or sacct for the jobs with this name, and return each id's state, or None."""
    answer = _output([*command, f"--name={name}", *(["--clusters=all"] if clusters else [])])
    # A state can have more words, as in "CANCELLED by 1000".
    return None if answer is None else dict(re.findall(r"(?m)^ *([\d_]+)\|([A-Z_]+)", answer))


def _output(command: list[str]) -> str | None:
    """Run a SLURM command and return its output, or None if it is missing, fails or hangs."""
    # A user's own defaults, such as SQUEUE_PARTITION, could hide a job.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SACCT_"))}
    try:
        return subprocess.check_output(
            [*command, "--noheader"],
            env=environment,
            text=True,
            stderr=subprocess.DEVNULL,
            timeout=SECONDS_TO_ANSWER,
        )
    except (OSError, subprocess.SubprocessError):
        return None
