"""Which trainings of a system the store still lacks, and how long they will take."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tempre.config import Supervised
from tempre.core.documents import Document
from tempre.supervised.chosen_settings import choose, trial_of
from tempre.supervised.model_store import ModelStore
from tempre.supervised.training_check import TrainingResult


class Pending(NamedTuple):
    trials: int
    finals: int
    final_epochs: int
    """The chosen number or, until the trials are done, the largest."""


def pending(system: Supervised, store: ModelStore | None) -> Pending:
    """Without a `store`, nothing has been trained from this checkpoint."""
    trials = [*system.trials.values()] if system.has_choices else []
    if not store:
        return Pending(len(trials), system.seeds, max(system.epochs))
    entries = [store.find_trial(trial) for trial in trials]
    if any(entry.unscored(system) for entry in entries):
        untrained = sum(
            not all(entry.model(f"epoch-{epoch}") for epoch in entry.unscored(system))
            for entry in entries
        )
        return Pending(untrained, system.seeds, max(system.epochs))
    rows: list[dict[str, Any]] = [row for entry in entries for row in entry.grid_scores(system)]
    chosen = choose(system, rows)
    trial, epochs = trial_of(chosen), chosen["epochs"]
    done = sum(store.has_model(trial, epochs=epochs, seed=seed) for seed in range(system.seeds))
    return Pending(0, system.seeds - done, epochs)


def training_seconds(
    system: Supervised,
    left: Pending,
    notes: Mapping[str, Sequence[Document]],
    checked: TrainingResult,
) -> list[float]:
    """Return the time of each training, without its predictions."""
    train, dev = (sum(len(note.text) for note in notes[part]) for part in ("train", "dev"))
    rate = (checked.seconds_per_character or 0) * (2 if system.self_training else 1)
    trial, final = max(system.epochs) * train * rate, left.final_epochs * (train + dev) * rate
    return [trial] * left.trials + [final] * left.finals
