"""How much a batch may hold, given the memory that a token takes and the memory that is free."""

from typing import NamedTuple

import torch

from tempre.backends.transformers.devices import gpus_of
from tempre.backends.transformers.engine import Engine, Tokens


class BatchSize(NamedTuple):
    tokens: int
    """The tokens that are held in memory beyond the first note."""
    rows: int
    """The rows of logits, which are the conversations and their proposed tokens."""


# These tokens count where a path keeps nothing between passes. On a CPU they are also the least.
ON_A_CPU = BatchSize(tokens=6144, rows=128)
ON_A_GPU = BatchSize(tokens=16384, rows=1024)
MEMORY_ON_A_CPU = 2**30
"""The bytes that count as free on a CPU. More might not be allotted, and gains little."""
MEMORY_FOR_A_PASS = 3 * 2**30
"""The bytes of a GPU that are left to activations and logits, or half of those that are free."""


@torch.inference_mode()
def batch_size(engine: Engine, probe: Tokens) -> BatchSize:
    """Return the default batch size, from the free memory and the KV cache of a probe text."""
    trial = type(engine)(engine.model)
    trial.start([probe], [])
    needed = {
        device: size / engine.share_of_memory for device, size in trial.bytes_for_a_token().items()
    }
    if not (gpus := gpus_of(engine.model)):
        fitting = MEMORY_ON_A_CPU / sum(needed.values()) if needed else 0
        return ON_A_CPU._replace(tokens=max(ON_A_CPU.tokens, int(fitting)))
    torch.cuda.empty_cache()
    on_each = [_room(gpu) / needed[gpu] for gpu in gpus if gpu in needed]
    return ON_A_GPU._replace(tokens=max(1, int(min(on_each, default=ON_A_GPU.tokens))))


def _room(gpu: torch.device) -> float:
    """Return the bytes of a GPU that are free for the KV cache, after those kept for a pass."""
    free, _ = torch.cuda.mem_get_info(gpu)
    return max(free - MEMORY_FOR_A_PASS, free / 2)
