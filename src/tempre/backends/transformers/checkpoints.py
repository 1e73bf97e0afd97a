"""Reading a checkpoint from its folder and from nowhere else, with its faults as one message."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from pickle import UnpicklingError
from textwrap import shorten
from typing import Any, NoReturn
from unittest.mock import patch

import transformers
from safetensors import SafetensorError, safe_open
from transformers import modeling_utils
from transformers.integrations import hub_kernels

from tempre.backends.transformers.versions import keep_soft_cap
from tempre.errors import TempreError

LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
UNPACKED = ("mxfp4", "fp8")
"""The quantisations that are undone on loading, since they need kernels from the Hub.

gpt-oss has the first.
"""


@contextmanager
def loading(id: str) -> Iterator[None]:
    """Turn any error in the block into a short 'cannot load' error that names the model."""
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (SafetensorError, UnpicklingError):
        raise TempreError(
            f"cannot load '{id}': its weights are damaged, or only git-LFS pointers; download "
            "them again, or run `git lfs pull` in their folder"
        ) from None
    except Exception as error:  # The libraries refuse a device or a file with any kind of error.
        reason = shorten(str(error), 400, placeholder=" …")
        raise TempreError(f"cannot load '{id}': {reason}") from None


def read_model(kind: Any, source: Path, **options: Any) -> tuple[Any, set[str]]:
    """Load a model from a folder, and return it with the names of any missing weights.

    Only torch's own kernels are used: a compute node may be offline, and no provenance would name
    code that is downloaded.
    """
    _refuse_kernels()
    config = transformers.AutoConfig.from_pretrained(source, **LOCAL)
    for part in (config, config.get_text_config(decoder=True)):
        quantisation = getattr(part, "quantization_config", None) or {}
        if quantisation.get("quant_method") in UNPACKED:
            quantisation["dequantize"] = True
    # A config.json can name kernels too. With None, transformers chooses among torch's.
    kernels = {"use_kernels": False, "attn_implementation": None, "experts_implementation": None}
    # Where peft is installed, an adapter that lies among the weights would be applied unasked.
    with (
        patch.object(modeling_utils, "maybe_load_adapters", lambda at, *_, **__: (None, at, {})),
        patch.object(modeling_utils, "safe_open", _open_unmapped),
    ):
        model, found = kind.from_pretrained(
            source, config=config, output_loading_info=True, **kernels, **LOCAL, **options
        )
    keep_soft_cap(model)
    return model, found["missing_keys"]


def _open_unmapped(file: str, **options: Any) -> Any:
    """Open a safetensors file without mapping it into memory.

    A mapped file would stay in memory beside the weights that are converted or packed.
    """
    return safe_open(file, **options | {"backend": "pread"})


def _refuse_kernels() -> None:
    """Patch transformers and the `kernels` library so that they download no kernel from the Hub."""
    vars(hub_kernels)["get_kernel_hub"] = _refuse_kernel
    if library := sys.modules.get("kernels"):  # bitsandbytes calls it when it is imported.
        vars(library)["get_kernel"] = _refuse_kernel


def _refuse_kernel(name: str, **_: object) -> NoReturn:
    """Raise an error in place of downloading a kernel from the Hub.

    Some layers fetch one whatever `use_kernels` says. After this error, many use torch instead.
    """
    raise FileNotFoundError(
        f"it needs the kernel '{name}' from the Hub, and tempre runs no downloaded code; "
        "use weights that are not quantised, or 'backend: vllm'"
    )


def require_extra(module: str, extra: str, needed_by: str) -> None:
    """Raise an error that names the extra to install, if an optional module is missing."""
    if not find_spec(module):
        raise TempreError(f"{needed_by} needs {module}: pip install 'tempre[{extra}]'")


def require_weights(id: str, missing: set[str]) -> None:
    """Raise an error if any of the model's weights were missing from its checkpoint."""
    if missing:
        raise TempreError(
            f"'{id}' lacks {len(missing)} weights, such as {min(missing)}; check that 'id' names "
            "a complete checkpoint of the right kind"
        )
