"""Getting one completion: what to wait for, what to try again, and what ends the job.

An error's text can quote the request or the key. It is shown only for a request without a note.
"""

import logging
import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from textwrap import shorten

import httpx2
import openai
from pydantic import ValidationError

from tempre.backends.hosts import Endpoint
from tempre.backends.interface import TOO_LONG, Conversation, Stopped
from tempre.backends.openai import billing
from tempre.backends.openai.completions import (
    FILTERED,
    LIMIT,
    Body,
    Completion,
    LoadedModels,
    longest_reply,
    with_older_limit,
)
from tempre.backends.openai.errors import (
    ADVICE,
    DUE_TO_THE_NOTE,
    FORBIDDEN,
    IGNORED_LIMIT,
    NO_LOGPROBS,
    ONLY_REASONING,
    REJECTED,
    Refusal,
    Unanswered,
    no_access,
)
from tempre.backends.openai.prompt_caching import PromptCache
from tempre.backends.openai.providers import is_from_ollama, takes_older_limit
from tempre.backends.openai.spending import Spending
from tempre.backends.openai.truncation import HARMLESS, TruncationDetector, tokenizer_of
from tempre.config import Model
from tempre.errors import TemporaryError, TempreError

log = logging.getLogger(__name__)

FIRST_DELAY, LONGEST_DELAY = 0.5, 60.0
PATIENCE = 3600.0
"""The most seconds that one request waits for rate limits."""
REFUSALS_BETWEEN_PROBES = 16
REJECTIONS = (openai.BadRequestError, openai.UnprocessableEntityError, openai.NotFoundError)


