"""The parts of a chat completion that are read. Compatible servers leave many of them out."""

from typing import Annotated, Any

from pydantic import Field

from tempre.backends.base import Reply, Stop
from tempre.validation import Lenient


class Candidate(Lenient):
    token: str
    logprob: float = -9999.0
    """The API's own figure for a token that is too unlikely to have one."""


class Position(Candidate):
    top_logprobs: list[Candidate] = []


class _Logprobs(Lenient):
    content: list[Position] = []


class _Message(Lenient):
    content: str = ""
    refusal: str = ""


class _Choice(Lenient):
    message: _Message = _Message()
    finish_reason: str = "stop"
    logprobs: _Logprobs = _Logprobs()


class _PromptDetails(Lenient):
    cached_tokens: int = 0


class _Usage(Lenient):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    prompt_tokens_details: _PromptDetails = _PromptDetails()


class Completion(Lenient):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage = _Usage()
    model: str = ""
    system_fingerprint: str = ""

    @property
    def is_aborted(self) -> bool:
        """vLLM sends what it has, with status 200, when it is shut down."""
        return self.choices[0].finish_reason in ("abort", "error")

    @property
    def positions(self) -> list[Position]:
        return [each for each in self.choices[0].logprobs.content if each.top_logprobs]

    @property
    def reply(self) -> Reply:
        message, usage = self.choices[0].message, self.usage
        return Reply(
            (message.content or message.refusal).strip(),
            self._stop,
            prompt_tokens=usage.prompt_tokens,
            reply_tokens=usage.completion_tokens,
            cached_tokens=usage.prompt_tokens_details.cached_tokens,
            served_as=f"{self.model} {self.system_fingerprint}".strip() or None,
        )

    @property
    def _stop(self) -> Stop:
        choice = self.choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return "refused"
        if choice.finish_reason == "length":
            return "length"
        return "end" if choice.message.content.strip() else "empty"


def longest_reply(request: dict[str, Any]) -> int:
    return int(request.get("max_completion_tokens") or request.get("max_tokens") or 128_000)


FILTERED = Completion(choices=[_Choice(finish_reason="content_filter")])
"""Stands for Azure's error when its filter refuses the prompt."""
