"""Running a model over notes."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import pandas as pd
import torch

from tempre.config.supervised_config import Decoding
from tempre.core.documents import Document
from tempre.supervised import hardware
from tempre.supervised.containment.decoded_links import as_links, count_faults
from tempre.supervised.containment.representations import Decoded, Example
from tempre.supervised.trainable_model import Batch, ContainmentModel, E, Learner

PIECES = {"cpu": 2048, "cuda": 32768}
"""In a batch, and half as many each time that a GPU's memory is full."""

T = TypeVar("T")

log = logging.getLogger(__name__)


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


def in_batches(
    model: Learner[E], examples: Sequence[E], answer: Callable[[Sequence[E], Batch], Sequence[T]]
) -> list[T]:
    """What `answer` gives for each example, from a batch of them and its inputs."""
    device, dtype = hardware.device(model), hardware.precision(model)
    lengths = list(map(model.length, examples))
    # The longest first, so that a lack of memory shows at once.
    order = sorted(range(len(examples)), key=lambda place: -lengths[place])
    found: dict[int, T] = {}
    pieces = PIECES[device.type]
    model.network.eval()
    mixed = torch.autocast(device.type, dtype, enabled=dtype != torch.float32)
    with hardware.within_memory("'beams' or 'chunk_size'"), torch.no_grad(), mixed:
        while (done := len(found)) < len(order):
            longest = max(1, lengths[order[done]])
            places = order[done : done + max(1, pieces // longest)]
            batch = [examples[place] for place in places]
            inputs = {name: each.to(device) for name, each in model.inputs(batch).items()}
            try:
                found.update(zip(places, answer(batch, inputs), strict=True))
            except torch.OutOfMemoryError:
                if len(places) == 1:
                    raise
                pieces = len(places) * longest // 2
                log.warning("The memory was full; going on with batches of %d pieces", pieces)
    return [found[place] for place in range(len(examples))]
