"""An entry under `models`."""

import json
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

from tempre.config.backends import BACKENDS, Traits
from tempre.config.key_marks import Changes, OnlyFor, refuse_foreign_keys
from tempre.util.validation import Strict, one_of, one_or_several

FOUR_BITS = {"load_in_4bit": True, "bnb_4bit_quant_type": "nf4", "bnb_4bit_use_double_quant": True}
EIGHT_BITS = {"load_in_8bit": True}
SHORT_NAMES = {"4bit": FOUR_BITS, "nf4": FOUR_BITS, "8bit": EIGHT_BITS, "int8": EIGHT_BITS}
if TYPE_CHECKING:
    BackendName = str
else:
    BackendName = Literal[*BACKENDS]
Dtype = Literal["auto", "float32", "bfloat16", "float16"]
ProviderName = Literal[
    "openai", "anthropic", "gemini", "openrouter", "ollama", "vllm", "llama.cpp", "other"
]

WITH_WEIGHTS = OnlyFor(*[name for name, traits in BACKENDS.items() if traits.has_weights])
SERVERS = OnlyFor(*[name for name, traits in BACKENDS.items() if traits.is_served])
APIS = OnlyFor(*[name for name, traits in BACKENDS.items() if not traits.has_weights])

_MINUTES = {"": 1, "m": 1, "min": 1, "h": 60, "d": 1440}


def short_name(options: dict[str, Any]) -> str:
    """Return the short name of quantization options, such as `4bit`, or else their JSON."""
    names = [name for name, each in SHORT_NAMES.items() if each == options]
    return names[0] if names else json.dumps(options, sort_keys=True)


def _options(value: object) -> object:
    """Return the quantization options that a short name stands for, or check given ones.

    The journal's key holds the options, so a name and its options share their replies.
    """
    if not isinstance(value, dict):
        name = re.sub(r"[ _-]|s$", "", str(value).lower())
        if name not in SHORT_NAMES:
            raise ValueError("write 4bit, 8bit, or the options of a quantization config")
        return SHORT_NAMES[name]
    if not any(map(value.get, ("quant_method", "load_in_4bit", "load_in_8bit"))):
        raise ValueError("the options need 'quant_method', 'load_in_4bit' or 'load_in_8bit'")
    return value


Quantization = Annotated[
    dict[str, Any],
    BeforeValidator(_options, json_schema_input_type=Literal["4bit", "8bit"] | dict[str, Any]),
]


def _minutes(value: object) -> int:
    """Read a duration such as `90m`, `12h` or `2d` as minutes."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(m|min|h|d|)", str(value).strip().lower())
    if not match:
        raise ValueError("write minutes, or a time such as 90m, 12h or 2d")
    return round(float(match[1]) * _MINUTES[match[2]])


def _variable(name: str) -> str:
    """Accept the name of an environment variable, and refuse what may be the key itself."""
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("give the name of a variable, such as OPENAI_API_KEY, and never the key")
    return name


Minutes = Annotated[
    PositiveInt, BeforeValidator(_minutes, json_schema_input_type=PositiveInt | str)
]
Words = Annotated[
    list[str],
    BeforeValidator(
        lambda text: shlex.split(text) if isinstance(text, str) else text,
        json_schema_input_type=str | list[str],
    ),
]


class Price(Strict):
    """For a million tokens."""

    input: NonNegativeFloat
    """For the prompt's tokens."""
    output: NonNegativeFloat
    """For the reply's tokens."""
    cached_input: NonNegativeFloat | None = None
    """For prompt tokens that the server takes from its cache. Default: as `input`."""
    cache_write: NonNegativeFloat | None = None
    """For prompt tokens that the server reports as written to its cache.
    Default: 1.25 times `input`."""
    batch_factor: Annotated[float, Field(gt=0, le=1)] = 0.5
    """A request in a batch costs this share of its usual price."""

    def of(
        self,
        prompt_tokens: float,
        reply_tokens: float,
        cached_tokens: float = 0,
        cache_write_tokens: float = 0,
    ) -> float:
        """Return the cost of these tokens.

        The tokens from and to the cache are among the prompt's.
        """
        plain_tokens = max(0, prompt_tokens - cached_tokens - cache_write_tokens)
        cached_price = self.input if self.cached_input is None else self.cached_input
        write_price = 1.25 * self.input if self.cache_write is None else self.cache_write
        prompt = (
            plain_tokens * self.input
            + cached_tokens * cached_price
            + cache_write_tokens * write_price
        )
        return (prompt + reply_tokens * self.output) / 1e6

    def at_most(self, prompt_tokens: float, reply_tokens: float) -> float:
        """Return the highest cost of these tokens, whatever the server does with its cache."""
        return max(
            self.of(prompt_tokens, reply_tokens),
            self.of(prompt_tokens, reply_tokens, cached_tokens=prompt_tokens),
            self.of(prompt_tokens, reply_tokens, cache_write_tokens=prompt_tokens),
        )


