"""The choice of hyperparameters for a system's final training."""

from collections.abc import Sequence
from typing import Any

from tempre.config import Supervised
from tempre.config.supervised import Trial

GRID = ("chunk_size", "rate", "decay", "epochs", "beams", "threshold")
WEIGHTS = "class_weights"
FEWEST_READINGS = 200
"""The least notes × epochs for a point of a learning curve, unless the full training has fewer."""


def choose(system: Supervised, trials: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Return the hyperparameters with the best F1 on dev, or the only ones if none were tuned.

    A tie goes to the first row, which has the smallest values.
    """
    if not trials:
        (trial,), (epochs,), (decoding,) = system.trials.values(), system.epochs, system.decodings
        return trial._asdict() | {"epochs": epochs} | decoding._asdict()
    best = max(trials, key=lambda row: row["f1"])
    return {key: best[key] for key in (*GRID, WEIGHTS) if key in best} | {"dev_f1": best["f1"]}


def for_few_notes(
    system: Supervised, chosen: dict[str, Any], notes: int, available: int
) -> tuple[Supervised, dict[str, Any]]:
    """Return the system and its settings with more epochs, for a point of the learning curve.

    With few notes, the curve would otherwise measure a lack of training steps.
    """
    epochs = chosen["epochs"]
    factor = max(1, round(min(FEWEST_READINGS, available * epochs) / (notes * epochs)))
    longer = system.model_copy(update={"epochs": [each * factor for each in system.epochs]})
    settings = {key: value for key, value in chosen.items() if key != "dev_f1"}
    return longer, settings | {"epochs": epochs * factor}


def trial_of(chosen: dict[str, Any]) -> Trial:
    """Return the `Trial` with the training hyperparameters among the chosen settings."""
    return Trial(**{name: chosen[name] for name in Trial._fields if name in chosen})
