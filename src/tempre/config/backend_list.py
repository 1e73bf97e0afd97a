"""What the config and the workflow know of each backend, without importing it."""

from typing import NamedTuple

_OF_WEIGHTS = "dtype chat_template template_options context gpus gpu_model"
_OF_SERVERS = "concurrency timeout retries max_failures request_options prefill tokenizer provider"
_OF_APIS = "base_url api_key_env price"


class Traits(NamedTuple):
    module: str
    """Under `tempre.backends`. It has `connect` if the backend is served, and else `load`."""
    has_weights: bool = True
    """Without weights it is an API, which runs on another's machine."""
    is_served: bool = False
    own_keys: tuple[str, ...] = ()
    """The keys of a model that it takes besides those of its kind."""
    packages: tuple[str, ...] = ()
    """Those whose versions are recorded with its replies."""
    environment: str = "tempre"
    """Its file in `envs/`, for `--sdm conda`."""
    concurrency: int = 8
    prefill: bool = False
    """These two are a server's defaults for the keys of the same name."""

    @property
    def keys(self) -> set[str]:
        kind = [_OF_WEIGHTS if self.has_weights else _OF_APIS, _OF_SERVERS * self.is_served]
        return {*" ".join(kind).split(), *self.own_keys}


BACKENDS = {
    "transformers": Traits(
        "transformers.transformers_backend",
        own_keys=("adapter", "quantization", "device_map", "token_budget"),
        packages=("torch", "transformers"),
        environment="transformers",
    ),
    "openai": Traits(
        "openai.openai_backend",
        has_weights=False,
        is_served=True,
        own_keys=("max_cost", "batch"),
        packages=("openai",),
        environment="openai",
    ),
    "vllm": Traits(
        "vllm",
        is_served=True,
        own_keys=("command", "tuning"),
        packages=("openai", "vllm"),
        environment="vllm",
        concurrency=64,
        prefill=True,
    ),
}


def backends_of(key: str) -> list[str]:
    """Those that take a key of a model. Empty for a key that does not depend on the backend."""
    return [name for name, traits in BACKENDS.items() if key in traits.keys]
