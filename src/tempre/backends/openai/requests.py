"""Each kind of answer as requests to a server, and the reply that their completions make."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from math import ceil

from tempre.backends.interface import (
    Choose,
    Conversation,
    Decoding,
    Generate,
    Reply,
    Score,
)
from tempre.backends.openai.completions import LIMIT, UNCOUNTED_TOKENS, Body, Completion, Position
from tempre.backends.openai.constraints import CONSTRAINED_TOKENS, constraint, plain_answers
from tempre.backends.openai.errors import NOT_CONSTRAINED, Unanswered
from tempre.backends.openai.providers import PROVIDERS, provider_name
from tempre.backends.openai.scored_answers import (
    WRITTEN_TOKENS,
    Steps,
    after_reasoning,
    is_stepwise,
    tokens_to_write_on,
    written_choice_logprobs,
)
from tempre.backends.reasoning import Reasoning
from tempre.config import Model
from tempre.util.digests import digest

SCORING = {"temperature": 0, "logprobs": True, "top_logprobs": 20}
NO_REPLY = "(no reply)"
"""The text that is sent in place of an empty earlier reply, which some servers reject."""
CHARACTERS_PER_TOKEN = 4
REPLIES_ON_TRIAL, REPLIES_FOR_A_REQUEST = 16, 2
"""The starting credit for `_may_write_on`, in replies, and what each saved request adds to it."""


class Requests:
    """Builds the request bodies for each kind of decoding, and turns completions into replies."""

    def __init__(self, model: Model, name: str) -> None:
        """Set up requests to a model that the server knows as `name`."""
        self._model, self._name = model, name
        self._provider_name = provider_name(model)
        self._provider = PROVIDERS[self._provider_name]
        self._reasoning = Reasoning(model.reasoning_markers)
        self.begin_again()

    def begin_again(self) -> None:
        """Forget how well the model kept to the answer format, which may change with the prompt."""
        self._credit = REPLIES_ON_TRIAL

    @property
    def _may_write_on(self) -> bool:
        """Tell whether to let the model write past its first answer, which may save requests.

        Useless tokens cost little on a server of our own. A model that keeps leaving the form of
        the leads is no longer asked for them.
        """
        return self._model.has_weights and self._credit > 0

    def first(self, conversation: Conversation, decoding: Decoding) -> Body:
        """Return the first request for a reply. Only stepwise scoring needs further ones."""
        if isinstance(decoding, Score):
            if is_stepwise(self._model, decoding):
                more = tokens_to_write_on(decoding.leads) if self._may_write_on else 0
                return self._step(conversation, decoding.leads[0], 1 + more)
            return self._body(conversation, WRITTEN_TOKENS, SCORING)
        fields: Body = {"temperature": decoding.temperature}
        if decoding.temperature:
            fields["seed"] = int(digest([decoding.seed, conversation])[:7], 16)
        if isinstance(decoding, Generate):
            return self._body(conversation, decoding.max_new_tokens, fields)
        fields |= constraint(decoding, self._provider_name)
        return self._body(conversation, CONSTRAINED_TOKENS, fields)

    def next(
        self, conversation: Conversation, decoding: Decoding, completions: Sequence[Completion]
    ) -> Body | None:
        """Return the request for the next answer that is still to be scored, if there is one."""
        if not (isinstance(decoding, Score) and is_stepwise(self._model, decoding)):
            return None
        steps = Steps(completions, decoding)
        return None if steps.are_done else self._step(conversation, steps.begun, 1)

    def reply(self, completions: Sequence[Completion], decoding: Decoding) -> Reply:
        """Combine the completions of one conversation's requests into a reply, scored if asked."""
        if isinstance(decoding, Score) and is_stepwise(self._model, decoding):
            saved = len(decoding.leads) - len(completions)
            self._credit += REPLIES_FOR_A_REQUEST * saved - 1
            return Steps(completions, decoding).reply()
        (completion,) = completions
        reply = replace(completion.reply, thinking_tokens=self._thinking_tokens(completion))
        if isinstance(decoding, Score) and reply.stop != "refused":
            positions: Sequence[Position] = completion.positions
            if self._model.thinking_budget:
                positions = after_reasoning(positions, self._reasoning.answer(reply.text))
            logprobs = written_choice_logprobs(positions, decoding.choices, len(decoding.leads))
            return replace(reply, logprobs=logprobs)
        if isinstance(decoding, Choose) and reply.stop == "end":
            return replace(reply, text=self._constrained(reply.text, decoding))
        return reply

    def _constrained(self, text: str, decoding: Choose) -> str:
        """Rewrite a constrained reply's answer as plain text, or raise if it is not valid."""
        answer = self._reasoning.answer(text)
        if not answer.strip():
            return text
        if not (plain := plain_answers(answer, decoding)):
            raise Unanswered(NOT_CONSTRAINED)
        reasoning = text.rpartition(answer)[0]
        return reasoning + plain

    def _thinking_tokens(self, completion: Completion) -> int:
        """Return a completion's reasoning tokens, as the server counts them or else as an estimate.

        The estimate is all the reply's tokens but the few of the answer.
        """
        if counted := completion.usage.thinking_tokens:
            return counted
        reply = completion.reply
        answer = self._reasoning.answer(reply.text)
        has_hidden_tokens = reply.reply_tokens > len(reply.text.encode()) + UNCOUNTED_TOKENS
        if completion.has_reasoning or self._reasoning.has_thought(reply.text) or has_hidden_tokens:
            return max(0, reply.reply_tokens - ceil(len(answer) / CHARACTERS_PER_TOKEN))
        return 0

    def _step(self, conversation: Conversation, begun: str, length: int) -> Body:
        """Build a request for the log probabilities of tokens that continue the reply `begun`."""
        return self._body((*conversation, begun) if begun else conversation, length, SCORING)

    def _body(self, messages: Conversation, length: int, fields: Body) -> Body:
        """Build a request body from messages, a length limit, `fields` and the model's options."""
        turns = zip(cycle(("user", "assistant")), messages)
        body = fields | {
            "model": self._name,
            "messages": [{"role": role, "content": text or NO_REPLY} for role, text in turns],
            LIMIT: length,
            "store": False,
            "chat_template_kwargs": self._model.template_options or None,
        }
        if len(messages) % 2 == 0:
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        if budget := self._model.thinking_budget:
            body |= {LIMIT: budget + length, **self._provider.thinking(budget)}
        body |= dict.fromkeys(self._provider.refused_fields)
        body |= self._model.request_options
        if self._provider.routing and isinstance(own := body.get("provider", {}), dict):
            body["provider"] = self._provider.routing | own
        return {name: value for name, value in body.items() if value is not None}
