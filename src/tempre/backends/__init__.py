"""The backends that run a model. They know nothing of temporal relations.

Each is imported when it is opened: torch takes seconds to load, and most jobs never need it.
"""

from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import Protocol

from tempre.backends.interface import Backend, Server
from tempre.backends.weights import Weights
from tempre.config import Model

__all__ = ["Backend", "Server", "open_backend", "open_server"]


class InJob(Protocol):
    """The module of a backend that runs inside the job."""

    def load(self, model: Model, weights: Weights, threads: int, /) -> Backend:
        """Load the model into this process, and return its backend."""


class Served(Protocol):
    """The module of a backend behind a server."""

    def connect(
        self, model: Model, weights: Weights, threads: int, ledger: Path, output: Path, base: Path
    ) -> AbstractContextManager[Server]:
        """Start or reach the model's server, as `open_server` does."""


def open_backend(model: Model, weights: Weights, threads: int) -> Backend:
    """Load a model into this process, with the backend that its config names."""
    module: InJob = import_module(f"{__name__}.{model.traits.module}")
    return module.load(model, weights, threads)


def open_server(
    model: Model, weights: Weights, threads: int, ledger: Path, output: Path, base: Path
) -> AbstractContextManager[Server]:
    """Return a context manager that connects to a model's server, and starts it if it is local.

    `ledger` is the file of what the model has cost, and `output` takes what a local server prints.
    """
    module: Served = import_module(f"{__name__}.{model.traits.module}")
    return module.connect(model, weights, threads, ledger, output, base)
