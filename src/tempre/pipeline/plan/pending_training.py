"""The hyperparameter trials that a system still needs. Without a store, it needs them all."""

from typing import Any

from tempre.config import Supervised
from tempre.supervised.chosen_settings import choose
from tempre.supervised.model_store import ModelStore


def trials_left(system: Supervised, store: ModelStore | None) -> int:
    """Count the trials that need a training, and not only further scores of a kept model."""
    trials = system.trials.values() if system.has_choices else ()
    if not store:
        return len(trials)
    return sum(
        not all(entry.model(f"epoch-{epoch}") for epoch in entry.unscored(system))
        for entry in map(store.find_trial, trials)
    )


def chosen_settings(system: Supervised, store: ModelStore | None) -> dict[str, Any] | None:
    """Return the settings of the final training, or None while a trial lacks its scores."""
    if not system.has_choices:
        return choose(system, [])
    entries = [*map(store.find_trial, system.trials.values())] if store else []
    if not entries or any(entry.unscored(system) for entry in entries):
        return None
    return choose(system, [row for entry in entries for row in entry.grid_scores(system)])
