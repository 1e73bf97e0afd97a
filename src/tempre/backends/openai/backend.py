"""A model behind a server of the Chat Completions API, asked directly and not in batches."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from tempre.backends import hosts
from tempre.backends.interface import Conversation, Decoding, Reply
from tempre.backends.openai.client import Client
from tempre.backends.openai.completions import longest_reply
from tempre.backends.openai.errors import ADVICE, DUE_TO_THE_NOTE, Unanswered, is_transient_failure
from tempre.backends.openai.requests import Requests
from tempre.backends.openai.spending import Spending
from tempre.backends.weights import Weights
from tempre.config import Model
from tempre.errors import TemporaryError, TempreError

FAILURES_IN_A_ROW = 16


class OpenAIBackend:
    """The `Server` for any Chat Completions API, which sends each request at once."""

    def __init__(self, model: Model, name: str, client: Client) -> None:
        self._model, self._client = model, client
        self._requests = Requests(model, name)
        self.concurrency = model.requests_at_once
        self._slots = threading.Semaphore(self.concurrency)
        self._failures_in_a_row = 0

    def stop(self) -> None:
        self._client.stopped.set()

    def resume(self) -> None:
        self._failures_in_a_row = 0
        self._requests.begin_again()
        self._client.resume()

    def reply(self, conversation: Conversation, decoding: Decoding, prefix: int = 0) -> Reply:
        with self._client.cache.after_the_first(conversation[0][:prefix]), self._slots:
            try:
                return self._reply(conversation, decoding, prefix)
            except TempreError:
                self.stop()  # Before the slot goes to another request.
                raise

    def _reply(self, conversation: Conversation, decoding: Decoding, prefix: int) -> Reply:
        """Return the model's reply or a failed one, and raise after many failures in a row."""
        try:
            reply = self._decode(conversation, decoding, prefix)
        except Unanswered as fault:
            self._failures_in_a_row += fault.failure not in DUE_TO_THE_NOTE
            if self._failures_in_a_row >= FAILURES_IN_A_ROW + self._model.max_failures:
                advice = ADVICE.get(
                    fault.failure, "every reply is kept, so run again once the server works"
                )
                raise (TemporaryError if is_transient_failure(fault.failure) else TempreError)(
                    f"{self._failures_in_a_row} requests in a row got no reply ({fault.failure}); "
                    f"{advice}"
                ) from None
            return Reply("", "failed", failure=fault.failure)
        self._failures_in_a_row = 0
        return reply

    def _decode(self, conversation: Conversation, decoding: Decoding, prefix: int) -> Reply:
        """Send the one or more requests that a reply needs, and combine their completions."""
        first = self._requests.first(conversation, decoding)
        completions = [self._client.complete(first, prefix)]
        while body := self._requests.next(conversation, decoding, completions):
            completions.append(self._client.complete(body, prefix))
        reply = self._requests.reply(completions, decoding)
        # Kept out of the journal, so that a longer `context` mends it. An API's is fixed.
        is_full = self._model.has_weights and 0 < reply.reply_tokens < longest_reply(first)
        if reply.stop == "length" and is_full:
            return replace(reply, stop="context")
        return reply


@contextmanager
def connect(
    model: Model, weights: Weights, threads: int, ledger: Path, output: Path, base: Path
) -> Iterator[OpenAIBackend]:
    """Yield a backend that asks the model's API within its cost cap, and close it afterwards."""
    spending = Spending(ledger, model.max_cost)
    target, key = hosts.endpoint(model), hosts.api_key(model)
    with closing(Client(model, target, key, spending, base=base)) as client:
        yield OpenAIBackend(model, model.id, client)
