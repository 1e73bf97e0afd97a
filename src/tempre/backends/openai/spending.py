"""What a model has cost over all runs, and the cap on it."""

import threading
from contextlib import AbstractContextManager
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from tempre.backends.interface import Reply
from tempre.config.model import Price
from tempre.errors import TempreError
from tempre.util.files import locked, read_stored, write_json

FORMAT = 3
MARGIN = 2
"""The safety factor on the largest overcharge, since hidden reasoning varies in length."""


class Account(NamedTuple):
    spent: float = 0.0
    """The total cost, with the reservations of open requests, which a killed job never frees."""
    overcharge: float = 0.0
    """The largest bill for more tokens than its request allowed."""
    batches: dict[str, float] = {}
    """Each batch's part of `spent`: its bill, or until then the most that it can cost."""


def cost_of(price: Price, reply: Reply) -> float:
    cost = price.of(
        reply.prompt_tokens, reply.reply_tokens, reply.cached_tokens, reply.cache_write_tokens
    )
    return cost * price.batch_factor if reply.is_batched else cost


def ledger(journals: Path, name: str) -> Path:
    """Return the path of the file that records what the named model has cost."""
    return journals / "spent" / f"{name}.json"


def spent(ledger: Path) -> float:
    """Return the total cost that a model's ledger records."""
    return _read(ledger).spent


def only_spender(ledger: Path) -> AbstractContextManager[None]:
    """Return the lock that lets only one job at a time spend on this ledger."""
    return locked(ledger.with_suffix(".lock"), f"another job is asking '{ledger.stem}'")


class Spending:
    """Tracks what a model has cost, and keeps it under the cap.

    Each request reserves the most that it could cost, on disk and before it is sent. The job is the
    `only_spender`, so the ledger has one writer.
    """

    def __init__(self, ledger: Path, cap: float | None) -> None:
        self._ledger, self._cap = ledger, cap
        self._saved = _read(ledger)
        self._spent, self._overcharge, self._batches = self._saved
        self._reserved: list[float] = []
        self._expected_bills = 0
        """How many bills in a row, in this job, have been no higher than expected."""
        self._changed = threading.Condition()
        self._saving = threading.Lock()

    @property
    def left(self) -> float:
        """Return how much may still be spent before the cost cap is reached."""
        return inf if self._cap is None else self._cap - self._spent

    def at_most(self, allowed: float) -> float:
        """Return a request's highest cost, `allowed`, plus a margin for past overcharges."""
        return allowed + MARGIN * self._overcharge

    def at_the_cap(self, most: float) -> TempreError:
        """Return the error for a request whose highest cost, `most`, would exceed the cap."""
        return TempreError(
            f"stopped at 'max_cost': {self._spent:.4f} of {self._cap:g} is spent, and the next "
            f"request could cost {most:.4f}; every reply is kept, so raise it and run again to "
            "go on"
        )

    def charge_batch(self, name: str, amount: float) -> None:
        """Record a batch's cost in place of its earlier amount, so that it is counted only once."""
        with self._changed:
            self._spent += amount - self._batches.get(name, 0.0)
            self._batches = self._batches | {name: amount}
        self._save()

    def reserve(self, allowed: float) -> float:
        """Reserve a request's highest cost once it fits the cap, and return it for `settle`."""
        with self._changed:
            while not self._has_room_for(most := self.at_most(allowed)):
                if not self._reserved:
                    raise self.at_the_cap(most)
                self._changed.wait()
            self._reserved.append(most)
        try:
            self._save()
        except OSError:
            self.settle(most, 0.0)
            raise
        return most

    def see_bill(self, cost: float, is_overcharge: bool) -> None:
        """Record whether a bill was as expected, to adjust the cost margin and the concurrency."""
        with self._changed:
            is_surprise = is_overcharge and cost > MARGIN * self._overcharge
            self._expected_bills = 0 if is_surprise else self._expected_bills + 1
            if is_overcharge:
                self._overcharge = max(self._overcharge, cost)

    def settle(self, reserved: float, cost: float) -> None:
        """Replace a request's reservation with what it really cost, and save the ledger."""
        with self._changed:
            self._reserved.remove(reserved)
            self._spent += cost
            self._changed.notify_all()
        self._save()

    def _has_room_for(self, most: float) -> bool:
        """Tell whether one more request that costs up to `most` may be sent now under the cap."""
        if self._cap is None:
            return True
        if len(self._reserved) >= max(1, self._expected_bills):
            return False  # Few requests at once, until it is known how this server bills.
        return self._spent + sum(self._reserved) + most <= self._cap

    def _save(self) -> None:
        """Write the ledger if it has changed.

        One write covers all the threads that waited for it.
        """
        with self._saving:
            with self._changed:
                account = Account(
                    self._spent + sum(self._reserved), self._overcharge, self._batches
                )
            if account != self._saved:
                self._ledger.parent.mkdir(parents=True, exist_ok=True)
                write_json({"format": FORMAT, **account._asdict()}, self._ledger)
                self._saved = account


def _read(ledger: Path) -> Account:
    """Read a model's spending from its ledger file, or return zero if there is none."""
    if not ledger.exists():
        return Account()
    account: Account = read_stored(ledger, FORMAT, _as_account, "delete it to count from zero")
    return account


def _as_account(record: dict[str, Any]) -> Account:
    batches = {name: float(amount) for name, amount in record.get("batches", {}).items()}
    return Account(float(record["spent"]), float(record.get("overcharge", 0)), batches)
