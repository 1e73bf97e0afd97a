"""The CONTAINS links that a trained model finds in notes."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from tempre.config.supervised_config import Decoding
from tempre.core.documents import Document
from tempre.supervised.batched_prediction import in_batches
from tempre.supervised.containment.containment_model import ContainmentModel
from tempre.supervised.containment.decoded_links import as_links, count_faults
from tempre.supervised.containment.representations import Decoded, Example
from tempre.supervised.trainable_model import Batch


class FoundLinks(NamedTuple):
    links: pd.DataFrame
    outputs: list[dict[str, str]]
    """What the model read and wrote."""
    counts: dict[str, float]


def find_links(
    model: ContainmentModel, documents: Sequence[Document], chunk_size: int, decoding: Decoding
) -> FoundLinks:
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
    def find_containers(batch: Sequence[Example], inputs: Batch) -> list[Decoded]:
        return model.find_containers(batch, inputs, decoding)

    return in_batches(model, examples, find_containers)
