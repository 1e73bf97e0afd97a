"""The calls of OpenAI's batch API: files, batches, and the lines of their results.

An error's text can quote a note or the key, so only its status and code are shown.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from typing import Any

import openai
from openai.types import Batch
from pydantic import ValidationError

from tempre.backends import hosts
from tempre.backends.openai.retrying_client import official_client
from tempre.backends.openai.server_errors import Refusal, Unanswered
from tempre.config import Model
from tempre.errors import TempreError
from tempre.util.validation import Lenient

log = logging.getLogger(__name__)

ENDPOINT: Any = "/v1/chat/completions"
ENDED = ("completed", "failed", "expired", "cancelled")
QUEUE_IS_FULL = "token_limit_exceeded"
FIRST_LOOK, LONGEST_LOOK = 0.5, 60.0
"""Seconds between two looks at a batch."""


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
    def __init__(self, model: Model) -> None:
        self._model, target = model, hosts.endpoint(model)
        self.host = target.host
        self._once = official_client(model, target, hosts.api_key(model))
        """For the calls that must not be repeated without a look at what became of them."""
        self._api = self._once.with_options(max_retries=model.retries)

    def close(self) -> None:
        self._once.close()

    def check(self) -> None:
        """Fails if the server has no such API."""
        with self._errors("list batches"):
            self._api.batches.list(limit=1)

    def upload(self, name: str, content: bytes) -> str:
        """Raises `Unanswered` for a fault that may pass. The file may exist all the same."""
        with self._errors("upload a file", may_pass=True):
            return self._once.files.create(file=(name, content), purpose="batch").id

    def create(self, file: str) -> str:
        """Raises `Unanswered` as `upload` does."""
        with self._errors("create a batch", may_pass=True):
            return self._once.batches.create(
                input_file_id=file, endpoint=ENDPOINT, completion_window="24h"
            ).id

    def files_named(self, name: str) -> list[str]:
        with self._errors("list files"):
            files = self._api.files.list(purpose="batch")
            return [file.id for file in files if file.filename == name]

    def batch_of(self, file: str) -> str | None:
        with self._errors("list batches"):
            batches = self._api.batches.list(limit=100)
            return next((batch.id for batch in batches if batch.input_file_id == file), None)

    def wait_for(self, id: str) -> Batch | None:
        """None if the server does not know it."""
        delay, shown = FIRST_LOOK, ""
        while True:
            with self._errors(f"look at the batch {id}"):
                try:
                    batch = self._api.batches.retrieve(id)
                except openai.NotFoundError:
                    return None
                state: str = batch.status
            if (counts := batch.request_counts) and counts.total:
                state += f", {counts.completed + counts.failed:,} of {counts.total:,} requests"
            if state != shown:
                log.info("The batch %s is %s", id, shown := state)
            if batch.status in ENDED:
                return batch
            time.sleep(delay)
            delay = min(1.5 * delay, LONGEST_LOOK)

    def lines(self, file: str) -> list[Line]:
        """All or none, since a request without its line would be paid for again."""
        action = f"download {file}"
        with self._errors(action):
            try:
                content = self._api.files.content(file).content
                return [Line.model_validate_json(each) for each in content.splitlines() if each]
            except (openai.NotFoundError, ValidationError):
                raise self._failed(action, "it is missing or damaged") from None

    def delete(self, file: str) -> None:
        with self._errors(f"delete {file}"), suppress(openai.NotFoundError):
            self._api.files.delete(file)

    @contextmanager
    def _errors(self, action: str, may_pass: bool = False) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            refusal = Refusal.of(error)
            if QUEUE_IS_FULL in refusal.codes:
                raise Unanswered(QUEUE_IS_FULL) from None
            if refusal.status in (404, 405):
                raise TempreError(
                    f"{self.host} has no batch API (HTTP {refusal.status}); remove 'batch', or "
                    "check 'base_url', which usually ends in /v1"
                ) from None
            fault = refusal.as_fault(self._model, self._model.id, self.host)
            if isinstance(fault, TempreError) or (may_pass and refusal.may_pass):
                raise fault from None
            code = f", {refusal.codes[0]}" if refusal.codes and refusal.codes[0] else ""
            raise self._failed(action, f"HTTP {refusal.status}{code}") from None
        except openai.APIConnectionError:
            if may_pass:
                raise Unanswered("no_connection") from None
            raise self._failed(action, "no connection") from None
        except (AttributeError, JSONDecodeError):  # The client hands on any other page as text.
            if may_pass:
                raise Unanswered("not_json") from None
            raise self._failed(action, "the answer is not the API's") from None

    def _failed(self, action: str, reason: str) -> TempreError:
        return TempreError(
            f"could not {action} at {self.host} ({reason}); the next run goes on from here, and "
            "submits nothing twice"
        )
