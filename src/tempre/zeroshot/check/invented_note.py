"""The invented note, which is made of the demo's."""

from dataclasses import replace
from pathlib import Path

from tempre.config import Dataset, Prompt
from tempre.core.documents import Document
from tempre.corpora import read_corpus
from tempre.util import bundle
from tempre.zeroshot.prompt_inputs import choose_examples, read_template
from tempre.zeroshot.strategies import PromptInputs

CHARACTERS = 6000
"""A long discharge summary. It reaches past a window of 1,024 tokens."""
MOST_EXAMPLES = 10


def invented_notes() -> tuple[Document, Document]:
    """A note of realistic length, and its beginning for a model with a small context."""
    short, *others = _demo("test")
    more = "\n\n".join(each.text for each in [*others, *_demo("train")])
    text = f"{short.text}\n\n{more}"[:CHARACTERS].rpartition(".")[0] + "."
    return replace(short, text=text), short


def invented_inputs(prompt: Prompt, base: Path) -> PromptInputs:
    fewer = prompt.model_copy(update={"examples": min(prompt.examples, MOST_EXAMPLES)})
    examples = choose_examples(_demo("train"), fewer, "English") if prompt.examples else []
    return PromptInputs(read_template(prompt, base), examples)


def _demo(split: str) -> list[Document]:
    dataset = Dataset(format="jsonl", path="-", split=split)
    return read_corpus(dataset, bundle.DEMO_CORPUS).documents
