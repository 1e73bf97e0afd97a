"""A trial on train that is scored on dev, and the training of the chosen settings on both.

The final training follows the trial's schedule, which spans the most `epochs` of the grid, and
stops at the chosen epoch.
"""

import logging
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from tempre.config.supervised_config import Decoding, Trial
from tempre.core.documents import Document
from tempre.supervised import model_kinds
from tempre.supervised.checkpoint_reader import Reader
from tempre.supervised.hardware import describe
from tempre.supervised.model_store import Entry, ModelStore
from tempre.supervised.trainable_model import Learner
from tempre.supervised.trainer_loop import Course, DivergedError, fit
from tempre.util.digests import digest

Scores = dict[str, float]

NOTHING_RIGHT = {"precision": 0.0, "recall": 0.0, "f1": 0.0}

log = logging.getLogger(__name__)


class Prepared(NamedTuple):
    """A model that has yet to be trained."""

    model: Learner[Any]
    examples: Sequence[Any]
    facts: Mapping[str, object]
    """For its record."""


class Training(ABC):
    """Trains only what the store lacks. `examples` is the folder with the parts to learn from."""

    def __init__(self, reader: Reader, examples: Path, store: ModelStore) -> None:
        self._reader, self._examples, self._store = reader, examples, store

    def tune(self, trial: Trial, dev: Sequence[Document], work: Path) -> list[dict[str, Any]]:
        """Return the scores on dev after each of the grid's epochs, with each of its decodings."""
        system = self._reader.system
        with self._store.entry(trial) as entry:
            for epoch in self._unscored(entry):
                if kept := entry.model(f"epoch-{epoch}"):
                    model, _ = model_kinds.load(system, kept, self._reader.language)
                    self._record(entry, trial, epoch, self._scores(model, dev, trial))
            if self._unscored(entry):
                self._run_trial(entry, trial, dev, work)
            rows = _by_setting(entry.scores())
        return [rows[setting] for setting in product(system.epochs, system.decodings)]

    def train(self, chosen: dict[str, Any], seed: int, to: Path) -> None:
        trial = Trial(**{name: chosen[name] for name in Trial._fields if name in chosen})
        epochs, work = chosen["epochs"], to.with_suffix(".checkpoints")
        with self._store.entry(trial, epochs=epochs, seed=seed) as entry:
            if entry.model():
                log.info("This model has been trained before, and is taken as it is")
            else:
                began = time.monotonic()
                with _course(entry, trial, epochs, seed, work) as course:
                    model, examples, facts = self._prepare(["train", "dev"], course)
                    fit(model, examples, course)
                    cost = {"train_seconds": round(time.monotonic() - began, 1)} | describe(model)
                    with entry.saving() as folder:
                        model_kinds.save(model, {**facts, **cost, "seed": seed}, folder)
            model_kinds.install(entry.folder / "model", chosen, to)

    def _run_trial(self, entry: Entry, trial: Trial, dev: Sequence[Document], work: Path) -> None:
        system = self._reader.system

        def score(epoch: int) -> None:
            if epoch in system.epochs and system.finds_contains and system.keep_trials:
                with entry.saving(f"epoch-{epoch}") as folder:
                    model_kinds.save(model, {}, folder)
            if epoch in system.epochs:
                self._record(entry, trial, epoch, self._scores(model, dev, trial))

        grid = system.epochs, system.decodings
        with _course(entry, trial, max(system.epochs), 0, work, grid) as course:
            try:
                model, examples, _ = self._prepare(["train"], course)
                fit(model, examples, course, score)
            except DivergedError as error:  # A rate that is too high only loses the comparison.
                log.warning("From epoch %d on, this trial scores 0: %s", error.epoch, error)
                unscored = self._unscored(entry)
                for epoch in system.epochs:
                    if epoch >= error.epoch or epoch in unscored:
                        shutil.rmtree(entry.folder / f"epoch-{epoch}", ignore_errors=True)
                        self._record(entry, trial, epoch, [NOTHING_RIGHT] * len(system.decodings))

    def _unscored(self, entry: Entry) -> list[int]:
        """Return the epochs of the grid that lack the scores of some decoding."""
        system, rows = self._reader.system, _by_setting(entry.scores())
        return [
            epoch
            for epoch in system.epochs
            if any((epoch, decoding) not in rows for decoding in system.decodings)
        ]

    def _record(self, entry: Entry, trial: Trial, epoch: int, scores: Sequence[Scores]) -> None:
        log.info("Epoch %d: F1 %.3f on dev", epoch, max(row["f1"] for row in scores))
        entry.add_scores(
            [
                {**trial._asdict(), "epochs": epoch, **decoding._asdict(), **own}
                for decoding, own in zip(self._reader.system.decodings, scores, strict=True)
            ]
        )

    @abstractmethod
    def _prepare(self, parts: Sequence[str], course: Course) -> Prepared:
        """To learn from these `parts` of the examples."""

    @abstractmethod
    def _scores(self, model: Any, dev: Sequence[Document], trial: Trial) -> list[Scores]:
        """One for each of the system's decodings."""

    def _file(self, part: str) -> Path:
        return self._examples / f"{part}.jsonl"


def _by_setting(rows: Sequence[dict[str, Any]]) -> dict[tuple[int, Decoding], dict[str, Any]]:
    """Index a trial's rows by epoch and decoding. A later row replaces an earlier one."""
    return {(row["epochs"], Decoding(row["beams"], row["threshold"])): row for row in rows}


@contextmanager
def _course(
    entry: Entry, trial: Trial, epochs: int, seed: int, work: Path, grid: object = None
) -> Iterator[Course]:
    """Keep the checkpoints in `work`, which is no rule's output and so outlives a failed job."""
    folder = work / digest([entry.folder.name, grid])[:16]
    for stale in set(work.glob("*")) - {folder}:
        shutil.rmtree(stale)
    folder.mkdir(parents=True, exist_ok=True)
    yield Course(trial, epochs, seed, folder)
    shutil.rmtree(work)
