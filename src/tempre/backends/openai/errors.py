"""What a server's error means: a fault of one request, or of all."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Self

from tempre.backends.hosts import key_variable
from tempre.backends.interface import TOO_LONG
from tempre.config import Model
from tempre.errors import TempreError, is_transient_status

if TYPE_CHECKING:
    import httpx2
    import openai

REJECTED, FORBIDDEN = "rejected", "forbidden"
DUE_TO_THE_NOTE = (TOO_LONG, REJECTED, FORBIDDEN)
"""The failures that are put down to one note, once the settings have worked without it.

No retry mends these, and other notes may be fine.
"""
NOT_CONSTRAINED, NO_LOGPROBS, IGNORED_LIMIT = "not_constrained", "no_logprobs", "ignored_limit"
ONLY_REASONING = "only_reasoning"
ADVICE = {
    NOT_CONSTRAINED: "it does not support constrained answers, so use 'answers: generate'",
    NO_LOGPROBS: "it gives no log probabilities, so use 'answers: generate'",
    IGNORED_LIMIT: "it ignores the length limit, so set 'max_tokens' in 'request_options'",
    ONLY_REASONING: (
        "it puts each whole reply into 'reasoning_content' and none into 'content', so start it "
        "without a reasoning parser, or with the one for this model"
    ),
}
"""The advice for each way in which a server can make all its paid replies unusable."""
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)"
    r"|maximum (?:model|prompt|input|sequence) length"
    r"|(?:prompt|input|string) (?:is )?too long"
    r"|(?:input|prompt) (?:tokens?|length)\b.{0,40} (?:exceed|should be)"
    r"|exceeded model token limit|too many (?:input )?tokens|reduce the length of the messages"
    r"|`inputs` (?:tokens \+|must have less than)"
    r"|max_tokens must be at least 1, got (?:0|-)",  # vLLM, when the prompt leaves no room.
    re.IGNORECASE,
)
_BLAMES_THE_PROMPT = re.compile(
    r"\b(?:prompt|input|request(?:ed)?|messages)\b[^.]{0,60}(?:exceed|too long|longer than)"
    r"|context_length_exceeded|maximum context length is",
    re.IGNORECASE,
)
"""Matches errors that blame the prompt's length.

A server that is out of memory, or whose cache is full, also speaks of its context.
"""
_OVER_THE_RATE = re.compile("request too large", re.IGNORECASE)
"""Matches the error for one request with more tokens than the key may send in a minute."""
_NO_CREDIT = re.compile(
    r"insufficient[ _](?:quota|credit|balance)|billing_(?:hard_limit_reached|not_active)"
    r"|credit balance is too low|credits are depleted|used all available credits"
    r"|specified API usage limits|key limit exceeded|budget has been exceeded"
    # Gemini words its limits for a minute and for a day alike, apart from their ids.
    r"|quotaId\W+\w+PerDay|quota exceeded for metric[^,]*, limit: 0\b",
    re.IGNORECASE,
)


def is_transient_failure(failure: str) -> bool:
    """Tell whether a request that failed in this way may succeed later as it is."""
    return failure not in DUE_TO_THE_NOTE and failure not in ADVICE


class Unanswered(Exception):
    """One request got no usable reply. `wait` is the seconds that the server asks to wait."""

    def __init__(self, failure: str, wait: float | None = None) -> None:
        self.failure, self.wait = failure, wait


@dataclass(frozen=True)
class Refusal:
    """A response with an error status."""

    status: int
    codes: tuple[object, ...]
    text: str
    """The error's body, which can quote the request or the key."""
    wait: float | None

    @classmethod
    def of(cls, error: "openai.APIStatusError") -> Self:
        """Build a refusal from the OpenAI library's error for an HTTP status."""
        return cls.of_body(error.status_code, error.body, _retry_after(error.response.headers))

    @classmethod
    def of_body(cls, status: int, body: object, wait: float | None = None) -> Self:
        """Build a refusal from an HTTP status and what the response has under `error`."""
        if isinstance(body, list) and body:  # Gemini's form, of which the client reads nothing.
            body = body[0].get("error", body[0]) if isinstance(body[0], dict) else body
        codes = (body.get("code"), body.get("type")) if isinstance(body, dict) else ()
        return cls(status, codes, str(body or ""), wait)

    @property
    def is_filtered(self) -> bool:
        """Tell whether the provider's content filter refused the prompt."""
        return "content_filter" in self.codes or "invalid_prompt" in self.codes

    @property
    def is_too_long(self) -> bool:
        """Tell whether the error says that the prompt has too many tokens."""
        if self.status == 429:
            return bool(_OVER_THE_RATE.search(self.text))
        if self.is_transient and not _BLAMES_THE_PROMPT.search(self.text):
            return False
        return self.status == 413 or bool(_TOO_LONG.search(self.text))

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.text))

    @property
    def is_unroutable(self) -> bool:
        """Tell whether none of OpenRouter's providers of the model takes all of the fields."""
        return self.status == 404 and "handle the requested parameters" in self.text

    @property
    def is_transient(self) -> bool:
        """Tell whether the HTTP status is that of a transient error, which is worth a retry."""
        return is_transient_status(self.status) or self.status == 409

    def as_fault(self, model: Model, name: str, host: str) -> TempreError | Unanswered:
        """Return the exception to raise: `TempreError` to end the job, or else `Unanswered`."""
        status = self.status
        if self.is_out_of_credit:
            return TempreError(
                f"{host} says that the credit or the quota is used up; every reply is kept, so "
                "run again once there is more"
            )
        if status == 401:
            return no_access(model, host, status)
        if status == 403:
            return Unanswered(FORBIDDEN)  # The key, or moderation of this one note.
        if status in (404, 405) and not self.is_unroutable:
            return TempreError(
                f"{host} does not serve '{name}' (HTTP {status}); check 'id', and "
                "'base_url', which usually ends in /v1"
            )
        if status < 400:
            return TempreError(f"{host} redirects the request; set 'base_url' to the final address")
        if self.is_too_long:
            return Unanswered(TOO_LONG)
        if status == 429:
            return Unanswered("rate_limit", self.wait)
        if self.is_transient:
            return Unanswered(f"http_{status}", self.wait)
        return Unanswered(REJECTED)


def no_access(model: Model, host: str, status: int) -> TempreError:
    """Return the error for a server that refused access, with advice about the API key."""
    variable = key_variable(model)
    advice = f"check the key in {variable}" if variable else "set 'api_key_env'"
    return TempreError(f"{host} refused access (HTTP {status}); {advice}")


def _retry_after(headers: "httpx2.Headers") -> float | None:
    """Return the seconds that the headers ask to wait before a retry, if they do.

    Azure gives milliseconds, and HTTP defines seconds or a date.
    """
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
