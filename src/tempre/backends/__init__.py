"""The backends that run a model. They know nothing of temporal relations.

Each is imported when it is opened: torch takes seconds to load, and most jobs never need it.
"""

from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import Protocol

from tempre.backends.backend_interface import Backend, Server
from tempre.backends.weights import Weights
from tempre.config import Model

__all__ = ["Backend", "Server", "open_backend", "open_server"]


class InJob(Protocol):
    """The module of a backend that runs inside the job."""

    def load(self, model: Model, weights: Weights, threads: int, /) -> Backend: ...


class Served(Protocol):
    """The module of a backend behind a server."""

    def connect(
        self, model: Model, weights: Weights, threads: int, ledger: Path, output: Path, base: Path
    ) -> AbstractContextManager[Server]: ...


def open_backend(model: Model, weights: Weights, threads: int) -> Backend:
    module: InJob = import_module(f"{__name__}.{model.traits.module}")
    return module.load(model, weights, threads)


def open_server(
    model: Model, weights: Weights, threads: int, ledger: Path, output: Path, base: Path
) -> AbstractContextManager[Server]:
    """`ledger` holds what the model has cost, and `output` what a server of our own prints."""
    module: Served = import_module(f"{__name__}.{model.traits.module}")
    return module.connect(model, weights, threads, ledger, output, base)
