"""Timing a prompt on invented notes, from which `tempre plan` estimates a run.

A note's time depends on its length and on its pairs. So short and long notes are timed, each with
few pairs and with enough of them to fill the model's batches.
"""

import time
from collections.abc import Callable, Iterator
from itertools import count, product

from tempre.zeroshot.check.check_results import Timing
from tempre.zeroshot.check.invented_note import case_with_pairs
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.shards import Shard

SHORT, LONG = 1, 4
"""How many of the demo's notes make one, which then has about 200 or 800 words."""
FEW_PAIRS, MOST_PAIRS, MOST_NOTES = 4, 512, 32
SECONDS = 5.0
"""The work is enlarged until it takes about this long."""

Ask = Callable[[Shard], list[Dialogue]]


def work_of(timing: Timing) -> Shard:
    numbers = range(timing.first_note, timing.first_note + timing.notes)
    return [case_with_pairs(number, timing.parts, timing.pairs) for number in numbers]


def measure(ask: Ask, first_note: int, allowed_seconds: float) -> Iterator[Timing]:
    """Stop early where the next timing might take too long, or where a request fails."""
    numbers, deadline = count(first_note, MOST_NOTES), time.monotonic() + allowed_seconds
    for parts, most_pairs in product((SHORT, LONG), (FEW_PAIRS, MOST_PAIRS)):
        notes, pairs = 1, min(most_pairs, 4 * FEW_PAIRS)
        while True:
            timing = Timing(first_note=next(numbers), notes=notes, parts=parts, pairs=pairs)
            work, began = work_of(timing), time.monotonic()
            if any(each.exchanges[-1].reply.stop == "failed" for each in ask(work)):
                return
            timing.seconds = time.monotonic() - began
            growth = min(8, round(SECONDS / timing.seconds))
            if growth < 2 or notes == MOST_NOTES:
                break
            if pairs < most_pairs and len(work[0][1]) == pairs:
                pairs = min(most_pairs, growth * pairs)
            else:
                notes = min(MOST_NOTES, growth * notes)
        yield timing
        if time.monotonic() + 4 * timing.seconds > deadline:
            return
