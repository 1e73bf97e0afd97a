"""Stopping a job whose first replies show that the rest would be wasted."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tempre.backends.reasoning import KNOWN_REASONING, Reasoning
from tempre.config import Model
from tempre.errors import TempreError
from tempre.zeroshot.found_mentions import MENTIONS, has_the_form
from tempre.zeroshot.replies import Exchange
from tempre.zeroshot.reply_reading import IMPROBABLE, are_answered, has_improbable_answer

FIRST_REPLIES = 20
OPENING = 25
"""An answer after this many characters of a reply that is cut off may be only a draft."""
FEW_LINES = 20
"""A higher length limit would not help a reply with more lines, if none can be read."""

_MORE_ROOM = (
    "raise the prompt's 'max_new_tokens'; for a model that reasons, set or raise its "
    "'thinking_budget', or turn the reasoning off in 'template_options' or 'request_options'"
)
ADVICE = {
    "cut off": f"the length limit ends them before the answer; {_MORE_ROOM}",
    "cut off by the context": "the context is full before the answer; raise the model's 'context'",
    "empty": f"reasoning that a server hides may use up the length limit; {_MORE_ROOM}",
    "improbable": IMPROBABLE,
    "in another form": (
        "no line has the form that was asked for; look at one with `tempre check`, and use a "
        "larger model or the strategy compact"
    ),
    "without a list": (
        "no line begins with 'event:' or 'time:'; use a trained tagger or a larger model, and for "
        "one that reasons, set its 'thinking_budget' or turn the reasoning off"
    ),
    "unparsed": (
        "they hold no answer that can be read; look at one with `tempre check`, and use "
        "'answers: score', another 'chat_template', or the model's 'reasoning_markers'"
    ),
}


def fault_of(exchange: Exchange, reasoning: Reasoning) -> str | None:
    """Return why a reply is of no use, as a key of `ADVICE`, or None if it can be used."""
    if MENTIONS in exchange.questions:
        return None if has_the_form(reasoning.answer(exchange.reply.text)) else "without a list"
    reply = exchange.reply
    answers = are_answered(exchange, reasoning)
    if exchange.listing and any(answers):  # What it leaves out is asked again.
        return None
    if exchange.listing and reasoning.answer(reply.text).count("\n") >= FEW_LINES:
        return "in another form"
    if reply.is_cut_off and reply.logprobs is None:
        opening = replace(reply, text=reasoning.answer(reply.text).strip()[:OPENING])
        begins_well = any(are_answered(replace(exchange, reply=opening), KNOWN_REASONING))
        if all(answers) and begins_well:
            return None
        return "cut off" if reply.stop == "length" else "cut off by the context"
    if any(answers):
        return None
    if has_improbable_answer(reply):
        return "improbable"
    if reply.stop == "empty" or not reply.text:
        return "empty"
    return "in another form" if exchange.listing else "unparsed"


def summarise(faults: Counter[str]) -> tuple[str, str | None]:
    """Return the counts of the faults in words, and the advice for the commonest, if known."""
    found = faults.most_common()
    return ", ".join(f"{count} {fault}" for fault, count in found), ADVICE.get(found[0][0])


def unused_budget(model: Model, answered: Sequence[Sequence[Exchange]]) -> str | None:
    """Return a warning if a model has a thinking budget but no reply shows any reasoning.

    Its scores would otherwise be taken for those of a model that reasons.
    """
    replies = [exchange.reply for exchanges in answered for exchange in exchanges]
    counts = [reply.thinking_tokens for reply in replies if reply.stop == "end"]
    if not (model.thinking_budget and counts) or any(counts):
        return None
    return (
        "the model has a 'thinking_budget', but no reply shows any reasoning; turn it on in "
        "'template_options' or 'request_options', or name its 'reasoning_markers'"
    )


class FirstReplies:
    """Watches a job's replies until one can be used, and stops the job if none can.

    It also sees those from the journal, so a job that is run again stops before it pays.
    """

    def __init__(self, reasoning: Reasoning) -> None:
        self._reasoning = reasoning
        self._faults = Counter[str]()
        self.any_was_useful = False
        self._counting = threading.Lock()

    def see(self, exchange: Exchange) -> None:
        """Count a reply as useful, or by its fault."""
        # A failure or a refusal can be due to one note, and tells nothing of the others.
        if self.any_was_useful or exchange.reply.stop in ("failed", "refused"):
            return
        with self._counting:
            if fault := fault_of(exchange, self._reasoning):
                self._faults[fault] += 1
            else:
                self.any_was_useful = True

    @property
    def complaint(self) -> str | None:
        """Return the faults and their advice if no reply so far was of use, and else None."""
        with self._counting:
            if self.any_was_useful or not self._faults:
                return None
            counts, advice = summarise(self._faults)
            return f"none of {self._faults.total()} replies is of use ({counts}): {advice}"

    def stop_if_hopeless(self) -> None:
        """Raise an error once enough replies have come and none was of use."""
        if (complaint := self.complaint) and self._faults.total() >= FIRST_REPLIES:
            raise TempreError(f"{complaint}. To ask all the same, set 'stop_early: false'")
