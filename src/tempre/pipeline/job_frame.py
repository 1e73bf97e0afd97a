"""The frame around every script: its log, its settings, its record, and one-line errors."""

import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tempre.errors import TemporaryError, TempreError
from tempre.pipeline import paths
from tempre.pipeline.host_packages import hide_host_packages
from tempre.pipeline.parent_watch import end_with_parent
from tempre.pipeline.records import recording
from tempre.pipeline.retry_marks import RetryMark
from tempre.pipeline.run import Job, Run
from tempre.pipeline.stages import STAGES
from tempre.util.files import closed_to_others, make_closed_folder, naming_a_full_disk
from tempre.util.terminal import CLEAR_BELOW, shows_progress

log = logging.getLogger("tempre")

hide_host_packages()  # Not in `running`, since the script's next imports may load transformers.


@contextmanager
def running(snakemake: Any, stage: str | None = None) -> Iterator[Job]:
    """Set up a Snakemake script's log, signals and error handling, and yield its `Job`.

    With a `stage`, the job's record is written on success. A script without one makes no results.
    """
    retry = RetryMark(snakemake.log[0])

    def stop(number: int, frame: object) -> None:
        """Mark the job for a retry, and exit cleanly on a signal.

        A scheduler's first signal leaves time to store replies and to stop a server.
        """
        retry.set()
        sys.exit(128 + number)

    retry.clear()  # A job that SLURM has requeued finds that of its earlier start.
    signal.signal(signal.SIGTERM, stop)
    end_with_parent()
    try:
        with naming_a_full_disk(), ExitStack() as stack:
            _open_log(snakemake)
            job = Job(Run.frozen(), snakemake.wildcards)
            if "dataset" in job.names:
                make_closed_folder(Path(job.path(paths.DATASET)))
            if stage and not STAGES[stage].is_shareable:
                stack.enter_context(closed_to_others())
            if stage:
                stack.enter_context(recording(stage, job, snakemake.input, snakemake.output))
            yield job
    except TempreError as error:
        log.error(error.line())
        if isinstance(error, TemporaryError):
            retry.set()
        raise SystemExit(1) from None
    except Exception:
        log.exception("Unexpected error")
        raise SystemExit(1) from None
    gc.freeze()  # Or the exit searches all of torch for cycles, which takes over a second.


@contextmanager
def one_message() -> Iterator[None]:
    """End the Snakemake process on an error that the user can fix, without a traceback."""
    try:
        with naming_a_full_disk():
            yield
    except TempreError as error:
        raise SystemExit(error.line()) from None


@contextmanager
def labelled(label: str) -> Iterator[None]:
    """Begin each line of the log with the part of the job's work that it is about."""

    def add_label(record: logging.LogRecord) -> bool:
        record.label = f"{label}: "
        return True

    for handler in log.handlers:
        handler.addFilter(add_label)
    try:
        yield
    finally:
        for handler in log.handlers:
            handler.removeFilter(add_label)


def _formatter(opening: str) -> logging.Formatter:
    """Return a log formatter that starts each line with `opening` and the current label."""
    return logging.Formatter(f"{opening} %(label)s%(message)s", defaults={"label": ""})


def _open_log(snakemake: Any) -> None:
    """Send tempre's log messages to the job's log file and to the terminal."""
    logging.raiseExceptions = False  # On a full disk, each line would bring a traceback.
    log.setLevel(logging.INFO)
    log.propagate = False
    terminal = logging.StreamHandler()
    name = " ".join([snakemake.rule, *filter(None, snakemake.wildcards)])
    clear = CLEAR_BELOW if shows_progress() and sys.stderr.isatty() else ""
    terminal.setFormatter(_formatter(f"{clear}[{name}]"))
    terminal.setLevel(logging.WARNING if shows_progress() else logging.INFO)
    log.handlers = [terminal]
    file = logging.FileHandler(snakemake.log[0], encoding="utf-8")
    file.setFormatter(_formatter("%(asctime)s"))
    log.addHandler(file)
