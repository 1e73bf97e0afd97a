"""The invented note, which is made of the demo's."""

import random
from dataclasses import replace
from functools import cache
from itertools import combinations
from pathlib import Path

from tempre.config import Dataset, Prompt
from tempre.core.documents import Document, Mention, Pair
from tempre.corpora import read_corpus
from tempre.util import bundle
from tempre.zeroshot.prompt_inputs import choose_examples, read_template
from tempre.zeroshot.strategies import PromptInputs

CHARACTERS = 6000
"""The length of a long discharge summary, which reaches past a window of 1,024 tokens."""
MOST_EXAMPLES = 10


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
