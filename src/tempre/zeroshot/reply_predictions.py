"""From replies to predicted relations: those whose question was answered with Yes."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from tempre.backends.interface import TOO_LONG
from tempre.backends.reasoning import Reasoning
from tempre.config import Prompt
from tempre.config.model import Markers
from tempre.core.relations import READINGS, SCHEME_RELATIONS, Relation, Scheme
from tempre.core.tables import (
    ANSWERS,
    JOINED,
    P_VAGUE,
    PAIR,
    PROBABILITIES,
    prediction_table,
    scheme_of,
    within,
)
from tempre.zeroshot.both_directions import inverted, join
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.reply_reading import (
    IMPROBABLE,
    ReadAnswer,
    has_improbable_answer,
    read_transcript,
)
from tempre.zeroshot.yes_no_answers import Answer

log = logging.getLogger(__name__)
VOTES = (Answer.YES, Answer.NO, Answer.UNCERTAIN)

Samples = dict[tuple[str, ...], list[dict[str, ReadAnswer]]]
"""The answers of each sample, by a pair's document, source and target."""


def parse(
    transcripts: Sequence[Transcript], asked: pd.DataFrame, prompt: Prompt, markers: Markers | None
) -> tuple[pd.DataFrame, dict[str, int]]:
    """Return a prompted system's predictions for the asked pairs, and the counts of its answers."""
    scheme, samples = scheme_of(asked), _read_samples(transcripts, markers)
    answered = _tabulate(samples, transcripts, scheme, both_directions=False)
    predictions = counted = within(answered, asked)
    if prompt.asks_both_directions:
        joined = within(_tabulate(samples, transcripts, scheme, both_directions=True), asked)
        if prompt.traits.is_two_way:
            predictions, counted = joined, answered
        else:
            predictions[JOINED] = joined["relations"]
    return predictions, count_answers(counted, transcripts, markers, scheme)


def predict(
    transcripts: Sequence[Transcript],
    markers: Markers | None = None,
    scheme: Scheme = "intervals",
    both_directions: bool = False,
) -> pd.DataFrame:
    """Return a row for each pair that was asked.

    With `both_directions`, its answers are joined with those of the turned pair, and a vote is
    among the samples of both. The answers stay empty for a relation that the scheme does not have.
    """
    return _tabulate(_read_samples(transcripts, markers), transcripts, scheme, both_directions)


def _read_samples(transcripts: Sequence[Transcript], markers: Markers | None) -> Samples:
    """Read the answers out of all replies, and warn if scored ones were improbable."""
    reasoning = Reasoning(markers)
    replies = [exchange.reply for transcript in transcripts for exchange in transcript.exchanges]
    if count := sum(map(has_improbable_answer, replies)):
        log.warning("%d of %d replies have unparsed answers: %s", count, len(replies), IMPROBABLE)
    written = [reply for reply in replies if reply.logprobs is None or reply.thinking_tokens]
    begins_in_reasoning = reasoning.was_opened_for(
        reply.text for reply in written if reply.stop == "end"
    )
    samples: Samples = defaultdict(list)
    for transcript in transcripts:
        reads = read_transcript(transcript, reasoning, begins_in_reasoning)
        for pair, read in zip(transcript.pairs, reads, strict=True):
            samples[transcript.document, *pair].append(read)
    return samples


def _tabulate(
    samples: Samples, transcripts: Sequence[Transcript], scheme: Scheme, both_directions: bool
) -> pd.DataFrame:
    """Build the table of predictions from the answers that were read from these transcripts."""
    exchanges = (exchange for transcript in transcripts for exchange in transcript.exchanges)
    choice = next((exchange for exchange in exchanges if exchange.is_choice), None)
    rows = []
    for (document, source, target), reads in samples.items():
        if both_directions:
            turned = [*map(inverted, samples[document, target, source])]
            is_vote = len(reads) > 1
            reads = reads + turned if is_vote else [join(reads[0], turned[0], bool(choice))]
        rows.append(_row((document, source, target), reads, choice, scheme))
    return prediction_table(rows)


