"""One note's timeline: the relations that fit the answers best, given the dates that it writes out.

The solver is told of the dates by scores that outweigh the answers. Its result then goes into a
`DatedOrder`, the likeliest relations first, so the dates hold whatever it found in its time.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from tempre.config.enforce import Solving
from tempre.core.documents import Document, Mention
from tempre.core.relations import VAGUE, Label, Relation, meanings
from tempre.enforce.documents import enforce_documents
from tempre.enforce.graph import Choice, Pairs, Scores
from tempre.timeline.dated_order import DatedOrder
from tempre.timeline.written_dates import Extent, WrittenDate, read_dates

Ids = tuple[str, str]

DATE_BONUS = 100
"""The score added to a relation that the written dates allow. An answer's score is at most 1."""
TIE_BREAK = 1e-3
"""The share of a score that decides between relations which an answer does not tell apart."""
AT_DATE: dict[Extent, Relation] = {
    "whole": Relation.IS_INCLUDED,
    "part": Relation.IS_INCLUDED,
    "since": Relation.AFTER,
    "until": Relation.BEFORE,
}
"""The relation of an event to the date at which it happens, by the date's extent.

`before` and `after` let the two overlap.
"""


class Place(NamedTuple):
    """Where a mention lies in time. One with no date and only vague pairs has no rank."""

    interval: tuple[int, int] = (0, 1)
    rank: int | None = None
    confidence: float | None = None
    earliest: date | None = None
    latest: date | None = None


@dataclass(frozen=True)
class Timeline:
    """A note with its written dates, consistent relations and each mention's place in time."""

    document: Document
    dates: Mapping[str, WrittenDate]
    relations: Mapping[Ids, Choice]
    places: Mapping[str, Place]

    def in_order(self) -> list[Mention]:
        """Return the mentions by their rank, and then those that have none."""

        def position(mention: Mention) -> tuple[int, ...]:
            place = self.places[mention.id]
            return (0, *place.interval) if place.rank else (1,)

        return sorted(self.document.mentions, key=position)


def make_timeline(
    document: Document, answers: Pairs, language: str, solving: Solving, has_vague: bool
) -> Timeline:
    """Build a note's consistent timeline from predicted relations and its written dates.

    `answers` has the probability of each relation, for the pairs that were asked.
    """
    dates = read_dates(document, language)
    order = DatedOrder(sorted({*dates}.union(*answers)), dates)
    choices: list[Choice] = [*Relation, None] if has_vague else [*Relation]
    scores = {pair: _break_overlap_tie(own, pair, dates) for pair, own in answers.items()}
    solved = _solve(document.id, _with_date_bonus(scores, dates, order), solving, has_vague)

    relations: dict[Ids, Choice] = {}

    def take(pair: Ids, relation: Choice) -> None:
        """Fix a pair's relation, and add it to the order unless it is vague."""
        relations[pair] = relation
        if relation:
            order.add(*pair, relation)

    # Only the dates can rule out vague, so it goes first.
    for pair in sorted(scores, key=lambda each: (bool(solved[each]), -scores[each][solved[each]])):
        if order.allows(*pair, solved[pair]):
            take(pair, solved[pair])
    for pair in (each for each in scores if each not in relations):
        allowed = (choice for choice in choices if order.allows(*pair, choice))
        take(pair, max(allowed, key=scores[pair].__getitem__))

    probabilities: dict[str, list[float]] = defaultdict(list)
    for pair, relation in relations.items():
        for id in pair if relation else ():
            probabilities[id].append(_adjust_for_date(answers[pair], pair, dates)[relation])
    nowhere = {mention.id: Place() for mention in document.mentions}
    return Timeline(document, dates, relations, nowhere | _places(order, probabilities, dates))


def _at_date(pair: Ids, dates: Mapping[str, WrittenDate]) -> Relation | None:
    """Return the relation that puts a mention at a date, if exactly one of the pair is a date."""
    source, target = map(dates.get, pair)
    if target and not source:
        return AT_DATE[target.extent]
    return AT_DATE[source.extent].inverse if source and not target else None


def _adjust_for_date(answer: Scores, pair: Ids, dates: Mapping[str, WrittenDate]) -> Scores:
    """Move the probability that a mention is at a date to the relation that means this.

    Otherwise two events that are each simultaneous with `2015` could not follow one another, and
    one that is simultaneous with `since 2015` would have to end in that year.
    """
    if not (meant := _at_date(pair, dates)):
        return answer
    within = Relation.INCLUDES if pair[0] in dates else Relation.IS_INCLUDED
    probability = max(answer[meant], answer[within], answer[Relation.SIMULTANEOUS])
    return {**answer, within: 0.0, Relation.SIMULTANEOUS: 0.0, meant: probability}


def _break_overlap_tie(answer: Scores, pair: Ids, dates: Mapping[str, WrittenDate]) -> Scores:
    """Return a pair's scores with a tie among the three kinds of overlap broken.

    A bare `overlap` is read as at a date, or else as simultaneous, and not at random.
    """
    scores = _adjust_for_date(answer, pair, dates)
    if len({answer[each] for each in meanings(Label.OVERLAP)}) > 1:
        return scores
    favourite = _at_date(pair, dates) or Relation.SIMULTANEOUS
    return {**scores, favourite: scores[favourite] * (1 + TIE_BREAK)}


def _with_date_bonus(scores: Pairs, dates: Mapping[str, WrittenDate], order: DatedOrder) -> Pairs:
    """Add a large bonus to the relations between two dates that the calendar allows.

    Consecutive dates that are not a pair yet become one.
    """
    choices: list[Choice] = [*Relation, None]
    weighed = dict(scores)
    for pair in pairwise(sorted(dates, key=dates.__getitem__)):
        if pair[::-1] not in weighed:
            weighed.setdefault(pair, dict.fromkeys(choices, 0.0))
    for pair, own in weighed.items():
        if dates.keys() >= {*pair}:
            weighed[pair] = {
                each: own[each] + DATE_BONUS * order.allows(*pair, each) for each in choices
            }
    return weighed


def _solve(name: str, scores: Pairs, solving: Solving, has_vague: bool) -> dict[Ids, Choice]:
    """Run the timeline solver on one note's scores, and return each pair's relation."""
    if not scores:
        return {}
    enforced = enforce_documents({name: scores}, "timeline", solving, seed=0, has_vague=has_vague)
    rows = enforced.pairs[["source", "target", "relation"]].to_numpy()
    return {(i, j): None if said == VAGUE else Relation(said) for i, j, said in rows}


def _places(
    order: DatedOrder, probabilities: Mapping[str, list[float]], dates: Mapping[str, WrittenDate]
) -> dict[str, Place]:
    """Return each mention's interval, rank, confidence, and earliest and latest day.

    `probabilities` has the probabilities of each mention's relations. A date is certain.
    """
    intervals = order.intervals()
    confidences = {id: fmean(own) for id, own in probabilities.items()} | dict.fromkeys(dates, 1.0)
    begins = sorted({intervals[id][0] for id in confidences})
    ranks = {id: begins.index(intervals[id][0]) + 1 for id in confidences}
    # The answers must not narrow a written date, as that would be a guess at `03/04/2021`.
    days = {id: dates[id][:2] if id in dates else order.days(id) for id in intervals}
    return {
        id: Place(interval, ranks.get(id), confidences.get(id), *days[id])
        for id, interval in intervals.items()
    }
