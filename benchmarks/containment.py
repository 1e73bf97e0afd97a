"""Time the pointer model against 1-container on the same encoder, from notes to links.

    python benchmarks/containment.py /data/E3C-Corpus --threads 2 --precision bfloat16

The notes are E3C's English test cases. 1-container is answered by the kind `softmax`, which is the
cheapest kind for it.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

import torch

from tempre.backends.weights import fetch, local_folder
from tempre.config import Dataset, Supervised
from tempre.core.documents import Document
from tempre.corpora import read_corpus
from tempre.supervised import model_kinds
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.prediction import find_links
from tempre.util.terminal import aligned


def measure(system: Supervised, documents: list[Document]) -> tuple[float, int]:
    """Seconds and word pieces. An encoder's time does not depend on what it has learned."""
    weights = fetch(system.checkpoint, local_folder(system.checkpoint, Path()))
    reader = CheckpointReader(system, weights.path())
    model, (size,), (decoding,) = model_kinds.build(reader), system.chunk_size, system.decodings
    find_links(model, documents[:1], size, decoding)
    began = time.perf_counter()
    find_links(model, documents, size, decoding)
    seconds = time.perf_counter() - began
    examples = reader.examples(reader.cut(documents, size, Counter()))
    return seconds, sum(reader.length(example.input) for example in examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("e3c", type=Path, help="the folder of E3C-Corpus")
    parser.add_argument("--id", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--notes", type=int, help="the first so many test cases")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50, 75, 175])
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error("torch finds no GPU")

    torch.set_num_threads(options.threads)
    dataset = Dataset(format="e3c", split="test", max_documents=options.notes)
    documents = read_corpus(dataset, options.e3c).documents
    keys = {"id": options.id, "precision": options.precision, "gpus": int(options.device == "cuda")}
    lines = [["chunk", "1-container s", "pointer s", "speed-up", "1-container pieces", "pointer's"]]
    for size in options.sizes:
        (slow, many), (fast, few) = (
            measure(Supervised(kind=kind, chunk_size=size, **keys), documents)
            for kind in ("softmax", "pointer")
        )
        times = [f"{slow:.2f}", f"{fast:.2f}", f"{slow / fast:.1f}×"]
        lines.append([str(size), *times, f"{many:,}", f"{few:,}"])
    print(f"{len(documents)} notes, {sum(len(each.mentions) for each in documents):,} mentions")
    print(aligned(lines))


if __name__ == "__main__":
    main()
