"""The settings with which a system is trained in the end."""

from collections.abc import Sequence
from typing import Any

from tempre.config import Supervised
from tempre.config.supervised_config import Trial

GRID = ("chunk_size", "rate", "decay", "epochs", "beams", "threshold")
WEIGHTS = "class_weights"


def choose(system: Supervised, trials: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The best F1 on dev. Of equals the first, which has the smallest values."""
    if not trials:
        (trial,), (epochs,), (decoding,) = system.trials.values(), system.epochs, system.decodings
        return trial._asdict() | {"epochs": epochs} | decoding._asdict()
    best = max(trials, key=lambda row: row["f1"])
    return {key: best[key] for key in (*GRID, WEIGHTS) if key in best} | {"dev_f1": best["f1"]}


def trial_of(chosen: dict[str, Any]) -> Trial:
    return Trial(**{name: chosen[name] for name in Trial._fields if name in chosen})
