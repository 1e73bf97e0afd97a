"""Turning the messages that commands print on stderr into warnings for Python callers."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

CALLER = 4
"""The `stacklevel` that skips `as_warnings`, contextlib and one public function."""


class _Collector(logging.Handler):
    """A log handler that collects this thread's warnings, which Python would otherwise print."""

    def __init__(self, messages: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._messages, self._thread = messages, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._messages.append(record.getMessage())


@contextmanager
def as_warnings() -> Iterator[Callable[[str], None]]:
    """Collect the warnings logged in the block, and raise each once through `warnings.warn`.

    They point at the user's own line. The function that is yielded adds further messages.
    """
    messages: list[str] = []
    logger, collector = logging.getLogger("tempre"), _Collector(messages)
    logger.addHandler(collector)
    try:
        yield messages.append
    finally:
        logger.removeHandler(collector)
        for message in dict.fromkeys(messages):
            warnings.warn(message.removeprefix("WARNING: "), stacklevel=CALLER)
