"""Ways to run a model. They know nothing of temporal relations."""

from tempre.backends.base import Backend
from tempre.backends.weights import Weights
from tempre.config import Model

__all__ = ["Backend", "open_backend"]


def open_backend(model: Model, weights: Weights, threads: int) -> Backend:
    # Imported here, because torch takes seconds to load and most jobs never need it.
    from tempre.backends.transformers.backend import load

    return load(model, weights, threads)
