"""A trial on train that is scored on dev, and the training of the chosen settings on both."""

import logging
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.config.supervised import Decoding, Trial
from tempre.digests import digest, digest_files
from tempre.evaluation.extraction import LinkScorer, link_table
from tempre.files import read_json, write_json
from tempre.supervised import models
from tempre.supervised.chunks import Chunk
from tempre.supervised.examples import Reader, read_chunks, write_chunks
from tempre.supervised.fitting import Course, DivergedError, fit
from tempre.supervised.hardware import describe
from tempre.supervised.links import as_links
from tempre.supervised.models.base import Extractor
from tempre.supervised.models.seq2seq import Seq2Seq
from tempre.supervised.prediction import predict

log = logging.getLogger(__name__)


class Training:
    """A checkpoint is taken up only while the `examples` and the `identity` are the same."""

    def __init__(self, reader: Reader, examples: Path, identity: object) -> None:
        self._reader, self._examples = reader, examples
        self._identity = identity, digest_files(examples.glob("*.jsonl"))

    def tune(self, trial: Trial, scorer: LinkScorer, work: Path) -> list[dict[str, Any]]:
        """The scores on dev after each of the grid's epochs, with each of its decodings."""
        system, examples = self._reader.system, self._reader.examples(self._read("dev"))

        def row(epoch: int, decoding: Decoding, links: pd.DataFrame) -> dict[str, Any]:
            return {**trial._asdict(), "epochs": epoch, **decoding._asdict()} | scorer.scores(links)

        with self._course(trial, max(system.epochs), 0, work) as course:
            files = {epoch: course.folder / f"dev-{epoch}.json" for epoch in system.epochs}

            def score(extractor: Extractor, epoch: int) -> None:
                if epoch not in files:
                    return
                rows = [
                    row(epoch, decoding, as_links(examples, predict(extractor, examples, decoding)))
                    for decoding in system.decodings
                ]
                log.info("Epoch %d: F1 %.3f on dev", epoch, max(each["f1"] for each in rows))
                write_json(rows, files[epoch])

            try:
                self._fit(self._read("train"), course, score)
            except DivergedError as error:  # A rate that is too high only loses the comparison.
                log.warning("From epoch %d on, this trial scores 0: %s", error.epoch, error)
                for epoch, file in files.items():
                    if epoch >= error.epoch or not file.exists():
                        write_json([row(epoch, d, link_table([])) for d in system.decodings], file)
            return [each for file in files.values() for each in read_json(file)]

    def train(self, chosen: dict[str, Any], seed: int, to: Path) -> None:
        trial, began = Trial(*(chosen[name] for name in Trial._fields)), time.monotonic()
        with self._course(trial, chosen["epochs"], seed, to.with_suffix(".checkpoints")) as course:
            chunks = self._read("train") + self._read("dev")
            extractor, counts = self._fit(chunks, course, lambda extractor, epoch: None)
            cost = {"train_seconds": round(time.monotonic() - began, 1)} | describe(extractor)
            models.save(extractor, chosen | counts | cost | {"seed": seed}, to)

    def _fit(
        self, chunks: Sequence[Chunk], course: Course, after: Callable[[Extractor, int], None]
    ) -> tuple[Extractor, dict[str, int]]:
        silver = self._silver(chunks, course) if self._reader.system.self_training else []
        examples = self._reader.examples([*chunks, *silver])
        extractor = models.build(self._reader, course.seed)
        counts = {"train_examples": len(examples), "silver_examples": len(silver), "cut_targets": 0}
        if isinstance(extractor, Seq2Seq):
            lengths = (self._reader.length(example.output) for example in examples)
            counts["cut_targets"] = sum(length > extractor.most_output for length in lengths)
        fit(extractor, examples, course, lambda epoch: after(extractor, epoch))
        return extractor, counts

    def _silver(self, chunks: Sequence[Chunk], course: Course) -> list[Chunk]:
        """The unlabelled pairs between which a first model confidently sees a link."""
        system, kept = self._reader.system, course.folder / "silver.jsonl"
        if not kept.exists():
            teacher = models.build(self._reader, course.seed)
            own = replace(course, epochs=max(system.epochs), folder=course.folder / "teacher")
            fit(teacher, self._reader.examples(chunks), own)
            unlabelled = self._read("unlabelled")
            outputs = predict(teacher, self._reader.examples(unlabelled), Decoding())
            confident = [
                chunk._replace(links=(link,))
                for chunk, decoded in zip(unlabelled, outputs, strict=True)
                for link, probability in decoded.links.items()
                if (probability or 0) >= (system.self_training or 1)
            ]
            log.info("%d of %d unlabelled pairs become examples", len(confident), len(outputs))
            write_chunks(confident, kept)
        return read_chunks(kept)

    def _read(self, part: str) -> list[Chunk]:
        return read_chunks(self._examples / f"{part}.jsonl")

    @contextmanager
    def _course(self, trial: Trial, epochs: int, seed: int, work: Path) -> Iterator[Course]:
        """`work` is no output of a rule, since Snakemake deletes those when a job fails."""
        folder = work / digest([self._identity, trial, epochs, seed])[:16]
        for stale in set(work.glob("*")) - {folder}:
            shutil.rmtree(stale)
        folder.mkdir(parents=True, exist_ok=True)
        yield Course(trial, epochs, seed, folder)
        shutil.rmtree(work)
