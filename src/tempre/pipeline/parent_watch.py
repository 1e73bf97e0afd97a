"""A job ends with the Snakemake that started it, which cannot stop its jobs after `kill -9`."""

import os
import signal
import threading
import time
from typing import Any

import psutil

VARIABLE = "TEMPRE_PARENT"
SECONDS_BETWEEN_LOOKS = 0.1


def claim_jobs(workflow: Any) -> None:
    """Put this Snakemake process's id into the environment, so that its jobs can watch it.

    In a cluster job, the parent is the Snakemake inside it, which runs on the same node.
    """
    if workflow.is_main_process or workflow.remote_exec:
        os.environ[VARIABLE] = str(os.getpid())


def end_with_parent() -> None:
    """Start a thread that terminates this job when the Snakemake that started it has gone."""
    if parent := os.environ.get(VARIABLE):
        threading.Thread(target=_end_after, args=[int(parent)], daemon=True).start()


def _end_after(parent: int) -> None:
    """Wait until the parent process has ended, and then send SIGTERM to the main thread."""
    try:
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(SECONDS_BETWEEN_LOOKS)
    except psutil.NoSuchProcess:
        pass
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
