"""Running a trained model over examples, in batches that fit into memory."""

import logging
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch

from tempre.supervised import hardware
from tempre.supervised.trainable_model import Batch, E, Learner

PIECES = {"cpu": 2048, "cuda": 32768}
"""The word pieces in a batch. The number is halved whenever a GPU runs out of memory."""

T = TypeVar("T")

log = logging.getLogger(__name__)


def in_batches(
    model: Learner[E], examples: Sequence[E], answer: Callable[[Sequence[E], Batch], Sequence[T]]
) -> list[T]:
    """Call `answer` on batches of examples and their tensors, and return a result per example."""
    device, dtype = hardware.device(model), hardware.precision(model)
    lengths = list(map(model.length, examples))
    # The longest first, so that a lack of memory shows at once.
    order = sorted(range(len(examples)), key=lambda place: -lengths[place])
    found: dict[int, T] = {}
    pieces = PIECES[device.type]
    model.network.eval()
    mixed = torch.autocast(device.type, dtype, enabled=dtype != torch.float32)
    keys = "'beams' or 'chunk_size'" if model.reader.system.kind == "seq2seq" else "'chunk_size'"
    with hardware.within_memory(keys), torch.no_grad(), mixed:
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
