"""The calls of OpenAI's batch API: files, batches, and the lines of their results.

An error's text can quote a note or the key, so only its status and code are shown.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from typing import Any, TypeVar

import openai
from openai.types import Batch
from pydantic import ValidationError

from tempre.backends import hosts
from tempre.backends.openai.client import PATIENCE, backoff, official_client
from tempre.backends.openai.errors import Refusal, Unanswered, is_transient_failure
from tempre.config import Model
from tempre.errors import TemporaryError, TempreError
from tempre.util.validation import Lenient

log = logging.getLogger(__name__)

ENDPOINT: Any = "/v1/chat/completions"
ENDED = ("completed", "failed", "expired", "cancelled")
QUEUE_IS_FULL, NOT_JSON = "token_limit_exceeded", "not_json"
FIRST_LOOK, LONGEST_LOOK = 0.5, 60.0
"""The first and the longest interval, in seconds, at which a batch is polled."""
MORE_RETRIES = 10
"""The factor on a model's `retries`, whose default then lasts for most of an hour."""

T = TypeVar("T")


class _Response(Lenient):
    status_code: int
    body: dict[str, Any] = {}


class _Error(Lenient):
    code: str = ""


class Line(Lenient):
    """The outcome of one request. Without a response, it was never run."""

    custom_id: str
    response: _Response | None = None
    error: _Error = _Error()


class BatchApi:
    """A client of a provider's batch API, which retries the calls that are safe to repeat."""

    def __init__(self, model: Model) -> None:
        self._model, target = model, hosts.endpoint(model)
        self.host = target.host
        self._api = official_client(model, target, hosts.api_key(model))
        self._has_answered = False

    def close(self) -> None:
        self._api.close()

    @property
    def retries(self) -> int:
        """Return how often to retry a call, which is far more once the server has answered.

        A batch takes hours, so an outage is waited out, unless the address may be wrong.
        """
        return self._model.retries * (MORE_RETRIES if self._has_answered else 1)

    def check(self) -> None:
        """Raise an error if the server has no batch API."""
        self._retrying("list batches", lambda: self._api.batches.list(limit=1), is_urgent=True)

    def upload(self, name: str, content: bytes) -> str:
        """Upload a batch's input file, and return its id.

        A transient error raises `Unanswered`, and the file may exist all the same.
        """
        with self._errors("upload a file"):
            return self._api.files.create(file=(name, content), purpose="batch").id

    def create(self, file: str) -> str:
        """Start a batch from an uploaded file, and return its id. It fails as `upload` does."""
        with self._errors("create a batch"):
            return self._api.batches.create(
                input_file_id=file, endpoint=ENDPOINT, completion_window="24h"
            ).id

    def files_named(self, name: str) -> list[str]:
        """Return the ids of the uploaded batch files that have this name."""
        files = self._retrying("list files", lambda: [*self._api.files.list(purpose="batch")])
        return [file.id for file in files if file.filename == name]

    def batch_of(self, file: str) -> str | None:
        """Return the id of the batch that was created from this input file, if there is one."""

        def find() -> str | None:
            """Search the provider's list of batches for the one with this input file."""
            batches = self._api.batches.list(limit=100)
            return next((batch.id for batch in batches if batch.input_file_id == file), None)

        return self._retrying("list batches", find)

    def wait_for(self, id: str) -> Batch | None:
        """Poll a batch until it ends and return it, or None if the server does not know it."""

        def look() -> Batch | None:
            """Fetch the batch's current state, or None if the server does not know it."""
            try:
                batch = self._api.batches.retrieve(id)
            except openai.NotFoundError:
                return None
            if not batch.status:
                raise Unanswered(NOT_JSON)
            return batch

        delay, shown = FIRST_LOOK, ""
        while batch := self._retrying(f"get the status of the batch {id}", look):
            state: str = batch.status
            if (counts := batch.request_counts) and counts.total:
                state += f", {counts.completed + counts.failed:,} of {counts.total:,} requests"
            if state != shown:
                log.info("The batch %s is %s", id, shown := state)
            if batch.status in ENDED:
                return batch
            time.sleep(delay)
            delay = min(1.5 * delay, LONGEST_LOOK)
        return None

    def lines(self, file: str) -> list[Line]:
        """Download and parse a batch's result file.

        It gives all lines or fails, since a request without its line would be paid for again.
        """
        action = f"download {file}"

        def download() -> list[Line]:
            try:
                content = self._api.files.content(file).content
            except openai.NotFoundError:
                raise TempreError(self._failed(action, "it is missing")) from None
            return [Line.model_validate_json(each) for each in content.splitlines() if each]

        return self._retrying(action, download)

    def delete(self, file: str) -> None:
        """Delete a file at the provider, unless it is gone already."""

        def delete() -> None:
            with suppress(openai.NotFoundError):
                self._api.files.delete(file)

        self._retrying(f"delete {file}", delete)

    def pause(self, fault: Unanswered, tries: int) -> None:
        """Wait before a retry, for as long as the server asks or else with exponential backoff."""
        seconds = min(fault.wait or backoff(tries), PATIENCE)
        if seconds >= 5:
            log.warning(
                "Waiting %.0f seconds before trying %s again (%s)",
                seconds,
                self.host,
                fault.failure,
            )
        time.sleep(seconds)

    def _retrying(self, action: str, call: Callable[[], T], is_urgent: bool = False) -> T:
        """Make a call that is safe to repeat, and retry it after transient errors."""
        tries = 0
        while True:
            try:
                with self._errors(action):
                    return call()
            except Unanswered as fault:
                if tries >= (self._model.retries if is_urgent else self.retries):
                    raise TemporaryError(self._failed(action, fault.failure)) from None
                self.pause(fault, tries)
                tries += 1

    @contextmanager
    def _errors(self, action: str) -> Iterator[None]:
        """Turn API errors in the block into `Unanswered` if transient, and else `TempreError`."""
        try:
            yield
            self._has_answered = True
        except openai.APIStatusError as error:
            self._has_answered = True
            refusal = Refusal.of(error)
            if QUEUE_IS_FULL in refusal.codes:
                raise Unanswered(QUEUE_IS_FULL) from None
            if refusal.status in (404, 405):
                raise TempreError(
                    f"{self.host} has no batch API (HTTP {refusal.status}); remove 'batch', or "
                    "check 'base_url', which usually ends in /v1"
                ) from None
            fault = refusal.as_fault(self._model, self._model.id, self.host)
            if isinstance(fault, TempreError) or is_transient_failure(fault.failure):
                raise fault from None
            code = f", {refusal.codes[0]}" if refusal.codes and refusal.codes[0] else ""
            raise TempreError(self._failed(action, f"HTTP {refusal.status}{code}")) from None
        except openai.APIConnectionError:
            raise Unanswered("no_connection") from None
        # The client hands on any other page as text.
        except (AttributeError, JSONDecodeError, ValidationError):
            raise Unanswered(NOT_JSON) from None

    def _failed(self, action: str, reason: str) -> str:
        """Return the error message for a call of the batch API that failed."""
        return (
            f"could not {action} at {self.host} ({reason}); the next run goes on from here, and "
            "submits nothing twice"
        )
