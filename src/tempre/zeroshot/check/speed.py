"""The invented notes, and timing a prompt on them, from which `tempre plan` estimates a run."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, count, product
from math import inf
from pathlib import Path

from tempre.config import Dataset, Prompt
from tempre.core.documents import Document, Mention, Pair
from tempre.corpora import read_corpus
from tempre.util import bundle
from tempre.zeroshot.check.results import Timing
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.prompt_inputs import choose_examples, read_template
from tempre.zeroshot.shards import Shard
from tempre.zeroshot.strategies import PromptInputs

CHARACTERS = 6000
"""The length of a long discharge summary, which reaches past a window of 1,024 tokens."""
MOST_EXAMPLES = 10
SHORT, LONG = 1, 4
"""How many of the demo's notes make one, which then has about 200 or 800 words."""
FEW_PAIRS, MOST_PAIRS, MOST_NOTES = 4, 512, 32
SECONDS = 5.0
"""The work is enlarged until it takes about this long, and fills the model's batches."""
STEP, GAIN = 4, 0.7
"""While batches have room, STEP times the work cuts the time for a pair to less than GAIN."""

Ask = Callable[[Shard], list[Dialogue]]


def invented_notes() -> tuple[Document, Document]:
    """Return a note of realistic length, and its beginning for a model with a small context."""
    short, *others = _demo("test")
    more = "\n\n".join(each.text for each in [*others, *_demo("train")])
    text = f"{short.text}\n\n{more}"[:CHARACTERS].rpartition(".")[0] + "."
    return replace(short, text=text), short


def case_with_pairs(number: int, parts: int, pairs: int) -> tuple[Document, list[Pair]]:
    """Join `parts` of the demo's notes, and draw at most so many `pairs` of their mentions.

    Each `number` gives another first line, so that no cache holds the note from an earlier case.
    """
    draw = random.Random(number)
    text, mentions = f"Case {number}", []
    for part, note in enumerate(draw.sample([*_demo("test"), *_demo("train")], parts)):
        text += "\n\n"
        for each in note.mentions:
            start, end, id = each.start + len(text), each.end + len(text), f"{each.id}-{part}"
            mentions.append(Mention(start, end, id, each.kind))
        text += note.text
    possible = [Pair(*both) for both in combinations(mentions, 2)]
    drawn = draw.sample(possible, min(pairs, len(possible)))
    return Document(f"case-{number}", text, tuple(mentions), ()), sorted(drawn)


def invented_inputs(prompt: Prompt, base: Path) -> PromptInputs:
    """Return a prompt's template and examples, with the examples taken from the demo corpus."""
    fewer = prompt.model_copy(update={"examples": min(prompt.examples, MOST_EXAMPLES)})
    examples = choose_examples(_demo("train"), fewer, "English") if prompt.examples else []
    return PromptInputs(read_template(prompt, base), examples)


@cache
def _demo(split: str) -> list[Document]:
    """Read one split of the demo corpus."""
    dataset = Dataset(format="jsonl", path="-", split=split)
    return read_corpus(dataset, bundle.DEMO_CORPUS).documents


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
