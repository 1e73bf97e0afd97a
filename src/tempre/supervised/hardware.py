"""Where a model runs, and in which precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from tempre.backends.transformers.devices import can_use_gpu
from tempre.config import Supervised
from tempre.errors import TempreError
from tempre.supervised.trainable_model import TrainableModel


def choose_device(system: Supervised) -> torch.device:
    """Return the GPU if the system asks for one and one can be used, or else the CPU."""
    return torch.device("cuda" if system.gpus and can_use_gpu() else "cpu")


def device(model: TrainableModel[Any]) -> torch.device:
    """Return the device that holds the model's weights."""
    found: torch.device = next(model.network.parameters()).device
    return found


def precision(model: TrainableModel[Any]) -> torch.dtype:
    """Return the floating-point type in which the model computes."""
    return precision_on(device(model), model.reader.system)


def precision_on(device: torch.device, system: Supervised) -> torch.dtype:
    """Return the dtype for the system's `precision` setting on a device.

    `auto` is never float16, in which T5 overflows.
    """
    name, on_gpu = system.precision, device.type == "cuda"
    if name == "float16" and not on_gpu:
        raise TempreError("'precision: float16' needs a GPU; on a CPU, use 'precision: auto'")
    if name == "auto":
        is_fast = on_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        name = "bfloat16" if is_fast else "float32"
    dtype: torch.dtype = getattr(torch, name)
    return dtype


def describe(model: TrainableModel[Any]) -> dict[str, str]:
    """Return the hardware, dtype and package versions that the model runs with."""
    on_gpu = device(model).type == "cuda"
    return {
        "hardware": torch.cuda.get_device_name() if on_gpu else f"{torch.get_num_threads()} × CPU",
        "dtype": str(precision(model)).removeprefix("torch."),
        "packages": f"torch {torch.__version__}; transformers {transformers.__version__}",
    }


@contextmanager
def within_memory(keys: str) -> Iterator[None]:
    """Turn a GPU's out-of-memory error into advice to lower the config `keys`."""
    try:
        yield
    except torch.OutOfMemoryError:
        raise TempreError(f"the GPU's memory is full; lower {keys}") from None


def use_threads(count: int) -> None:
    """Set the number of CPU threads that torch uses.

    A script must not import torch itself: see `pipeline/host_packages.py`.
    """
    torch.set_num_threads(count)
