"""Where the servers of the Chat Completions API differ.

The fields follow each provider's docs and its users' reports.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tempre.backends.hosts import Endpoint, endpoint
from tempre.backends.interface import Reply
from tempre.config import Model
from tempre.config.model import ProviderName
from tempre.errors import TempreError

Fields = dict[str, Any]
CacheMarks = Literal["breakpoint", "key", "cache_control"]


class Provider(NamedTuple):
    domains: tuple[str, ...] = ()
    thinking: Callable[[int], Fields] = lambda budget: {}
    """Returns the request fields for a thinking budget. A value of None removes a field."""
    refused_fields: tuple[str, ...] = ()
    takes_older_limit: bool = False
    """Whether it knows the length limit as `max_tokens`."""
    routing: Fields | None = None
    """What every request has in its field `provider`, beside the user's choices there."""
    cache_marks: tuple[CacheMarks, ...] = ()
    """The kinds of prompt-caching fields to try, the best first. A model may reject some."""
    may_have_batches: bool = False


def _gemini_thinking(budget: int) -> Fields:
    """Return the request fields that give Gemini a thinking budget."""
    return {"extra_body": {"google": {"thinking_config": {"thinking_budget": budget}}}}


PROVIDERS: dict[ProviderName, Provider] = {
    "openai": Provider(
        domains=("api.openai.com", "azure.com"),
        thinking=lambda budget: {"temperature": None},
        cache_marks=("breakpoint", "key"),
        may_have_batches=True,
    ),
    "anthropic": Provider(
        domains=("api.anthropic.com",),
        thinking=lambda budget: {
            "thinking": {"type": "enabled", "budget_tokens": budget},
            "temperature": None,
        },
    ),
    "gemini": Provider(
        domains=("generativelanguage.googleapis.com",),
        thinking=_gemini_thinking,
        refused_fields=("store", "seed"),
    ),
    "openrouter": Provider(
        domains=("openrouter.ai",),
        thinking=lambda budget: {"reasoning": {"max_tokens": budget}},
        takes_older_limit=True,
        # Otherwise it also chooses providers that drop the seed, the schema or the temperature.
        routing={"require_parameters": True},
        cache_marks=("cache_control",),
    ),
    "ollama": Provider(takes_older_limit=True),
    "vllm": Provider(thinking=lambda budget: {"thinking_token_budget": budget}),
    "llama.cpp": Provider(thinking=lambda budget: {"thinking_budget_tokens": budget}),
    "other": Provider(may_have_batches=True),
}
PROGRAMS: dict[str, ProviderName] = {"vllm": "vllm", "llama-server": "llama.cpp"}
OLLAMA_PORT, OLLAMA_BUILD = 11434, "fp_ollama"


def provider_name(model: Model) -> ProviderName:
    """Return the model's provider: as configured, or else by its server's command or host."""
    if model.provider:
        return model.provider
    if model.has_weights:
        program = model.command[0] if model.command else "vllm"
        return PROGRAMS.get(Path(program).name, "other")
    host = endpoint(model).host
    for name, provider in PROVIDERS.items():
        if any(host == domain or host.endswith(f".{domain}") for domain in provider.domains):
            return name
    return "other"


def public_host(model: Model) -> str:
    """Return an API's host as far as it can be shared, which tells nothing of a lab's machines."""
    target = endpoint(model)
    domains = (domain for provider in PROVIDERS.values() for domain in provider.domains)
    known = (domain for domain in domains if f".{target.host}".endswith(f".{domain}"))
    return target.host if target.is_loopback else next(known, "another server")


def provider_of(model: Model) -> Provider:
    """Return the API peculiarities of the model's provider."""
    return PROVIDERS[provider_name(model)]


def is_from_ollama(reply: Reply) -> bool:
    return (reply.served_as or "").endswith(OLLAMA_BUILD)


def takes_older_limit(model: Model, target: Endpoint) -> bool:
    """Tell whether to send the length limit as `max_tokens` from the first request on.

    Ollama would write on until the timeout, so its port is reason enough to expect it.
    """
    may_be_ollama = not model.provider and f":{OLLAMA_PORT}/" in target.url
    return may_be_ollama or provider_of(model).takes_older_limit


def check_batch(model: Model) -> None:
    """Raise an error if the model asks for batches but its provider has no batch API."""
    if model.batch and not provider_of(model).may_have_batches:
        raise TempreError(
            f"'{model.id}' has 'batch: true', but {provider_name(model)} does not offer OpenAI's "
            "batch API with files, which is the one that tempre uses; remove 'batch'"
        )
