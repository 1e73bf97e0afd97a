"""What the config and the workflow know of each backend, without importing it."""

from typing import NamedTuple


class Traits(NamedTuple):
    """What a backend needs and can do."""

    module: str
    """Its module in `tempre.backends`, which has `connect` if it is served, and else `load`."""
    has_weights: bool = True
    """Without weights it is an API, which runs on another's machine."""
    is_served: bool = False
    packages: tuple[str, ...] = ()
    """The packages whose versions are recorded with its replies."""
    environment: str = "tempre"
    """Its file in `envs/`, for `--sdm conda`."""
    concurrency: int = 8
    prefill: bool = False
    """These two are a server's defaults for the keys of the same name."""


BACKENDS = {
    "transformers": Traits(
        "transformers.backend",
        packages=("torch", "transformers"),
        environment="transformers",
    ),
    "openai": Traits(
        "openai.backend",
        has_weights=False,
        is_served=True,
        packages=("openai",),
        environment="openai",
    ),
    "vllm": Traits(
        "vllm",
        is_served=True,
        packages=("openai", "vllm"),
        environment="vllm",
        concurrency=64,
        prefill=True,
    ),
}
