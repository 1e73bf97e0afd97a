"""Time the classifier that encodes each note once against the one that encodes each pair.

    python benchmarks/classifiers.py /data/MACCROBAT2020 --threads 2

Both have the same encoder, in float32, and are timed from the test notes to the table of their
pairs. The gain grows with the pairs of a note, so it is smaller on a sparse corpus.
"""

import argparse
import time
from pathlib import Path

import torch

from tempre.backends.weights import fetch, local_folder
from tempre.config import Dataset, Supervised
from tempre.corpora import read_corpus
from tempre.pairs.gold import gold_pairs
from tempre.supervised import model_kinds
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.relations.prediction import (
    Questions,
    as_predictions,
    class_probabilities,
    examples_of,
)
from tempre.util.terminal import aligned


def measure(system: Supervised, questions: Questions) -> tuple[float, int]:
    """Seconds from notes to the table, and word pieces. Neither depends on what was learned."""
    weights = fetch(system.checkpoint, local_folder(system.checkpoint, Path()))
    classifier, (size,) = (
        model_kinds.build(CheckpointReader(system, weights.path())),
        system.chunk_size,
    )
    class_probabilities(classifier, [(note, pairs[:8]) for note, pairs in questions[:1]], size)
    began = time.perf_counter()
    as_predictions(questions, class_probabilities(classifier, questions, size))
    seconds = time.perf_counter() - began
    return seconds, sum(map(classifier.length, examples_of(classifier, questions, size)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the corpus's folder")
    parser.add_argument("--format", default="maccrobat")
    parser.add_argument("--id", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--notes", type=int, help="the first so many test notes")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error("torch finds no GPU")

    torch.set_num_threads(options.threads)
    which = {"split": "test", "max_documents": options.notes}
    dataset = Dataset(format=options.format, path=str(options.corpus), **which)
    documents = read_corpus(dataset, options.corpus).documents
    questions = [(document, gold_pairs(document)) for document in documents]
    keys = {"id": options.id, "kind": "relation", "gpus": int(options.device == "cuda")}
    found = {
        name: measure(Supervised(encoding=name, **keys), questions) for name in ("pair", "note")
    }
    slowest, _ = found["pair"]
    lines = [["encoding", "seconds", "word pieces", "speed-up"]]
    for name, (seconds, pieces) in found.items():
        lines.append([name, f"{seconds:.2f}", f"{pieces:,}", f"{slowest / seconds:.1f}×"])
    print(f"{len(documents)} notes, {sum(len(pairs) for _, pairs in questions):,} pairs")
    print(aligned(lines))


if __name__ == "__main__":
    main()
