"""What a server's error means: a fault of one request, or of all."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Self

import httpx2
import openai

from tempre.backends.backend_interface import TOO_LONG
from tempre.backends.hosts import key_variable
from tempre.config import Model
from tempre.errors import TempreError

REJECTED, FORBIDDEN = "rejected", "forbidden"
DUE_TO_THE_NOTE = (TOO_LONG, REJECTED, FORBIDDEN)
"""Once the settings have passed without it. No retry mends these, and other notes may be fine."""
NOT_CONSTRAINED, NO_LOGPROBS, IGNORED_LIMIT = "not_constrained", "no_logprobs", "ignored_limit"
CURES = {
    NOT_CONSTRAINED: "it does not keep to constrained answers, so use 'answers: generate'",
    NO_LOGPROBS: "it gives no log probabilities, so use 'answers: generate'",
    IGNORED_LIMIT: "it ignores the length limit, so set 'max_tokens' in 'request_options'",
}
"""For the faults of replies that were paid for, where a server makes them every time."""
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)"
    r"|maximum (?:model|prompt|input|sequence) length"
    r"|(?:prompt|input|string) (?:is )?too long"
    r"|(?:input|prompt) (?:tokens?|length)\b.{0,40} (?:exceed|should be)"
    r"|exceeded model token limit|too many (?:input )?tokens|reduce the length of the messages"
    r"|`inputs` (?:tokens \+|must have less than)",
    re.IGNORECASE,
)


class Unanswered(Exception):
    def __init__(self, failure: str, wait: float | None = None) -> None:
        self.failure, self.wait = failure, wait


@dataclass(frozen=True)
class Refusal:
    """A response with an error status."""

    status: int
    codes: tuple[object, ...]
    text: str
    """It can quote the request or the key."""
    wait: float | None

    @classmethod
    def of(cls, error: openai.APIStatusError) -> Self:
        return cls.of_body(error.status_code, error.body, _retry_after(error.response.headers))

    @classmethod
    def of_body(cls, status: int, body: object, wait: float | None = None) -> Self:
        """`body` is what the response has under `error`."""
        if isinstance(body, list) and body:  # Gemini's form, of which the client reads nothing.
            body = body[0].get("error", body[0]) if isinstance(body[0], dict) else body
        codes = (body.get("code"), body.get("type")) if isinstance(body, dict) else ()
        return cls(status, codes, str(body or ""), wait)

    @property
    def is_filtered(self) -> bool:
        return "content_filter" in self.codes or "invalid_prompt" in self.codes

    @property
    def is_too_long(self) -> bool:
        return self.status == 413 or bool(_TOO_LONG.search(self.text))

    @property
    def may_pass(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    def as_fault(self, model: Model, name: str, host: str) -> TempreError | Unanswered:
        status = self.status
        if status == 402 or "insufficient_quota" in self.codes:
            return TempreError(f"{host} says that the quota is used up; every reply is kept")
        if status == 401:
            return no_access(model, host, status)
        if status == 403:
            return Unanswered(FORBIDDEN)  # The key, or moderation of this one note.
        if status in (404, 405):
            return TempreError(
                f"{host} does not serve '{name}' (HTTP {status}); check 'id', and "
                "'base_url', which usually ends in /v1"
            )
        if status < 400:
            return TempreError(f"{host} redirects the request; give the final address instead")
        if status == 429:
            return Unanswered("rate_limit", self.wait)
        if self.may_pass:
            return Unanswered(f"http_{status}", self.wait)
        return Unanswered(TOO_LONG if self.is_too_long else REJECTED)


def no_access(model: Model, host: str, status: int) -> TempreError:
    variable = key_variable(model)
    cure = f"check the key in {variable}" if variable else "set 'api_key_env'"
    return TempreError(f"{host} refused access (HTTP {status}); {cure}")


def _retry_after(headers: httpx2.Headers) -> float | None:
    """In milliseconds as Azure adds it, or in seconds or as a date as HTTP defines it."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