def count_answers(
    predictions: pd.DataFrame,
    transcripts: Sequence[Transcript],
    markers: Markers | None = None,
    scheme: Scheme = "intervals",
) -> dict[str, int]:
    """Count the answers of all pairs by kind, and the replies that did not end by themselves.

    A vote's samples count one by one, since its result hides those without an answer.
    """
    samples = {transcript.sample for transcript in transcripts}
    if len(samples) > 1:
        alone = []
        for sample in samples:
            of_sample = [transcript for transcript in transcripts if transcript.sample == sample]
            alone.append(predict(of_sample, markers, scheme))
        predictions = pd.concat(alone).merge(predictions[PAIR])
    answers = predictions[list(ANSWERS.values())].to_numpy()
    replies = [exchange.reply for transcript in transcripts for exchange in transcript.exchanges]
    counts = {
        **{answer.value: int((answers == answer.value).sum()) for answer in Answer},
        "replies": len(replies),
        "cut_off": sum(reply.is_cut_off for reply in replies),
        TOO_LONG: sum(reply.failure == TOO_LONG for reply in replies),
        "refused": sum(reply.stop == "refused" for reply in replies),
        "empty": sum(reply.stop == "empty" for reply in replies),
    }
    if any(transcript.exchanges[0].listing for transcript in transcripts):
        counts["asked_again"] = len(replies) - len(transcripts)
        counts["left_out"] = int((answers == Answer.UNPARSED).any(axis=1).sum())
    return counts


def _decide(
    samples: Sequence[dict[str, ReadAnswer]], choice: Exchange | None
) -> dict[str, ReadAnswer]:
    """Return a pair's answers, which are those of its only sample or of a vote among several.

    `choice` is one of the system's turns that asks for a single relation, if it has any.
    """
    if len(samples) == 1:
        return samples[0]
    return vote(samples, bool(choice), offers_vague=bool(choice and choice.listing))


def _answer_to(relation: Relation, read: dict[str, ReadAnswer]) -> ReadAnswer:
    """Return the answer about a relation. One about `overlap` speaks for each of its three."""
    return read.get(relation) or read.get(relation.coarse, ReadAnswer(Answer.FAILED))


def _probability_of_vague(
    samples: Sequence[dict[str, ReadAnswer]], choice: Exchange | None, relations: Sequence[Relation]
) -> float | None:
    """Return how likely the model is to answer with no relation, if its replies tell.

    For a vote, that is the share of such samples. For scored questions, it is the probability of No
    to the likeliest one, which exceeds every relation's exactly when none got a Yes.
    """
    reads = [[_answer_to(each, sample) for each in relations] for sample in samples]
    if len(samples) > 1:
        answers = [{read.answer for read in sample} for sample in reads]
        return sum(each <= {Answer.NO, Answer.UNCERTAIN} for each in answers) / len(samples)
    scored = [read.probability for read in reads[0] if read.probability is not None]
    if not scored:
        return None
    return 0.0 if choice else 1 - max(scored)


def _row(
    pair: Sequence[str],
    samples: Sequence[dict[str, ReadAnswer]],
    choice: Exchange | None,
    scheme: Scheme,
) -> dict[str, object]:
    """Return a pair's row of the prediction table, from the answers of its samples."""
    row: dict[str, object] = dict(zip(PAIR, pair, strict=True))
    read, relations = _decide(samples, choice), SCHEME_RELATIONS[scheme]
    row[P_VAGUE] = _probability_of_vague(samples, choice, relations)
    for relation in relations:
        answer, probability = _answer_to(relation, read)
        row[ANSWERS[relation]] = answer
        row[PROBABILITIES[relation]] = probability
    said = [name for name, each in read.items() if each.answer is Answer.YES]
    row["relations"] = [name for name in READINGS if name in said]
    return row


def vote(
    samples: Sequence[Mapping[str, ReadAnswer]], is_choice: bool, offers_vague: bool = False
) -> dict[str, ReadAnswer]:
    """Return the most frequent answer to each question, with the share of samples that said Yes.

    A sample that is unparsed or failed has no vote. In a tie the earliest sample decides, which is
    a draw among the tied answers that favours no relation.
    """
    said: dict[str, list[Answer]] = {}
    chosen = []
    for sample in samples:
        for name, read in sample.items():
            said.setdefault(name, []).append(read.answer)
            if read.answer is Answer.YES:
                chosen.append(name)
    answers = {name: _commonest(said[name]) for name in said}
    if is_choice and chosen:
        # The winner of five needs no majority.
        ((winner, votes),) = Counter(chosen).most_common(1)
        answers = {name: Answer.YES if name == winner else Answer.NO for name in said}
        if offers_vague and said[winner].count(Answer.UNCERTAIN) > votes:
            answers = dict.fromkeys(said, Answer.UNCERTAIN)
    return {
        name: ReadAnswer(
            answer, said[name].count(Answer.YES) / len(samples) if answer in VOTES else None
        )
        for name, answer in answers.items()
    }


def _commonest(answers: Sequence[Answer]) -> Answer:
    """Return the most frequent answer that can be read, or `unparsed` if there is none."""
    votes = Counter(answer for answer in answers if answer in VOTES)
    return votes.most_common(1)[0][0] if votes else Answer.UNPARSED
