"""Running a model over notes."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd
import torch

from tempre.config.supervised import Decoding
from tempre.documents import Document
from tempre.supervised import hardware
from tempre.supervised.links import as_links, count_faults
from tempre.supervised.models.base import Extractor
from tempre.supervised.representations import Decoded, Example

PIECES = {"cpu": 2048, "cuda": 32768}
"""In a batch."""


class Extracted(NamedTuple):
    links: pd.DataFrame
    outputs: list[dict[str, str]]
    """What the model read and wrote."""
    counts: dict[str, float]


def extract_links(
    extractor: Extractor, documents: Sequence[Document], chunk_size: int, decoding: Decoding
) -> Extracted:
    began = time.monotonic()
    examples = extractor.reader.examples(extractor.reader.cut(documents, chunk_size, Counter()))
    decoded = predict(extractor, examples, decoding)
    outputs = [
        {"document": example.chunk.document, "input": example.input, "output": each.text}
        for example, each in zip(examples, decoded, strict=True)
    ]
    counts = {"outputs": len(examples), **count_faults(decoded)}
    links = as_links(examples, decoded)
    return Extracted(
        links, outputs, counts | {"predict_seconds": round(time.monotonic() - began, 2)}
    )


def predict(extractor: Extractor, examples: Sequence[Example], decoding: Decoding) -> list[Decoded]:
    device, dtype = hardware.device(extractor), hardware.precision(extractor)
    lengths = [extractor.reader.length(example.input) for example in examples]
    found: dict[int, Decoded] = {}
    extractor.network.eval()
    mixed = torch.autocast(device.type, dtype, enabled=dtype != torch.float32)
    with hardware.within_memory(), torch.no_grad(), mixed:
        for places in _batches(lengths, PIECES[device.type]):
            batch = [examples[place] for place in places]
            inputs = {name: each.to(device) for name, each in extractor.inputs(batch).items()}
            found.update(zip(places, extractor.extract(batch, inputs, decoding), strict=True))
    return [found[place] for place in range(len(examples))]


def _batches(lengths: Sequence[int], pieces: int) -> Iterator[list[int]]:
    """The longest first, so that a lack of memory shows at once."""
    order = sorted(range(len(lengths)), key=lambda place: -lengths[place])
    start = 0
    while start < len(order):
        count = max(1, pieces // max(1, lengths[order[start]]))
        yield order[start : start + count]
        start += count
