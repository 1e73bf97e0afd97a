"""Seeing one batch through, so that a job may be killed at any point without paying twice.

record → upload → create → wait → journal and ledger → delete the files → delete the record

A batch whose record the user deletes still counts toward `max_cost`, at its highest cost. A batch
that the user cancels ends the job, and its replies are kept.
"""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from openai.types import Batch

from tempre.backends.interface import Conversation, Decoding, Reply
from tempre.backends.openai import billing
from tempre.backends.openai.batch_api import ENDPOINT, QUEUE_IS_FULL, BatchApi, Line
from tempre.backends.openai.batch_records import Address, Asked, Owner, Record
from tempre.backends.openai.batch_results import ResultParser, Results
from tempre.backends.openai.completions import Body, longest_reply
from tempre.backends.openai.errors import ADVICE, REJECTED, Unanswered
from tempre.backends.openai.prompt_caching import PromptCache
from tempre.backends.openai.providers import check_batch
from tempre.backends.openai.requests import Requests
from tempre.backends.openai.spending import Spending, ledger
from tempre.backends.openai.truncation import fewest_tokens
from tempre.config import Model
from tempre.errors import TemporaryError, TempreError

log = logging.getLogger(__name__)

MOST_REQUESTS, MOST_BYTES = 50_000, 190_000_000
"""The limits of one batch. OpenAI's limit on the file is 200 MB."""
GROWTH = 4
"""After a batch has run, the next may be this much larger, since the queue may have emptied."""
SKIPPED_PAUSES = 4
"""The steps of backoff to skip when the queue is full, since that takes long to clear."""

Store = Callable[[Mapping[Address, Reply]], None]


class Question(NamedTuple):
    address: Address
    conversation: Conversation
    decoding: Decoding
    prefix: int


