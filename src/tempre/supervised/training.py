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
from pathlib import Path
from typing import Any, NamedTuple

from tempre.config.supervised_config import Trial
from tempre.core.documents import Document
from tempre.supervised import model_kinds
from tempre.supervised.checkpoint_reader import Reader
from tempre.supervised.hardware import describe
from tempre.supervised.trainable_model import Learner
from tempre.supervised.trainer_loop import Course, DivergedError, fit
from tempre.util.digests import digest, digest_files
from tempre.util.files import read_json, write_json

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
    """A checkpoint is taken up only while the `examples` and the `identity` are the same."""

    def __init__(self, reader: Reader, examples: Path, identity: object) -> None:
        self._reader = reader
        self._examples = examples
        self._identity = identity, digest_files(examples.glob("*.jsonl"))

    def tune(self, trial: Trial, dev: Sequence[Document], work: Path) -> list[dict[str, Any]]:
        """The scores on dev after each of the grid's epochs, with each of its decodings."""
        system = self._reader.system
        with self._course(trial, max(system.epochs), 0, work) as course:
            files = {epoch: course.folder / f"dev-{epoch}.json" for epoch in system.epochs}

            def record(epoch: int, scores: Sequence[Scores]) -> None:
                rows = [
                    {**trial._asdict(), "epochs": epoch, **decoding._asdict(), **of_decoding}
                    for decoding, of_decoding in zip(system.decodings, scores, strict=True)
                ]
                write_json(rows, files[epoch])

            def score(epoch: int) -> None:
                if epoch in files:
                    scores = self._scores(model, dev, course)
                    record(epoch, scores)
                    log.info("Epoch %d: F1 %.3f on dev", epoch, max(row["f1"] for row in scores))

            try:
                model, examples, _ = self._prepare(["train"], course)
                fit(model, examples, course, score)
            except DivergedError as error:  # A rate that is too high only loses the comparison.
                log.warning("From epoch %d on, this trial scores 0: %s", error.epoch, error)
                for epoch, file in files.items():
                    if epoch >= error.epoch or not file.exists():
                        record(epoch, [NOTHING_RIGHT] * len(system.decodings))
            return [row for file in files.values() for row in read_json(file)]

    def train(self, chosen: dict[str, Any], seed: int, to: Path) -> None:
        trial = Trial(**{name: chosen[name] for name in Trial._fields if name in chosen})
        began = time.monotonic()
        with self._course(trial, chosen["epochs"], seed, to.with_suffix(".checkpoints")) as course:
            model, examples, facts = self._prepare(["train", "dev"], course)
            fit(model, examples, course)
            cost = {"train_seconds": round(time.monotonic() - began, 1)} | describe(model)
            model_kinds.save(model, {**chosen, **facts, **cost, "seed": seed}, to)

    @abstractmethod
    def _prepare(self, parts: Sequence[str], course: Course) -> Prepared:
        """To learn from these `parts` of the examples."""

    @abstractmethod
    def _scores(self, model: Any, dev: Sequence[Document], course: Course) -> list[Scores]:
        """One for each of the system's decodings."""

    def _file(self, part: str) -> Path:
        return self._examples / f"{part}.jsonl"

    @contextmanager
    def _course(self, trial: Trial, epochs: int, seed: int, work: Path) -> Iterator[Course]:
        """`work` is no output of a rule, since Snakemake deletes those when a job fails."""
        folder = work / digest([self._identity, trial.stated, epochs, seed])[:16]
        for stale in set(work.glob("*")) - {folder}:
            shutil.rmtree(stale)
        folder.mkdir(parents=True, exist_ok=True)
        yield Course(trial, epochs, seed, folder)
        shutil.rmtree(work)
