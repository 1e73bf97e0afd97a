"""Timing a prompt on invented notes, from which `tempre plan` estimates a run.

A note's time depends on its length and on its pairs. So short and long notes are timed, each with
few pairs and with enough of them to fill the model's batches.
"""

import time
from collections.abc import Callable, Iterator
from itertools import count, product
from math import inf

from tempre.zeroshot.check.check_results import Timing
from tempre.zeroshot.check.invented_note import case_with_pairs
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.shards import Shard

SHORT, LONG = 1, 4
"""How many of the demo's notes make one, which then has about 200 or 800 words."""
FEW_PAIRS, MOST_PAIRS, MOST_NOTES = 4, 512, 32
SECONDS = 5.0
"""The work is enlarged until it takes about this long, and fills the model's batches."""
STEP, GAIN = 4, 0.7
"""While batches have room, STEP times the work cuts the time for a pair to less than GAIN."""

Ask = Callable[[Shard], list[Dialogue]]


def work_of(timing: Timing) -> Shard:
    """Invent again the notes and pairs on which a timing was taken."""
    numbers = range(timing.first_note, timing.first_note + timing.notes)
    return [case_with_pairs(number, timing.parts, timing.pairs) for number in numbers]


def measure(ask: Ask, first_note: int, allowed_seconds: float, at_once: int) -> Iterator[Timing]:
    """Time a model that may answer up to `at_once` pairs in the time of one.

    Stop early where the next timing might take too long, or where a request fails.
    """
    numbers, deadline = count(first_note, MOST_NOTES), time.monotonic() + allowed_seconds
    for parts, most_pairs in product((SHORT, LONG), (FEW_PAIRS, MOST_PAIRS)):
        notes, pairs, pair_seconds = 1, min(most_pairs, 4 * FEW_PAIRS), inf
        while True:
            timing = Timing(first_note=next(numbers), notes=notes, parts=parts, pairs=pairs)
            work, began = work_of(timing), time.monotonic()
            if any(each.exchanges[-1].reply.stop == "failed" for each in ask(work)):
                return
            timing.seconds = time.monotonic() - began
            asked = sum(len(each) for _, each in work)
            before, pair_seconds = pair_seconds, timing.seconds / asked
            has_room = asked < at_once and pair_seconds < GAIN * before
            has_time = STEP * timing.seconds < allowed_seconds / 4
            least = STEP if has_room and has_time else 1
            growth = min(8, max(least, round(SECONDS / timing.seconds)))
            if growth < 2 or notes == MOST_NOTES:
                break
            if pairs < most_pairs and len(work[0][1]) == pairs:
                pairs = min(most_pairs, growth * pairs)
            else:
                notes = min(MOST_NOTES, growth * notes)
        yield timing
        if time.monotonic() + 4 * timing.seconds > deadline:
            return
