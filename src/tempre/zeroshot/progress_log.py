"""Progress as log lines, which read well in a terminal and in a cluster's log file alike."""

import logging
import time
from datetime import timedelta

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 15


class Progress:
    """Logs how many pairs are done, at what rate, and how long the rest will take."""

    def __init__(self, pairs: int, samples: int = 1) -> None:
        self.total, self.unit = pairs * samples, "pairs" if samples == 1 else "samples"
        self._asked = self._replayed = 0
        self.restart_clock()

    def restart_clock(self) -> None:
        self._began = self._shown = time.monotonic()

    def advance(self, pairs: int, asked: bool) -> None:
        """Count further pairs as done, and log a line if the last one is old enough.

        Pairs from the journal count as done, but tell nothing of the rate.
        """
        if not asked:
            self._replayed += pairs
            return
        first = not self._asked
        self._asked += pairs
        now = time.monotonic()
        if first or now - self._shown >= SECONDS_BETWEEN_LINES:
            self._shown = now
            done, rate = self._asked + self._replayed, self._asked / (now - self._began)
            left = timedelta(seconds=round((self.total - done) / rate))
            log.info("%d of %d %s, %.2f a second, ETA %s", done, self.total, self.unit, rate, left)

    def finish(self) -> None:
        log.info("Done: %d %s asked, %d from the journal", self._asked, self.unit, self._replayed)
