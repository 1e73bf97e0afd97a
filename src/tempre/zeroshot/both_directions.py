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
from tempre.zeroshot.reply_reading import Read
from tempre.zeroshot.yes_no_answers import Answer

WRITTEN = {Answer.YES: 1.0, Answer.NO: 0.0}


def with_turned(pairs: Iterable[Pair]) -> list[Pair]:
    """Return the pairs, followed by each in its other direction."""
    usual = list(pairs)
    return usual + [Pair(pair.target, pair.source) for pair in usual]


def join(forth: Mapping[str, Read], back: Mapping[str, Read], is_choice: bool) -> dict[str, Read]:
    """Return the answer to each relation of a pair, given its own answers and the turned pair's."""
    turned = {str(READINGS[name].inverse): back[name] for name in back if name in READINGS}
    joined = {**turned, **forth}
    chances: dict[str, tuple[float, float]] = {}
    for name in joined.keys() & turned.keys():
        own, other = _chance(forth.get(name)), _chance(turned[name])
        if own is not None and other is not None:
            chances[name] = own, other
        elif other is not None:
            joined[name] = turned[name]
    # The usual direction's answer comes first, and so wins a tie.
    names = sorted(filter(chances.get, joined), key=lambda name: joined[name].answer != Answer.YES)
    weights = {name: prod(chances[name]) for name in names}
    winner = max(weights, key=weights.__getitem__, default=None)
    for name, weight in weights.items():
        against = prod(1 - chance for chance in chances[name])
        total = sum(weights.values()) if is_choice else weight + against
        is_yes = weight > 0 and (name == winner if is_choice else weight >= against)
        is_scored = total > 0 and {forth[name].probability, turned[name].probability} != {None}
        answer = Answer.YES if is_yes else Answer.NO
        joined[name] = Read(answer, weight / total if is_scored else None)
    return joined


def _chance(read: Read | None) -> float | None:
    if not read:
        return None
    return WRITTEN.get(read.answer) if read.probability is None else read.probability
