"""Getting one completion: what to wait for, what to try again, and what ends the job.

An error's text can quote the request or the key. It is shown only for a request without a note.
"""

import logging
import random
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from textwrap import shorten
from typing import Any

import httpx2
import openai
from pydantic import ValidationError

from tempre.backends.base import TOO_LONG, Stopped
from tempre.backends.hosts import Endpoint, key_variable
from tempre.backends.openai.completions import FILTERED, Completion, longest_reply
from tempre.backends.openai.spending import Spending
from tempre.config import Model
from tempre.errors import TempreError

log = logging.getLogger(__name__)

Body = dict[str, Any]

FIRST_DELAY, LONGEST_DELAY = 0.5, 60.0
PATIENCE = 3600.0
"""Seconds that one request waits for rate limits."""
OVERFLOW = re.compile(r"context[ _](length|size|window)|maximum model length", re.IGNORECASE)
HARMLESS = [{"role": "user", "content": "Is water wet? Answer with Yes or No."}]


class Unanswered(Exception):
    def __init__(self, failure: str, wait: float | None = None) -> None:
        self.failure, self.wait = failure, wait


class Client:
    def __init__(
        self,
        model: Model,
        target: Endpoint,
        key: str | None,
        spending: Spending,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        """`check` raises if the server is known to be gone."""
        self._model, self._key, self._spending, self._check = model, key, spending, check
        self._host = target.host
        self._api = openai.OpenAI(
            base_url=target.url,
            api_key=key or "none",
            timeout=httpx2.Timeout(model.timeout, connect=min(model.timeout, 15)),
            max_retries=0,  # Its own retries would also wait on an exhausted quota.
            http_client=openai.DefaultHttpxClient(
                # A redirect, or a proxy that can read the request, would pass the privacy guard.
                follow_redirects=False,
                trust_env=target.url.startswith("https:") and not target.is_loopback,
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            ),
        )
        self.stopped = threading.Event()
        self._paused_until = 0.0
        self._settings_are_sound = False
        self._probing = threading.Lock()

    def close(self) -> None:
        self._api.close()

    def complete(self, body: Body) -> Completion:
        """Raises `Unanswered` for a fault of this request, and `TempreError` for one of all."""
        faults = limits = 0
        deadline = time.monotonic() + PATIENCE
        while True:
            self._sleep(self._paused_until - time.monotonic())
            try:
                return self._attempt(body)
            except Unanswered as fault:
                if fault.failure == "rate_limit":
                    self._pause(fault.wait or _backoff(limits), deadline)
                    limits += 1
                    continue
                self._check()
                if fault.failure in ("rejected", "no_logprobs"):
                    self._probe(body)
                if fault.failure in (TOO_LONG, "rejected") or faults == self._model.retries:
                    raise
                self._sleep(min(fault.wait or _backoff(faults), PATIENCE))
                faults += 1

    def _attempt(self, body: Body) -> Completion:
        try:
            completion = self._send(body)
        except openai.APITimeoutError:
            raise Unanswered("timeout") from None
        except openai.APIConnectionError:
            raise Unanswered("no_connection") from None
        except ValidationError:
            raise Unanswered("not_a_completion") from None
        except openai.APIStatusError as error:
            if error.code in ("content_filter", "invalid_prompt"):
                return FILTERED
            raise self._fault(error, body) from None
        if completion.is_aborted:
            raise Unanswered("aborted")
        reply = completion.reply
        if body.get("logprobs") and reply.text and reply.stop != "refused":
            if not completion.positions:
                raise Unanswered("no_logprobs")
            self._settings_are_sound = True
        return completion

    def _send(self, body: Body) -> Completion:
        price = self._model.price
        most = price.of(*_most_tokens(body)) if price else 0.0
        self._spending.set_aside(most)
        cost = 0.0
        try:
            self._sleep(0)
            cost = most  # Where no usage comes back, the work may still be billed.
            response = self._api.post("/chat/completions", body=body, cast_to=httpx2.Response)
            completion = Completion.model_validate_json(response.content)
            if price and (reply := completion.reply).prompt_tokens:
                cost = price.of(reply.prompt_tokens, reply.reply_tokens, reply.cached_tokens)
            return completion
        except openai.APIError as error:
            unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
            if unsent or isinstance(error, openai.APIStatusError):
                cost = 0.0
            raise
        finally:
            self._spending.settle(most, cost)

    def _fault(self, error: openai.APIStatusError, body: Body) -> Exception:
        status, host = error.status_code, self._host
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            return TempreError(f"{host} says that the quota is used up; every reply is kept")
        if status in (401, 403):
            variable = key_variable(self._model)
            cure = f"check the key in {variable}" if variable else "set 'api_key_env'"
            return TempreError(f"{host} refused access (HTTP {status}); {cure}")
        if status in (404, 405):
            return TempreError(
                f"{host} does not serve '{body['model']}' (HTTP {status}); check 'id', and "
                "'base_url', which usually ends in /v1"
            )
        if status < 400:
            return TempreError(f"{host} redirects the request; give the final address instead")
        if status == 429:
            return Unanswered("rate_limit", _retry_after(error.response.headers))
        if status in (408, 409) or status >= 500:
            return Unanswered(f"http_{status}", _retry_after(error.response.headers))
        is_overflow = status == 413 or OVERFLOW.search(str(error.body))
        return Unanswered(TOO_LONG if is_overflow else "rejected")

    def _probe(self, body: Body) -> None:
        """The same settings without the note tell whether every request is bound to fail."""
        begun = [{"role": "assistant", "content": "1."}] * ("continue_final_message" in body)
        with self._probing, suppress(openai.APIError, ValidationError):
            if self._settings_are_sound:
                return
            try:
                completion = self._send(body | {"messages": HARMLESS + begun})
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                self.stopped.set()
                said = error.message.replace(self._key, "…") if self._key else error.message
                raise TempreError(
                    f"{self._host} rejects the settings; 'request_options' can change or remove "
                    f"a field. {shorten(said, 400, placeholder=' …')}"
                ) from None
            if body.get("logprobs") and not completion.positions:
                self.stopped.set()
                raise TempreError(
                    f"{self._host} gives no log probabilities; use 'answers: generate'"
                )
            self._settings_are_sound = True

    def _pause(self, seconds: float, deadline: float) -> None:
        """A rate limit holds for the key, so all threads wait."""
        now = time.monotonic()
        if now + seconds > deadline:
            raise TempreError(
                f"{self._host} limits the rate for over an hour; every reply is kept, "
                "so run again later"
            )
        if seconds >= 5 and now > self._paused_until:
            log.info("Waiting %.0f seconds for the rate limit of %s", seconds, self._host)
        self._paused_until = max(self._paused_until, now + seconds)

    def _sleep(self, seconds: float) -> None:
        if self.stopped.wait(max(0.0, seconds)):
            raise Stopped


def _backoff(count: int) -> float:
    return min(FIRST_DELAY * 2.0 ** min(count, 20), LONGEST_DELAY) * random.uniform(0.75, 1)


def _retry_after(headers: httpx2.Headers) -> float | None:
    """In milliseconds as Azure adds it, or in seconds or as a date as HTTP defines it."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None


def _most_tokens(body: Body) -> tuple[int, int]:
    """A token has at least one byte. A template adds a frame, and perhaps a system message."""
    prompt = 200 + sum(20 + len(message["content"].encode()) for message in body["messages"])
    return prompt, longest_reply(body)
