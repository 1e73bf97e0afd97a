"""The devices that hold a model."""

import re
from collections import Counter
from functools import cache

import torch
from torch import nn

from tempre.backends.gpus import (
    TRANSIENT_ERRORS,
    Gpu,
    has_allocation,
    report_idle_gpus,
    visible_gpus,
)
from tempre.errors import TemporaryError

CUDA_12_DRIVER, CUDA_13_DRIVER = 525, 580
"""The oldest of NVIDIA's drivers that run each major version of CUDA."""
CUDA_13_CAPABILITY = 7.5
"""CUDA 13 runs on no GPU that is older than Turing."""
BLACKWELL = 10.0
"""The first compute capability for which PyTorch's build for CUDA 12.6 has no kernels."""


@cache
def can_use_gpu() -> bool:
    """Tell whether torch can compute on a GPU, and report any GPU that it would leave idle."""
    if torch.cuda.is_available():
        try:
            return bool(torch.ones(1, device="cuda").item())
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
        if re.search(f"{TRANSIENT_ERRORS}|out of memory", cause):
            raise TemporaryError(f"the GPU cannot be used at present: {cause}")
        if "no kernel image" not in cause:
            report_idle_gpus(f"torch {torch.__version__} cannot use the GPU: {cause}")
            return False
    if gpus := visible_gpus():
        report_idle_gpus(_advise_a_build(gpus[0]))
    elif has_allocation():
        report_idle_gpus(
            f"the job was given a GPU, but torch {torch.__version__} finds none, and neither does "
            "nvidia-smi. Check the node's driver and the partition, or set 'gpus: 0'"
        )
    return False


def _advise_a_build(gpu: Gpu) -> str:
    """Return a message that says which torch build or driver this unusable GPU needs."""
    driver = int(gpu.driver.partition(".")[0])
    problem = f"torch {torch.__version__} cannot use the {gpu.name} with driver {gpu.driver}"
    if driver < CUDA_12_DRIVER:
        return f"{problem}. No supported torch runs on a driver older than {CUDA_12_DRIVER}"
    if driver < CUDA_13_DRIVER and float(gpu.capability) >= BLACKWELL:
        return f"{problem}. Install torch==2.11.0+cu128, or a driver from {CUDA_13_DRIVER} on"
    is_recent = driver >= CUDA_13_DRIVER and float(gpu.capability) >= CUDA_13_CAPABILITY
    cuda, build = ("13.0", "cu130") if is_recent else ("12.6", "cu126")
    if torch.version.cuda == cuda:
        return f"{problem}, although its build suits them. Check CUDA_VISIBLE_DEVICES and the node"
    wanted = f"torch=={torch.__version__.partition('+')[0]}+{build}"
    return f"{problem}. Install {wanted}, which is PyTorch's build for CUDA {cuda}"


def gpus_of(model: nn.Module) -> list[torch.device]:
    found = {weight.device for weight in model.parameters() if weight.device.type == "cuda"}
    return sorted(found, key=str)


def describe_devices(model: nn.Module) -> str:
    names = Counter(map(torch.cuda.get_device_name, gpus_of(model)))
    parts = [name if count == 1 else f"{count} × {name}" for name, count in names.items()]
    # A layer that is offloaded has its weights on the meta device between passes.
    others = {weight.device.type for weight in model.parameters()} - {"cuda"}
    parts += sorted("offloaded layers" if kind == "meta" else kind for kind in others)
    return ", ".join(parts)


def peak_memory(model: nn.Module) -> int | None:
    """Return the peak allocated bytes, summed over the model's GPUs, or None without a GPU."""
    gpus = gpus_of(model)
    return sum(map(torch.cuda.max_memory_allocated, gpus)) if gpus else None
