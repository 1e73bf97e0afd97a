"""Ways to run a model. They know nothing of temporal relations.

Each is imported when it is opened: torch takes seconds to load, and most jobs never need it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tempre.backends import hosts
from tempre.backends.base import Backend, Server
from tempre.backends.weights import Weights
from tempre.config import Model

__all__ = ["Backend", "Server", "open_backend", "open_server"]


def open_backend(model: Model, weights: Weights, threads: int) -> Backend:
    from tempre.backends.transformers.backend import load

    return load(model, weights, threads)


@contextmanager
def open_server(
    model: Model, weights: Weights, threads: int, ledger: Path, output: Path, base: Path
) -> Iterator[Server]:
    """`ledger` holds what the model has cost, and `output` what a server of our own prints."""
    from tempre.backends import vllm
    from tempre.backends.openai.backend import OpenAIBackend
    from tempre.backends.openai.client import Client
    from tempre.backends.openai.spending import Spending

    spending = Spending(ledger, model.max_cost)
    with ExitStack() as stack:
        if model.backend == "vllm":
            own = stack.enter_context(vllm.serve(model, weights.path(), threads, output, base))
            name = vllm.served_name(model)
            client = Client(model, own.endpoint, own.key, spending, own.check)
        else:
            name = model.id
            client = Client(model, hosts.endpoint(model), hosts.api_key(model), spending)
        yield OpenAIBackend(model, name, stack.enter_context(closing(client)))