def official_client(model: Model, target: Endpoint, key: str | None) -> openai.OpenAI:
    """Create the OpenAI library's client for an endpoint, without its retries or redirects."""
    return openai.OpenAI(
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


class Client:
    """Sends chat completion requests, with retries, a cost cap and a check for truncation."""

    def __init__(
        self,
        model: Model,
        target: Endpoint,
        key: str | None,
        spending: Spending,
        check: Callable[[], None] = lambda: None,
        base: Path = Path(),
    ) -> None:
        """Set up a client for one model.

        `check` raises if the server is known to be gone. A tokenizer's path starts at `base`.
        """
        self._model, self._key, self._spending, self._check = model, key, spending, check
        self._host = target.host
        self._api = official_client(model, target, key)
        self.cache = PromptCache(model)
        self.stopped = threading.Event()
        self._paused_until = 0.0
        self._refusals_until_probe = 0
        self._gives_logprobs = self._gives_content = False
        self._probing = threading.Lock()
        self._takes_older_limit = takes_older_limit(model, target)
        self._tokenizer = tokenizer_of(model, base)
        self._truncation = TruncationDetector(self._tokenizer)
        self._loaded_models_url = target.url.removesuffix("/v1") + "/api/ps"
        self._context: int | None = None

    def close(self) -> None:
        self._api.close()

    def resume(self) -> None:
        """Accept requests again after a stop, and check their possibly new settings afresh."""
        self._refusals_until_probe = 0
        self._truncation = TruncationDetector(self._tokenizer)
        self.stopped.clear()

    def complete(self, body: Body, prefix: int = 0) -> Completion:
        """Send a request with retries, and return its completion.

        A failure of this request raises `Unanswered`, and one that all would meet raises
        `TempreError`.
        """
        messages = tuple(message["content"] for message in body["messages"])
        if self._truncation.would_be_truncated(messages):
            raise Unanswered(TOO_LONG)
        completion = self._with_retries(body, prefix)
        reply = completion.reply
        if body.get("logprobs"):  # What a server wrote beyond the limit is not read.
            reply = replace(reply, reply_tokens=min(reply.reply_tokens, longest_reply(body)))
        context = self._ollamas_context(body["model"]) if is_from_ollama(reply) else None
        if self._truncation.was_truncated(messages, reply, partial(self._count, body), context):
            raise Unanswered(TOO_LONG)
        is_scored = completion.positions and not self._model.thinking_budget
        if completion.is_only_reasoning and not is_scored:
            self._require_content(body)
        return completion

    def _require_content(self, body: Body) -> None:
        """Raise an error if the server sends only reasoning, even for a trivial test question.

        A model may end one reply within its reasoning. If all end so, the server is at fault.
        """
        if self._gives_content:
            return
        harmless = self._with_retries(_harmless(body))
        if harmless.has_reasoning and not self._gives_content:
            raise TempreError(f"{self._host} gives no answer: {ADVICE[ONLY_REASONING]}")

    def _ollamas_context(self, name: str) -> int | None:
        """Ask Ollama for the model's context length, and return None or 0 if it does not tell.

        It tells only while the model is loaded, and not through every proxy.
        """
        if self._context is None:
            try:
                listed = self._api.get(self._loaded_models_url, cast_to=httpx2.Response)
                self._context = LoadedModels.model_validate_json(listed.content).context_of(name)
            except openai.APIConnectionError:
                return None
            except (openai.APIError, ValidationError):
                self._context = 0
        return self._context

    def _count(self, body: Body, messages: Conversation) -> int | None:
        """Send these messages with the request's settings, and return their prompt token count.

        Return None if they are too long.
        """
        try:
            return self._with_retries(_with_messages(body, messages)).reply.prompt_tokens
        except Unanswered as fault:
            if fault.failure != TOO_LONG:
                raise
            return None

    def _with_retries(self, body: Body, prefix: int = 0) -> Completion:
        """Send a request, waiting out rate limits and retrying after transient errors."""
        faults = limits = 0
        deadline = time.monotonic() + PATIENCE
        while True:
            self._sleep(self._paused_until - time.monotonic())
            sent = self._with_accepted_limit(body)
            try:
                return self._attempt(sent, prefix)
            except Unanswered as fault:
                if fault.failure == "rate_limit":
                    self._pause(fault.wait or backoff(limits), deadline)
                    limits += 1
                    continue
                self._check()
                if fault.failure in (REJECTED, FORBIDDEN, NO_LOGPROBS):
                    self._probe(body, fault.failure)
                if self._with_accepted_limit(body) != sent:
                    continue
                if fault.failure in DUE_TO_THE_NOTE or faults == self._model.retries:
                    raise
                self._sleep(min(fault.wait or backoff(faults), PATIENCE))
                faults += 1

    def _with_accepted_limit(self, body: Body) -> Body:
        """Return the request with its length limit under the name that this server accepts."""
        return with_older_limit(body) if self._takes_older_limit else body

    def _attempt(self, body: Body, prefix: int) -> Completion:
        """Send a request once, and turn an error or an unusable completion into tempre's errors."""
        try:
            completion = self._send(body, prefix)
        except openai.APITimeoutError:
            raise Unanswered("timeout") from None
        except openai.APIConnectionError:
            raise Unanswered("no_connection") from None
        except ValidationError:
            raise Unanswered("not_a_completion") from None
        except openai.APIStatusError as error:
            refusal = Refusal.of(error)
            if refusal.is_filtered:
                return FILTERED
            raise refusal.as_fault(self._model, body["model"], self._host) from None
        if completion.is_aborted:
            raise Unanswered("aborted")
        self._takes_older_limit |= is_from_ollama(completion.reply)
        if completion.is_longer_than(longest_reply(body)):
            self._correct_ignored_limit(body)
        if body.get("logprobs") and completion.lacks_logprobs:
            raise Unanswered(NO_LOGPROBS)
        self._gives_logprobs |= bool(completion.positions)
        self._gives_content |= bool(completion.reply.text)
        return completion

    def _correct_ignored_limit(self, body: Body) -> None:
        """Switch to `max_tokens` after the server ignored the length limit, or fail if that was it.

        A scored reply is the same at any length, but a generated one is asked again.
        """
        self._takes_older_limit = True
        if body.get("logprobs"):
            return
        if LIMIT in body:
            raise Unanswered(IGNORED_LIMIT)
        raise TempreError(
            f"{self._host} ignores the length limit as '{LIMIT}' and as 'max_tokens'. In "
            "'request_options', give the limit under the server's own name for it, or accept "
            f"replies of any length with '{LIMIT}: null'"
        )

    def _send(self, body: Body, prefix: int = 0) -> Completion:
        """Post a request, reserving its highest cost first and recording the real one after."""
        price = self._model.price
        if not price:
            self._sleep(0)
            return self._post(body, prefix)
        reserved = self._spending.reserve(billing.most_cost(price, body))
        cost = 0.0
        try:
            self._sleep(0)
            cost = reserved  # Where no usage comes back, the work may still be billed.
            completion = self._post(body, prefix)
            if (reply := completion.reply).prompt_tokens:
                cost = billing.billed(price, body, reply)
            self._spending.see_bill(cost, billing.is_overcharged(body, reply))
            return completion
        except openai.APIError as error:
            if not billing.may_be_billed(error, self._host):
                cost = 0.0
            raise
        finally:
            self._spending.settle(reserved, cost)

    def _post(self, body: Body, prefix: int) -> Completion:
        """Post a request with prompt-caching fields, and again without those that are rejected."""
        marks = self.cache.marks
        marked = self.cache.marked(body, prefix, marks)
        try:
            response = self._api.post("/chat/completions", body=marked, cast_to=httpx2.Response)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if marked != body and self.cache.give_up(marks, Refusal.of(error).text):
                return self._post(body, prefix)
            raise
        completion = Completion.model_validate_json(response.content)
        self.cache.see(completion.reply)
        return completion

    def _probe(self, body: Body, failure: str) -> None:
        """After a rejection, try the settings without the note, and stop the job if they fail."""
        with self._probing, suppress(openai.APIError, ValidationError):
            self._refusals_until_probe -= 1
            is_known = failure == NO_LOGPROBS and self._gives_logprobs
            if is_known or self._refusals_until_probe > 0:
                return
            try:
                completion = self._send_harmless(_harmless(body))
                if body.get("logprobs") and not completion.positions:
                    raise TempreError(
                        f"{self._host} gives no log probabilities; use 'answers: generate'"
                    )
            except TempreError:
                self.stopped.set()
                raise
            self._refusals_until_probe = REFUSALS_BETWEEN_PROBES

    def _send_harmless(self, body: Body) -> Completion:
        """Send a test request that holds no note, and raise a rejection with the server's words.

        If the length limit may be the cause, its other name is tried first.
        """
        sent = self._with_accepted_limit(body)
        try:
            return self._send(sent)
        except openai.PermissionDeniedError as error:
            raise no_access(self._model, self._host, error.status_code) from None
        except REJECTIONS as error:
            refusal = Refusal.of(error)
        if isinstance(
            fault := refusal.as_fault(self._model, body["model"], self._host), TempreError
        ):
            raise fault
        if LIMIT in body and (LIMIT in refusal.text or refusal.is_unroutable):
            with suppress(*REJECTIONS):
                completion = self._send(with_older_limit(body) if LIMIT in sent else body)
                self._takes_older_limit = LIMIT in sent
                return completion
        said = refusal.text.replace(self._key, "…") if self._key else refusal.text
        if refusal.is_unroutable:
            fields = ", ".join(sorted(sent.keys() - {"model", "messages", "provider"}))
            said = f"no provider of this model takes all of {fields}."
        raise TempreError(
            f"{self._host} rejects the settings; 'request_options' can change a field, or remove "
            f"it with null. The server says: {shorten(said, 400, placeholder=' …')}"
        )

    def _pause(self, seconds: float, deadline: float) -> None:
        """Make all threads wait out a rate limit, or fail if that would pass the deadline."""
        now = time.monotonic()
        if now + seconds > deadline:
            raise TemporaryError(
                f"{self._host} has a rate limit that lasts for over an hour; every reply is kept, "
                "so run again later"
            )
        if seconds >= 5 and now > self._paused_until:
            log.info("Waiting %.0f seconds for the rate limit of %s", seconds, self._host)
        self._paused_until = max(self._paused_until, now + seconds)

    def _sleep(self, seconds: float) -> None:
        """Sleep for so many seconds, and raise `Stopped` as soon as the client is stopped."""
        if self.stopped.wait(max(0.0, seconds)):
            raise Stopped


def _harmless(body: Body) -> Body:
    """Return a request with the same settings, and without the note."""
    return _with_messages(body, HARMLESS[: 1 + ("continue_final_message" in body)])


def _with_messages(body: Body, messages: Conversation) -> Body:
    """Return the request with as many of its messages as are given, and with their texts."""
    turns = zip(body["messages"], messages, strict=False)
    return body | {"messages": [turn | {"content": text} for turn, text in turns]}


def backoff(count: int) -> float:
    """Return the seconds to wait after `count` retries: exponential, capped, and with jitter."""
    return min(FIRST_DELAY * 2.0 ** min(count, 20), LONGEST_DELAY) * random.uniform(0.75, 1)
