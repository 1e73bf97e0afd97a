"""What every solver is given and gives back."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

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


def round_up(least_cost: float) -> float:
    """Costs are whole numbers. The margin is for the rounding errors in a bound."""
    return float(np.ceil(max(0, least_cost) - 1e-3))
