"""What every solver is given and gives back."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Stop = Literal["optimal", "work_limit", "time_limit"]


@dataclass(frozen=True)
class Budget:
    """How long a solver may run.

    A solver counts its work the same on every machine, so a stop on work is repeatable.
    """

    work: float
    """The work that it may do, in seconds of a slow machine."""
    deadline: float
    """The time by `time.monotonic` at which it must stop."""


@dataclass(frozen=True)
class Outcome:
    """A solver's result, with the values of the binaries if it found a solution."""

    solver: str
    stop: Stop
    values: list[bool] | None
    least_cost: float
    """It is proven that no solution costs less than this."""


def round_up(least_cost: float) -> float:
    """Round a lower bound up, as all costs are integers, with a margin for rounding errors."""
    return float(np.ceil(max(0, least_cost) - 1e-3))
