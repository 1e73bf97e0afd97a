"""Training a system to find CONTAINS links, from files of chunks."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tempre.config.supervised import Decoding, Trial
from tempre.core.documents import Document
from tempre.core.relations import Relation
from tempre.core.tables import PROBABILITIES
from tempre.evaluation.containment_links import LinkScorer
from tempre.supervised import model_kinds
from tempre.supervised.chunks import Chunk
from tempre.supervised.containment.chunk_examples import read_chunks, write_chunks
from tempre.supervised.containment.decoded_links import as_links
from tempre.supervised.containment.model import ContainmentModel
from tempre.supervised.containment.prediction import predict
from tempre.supervised.containment.representations import NO_CLASS, NONE, Example
from tempre.supervised.containment.seq2seq_model import Seq2Seq
from tempre.supervised.trainer_loop import TrainingRun, fit
from tempre.supervised.training import Prepared, Scores, Training

log = logging.getLogger(__name__)


class ContainmentTraining(Training):
    def _prepare(self, parts: Sequence[str], run: TrainingRun) -> Prepared:
        chunks = [chunk for part in parts for chunk in read_chunks(self._file(part))]
        silver = self._pseudo_labelled(chunks, run) if self._reader.system.self_training else []
        examples = self._to_learn([*chunks, *silver], run.seed)
        model = model_kinds.build(self._reader, run.seed)
        counts = {"train_examples": len(examples), "silver_examples": len(silver), "cut_targets": 0}
        if isinstance(model, Seq2Seq):
            lengths = (self._reader.length(example.output) for example in examples)
            counts["cut_targets"] = sum(length > model.most_output for length in lengths)
        return Prepared(model, examples, counts)

    def _scores(self, model: Any, dev: Sequence[Document], trial: Trial) -> list[Scores]:
        return list(map(LinkScorer(dev).scores, self._links_on_dev(model)))

    def _links_on_dev(self, model: ContainmentModel) -> list[pd.DataFrame]:
        """Return the links predicted on dev, as one table for each decoding setting.

        An encoder runs only once, since a higher threshold only drops links.
        """
        system = self._reader.system
        examples = self._reader.examples(read_chunks(self._file("dev")))

        def links(decoding: Decoding) -> pd.DataFrame:
            return as_links(examples, predict(model, examples, decoding))

        if system.kind == "seq2seq" or not system.threshold:
            return list(map(links, system.decodings))
        most = links(Decoding(threshold=min(system.threshold)))
        probabilities = most[PROBABILITIES[Relation.INCLUDES]]
        return [most[probabilities >= threshold] for threshold in system.threshold]

    def _to_learn(self, chunks: Sequence[Chunk], seed: int) -> list[Example]:
        """Return all examples with a link, and as many of the others as `negatives` allows."""
        examples = self._reader.examples(chunks)
        negatives = self._reader.system.negatives
        if negatives is None:
            return examples
        linked = [example for example in examples if example.output not in (NONE, NO_CLASS)]
        others = [example for example in examples if example.output in (NONE, NO_CLASS)]
        count = min(len(others), round(negatives * len(linked)))
        log.info("Learning from %d of the %d examples without a link", count, len(others))
        return linked + random.Random(seed).sample(others, count)

    def _pseudo_labelled(self, chunks: Sequence[Chunk], run: TrainingRun) -> list[Chunk]:
        """Train a teacher model, and return the unlabelled pairs that it confidently links."""
        system = self._reader.system
        kept = run.folder / "silver.jsonl"
        if not kept.exists():
            teacher = model_kinds.build(self._reader, run.seed)
            teacher_run = replace(run, epochs=max(system.epochs), folder=run.folder / "teacher")
            fit(teacher, self._to_learn(chunks, run.seed), teacher_run)
            unlabelled = read_chunks(self._file("unlabelled"))
            outputs = predict(teacher, self._reader.examples(unlabelled), Decoding())
            confident = []
            for chunk, decoded in zip(unlabelled, outputs, strict=True):
                for link, probability in decoded.links.items():
                    if (probability or 0) >= (system.self_training or 1):
                        confident.append(chunk._replace(links=(link,)))
            log.info("%d of %d unlabelled pairs become examples", len(confident), len(outputs))
            write_chunks(confident, kept)
        return read_chunks(kept)
