"""An entry under `models`."""

import re
import shlex
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from tempre.config.backends import BACKENDS, Traits, backends_of
from tempre.validation import Strict, one_of, one_or_several

if TYPE_CHECKING:
    BackendName = str
else:
    BackendName = Literal[*BACKENDS]
Dtype = Literal["auto", "float32", "bfloat16", "float16"]

_MINUTES = {"": 1, "m": 1, "min": 1, "h": 60, "d": 1440}


def _minutes(value: object) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(m|min|h|d|)", str(value).strip().lower())
    if not match:
        raise ValueError("write minutes, or a time such as 90m, 12h or 2d")
    return round(float(match[1]) * _MINUTES[match[2]])


def _variable(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of a variable, such as OPENAI_API_KEY, and never the key")
    return name


Minutes = Annotated[PositiveInt, BeforeValidator(_minutes)]
Words = Annotated[
    list[str], BeforeValidator(lambda text: shlex.split(text) if isinstance(text, str) else text)
]


class Price(Strict):
    """For a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached_input: NonNegativeFloat | None = None

    def of(self, prompt_tokens: float, reply_tokens: float, cached_tokens: float = 0) -> float:
        discount = 0 if self.cached_input is None else self.input - self.cached_input
        total = prompt_tokens * self.input - cached_tokens * discount + reply_tokens * self.output
        return total / 1e6


class Model(Strict):
    backend: Annotated[BackendName, one_of(BackendName)] = "transformers"
    id: Annotated[str, Field(min_length=1)]
    revision: str = "main"
    prompts: Annotated[list[str], Field(min_length=1), one_or_several] | None = None

    shards: Annotated[int, Field(ge=1, le=1000)] = 1
    gpus: NonNegativeInt = 1
    gpu_model: Annotated[str, Field(min_length=1)] | None = None
    threads: PositiveInt | None = None
    mem_mb: PositiveInt = 4000
    runtime: Minutes = 1440

    dtype: Annotated[Dtype, one_of(Dtype)] = "auto"
    chat_template: str | None = None
    template_options: dict[str, Any] = {}
    context: PositiveInt | None = None
    device_map: str | dict[str, int | str] | None = None
    token_budget: PositiveInt = 16384

    base_url: str | None = None
    api_key_env: Annotated[str, AfterValidator(_variable)] | None = None
    price: Price | None = None
    max_cost: NonNegativeFloat | None = None
    command: Words | None = None
    tuning: Words = []
    concurrency: Annotated[int, Field(ge=1, le=1000)] | None = None
    timeout: PositiveFloat = 600.0
    retries: Annotated[int, Field(ge=0, le=100)] = 6
    max_failures: NonNegativeInt = 0
    request_options: dict[str, Any] = {}
    prefill: bool | None = None
    tokenizer: str | None = None

    @property
    def traits(self) -> Traits:
        return BACKENDS[self.backend]

    @property
    def has_weights(self) -> bool:
        return self.traits.has_weights

    @property
    def is_served(self) -> bool:
        return self.traits.is_served

    @property
    def prefills(self) -> bool:
        """Whether its server continues a reply that was begun for it."""
        return self.traits.prefill if self.prefill is None else self.prefill

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        for key in sorted(self.model_fields_set - self.traits.keys):
            if backends := backends_of(key):
                raise ValueError(f"'{key}' is for the backend {' or '.join(backends)}")
        # The privacy guard and the key would otherwise be those of OpenAI's address.
        if not (self.has_weights or self.base_url or self.backend == "openai"):
            raise ValueError(f"the backend {self.backend} needs a 'base_url'")
        if self.max_cost is not None and not self.price:
            raise ValueError("'max_cost' needs a 'price'")
        if self.gpu_model and not self.gpus:
            raise ValueError("'gpu_model' needs 'gpus'")
        for key in self.request_options.keys() & {"model", "messages", "stream", "n"}:
            raise ValueError(f"'request_options' cannot set '{key}'")
        return self

    @model_validator(mode="after")
    def _command_gets_its_settings(self) -> Self:
        if self.command is not None:
            text = " ".join(self.command)
            for key in ("dtype", "context", "chat_template"):
                is_default = getattr(self, key) == type(self).model_fields[key].default
                if not is_default and f"{{{key}}}" not in text:
                    raise ValueError(f"'{key}' is set, but 'command' has no {{{key}}}")
                if getattr(self, key) is None and f"{{{key}}}" in text:
                    raise ValueError(f"'command' has {{{key}}}, but '{key}' is not set")
            if "{port}" not in text:
                raise ValueError("'command' must tell the server its {port}")
        return self
