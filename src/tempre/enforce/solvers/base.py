"""What every solver is given and gives back."""

from dataclasses import dataclass
from typing import Literal

Stop = Literal["optimal", "work_limit", "time_limit"]


@dataclass(frozen=True)
class Budget:
    """A solver counts its work the same on every machine, so a stop on work is repeatable."""

    work: float
    """In seconds of a slow machine."""
    deadline: float
    """On `time.monotonic`."""


@dataclass(frozen=True)
class Outcome:
    solver: str
    stop: Stop
    values: list[bool] | None
    least_cost: float
    """Proven: no solution costs less."""
