"""The settings with which a system is trained in the end."""

from collections.abc import Sequence
from typing import Any

from tempre.config import Supervised

GRID = ("chunk_size", "rate", "decay", "epochs", "beams")


def choose(system: Supervised, trials: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The best F1 on dev. The grid is sorted, so of equals the first is the cheapest."""
    if not trials:
        return {key: getattr(system, key)[0] for key in GRID}
    best = max(trials, key=lambda row: row["f1"])
    return {key: best[key] for key in GRID} | {"dev_f1": best["f1"]}
