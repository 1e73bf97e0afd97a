"""The CONTAINS links that a trained model finds in notes."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tempre.config import Supervised
from tempre.config.supervised import Decoding
from tempre.core.documents import Document
from tempre.supervised import model_kinds
from tempre.supervised.containment.decoded_links import as_links, count_faults
from tempre.supervised.containment.model import ContainmentModel
from tempre.supervised.containment.representations import Decoded, Example
from tempre.supervised.folds import by_fold
from tempre.supervised.trainable_model import Batch, in_batches


class FoundLinks(NamedTuple):
    links: pd.DataFrame
    outputs: list[dict[str, str]]
    """The input text and the output text of each example."""
    counts: dict[str, float]


def links_of_notes(
    system: Supervised, folders: Sequence[Path], language: str, documents: Sequence[Document]
) -> tuple[FoundLinks, dict[str, Any]]:
    """Predict CONTAINS links, and return them with the training record of the first model.

    Under cross-validation, each note goes to the model of the fold that held it out.
    """
    parts, records = [], []
    for (folder, *_), notes in by_fold(folders, documents):
        model, record = model_kinds.load(system, folder, language)
        decoding = Decoding(record["beams"], record["threshold"])
        parts.append(find_links(model, notes, record["chunk_size"], decoding))
        records.append(record)
    links = pd.concat([part.links for part in parts], ignore_index=True)
    outputs = [output for part in parts for output in part.outputs]
    counts = {name: sum(part.counts[name] for part in parts) for name in parts[0].counts}
    return FoundLinks(links, outputs, counts), records[0]


def find_links(
    model: ContainmentModel, documents: Sequence[Document], chunk_size: int, decoding: Decoding
) -> FoundLinks:
    """Predict the notes' CONTAINS links with one model, keeping its outputs and error counts."""
    began = time.monotonic()
    examples = model.reader.examples(model.reader.cut(documents, chunk_size, Counter()))
    decoded = predict(model, examples, decoding)
    outputs = [
        {"document": example.chunk.document, "input": example.input, "output": each.text}
        for example, each in zip(examples, decoded, strict=True)
    ]
    counts = {"outputs": len(examples), **count_faults(decoded)}
    links = as_links(examples, decoded)
    return FoundLinks(
        links, outputs, counts | {"predict_seconds": round(time.monotonic() - began, 2)}
    )


def predict(
    model: ContainmentModel, examples: Sequence[Example], decoding: Decoding
) -> list[Decoded]:
    """Run the model on the examples in batches, and return the links decoded from each."""

    def find_containers(batch: Sequence[Example], inputs: Batch) -> list[Decoded]:
        return model.find_containers(batch, inputs, decoding)

    return in_batches(model, examples, find_containers)
