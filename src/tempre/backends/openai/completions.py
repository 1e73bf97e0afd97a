"""The parts of a chat completion that are read. Compatible servers leave many of them out."""

from typing import Annotated, Any

from pydantic import AliasChoices, Field, field_validator

from tempre.backends.interface import Reply, Stop
from tempre.util.validation import Lenient

Body = dict[str, Any]
"""The JSON body of a request."""
LIMIT, OLDER_LIMIT = "max_completion_tokens", "max_tokens"
UNCOUNTED_TOKENS = 8
"""How far a reply may exceed the length limit, since a server may count control tokens too."""
_CACHE_WRITES = AliasChoices(
    "cache_write_tokens", "cache_creation_tokens", "cache_creation_input_tokens"
)
_REASONING = AliasChoices("reasoning", "reasoning_content")


class Candidate(Lenient):
    token: str
    logprob: float = -9999.0
    """The token's log probability. The default is the API's own for a very unlikely token."""


class Position(Candidate):
    """One generated token, with the likeliest alternatives to it."""

    top_logprobs: list[Candidate] = []


class _Logprobs(Lenient):
    content: list[Position] = []


class _Part(Lenient):
    type: str = "text"
    text: str = ""


class _Message(Lenient):
    content: str = ""
    refusal: str = ""
    reasoning: Annotated[Any, Field(validation_alias=_REASONING)] = None

    @field_validator("content", mode="before")
    @classmethod
    def _text_of_parts(cls, content: object) -> object:
        """Join the text parts of a content list, leaving out the reasoning, as for Mistral."""
        if not isinstance(content, list):
            return content
        parts = map(_Part.model_validate, content)
        return "".join(part.text for part in parts if part.type in ("text", "output_text"))


class _Choice(Lenient):
    message: _Message = _Message()
    finish_reason: str = "stop"
    logprobs: _Logprobs = _Logprobs()


class _PromptDetails(Lenient):
    cached_tokens: int = 0
    cache_write_tokens: Annotated[int, Field(validation_alias=_CACHE_WRITES)] = 0


class _CompletionDetails(Lenient):
    reasoning_tokens: int = 0


class _Usage(Lenient):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0
    prompt_tokens_details: _PromptDetails = _PromptDetails()
    completion_tokens_details: _CompletionDetails = _CompletionDetails()
    cache_read_input_tokens: int = 0
    cache_write_tokens: Annotated[int, Field(validation_alias=_CACHE_WRITES)] = 0

    @property
    def from_cache(self) -> int:
        """Return the number of prompt tokens that were read from the provider's cache."""
        return self.prompt_tokens_details.cached_tokens or self.cache_read_input_tokens

    @property
    def to_cache(self) -> int:
        """Return the number of prompt tokens that were written to the provider's cache."""
        return self.prompt_tokens_details.cache_write_tokens or self.cache_write_tokens

    @property
    def whole_prompt(self) -> int:
        """Return the count of prompt tokens, with cached ones that some gateways count apart."""
        cache = self.from_cache + self.to_cache
        adds_up = self.total_tokens == self.prompt_tokens + cache + self.completion_tokens
        return self.prompt_tokens + (cache if adds_up or cache > self.prompt_tokens else 0)

    @property
    def reply_tokens(self) -> int:
        """Return the number of reply tokens, including reasoning.

        xAI and some gateways count reasoning only in the total or in the details.
        """
        reasoning = self.completion_tokens_details.reasoning_tokens
        is_apart = reasoning > self.completion_tokens
        listed = self.completion_tokens + (reasoning if is_apart else 0)
        return max(listed, self.total_tokens - self.whole_prompt)

    @property
    def thinking_tokens(self) -> int:
        """Return the number of reasoning tokens, which Gemini shows only in the total."""
        only_in_the_total = self.reply_tokens - self.completion_tokens
        return self.completion_tokens_details.reasoning_tokens or only_in_the_total


class Completion(Lenient):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage = _Usage()
    model: str = ""
    system_fingerprint: str = ""

    @property
    def is_aborted(self) -> bool:
        """Tell whether the server broke off the reply, as vLLM does with status 200 on shutdown."""
        return self.choices[0].finish_reason in ("abort", "error")

    @property
    def has_reasoning(self) -> bool:
        """Tell whether the server sent reasoning in a field of its own."""
        return bool(str(self.choices[0].message.reasoning or "").strip())

    @property
    def is_only_reasoning(self) -> bool:
        """Tell whether the model ended by itself, and the server took all of it for reasoning."""
        return self._stop == "empty" and self.has_reasoning

    def is_longer_than(self, limit: int) -> bool:
        """Tell whether the reply, without its reasoning, has clearly more tokens than the limit.

        Some servers let a model reason beyond the limit, which does not change its answer.
        """
        usage = self.usage
        written = usage.completion_tokens - usage.completion_tokens_details.reasoning_tokens
        return written > limit + UNCOUNTED_TOKENS

    @property
    def positions(self) -> list[Position]:
        """Return the generated tokens for which the server listed top log probabilities."""
        return [each for each in self.choices[0].logprobs.content if each.top_logprobs]

    @property
    def lacks_logprobs(self) -> bool:
        """Tell whether the model answered, but the server sent no log probabilities."""
        reply = self.reply
        return bool(reply.text) and reply.stop != "refused" and not self.positions

    @property
    def reply(self) -> Reply:
        """Convert the completion to a `Reply` with its text, stop reason and token counts."""
        message, usage = self.choices[0].message, self.usage
        return Reply(
            (message.content or message.refusal).strip(),
            self._stop,
            prompt_tokens=usage.whole_prompt,
            reply_tokens=usage.reply_tokens,
            cached_tokens=usage.from_cache,
            cache_write_tokens=usage.to_cache,
            served_as=f"{self.model} {self.system_fingerprint}".strip() or None,
            served_model=self.model.strip() or None,
        )

    @property
    def _stop(self) -> Stop:
        """Return why the reply ended: refused, length, end, or empty if it has no content."""
        choice = self.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return "refused"
        if choice.finish_reason == "length":
            return "length"
        return "end" if choice.message.content.strip() else "empty"


class _LoadedModel(Lenient):
    name: str = ""
    context_length: int | None = None


class LoadedModels(Lenient):
    """Ollama's list of the models that it has in memory."""

    models: list[_LoadedModel] = []

    def context_of(self, name: str) -> int | None:
        """Return the context length of the named model, or None if Ollama has not loaded it."""
        names = (name.lower(), f"{name.lower()}:latest")
        return next(
            (each.context_length for each in self.models if each.name.lower() in names), None
        )


def longest_reply(body: Body) -> int:
    """Return a request's limit on reply tokens, or 128,000 if it has none."""
    return int(body.get(LIMIT) or body.get(OLDER_LIMIT) or 128_000)


def with_older_limit(body: Body) -> Body:
    """Return the request with `max_completion_tokens` renamed to `max_tokens`.

    Ollama, llama-cpp-python and Mistral know only that name.
    """
    if LIMIT not in body:
        return body
    return {OLDER_LIMIT: body[LIMIT]} | {key: body[key] for key in body if key != LIMIT}


FILTERED = Completion(choices=[_Choice(finish_reason="content_filter")])
"""The completion that stands for a content filter's error, such as Azure's."""
