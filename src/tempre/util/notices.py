"""What the commands say on stderr, as warnings for those who call tempre from Python."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

CALLER = 4
"""Frames up from the warning: the generator below, contextlib, a public function, its caller."""


class _Collector(logging.Handler):
    """Without a handler, Python would print what the package logs."""

    def __init__(self, messages: list[str]) -> None:
        super().__init__(logging.WARNING)
        self._messages, self._thread = messages, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._messages.append(record.getMessage())


@contextmanager
def as_warnings() -> Iterator[Callable[[str], None]]:
    """Gives a function that takes messages. Each becomes one warning at the user's own line."""
    messages: list[str] = []
    logger, collector = logging.getLogger("tempre"), _Collector(messages)
    logger.addHandler(collector)
    try:
        yield messages.append
    finally:
        logger.removeHandler(collector)
        for message in dict.fromkeys(messages):
            warnings.warn(message.removeprefix("WARNING: "), stacklevel=CALLER)
