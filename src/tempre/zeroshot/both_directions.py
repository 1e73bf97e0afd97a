"""One answer for a pair, from the answers in its two directions.

A relation's probability is multiplied by that of its inverse in the other direction, which cancels
a model's preference for "before" or for whichever mention is named first. A written Yes or No
counts as a probability of 1 or 0, so two written answers that contradict each other leave no
relation. If only one direction has an answer that can be read, that answer stands.
"""

from collections.abc import Iterable, Mapping
from math import prod

from tempre.core.documents import Pair
from tempre.core.relations import READINGS
from tempre.zeroshot.reply_reading import ReadAnswer
from tempre.zeroshot.yes_no_answers import Answer

WRITTEN = {Answer.YES: 1.0, Answer.NO: 0.0}


def with_turned(pairs: Iterable[Pair]) -> list[Pair]:
    """Return the pairs, followed by each in its other direction."""
    usual = list(pairs)
    return usual + [Pair(pair.target, pair.source) for pair in usual]


def inverted(answers: Mapping[str, ReadAnswer]) -> dict[str, ReadAnswer]:
    """Return what the answers about a turned pair say about the pair itself."""
    return {str(READINGS[name].inverse): answers[name] for name in answers if name in READINGS}


def join(
    one: Mapping[str, ReadAnswer], other: Mapping[str, ReadAnswer], is_choice: bool
) -> dict[str, ReadAnswer]:
    """Combine two sets of answers about one pair, by multiplying each relation's probabilities."""
    joined = {**other, **one}
    chances: dict[str, tuple[float, float]] = {}
    for name, read in other.items():
        first, second = _chance(one.get(name)), _chance(read)
        if first is not None and second is not None:
            chances[name] = first, second
        elif second is not None:
            joined[name] = read
    weights = {name: prod(both) for name, both in chances.items()}
    # In a tie, the first set's answer wins.
    winner = max(weights, key=lambda name: (weights[name], chances[name]), default=None)
    for name, weight in weights.items():
        against = prod(1 - chance for chance in chances[name])
        total = sum(weights.values()) if is_choice else weight + against
        is_yes = weight > 0 and (name == winner if is_choice else weight >= against)
        is_scored = total > 0 and {one[name].probability, other[name].probability} != {None}
        answer = Answer.YES if is_yes else Answer.NO
        joined[name] = ReadAnswer(answer, weight / total if is_scored else None)
    return joined


def _chance(read: ReadAnswer | None) -> float | None:
    """Return the probability that the relation holds, or None if the answer does not tell."""
    if not read:
        return None
    return WRITTEN.get(read.answer) if read.probability is None else read.probability