class Markers(Strict):
    start: Annotated[str, Field(min_length=1)] | None = None
    """The text with which the reasoning starts. Default: every reply begins in reasoning."""
    end: Annotated[str, Field(min_length=1)]
    """The text after which the answer follows."""

    @model_validator(mode="after")
    def _can_be_told_apart(self) -> Self:
        """Refuse a start marker of reasoning that could be taken for the end marker."""
        if self.start and self.start.lower().startswith(self.end.lower()):
            raise ValueError("'start' and 'end' must differ, and 'start' cannot begin with 'end'")
        return self


class Model(Strict):
    backend: Annotated[BackendName, one_of(BackendName)] = "transformers"
    """`transformers` runs the model inside the job. `vllm` and `openai` use
    [a server](servers.md)."""
    id: Annotated[str, Field(min_length=1), Changes.FILES]
    """An id on the Hugging Face Hub or a folder; for `vllm` also a file; for `openai` the server's
    name for it. Code in a model's repository is never run."""
    revision: Annotated[str, Changes.FILES] = "main"
    """A branch, tag or commit. It is fixed to a commit in `results/models/{model}.json`; delete
    that file to follow a branch that has moved. For `openai` it is a label: change it to ask
    again."""
    prompts: Annotated[
        Annotated[list[str], Field(min_length=1), one_or_several] | None, Changes.NOTHING
    ] = None
    """The names of the prompts that this model answers. Default: all."""
    reasoning_markers: Annotated[Markers | None, Changes.PROMPTING_JOBS] = None
    """What encloses its reasoning, with the keys below, if it is none of
    [the known markers](method.md#reasoning)."""
    thinking_budget: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """The most tokens that it may [think](models.md#a-reasoning-model) before each answer, on
    top of `max_new_tokens`. A scored answer follows greedy reasoning.
    Default: none of their own, so reasoning counts toward `max_new_tokens`."""
    stop_early: Annotated[bool, Changes.NOTHING] = True
    """Whether to stop when [none of its first replies is usable](method.md#stopping-early)."""

    shards: Annotated[int, Field(ge=1, le=1000), Changes.NOTHING] = 1
    """Jobs to split each dataset's documents over. Except for an API, each asks all prompts."""
    gpus: Annotated[NonNegativeInt, Changes.NOTHING, WITH_WEIGHTS] = 1
    """GPUs on a cluster, and vLLM's tensor parallelism. With 0, the model stays on the CPU."""
    gpu_model: Annotated[
        Annotated[str, Field(min_length=1)] | None, Changes.NOTHING, WITH_WEIGHTS
    ] = None
    """The cluster's name for a kind of GPU, such as `h100`. Default: any."""
    threads: Annotated[PositiveInt | None, Changes.NOTHING] = None
    """Threads. Default: all cores; on a cluster [derived](cluster.md#slurm)."""
    mem_mb: Annotated[PositiveInt | None, Changes.NOTHING] = None
    """Memory on a cluster. Default: derived."""
    runtime: Annotated[Minutes, Changes.NOTHING] = 1440
    """Time limit on a cluster: minutes, or such as `90m`, `12h` or `2d`."""

    dtype: Annotated[Dtype, one_of(Dtype), WITH_WEIGHTS] = "auto"
    """`auto` is the checkpoint's own. `bfloat16` pays on a CPU with AVX512-BF16 or AMX; on any
    other, choose `float32`."""
    chat_template: Annotated[str | None, WITH_WEIGHTS] = None
    """A Jinja chat template. Required for a decoder-only model that has none.
    Default: the model's."""
    template_options: Annotated[dict[str, Any], WITH_WEIGHTS] = {}
    """Variables for the template, such as `{enable_thinking: false}`."""
    context: Annotated[PositiveInt | None, Changes.PROMPTING_JOBS, WITH_WEIGHTS] = None
    """Most tokens in a conversation. It can exceed the default only for models without a table of
    positions, such as T5. Default: the model's."""
    adapter: Annotated[
        Annotated[str, Field(min_length=1)] | None, Changes.FILES, OnlyFor("transformers")
    ] = None
    """The folder or Hub id of [a LoRA adapter](models.md#a-lora-adapter) to put on the model.
    Its own tokenizer and chat template are used, if it has them."""
    quantization: Annotated[Quantization | None, OnlyFor("transformers")] = None
    """[Quantises the weights](models.md#quantised-weights) as they are loaded."""
    device_map: Annotated[
        str | dict[str, int | str] | None, Changes.NOTHING, OnlyFor("transformers")
    ] = None
    """`auto` spreads the layers over all visible GPUs. Default: `auto` with CUDA, else `cpu`."""
    token_budget: Annotated[PositiveInt | None, Changes.NOTHING, OnlyFor("transformers")] = None
    """Tokens held in memory beyond the note. A job halves it when memory runs out.
    Default: what fits a GPU's free memory, and at least 6,144 on a CPU."""

    base_url: Annotated[str | None, Changes.SERVER, APIS] = None
    """The server's address. Default: `OPENAI_BASE_URL`, else OpenAI's."""
    server: Annotated[Annotated[str, Field(min_length=1)] | None, Changes.SERVER, APIS] = None
    """[A name for the server](servers.md#a-server-that-changes), under which its replies stay valid
    on another host or port, or the URL at which they were given. Default: its address."""
    served_as: Annotated[list[str], one_or_several, Changes.PROMPTING_JOBS, APIS] = []
    """The server's names for the models whose replies may be scored as one system.
    Default: only the first that it reports."""
    api_key_env: Annotated[
        Annotated[str, AfterValidator(_variable)] | None, Changes.NOTHING, APIS
    ] = None
    """The environment variable that holds the key.
    Default: `OPENAI_API_KEY`; none with a `base_url`."""
    provider: Annotated[
        Annotated[ProviderName, one_of(ProviderName)] | None, Changes.SERVER, SERVERS
    ] = None
    """[Whose fields](servers.md#providers) the server takes for thinking, constraints and caching.
    Default: known from the host or the `command`, else `other`."""
    batch: Annotated[bool, Changes.NOTHING, OnlyFor("openai")] = False
    """Whether to ask through [the batch API](servers.md#batches), which is slower and cheaper."""
    price: Annotated[Price | None, Changes.NOTHING, APIS] = None
    """For a million tokens in any currency, with the keys below."""
    max_cost: Annotated[NonNegativeFloat | None, Changes.NOTHING, OnlyFor("openai")] = None
    """The most to spend on this model, over all runs."""
    command: Annotated[Words | None, Changes.SERVER, OnlyFor("vllm")] = None
    """Starts the server. After a change, every reply is asked again. Default: `vllm serve …`."""
    tuning: Annotated[Words, Changes.NOTHING, OnlyFor("vllm")] = []
    """More arguments, which must change only speed or memory, since replies are kept."""
    concurrency: Annotated[
        Annotated[int, Field(ge=1, le=1000)] | None, Changes.NOTHING, SERVERS
    ] = None
    """Requests in flight at once."""
    timeout: Annotated[PositiveFloat, Changes.NOTHING, SERVERS] = 600.0
    """Seconds to wait for a reply."""
    retries: Annotated[int, Field(ge=0, le=100), Changes.NOTHING, SERVERS] = 6
    """Further tries after [a temporary error](servers.md#faults)."""
    max_failures: Annotated[NonNegativeInt, Changes.PROMPTING_JOBS, SERVERS] = 0
    """Pairs of a prompt and shard that may stay without a reply and count as `failed`."""
    request_options: Annotated[dict[str, Any], Changes.SERVER, SERVERS] = {}
    """Fields to add to every request. `null` removes one."""
    prefill: Annotated[bool | None, Changes.SERVER, SERVERS] = None
    """Whether the server [can continue a partly written reply](servers.md#scored-answers)."""
    tokenizer: Annotated[str | None, Changes.PROMPTING_JOBS, SERVERS] = None
    """A Hub id or a folder, with which `tempre plan` counts tokens. Naming one also lets a job
    notice a server's small truncations. Default: the model's."""

    @property
    def traits(self) -> Traits:
        """Return what its backend needs and can do."""
        return BACKENDS[self.backend]

    @property
    def has_weights(self) -> bool:
        return self.traits.has_weights

    @property
    def is_served(self) -> bool:
        return self.traits.is_served

    @property
    def requests_at_once(self) -> int:
        """Return its `concurrency`, or the default of its backend."""
        return self.concurrency or self.traits.concurrency

    @property
    def prefills(self) -> bool:
        """Tell whether its server continues a reply that was begun for it."""
        return self.traits.prefill if self.prefill is None else self.prefill

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        """Refuse keys that its backend does not take, or that contradict each other."""
        refuse_foreign_keys(type(self), sorted(self.model_fields_set), "backend", self.backend)
        # The privacy guard and the key would otherwise be those of OpenAI's address.
        if not (self.has_weights or self.base_url or self.backend == "openai"):
            raise ValueError(f"the backend {self.backend} needs a 'base_url'")
        if self.max_cost is not None and not self.price:
            raise ValueError("'max_cost' needs a 'price'")
        if self.batch and self.prefill:
            raise ValueError("'batch' cannot be used with 'prefill'; remove one of them")
        if self.gpu_model and not self.gpus:
            raise ValueError("'gpu_model' needs 'gpus'")
        for key in self.request_options.keys() & {"model", "messages", "stream", "n"}:
            raise ValueError(f"'request_options' cannot set '{key}', which tempre sets itself")
        for key in ("max_completion_tokens", "max_tokens"):
            limit = self.request_options.get(key)
            if limit is not None and not re.fullmatch(r"-?\d+", str(limit)):
                raise ValueError(f"'{key}' in 'request_options' must be a whole number or null")
        return self

    @model_validator(mode="after")
    def _command_gets_its_settings(self) -> Self:
        """Refuse a server `command` that lacks a placeholder for the port or for a set key."""
        if self.command is not None:
            text = " ".join(self.command)
            for key in ("dtype", "context", "chat_template"):
                is_default = getattr(self, key) == type(self).model_fields[key].default
                if not is_default and f"{{{key}}}" not in text:
                    raise ValueError(
                        f"'{key}' is set, but 'command' has no {{{key}}} to pass it on; add that"
                    )
                if getattr(self, key) is None and f"{{{key}}}" in text:
                    raise ValueError(f"'command' has {{{key}}}, but '{key}' is not set")
            if "{port}" not in text:
                raise ValueError("'command' must tell the server its {port}")
        return self
