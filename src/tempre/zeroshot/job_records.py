"""The job that asked for a reply. It may be an earlier one than the job that uses the reply."""

import platform
import re
import threading
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any
from uuid import uuid4

from tempre.backends.gpus import visible_gpus
from tempre.backends.interface import Reply
from tempre.backends.template_dates import date_given_to
from tempre.config import Model
from tempre.util.files import read_stored, write_json
from tempre.util.version import tempre_version

FORMAT = 2


class Origin:
    """Records which job asked for replies, on what hardware, and how long each took."""

    def __init__(self, journals: Path, model: Model, threads: int) -> None:
        self._id = uuid4().hex[:12]
        self._file = journals / "jobs" / f"{self._id}.json"
        self._model, self._threads = model, threads
        self._count = 0
        self._lock = threading.Lock()

    def begin(self) -> None:
        """Write the job's record, and start its clock. This follows the loading of the model."""
        record = {
            "format": FORMAT,
            "began": datetime.now(UTC).isoformat(timespec="seconds"),
            "template_date": date_given_to(self._model),
            **describe_job(self._model, self._threads),
        }
        self._file.parent.mkdir(parents=True, exist_ok=True)
        write_json(record, self._file)
        self._last = time.monotonic()

    def stamp(self, replies: Sequence[Reply]) -> list[Reply]:
        """Give each reply an id within this job, and its share of the time since the last one."""
        with self._lock:
            before, self._last = self._last, time.monotonic()
            seconds = round((self._last - before) / len(replies), 6)
            first, self._count = self._count, self._count + len(replies)
        return [
            replace(reply, id=f"{self._id}/{number}", seconds=seconds)
            for number, reply in enumerate(replies, start=first)
        ]


def describe_job(model: Model, threads: int) -> dict[str, str]:
    """Return the versions of the packages and the hardware with which a model runs here."""
    packages = _packages(model.traits.packages)
    return {"packages": packages, "hardware": _hardware(model, threads)}


def read_origins(journals: Path, replies: Sequence[Reply]) -> list[dict[str, Any]]:
    """Read the record of each job that asked for one of these replies.

    An empty record stands for replies whose job is not known.
    """
    ids = {(reply.id or "").partition("/")[0] for reply in replies}
    files = [journals / "jobs" / f"{id}.json" for id in sorted(ids)]
    return [read_stored(file) if file.exists() else {} for file in files]


def _packages(names: Sequence[str]) -> str:
    """List the versions of Python, tempre and those of these packages that are installed."""
    found = [f"python {platform.python_version()}", f"tempre {tempre_version()}"]
    for name in names:
        with suppress(PackageNotFoundError):  # A server may live in another environment.
            found.append(f"{name} {version(name)}")
    return ", ".join(found)


def _hardware(model: Model, threads: int) -> str:
    """Describe the CPU and the GPUs on which the model runs."""
    if not model.has_weights:
        return "the server's"
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    gpus = Counter(gpu.name for gpu in (visible_gpus() if model.gpus else ()))
    return ", ".join(
        [f"{threads} threads of {processor}", *(f"{n} × {g}" for g, n in gpus.items())]
    )
