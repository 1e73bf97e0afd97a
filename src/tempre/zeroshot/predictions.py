"""From replies to predicted relations: those whose question was answered with Yes."""

import logging
from collections.abc import Mapping, Sequence

import pandas as pd

from tempre.backends.base import TOO_LONG
from tempre.backends.reasoning import Reasoning
from tempre.config.model import Markers
from tempre.relations import SCHEME_RELATIONS, Scheme
from tempre.tables import ANSWERS, PAIR, PROBABILITIES, prediction_table
from tempre.zeroshot.answers import Answer
from tempre.zeroshot.reading import IMPROBABLE, Read, has_improbable_answer, read_exchange
from tempre.zeroshot.replies import Transcript, samples_by_pair
from tempre.zeroshot.votes import vote
from tempre.zeroshot.wording import WHICH

log = logging.getLogger(__name__)


def predict(
    transcripts: Sequence[Transcript], markers: Markers | None = None, scheme: Scheme = "intervals"
) -> pd.DataFrame:
    """The answers stay empty for a relation that the scheme does not have."""
    reasoning = Reasoning(markers)
    replies = [exchange.reply for each in transcripts for exchange in each.exchanges]
    if count := sum(map(has_improbable_answer, replies)):
        log.warning("%d of %d replies have unparsed answers: %s", count, len(replies), IMPROBABLE)
    written = [reply for reply in replies if reply.logprobs is None or reply.thinking_tokens]
    begins_in_reasoning = reasoning.was_opened_for(r.text for r in written if r.stop == "end")
    return prediction_table(
        _row(samples[0], _read_pair(samples, reasoning, begins_in_reasoning), scheme)
        for samples in samples_by_pair(transcripts).values()
    )


def count_answers(
    predictions: pd.DataFrame,
    transcripts: Sequence[Transcript],
    markers: Markers | None = None,
    scheme: Scheme = "intervals",
) -> dict[str, int]:
    """The answers of all pairs by kind, and the replies that did not end by themselves.

    A vote's samples count one by one, since its result hides those without an answer.
    """
    samples = {each.sample for each in transcripts}
    if len(samples) > 1:
        by_sample = ([each for each in transcripts if each.sample == number] for number in samples)
        alone = pd.concat(predict(own, markers, scheme) for own in by_sample)
        predictions = alone.merge(predictions[PAIR])
    answers = predictions[list(ANSWERS.values())].to_numpy()
    replies = [exchange.reply for each in transcripts for exchange in each.exchanges]
    return {
        **{answer.value: int((answers == answer.value).sum()) for answer in Answer},
        "replies": len(replies),
        "cut_off": sum(reply.is_cut_off for reply in replies),
        TOO_LONG: sum(reply.failure == TOO_LONG for reply in replies),
        **{stop: sum(reply.stop == stop for reply in replies) for stop in ("refused", "empty")},
    }


def _read_pair(
    samples: Sequence[Transcript], reasoning: Reasoning, begins_in_reasoning: bool
) -> dict[str, Read]:
    reads: list[dict[str, Read]] = [{} for _ in samples]
    for read, sample in zip(reads, samples, strict=True):
        for exchange in sample.exchanges:
            read |= read_exchange(exchange, reasoning, begins_in_reasoning)
    if len(samples) == 1:
        return reads[0]
    return vote(reads, is_choice=WHICH in samples[0].exchanges[0].questions)


def _row(transcript: Transcript, read: Mapping[str, Read], scheme: Scheme) -> dict[str, object]:
    row: dict[str, object] = {
        "document": transcript.document,
        "source": transcript.source,
        "target": transcript.target,
    }
    relations = SCHEME_RELATIONS[scheme]
    for relation in relations:
        row[ANSWERS[relation]], row[PROBABILITIES[relation]] = read.get(
            relation, Read(Answer.FAILED)
        )
    row["relations"] = [each.value for each in relations if row[ANSWERS[each]] == Answer.YES]
    return row
