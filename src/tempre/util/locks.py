"""Locks on files. The system lifts one when its process ends, however that happens."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tempre.errors import TempreError

log = logging.getLogger(__name__)


@contextmanager
def locked(path: Path, holder: str, wait: bool = True, is_quiet: bool = False) -> Iterator[None]:
    """Hold an exclusive lock on a file, and wait or fail if another process has it.

    `holder` is the sentence that then tells the user who has the lock.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not wait:
                raise TempreError(holder) from None
            log.log(logging.DEBUG if is_quiet else logging.WARNING, "Waiting, because %s", holder)
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:
            log.warning("%s has no file locks, so start only one run at a time", path.parent)
        yield
