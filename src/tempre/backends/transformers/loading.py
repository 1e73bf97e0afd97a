"""Reading a checkpoint from its folder, with its faults as one message."""

from collections.abc import Iterator
from contextlib import contextmanager
from pickle import UnpicklingError
from textwrap import shorten
from typing import Any

import transformers
from safetensors import SafetensorError

from tempre.errors import TempreError

LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


@contextmanager
def loading(id: str) -> Iterator[None]:
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (SafetensorError, UnpicklingError):
        raise TempreError(
            f"cannot load '{id}': its weights are damaged, or only git-LFS pointers"
        ) from None
    except Exception as error:  # The libraries refuse a device or a file with any kind of error.
        reason = shorten(str(error), 400, placeholder=" …")
        raise TempreError(f"cannot load '{id}': {reason}") from None


def require_weights(id: str, missing: set[str]) -> None:
    if missing:
        raise TempreError(f"'{id}' lacks {len(missing)} weights, such as {min(missing)}")
