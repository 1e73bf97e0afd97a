"""The answers in replies, whether the model wrote them or they were scored."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tempre.backends.interface import Reply
from tempre.backends.reasoning import Reasoning
from tempre.core.relations import SCHEME_RELATIONS, Relation
from tempre.zeroshot.choice_answers import parse_choice, parse_word
from tempre.zeroshot.line_answers import Lines, finished_lines, read_lines, verdict_on
from tempre.zeroshot.prompt_templates import WHICH, WORD
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.yes_no_answers import Answer, parse_answers

LEAST_PROBABILITY = 1e-4
"""If all choices together are less likely, the model is about to write something else."""
IMPROBABLE = (
    f"the choices together have a probability below {LEAST_PROBABILITY:g}, so the model begins "
    "its reply with something else, such as reasoning; give it a 'thinking_budget', use "
    "'answers: generate', or turn the reasoning off in 'template_options' or 'request_options'"
)


class ReadAnswer(NamedTuple):
    """The answer to one question, as it was read from a reply."""

    answer: Answer
    probability: float | None = None
    """The probability of Yes against No, or of a statement's letter or word among all."""


def read_exchange(
    exchange: Exchange, reasoning: Reasoning, begins_in_reasoning: bool = False
) -> dict[str, ReadAnswer]:
    """Return the answer to each question of a turn by its name, or nothing if no reply came."""
    asked, reply = exchange.questions, exchange.reply
    questions = {name: text for name, text in asked.items() if name not in (WHICH, WORD)}
    if reply.stop == "failed":
        return {}
    if reply.stop == "refused":
        # "No, I cannot help" is no answer to the question.
        found = [ReadAnswer(Answer.UNPARSED)] * len(questions)
    elif reply.logprobs is None:
        text = "" if reasoning.was_truncated_off(reply, begins_in_reasoning) else reply.text
        parse = parse_choice if WHICH in asked else parse_answers
        if WORD in asked:
            parse = partial(parse_word, asked[WORD])
        found = [ReadAnswer(answer) for answer in parse(text, [*questions.values()], reasoning)]
    elif exchange.is_choice:
        found = _scored_choice(reply.logprobs[0], len(questions))
    else:
        found = [_scored_answer(scores) for scores in reply.logprobs]
    return dict(zip(questions, found, strict=True))


def read_listing(
    exchange: Exchange, reasoning: Reasoning, begins_in_reasoning: bool = False
) -> Lines:
    """Return what the finished lines of a reply say about the pairs or mentions."""
    reply = exchange.reply
    if not exchange.listing or reasoning.was_truncated_off(reply, begins_in_reasoning):
        return {}
    return read_lines(reasoning.answer(finished_lines(reply)), exchange.listing)


def read_transcript(
    transcript: Transcript, reasoning: Reasoning, begins_in_reasoning: bool = False
) -> list[dict[str, ReadAnswer]]:
    """Return the answers of a conversation by question, for each of its pairs.

    One is missing where no reply came.
    """
    exchanges = transcript.exchanges
    listing = exchanges[0].listing
    if not listing:
        answers: dict[str, ReadAnswer] = {}
        for exchange in exchanges:
            answers |= read_exchange(exchange, reasoning, begins_in_reasoning)
        return [answers]
    lines: Lines = {}
    for exchange in exchanges:  # A later reply may begin anew, as on another axis.
        lines |= read_listing(exchange, reasoning, begins_in_reasoning)
    relations = SCHEME_RELATIONS[listing.scheme]
    has_failed = exchanges[-1].reply.stop == "failed"
    found: list[dict[str, ReadAnswer]] = []
    for source, target in transcript.pairs:
        verdict = verdict_on(source, target, lines, listing)
        if isinstance(verdict, Relation):
            answers = {
                relation: ReadAnswer(Answer.YES if relation == verdict else Answer.NO)
                for relation in relations
            }
            found.append(answers)
        elif not verdict and has_failed:
            found.append({})
        else:
            found.append(dict.fromkeys(relations, ReadAnswer(verdict or Answer.UNPARSED)))
    return found


def count_failed(transcript: Transcript, reasoning: Reasoning) -> int:
    """Count the pairs that a conversation's failed request leaves without an answer.

    Earlier replies may have settled others.
    """
    if not transcript.exchanges[0].listing:
        return len(transcript.pairs)
    return sum(not answers for answers in read_transcript(transcript, reasoning))


def are_answered(exchange: Exchange, reasoning: Reasoning) -> list[bool]:
    """Tell for each question or line that a turn asked for whether its answer can be read."""
    if exchange.listing:
        lines = read_listing(exchange, reasoning)
        return [asked in lines for asked in exchange.listing.asked]
    found = read_exchange(exchange, reasoning).values()
    return [read.answer is not Answer.UNPARSED for read in found]


def has_improbable_answer(reply: Reply) -> bool:
    """Tell whether the model gave all choices of a scored question hardly any probability."""
    return reply.stop == "end" and any(map(_is_improbable, reply.logprobs or []))


def _is_improbable(scores: Sequence[float]) -> bool:
    return bool(np.logaddexp.reduce(scores) < np.log(LEAST_PROBABILITY))


def _scored_answer(scores: Sequence[float]) -> ReadAnswer:
    """Return Yes or No, with the probability of Yes, from the two log probabilities."""
    if _is_improbable(scores):
        return ReadAnswer(Answer.UNPARSED)
    yes, no = scores
    return ReadAnswer(
        Answer.YES if yes >= no else Answer.NO, float(np.exp(yes - np.logaddexp(yes, no)))
    )


def _scored_choice(scores: Sequence[float], count: int) -> list[ReadAnswer]:
    """Return Yes for the likeliest choice and No for the others, with their probabilities."""
    if _is_improbable(scores):
        return [ReadAnswer(Answer.UNPARSED)] * count
    chances = np.exp(scores - np.logaddexp.reduce(scores))
    return [
        ReadAnswer(Answer.YES if place == chances.argmax() else Answer.NO, float(chance))
        for place, chance in enumerate(chances)
    ]
