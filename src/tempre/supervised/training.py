"""Hyperparameter trials on train, scored on dev, and the final training on both splits.

The final training follows the trial's schedule, which spans the most `epochs` of the grid, and
stops at the chosen epoch.
"""

import logging
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tempre.config.supervised import Trial
from tempre.core.documents import Document
from tempre.supervised import model_kinds
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chosen_settings import (
    trial_of,
)
from tempre.supervised.hardware import describe
from tempre.supervised.model_store import Entry, ModelStore
from tempre.supervised.trainable_model import TrainableModel
from tempre.supervised.trainer_loop import DivergedError, TrainingRun, fit, time_an_epoch
from tempre.util.digests import digest

Scores = dict[str, float]

NOTHING_RIGHT = {"precision": 0.0, "recall": 0.0, "f1": 0.0}

log = logging.getLogger(__name__)


class Prepared(NamedTuple):
    """An untrained model with its training examples."""

    model: TrainableModel[Any]
    examples: Sequence[Any]
    facts: Mapping[str, object]
    """The counts and other facts that go into the model's training record."""


class Training(ABC):
    """The tuning and final training of one system, which skips what the store already holds.

    `examples` is the folder with a file for each split.
    """

    def __init__(self, reader: CheckpointReader, examples: Path, store: ModelStore) -> None:
        self._reader, self._examples, self._store = reader, examples, store

    def tune(self, trial: Trial, dev: Sequence[Document], work: Path) -> list[dict[str, Any]]:
        """Run one trial unless it is cached, and return its dev scores by epoch and decoding."""
        system = self._reader.system
        with self._store.entry(trial) as entry:
            for epoch in entry.unscored(system):
                if kept := entry.model(f"epoch-{epoch}"):
                    model, _ = model_kinds.load(system, kept, self._reader.language)
                    self._record(entry, trial, epoch, self._scores(model, dev, trial))
            if entry.unscored(system):
                self._run_trial(entry, trial, dev, work)
            return entry.grid_scores(system)

    def try_out(
        self, trial: Trial, dev: Sequence[Document], work: Path
    ) -> tuple[TrainableModel[Any], int, float]:
        """Train for a few steps and predict `dev`, as a smoke test.

        Return the model, the number of steps, and the estimated seconds of an epoch.
        """
        run = TrainingRun(trial, 1, 0, work)
        model, examples, _ = self._prepare(["train"], run)
        steps, seconds = time_an_epoch(model, examples, run)
        self._scores(model, dev, trial)
        return model, steps, seconds

    def train(self, chosen: dict[str, Any], seed: int, to: Path) -> None:
        """Train the final model on train and dev unless it is cached, and put it into `to`."""
        trial = trial_of(chosen)
        epochs, work = chosen["epochs"], to.with_suffix(".checkpoints")
        with self._store.entry(trial, epochs=epochs, seed=seed) as entry:
            if entry.model():
                log.info("This model has been trained before, so the stored one is used")
            else:
                began = time.monotonic()
                with _training_run(entry, trial, epochs, seed, work) as run:
                    model, examples, facts = self._prepare(["train", "dev"], run)
                    fit(model, examples, run)
                    cost = {"train_seconds": round(time.monotonic() - began, 1)} | describe(model)
                    with entry.saving() as folder:
                        model_kinds.save(model, {**facts, **cost, "seed": seed}, folder)
            model_kinds.install(entry.folder / "model", chosen, to, self._store.name, self._reader)

    def _run_trial(self, entry: Entry, trial: Trial, dev: Sequence[Document], work: Path) -> None:
        """Train on the train split, and store the dev scores after each epoch of the grid."""
        system = self._reader.system

        def score(epoch: int) -> None:
            """Store the dev scores of an epoch in the grid, and its model with `keep_trials`."""
            if epoch in system.epochs and system.finds_contains and system.keep_trials:
                with entry.saving(f"epoch-{epoch}") as folder:
                    model_kinds.save(model, {}, folder)
            if epoch in system.epochs:
                self._record(entry, trial, epoch, self._scores(model, dev, trial))

        grid = system.epochs, system.decodings
        with _training_run(entry, trial, max(system.epochs), 0, work, grid) as run:
            try:
                model, examples, _ = self._prepare(["train"], run)
                fit(model, examples, run, score)
            except DivergedError as error:  # A rate that is too high only loses the comparison.
                log.warning("From epoch %d on, this trial scores 0: %s", error.epoch, error)
                unscored = entry.unscored(system)
                for epoch in system.epochs:
                    if epoch >= error.epoch or epoch in unscored:
                        shutil.rmtree(entry.folder / f"epoch-{epoch}", ignore_errors=True)
                        self._record(entry, trial, epoch, [NOTHING_RIGHT] * len(system.decodings))

    def _record(self, entry: Entry, trial: Trial, epoch: int, scores: Sequence[Scores]) -> None:
        """Log an epoch's best dev F1, and store its scores for each decoding setting."""
        log.info("Epoch %d: F1 %.3f on dev", epoch, max(row["f1"] for row in scores))
        entry.add_scores(
            [
                {**trial._asdict(), "epochs": epoch, **decoding._asdict(), **own}
                for decoding, own in zip(self._reader.system.decodings, scores, strict=True)
            ]
        )

    @abstractmethod
    def _prepare(self, parts: Sequence[str], run: TrainingRun) -> Prepared:
        """Build an untrained model and its training examples from the splits named in `parts`."""

    @abstractmethod
    def _scores(self, model: Any, dev: Sequence[Document], trial: Trial) -> list[Scores]:
        """Score the model on dev, once for each of the system's decoding settings."""

    def _file(self, part: str) -> Path:
        """Return the file of examples for a split."""
        return self._examples / f"{part}.jsonl"


@contextmanager
def _training_run(
    entry: Entry, trial: Trial, epochs: int, seed: int, work: Path, grid: object = None
) -> Iterator[TrainingRun]:
    """Yield a training run's settings, with a checkpoint folder that is deleted on success.

    The folder is in `work`, which is no rule's output and so outlives a failed job.
    """
    folder = work / digest([entry.folder.name, grid])[:16]
    for stale in set(work.glob("*")) - {folder}:
        shutil.rmtree(stale)
    folder.mkdir(parents=True, exist_ok=True)
    yield TrainingRun(trial, epochs, seed, folder)
    shutil.rmtree(work)
