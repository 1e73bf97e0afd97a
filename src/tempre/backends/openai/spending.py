"""What a model has cost over all runs, and the cap on it."""

import threading
from pathlib import Path

from tempre.errors import TempreError
from tempre.files import read_json, write_json

FORMAT = 1


def ledger(journals: Path, name: str) -> Path:
    return journals / "spent" / f"{name}.json"


def spent(ledger: Path) -> float:
    if not ledger.exists():
        return 0.0
    try:
        record = read_json(ledger)
        if record["format"] > FORMAT:
            raise TempreError(f"{ledger} has format {record['format']}; upgrade tempre")
        return float(record["spent"])
    except (ValueError, KeyError, TypeError):
        raise TempreError(f"{ledger} is damaged; delete it to count from zero") from None


class Spending:
    """Each request sets aside the most that it could cost, so the cap is never passed.

    The workflow runs one job of a model at a time, so the ledger has one writer.
    """

    def __init__(self, ledger: Path, cap: float | None) -> None:
        self._ledger, self._cap = ledger, cap
        self._spent = spent(ledger)
        self._set_aside: list[float] = []
        self._is_writing = False
        self._changed = threading.Condition()

    def set_aside(self, most: float) -> None:
        with self._changed:
            while self._cap is not None and self._spent + sum(self._set_aside) + most > self._cap:
                if not self._set_aside:
                    raise TempreError(
                        f"stopped at 'max_cost': {self._spent:.4f} of {self._cap:g} is spent and "
                        "every reply is kept; raise it and run again to go on"
                    )
                self._changed.wait()
            self._set_aside.append(most)

    def settle(self, most: float, cost: float) -> None:
        with self._changed:
            self._set_aside.remove(most)
            self._changed.notify_all()
            self._spent += cost
            if self._is_writing or not cost:
                return
            self._is_writing = True
        self._write()

    def _write(self) -> None:
        """One thread writes until the ledger has caught up, so no other waits for the disk."""
        while True:
            written = self._spent
            self._ledger.parent.mkdir(parents=True, exist_ok=True)
            write_json({"format": FORMAT, "spent": written}, self._ledger)
            with self._changed:
                if self._spent == written:
                    self._is_writing = False
                    return
