"""From replies to predicted relations: those whose question was answered with Yes."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from tempre.backends.base import TOO_LONG, Reply
from tempre.relations import Relation
from tempre.tables import ANSWERS, PROBABILITIES, prediction_table
from tempre.zeroshot.answers import Answer, parse_answers
from tempre.zeroshot.letters import WHICH, parse_choice
from tempre.zeroshot.replies import Exchange, Transcript


def predict(transcripts: Sequence[Transcript]) -> pd.DataFrame:
    return prediction_table(map(_row, transcripts))


def count_answers(predictions: pd.DataFrame, transcripts: Sequence[Transcript]) -> dict[str, int]:
    """The five answers of each pair by kind, and the replies that did not end by themselves."""
    answers = predictions[list(ANSWERS.values())].to_numpy()
    replies = [exchange.reply for each in transcripts for exchange in each.exchanges]
    return {
        **{answer.value: int((answers == answer.value).sum()) for answer in Answer},
        "replies": len(replies),
        "cut_off": sum(reply.stop in ("length", "context") for reply in replies),
        TOO_LONG: sum(reply.failure == TOO_LONG for reply in replies),
        **{stop: sum(reply.stop == stop for reply in replies) for stop in ("refused", "empty")},
    }


def _row(transcript: Transcript) -> dict[str, object]:
    read = {name: rest for exchange in transcript.exchanges for name, *rest in _read(exchange)}
    row: dict[str, object] = {
        "document": transcript.document,
        "source": transcript.source,
        "target": transcript.target,
    }
    for relation in Relation:
        row[ANSWERS[relation]], row[PROBABILITIES[relation]] = read.get(
            relation, (Answer.FAILED, None)
        )
    row["relations"] = [each.value for each in Relation if row[ANSWERS[each]] == Answer.YES]
    return row


def _read(exchange: Exchange) -> Iterator[tuple[str, Answer, float | None]]:
    """Each question that got a reply, with its answer and the probability of Yes against No."""
    names, reply = exchange.questions, exchange.reply
    if WHICH in names and reply.stop not in ("refused", "failed"):
        yield from _read_choice({k: v for k, v in names.items() if k != WHICH}, reply)
    elif reply.logprobs is not None and WHICH not in names:
        for name, scores in zip(names, reply.logprobs, strict=True):
            if not scores:
                yield name, Answer.UNPARSED, None
                continue
            yes, no = scores
            probability = float(np.exp(yes - np.logaddexp(yes, no)))
            yield name, Answer.YES if yes >= no else Answer.NO, probability
    elif reply.stop == "refused":
        # "No, I cannot help" is no answer to the question.
        yield from ((name, Answer.UNPARSED, None) for name in names)
    elif reply.stop != "failed":
        for name, answer in zip(names, parse_answers(reply.text, [*names.values()]), strict=True):
            yield name, answer, None


def _read_choice(
    options: dict[str, str], reply: Reply
) -> Iterator[tuple[str, Answer, float | None]]:
    """A statement's probability is that of its letter among the five."""
    if reply.logprobs is None:
        for name, answer in zip(
            options, parse_choice(reply.text, [*options.values()]), strict=True
        ):
            yield name, answer, None
    elif scores := reply.logprobs[0]:
        chances = np.exp(scores - np.logaddexp.reduce(scores))
        for place, name in enumerate(options):
            yield name, Answer.YES if place == chances.argmax() else Answer.NO, chances[place]
    else:
        yield from ((name, Answer.UNPARSED, None) for name in options)
