"""The replies, faults and bill of a batch that has ended."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from tempre.backends.interface import TOO_LONG, Reply, Score
from tempre.backends.openai.batch_api import Line
from tempre.backends.openai.batch_records import Address, Asked, Record
from tempre.backends.openai.completions import FILTERED, Completion
from tempre.backends.openai.errors import (
    IGNORED_LIMIT,
    NO_LOGPROBS,
    ONLY_REASONING,
    REJECTED,
    Refusal,
    Unanswered,
)
from tempre.backends.openai.requests import Requests
from tempre.backends.openai.spending import cost_of
from tempre.backends.openai.truncation import SMALLEST_CONTEXT
from tempre.config import Model
from tempre.errors import TempreError


@dataclass
class Results:
    replies: dict[Address, Reply] = field(default_factory=dict)
    failures: dict[Address, str] = field(default_factory=dict)
    cost: float = 0.0
    overcharge: float = 0.0
    """The largest bill that exceeded the estimated maximum cost of its request."""
    rejections: Counter[str] = field(default_factory=Counter)
    """The counts of rejected requests by field and error code, which are safe to show."""
    first_rejection: str = ""
    """The server's message for the first rejected request, which can quote a note."""
    error: TempreError | None = None
    """A fault that all further requests would meet too."""


class ResultParser:
    """Turns the result lines of one batch into replies, failures and a cost."""

    def __init__(self, record: Record, host: str) -> None:
        self._record, self._host = record, host
        self._model = Model.model_validate(record.model)
        self._requests = Requests(self._model, self._model.id)
        self._results = Results()
        self._only_reasoning = 0

    def read(self, lines: Iterable[Line]) -> Results:
        """Return the replies, the failures and the cost in a batch's result lines."""
        results, by_id = self._results, {line.custom_id: line for line in lines}
        for number, request in enumerate(self._record.requests):
            try:
                reply = self._reply(by_id.get(str(number)), request)
                results.replies[request.address] = replace(reply, is_batched=True)
            except Unanswered as fault:
                results.failures[request.address] = fault.failure
            except TempreError as error:
                results.error = error
        # A model may end one reply within its reasoning. If all end so, the server is at fault.
        if 1 < self._only_reasoning == len(results.replies):
            results.failures |= dict.fromkeys(results.replies, ONLY_REASONING)
            results.replies = {}
        return results

    def _reply(self, line: Line | None, request: Asked) -> Reply:
        """Return the reply in one result line, or raise `Unanswered` if it has no usable one."""
        if not (line and line.response):
            raise Unanswered("not_run")
        if line.response.status_code == 200:
            completion = self._billed_completion(line.response.body, request)
        else:
            error = line.response.body.get("error")
            completion = self._refused(line.response.status_code, error, request)
        reply = self._requests.reply([completion], self._record.decoding_of(request))
        self._only_reasoning += completion.is_only_reasoning and not reply.logprobs
        return reply

    def _billed_completion(self, body: object, request: Asked) -> Completion:
        """Parse a response and add its cost to the bill. Raise `Unanswered` if it is unusable."""
        try:
            completion = Completion.model_validate(body)
        except ValidationError:
            self._results.cost += request.most_cost
            raise Unanswered("not_a_completion") from None
        self._bill(completion.reply, request)
        if completion.is_aborted:
            raise Unanswered("aborted")
        reply = completion.reply
        counted = reply.prompt_tokens + reply.cached_tokens
        if reply.prompt_tokens >= SMALLEST_CONTEXT and counted < request.fewest_prompt_tokens:
            raise Unanswered(TOO_LONG)  # The server has truncated the prompt.
        if isinstance(self._record.decoding_of(request), Score):
            if completion.lacks_logprobs:
                raise Unanswered(NO_LOGPROBS)
        elif completion.is_longer_than(request.longest_reply):
            raise Unanswered(IGNORED_LIMIT)
        return completion

    def _bill(self, reply: Reply, request: Asked) -> None:
        """Add a reply's cost to the batch's bill, at its maximum if no usage was reported."""
        cost = request.most_cost
        is_counted = reply.prompt_tokens and (reply.reply_tokens or not reply.text)
        if self._model.price and is_counted:
            cost = cost_of(self._model.price, replace(reply, is_batched=True))
        self._results.cost += cost
        if cost > request.most_cost:
            self._results.overcharge = max(self._results.overcharge, cost)

    def _refused(self, status: int, error: object, request: Asked) -> Completion:
        """Return an empty completion for a content filter's refusal, and raise any other error."""
        refusal = Refusal.of_body(status, error)
        if refusal.is_filtered:
            self._results.cost += request.most_cost
            return FILTERED
        fault = refusal.as_fault(self._model, self._model.id, self._host)
        if isinstance(fault, Unanswered) and fault.failure == REJECTED:
            named = error if isinstance(error, dict) else {}
            self._results.rejections[f"field {named.get('param')}, code {named.get('code')}"] += 1
            self._results.first_rejection = self._results.first_rejection or refusal.text
        raise fault