class Batches:
    """Submits a model's requests to a batch API, one batch at a time, and stores the replies.

    The job must hold the model's `only_spender` lock.
    """

    def __init__(
        self, api: BatchApi, model: Model, owner: Owner, journals: Path, store: Store
    ) -> None:
        """Set up batching for one model. `store` puts replies in the journal."""
        check_batch(model)
        self._api = api
        self._model = model
        self._owner = owner
        self._journals = journals
        self._store = store
        self._spending = Spending(ledger(journals, owner.name), model.max_cost)
        self._requests = Requests(model, model.id)
        self._cache = PromptCache(model)
        self._most_requests = MOST_REQUESTS
        self._full_queues = 0
        """How many batches in a row have found the queue full."""
        self._has_replies = False

    def resume(self, record: Record) -> None:
        """Finish a batch that an earlier job left open. Requests with no reply stay missing."""
        log.info("Resuming the batch of %d requests that an earlier run left", len(record.requests))
        try:
            if not record.batch and record.files_to_delete is None:
                record.batch = self._submitted_batch(record)
            self._finish(record)
        except TempreError as error:
            raise type(error)(
                f"{error}. To give this batch up, delete {record.path(self._journals)}. Also "
                f"delete the file {record.file_name} and its results at the provider. Its requests "
                "are then paid for again"
            ) from None

    def ask(self, questions: Iterable[Question]) -> dict[Address, str]:
        """Run one batch of the first questions, as many as the limits and the cost cap allow.

        The replies go to `store`, and the failures are returned.
        """
        marks = self._cache.marks
        record, content = self._fill(questions)
        record.save(self._journals)
        self._spending.charge_batch(record.name, sum(asked.most_cost for asked in record.requests))
        try:
            self._submit(record, content)
        except Unanswered as fault:
            self._finish(record)
            return self._after_a_refusal(record, fault.failure, is_transient=True)
        except TempreError:
            # If this fails too, the record stays for the next run.
            with suppress(TempreError):
                if not self._submitted_batch(record):
                    self._finish(record)
            raise
        batch, results = self._finish(record)
        if results.error:
            raise results.error
        if batch and batch.status in ("failed", "cancelled"):
            reason = _reason(batch)
            return self._after_a_refusal(record, reason, is_transient=reason == QUEUE_IS_FULL)
        self._full_queues = 0
        self._most_requests = min(GROWTH * self._most_requests, MOST_REQUESTS)
        self._has_replies |= bool(results.replies)
        if self._cache.give_up(marks, results.first_rejection):
            return {
                address: failure
                for address, failure in results.failures.items()
                if failure != REJECTED
            }
        if not self._has_replies and len(results.failures) > max(1, self._model.max_failures):
            self._stop_if_all_fail_alike(results)
        return results.failures

    def _fill(self, questions: Iterable[Question]) -> tuple[Record, bytes]:
        """Return the record and the input file of a batch of as many questions as fit."""
        settings = self._model.model_dump(mode="json", exclude_unset=True)
        record = Record(name=uuid4().hex, owner=self._owner, model=settings)
        content = bytearray()
        total = 0.0
        for address, conversation, decoding, prefix in questions:
            body = self._requests.first(conversation, decoding)
            most = self._most_cost(body)
            marked = self._cache.marked(body, prefix, self._cache.marks)
            request = {"custom_id": str(len(record.requests)), "method": "POST", "url": ENDPOINT}
            line = (json.dumps(request | {"body": marked}) + "\n").encode()
            if total + most > self._spending.left:
                if not record.requests:
                    raise self._spending.at_the_cap(most)
                break
            is_full = len(record.requests) == self._most_requests
            if is_full or (content and len(content) + len(line) > MOST_BYTES):
                break
            sizes = fewest_tokens(conversation), longest_reply(body)
            record.requests.append(Asked(address, record.number_of(decoding), most, *sizes))
            content += line
            total += most
        return record, bytes(content)

    def _most_cost(self, body: Body) -> float:
        """Return the most that a request could cost at the batch price."""
        if not (price := self._model.price):
            return 0.0
        return self._spending.at_most(price.batch_factor * billing.most_cost(price, body))

    def _submit(self, record: Record, content: bytes) -> None:
        """Upload a batch's input file and create the batch, with retries.

        A call that failed may have had its effect, so the server's batches are checked before each
        retry.
        """
        for tries in count():
            try:
                if not record.input_file:
                    # On disk it stays true until the answer is known, as a killed job needs it.
                    record.has_unanswered_upload = tries > 0
                    record.input_file = self._api.upload(record.file_name, content)
                    record.save(self._journals)
                record.batch = self._api.create(record.input_file)
            except Unanswered as fault:
                if fault.failure == QUEUE_IS_FULL:
                    raise
                record.has_unanswered_upload |= not record.input_file
                self._api.pause(fault, tries)
                record.batch = self._submitted_batch(record)
                if not record.batch and tries >= self._api.retries:
                    raise
            if record.batch:
                record.save(self._journals)
                log.info(
                    "Submitted %d requests as the batch %s", len(record.requests), record.batch
                )
                return

    def _submitted_batch(self, record: Record) -> str | None:
        """Return the id of the record's batch if the server has it, in case its answer was lost."""
        return self._api.batch_of(record.input_file) if record.input_file else None

    def _finish(self, record: Record) -> tuple[Batch | None, Results]:
        """Wait for a batch, store its replies and its bill, and delete its files and its record."""
        batch = None
        results = Results()
        if record.files_to_delete is None:
            files = []
            if record.batch:
                batch = self._wait_for(record.batch)
                files = [*filter(None, (batch.output_file_id, batch.error_file_id))]
                results = ResultParser(record, self._api.host).read(
                    self._lines(record, batch, files)
                )
                self._store(results.replies)
            self._spending.see_bill(results.overcharge, is_overcharge=bool(results.overcharge))
            self._spending.charge_batch(record.name, results.cost)
            record.files_to_delete = [*filter(None, [record.input_file]), *files]
            record.save(self._journals)
        # An upload whose answer was lost has left a file of which only the name is known.
        unheard_of = self._api.files_named(record.file_name) if record.has_unanswered_upload else []
        for file in dict.fromkeys([*record.files_to_delete, *unheard_of]):
            self._api.delete(file)
        record.path(self._journals).unlink()
        return batch, results

    def _lines(self, record: Record, batch: Batch, files: list[str]) -> list[Line]:
        """Download a batch's result lines, and raise an error if some are missing."""
        lines = [line for file in files for line in self._api.lines(file)]
        expected = batch.request_counts.completed if batch.request_counts else 0
        if batch.status == "completed":
            expected = len(record.requests)
        if len(lines) < expected:
            raise TemporaryError(
                f"the results of the batch {batch.id} hold only {len(lines):,} of {expected:,} "
                "requests; the next run downloads them again"
            )
        return lines

    def _wait_for(self, id: str) -> Batch:
        """Wait until a batch ends and return it, or fail if the server does not know it."""
        if batch := self._api.wait_for(id):
            return batch
        raise TempreError(
            f"{self._api.host} does not know the batch {id}; use the key that submitted it"
        )

    def _after_a_refusal(
        self, record: Record, reason: str, is_transient: bool
    ) -> dict[Address, str]:
        """Handle a batch that did not run: if the queue was full, wait and halve the next one.

        Otherwise raise an error. An account may queue only so many tokens, and batches that have
        ended count for a while. A refusal does not tell whether to wait or to send less, so the
        next try does both.
        """
        size = len(record.requests)
        if reason == QUEUE_IS_FULL and (size > 1 or self._full_queues < self._api.retries):
            self._most_requests = max(1, size // 2)
            log.warning(
                "The provider's queue is full, so the next batch has at most %d requests",
                self._most_requests,
            )
            self._api.pause(Unanswered(reason), SKIPPED_PAUSES + self._full_queues)
            self._full_queues += 1
            return {}
        raise (TemporaryError if is_transient else TempreError)(
            f"{self._api.host} did not run the batch ({reason}); every reply is kept, and the "
            "next run submits the other requests"
        )

    def _stop_if_all_fail_alike(self, results: Results) -> None:
        """Raise an error if all of a batch's requests failed for one reason that no retry mends."""
        failure, *others = set(results.failures.values())
        if not others and failure in ADVICE:
            raise TempreError(f"{self._api.host} gave no usable reply: {ADVICE[failure]}")
        if not others and failure == REJECTED:
            ((commonest, _),) = results.rejections.most_common(1)
            raise TempreError(
                f"{self._api.host} rejects every request of the batch ({commonest}); `tempre "
                "check` shows the server's message, and 'request_options' can change or remove "
                "a field"
            )


def _reason(batch: Batch) -> str:
    """Return the first error code of a batch that did not run, or else its status."""
    errors = (batch.errors and batch.errors.data) or []
    return next((error.code for error in errors if error.code), batch.status)
