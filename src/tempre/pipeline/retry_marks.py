"""The file with which a job that fails tells its run that another attempt may succeed.

An exit status cannot tell that, since the Snakemake around a script turns each one into 1. A job is
known by its log, which both its script and the run can name.
"""

from contextlib import suppress
from pathlib import Path

from tempre.pipeline import paths
from tempre.util.digests import digest


class RetryMark:
    """A marker file that says that the failed job with this log is worth retrying."""

    def __init__(self, log: str) -> None:
        self._file = Path(paths.RUN_FILES, f"retry-{digest(str(log))[:20]}")

    def set(self) -> None:
        with suppress(OSError):  # It must not hide the fault that ends the job.
            self._file.touch()

    def clear(self) -> None:
        self._file.unlink(missing_ok=True)

    @property
    def is_set(self) -> bool:
        return self._file.exists()
