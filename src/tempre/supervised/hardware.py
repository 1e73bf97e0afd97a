"""Where a model runs, and in which precision."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
import transformers

from tempre.errors import TempreError
from tempre.supervised.models.base import Extractor


def device(extractor: Extractor) -> torch.device:
    return next(extractor.network.parameters()).device


def precision(extractor: Extractor) -> torch.dtype:
    """`auto` is never float16, in which T5 overflows."""
    name, on_gpu = extractor.reader.system.precision, device(extractor).type == "cuda"
    if name == "float16" and not on_gpu:
        raise TempreError("'precision: float16' needs a GPU")
    if name == "auto":
        is_fast = on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        name = "bfloat16" if is_fast else "float32"
    dtype: torch.dtype = getattr(torch, name)
    return dtype


def describe(extractor: Extractor) -> dict[str, str]:
    on_gpu = device(extractor).type == "cuda"
    return {
        "hardware": torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} × CPU",
        "dtype": str(precision(extractor)).removeprefix("torch."),
        "packages": f"torch {torch.__version__}; transformers {transformers.__version__}",
    }


@contextmanager
def within_memory(keys: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise TempreError(f"the GPU's memory is full; lower {keys}") from None
