"""The README.md in a trained system's folder, which says what the model is and how to load it."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from tempre.backends.weights import Weights
from tempre.config import Supervised
from tempre.util.files import replacing

FACTS = {
    "seed": "Seed",
    "epochs": "Epochs",
    "rate": "Learning rate",
    "chunk_size": "Chunk size",
    "scheme": "Label scheme",
    "train_examples": "Training examples",
    "dev_f1": "F1 on dev, in the trial that chose these settings",
}
"""The keys of a model's record that its card shows. None holds a path or a note's text."""

CARD = """\
---
{metadata}---
# {name}

This is {what} `{base}`, which tempre trained to {task}.

| Setting | Value |
|---|---|
| Kind | {kind} |
| Revision of the base model | {revision} |
{facts}

## Loading it

{usage}

{warning}

## Sharing it

A model can retain what it was trained on. Share it only where the training notes may go.
"""

IN_PYTHON = """\
```python
import tempre

system = tempre.load_system("path/to/results", "{entry}")
predictions = system.predict(notes)
```

Where the system has a model for each of several datasets, also name one as `dataset`."""
AS_A_PART = """

That loads the first seed of the whole system. This folder holds another model of its experiments: a
further seed, which answers as a part of `{entry}-ensemble`, a fold, or a point of its curve."""
IN_A_RUN = """\
`tempre run` loads it to find the links of the scored notes. `tempre.load_system` takes only
classifiers and taggers."""

WITHOUT_HEAD = """\
`from_pretrained` alone gives only the encoder, with a random head, and raises no error. The trained
head is in `head.safetensors`, which only tempre reads."""
WITHOUT_PROMPT = """\
The folder is a standard peft adapter, without the base model's weights. `adapter_config.json` names
that model and its revision. The adapter has learned only the prompt in `prompt.json`, with each
pair's mentions in the order of the text. `from_pretrained` alone does not ask that prompt."""
WITHOUT_MARKUP = """\
`from_pretrained` alone gives the trained weights, but neither the markup of the notes that they
expect, nor the reading of their output as links."""


def write_card(
    name: str, system: Supervised, base: Weights, record: Mapping[str, object], folder: Path
) -> None:
    """Write the model card, README.md, into a trained model's folder."""
    entry, _, part = name.partition("@")
    is_a_part = part or record.get("seed")
    usage = IN_A_RUN if system.finds_contains else IN_PYTHON + (AS_A_PART if is_a_part else "")
    task = "find CONTAINS links between events and times"
    if system.answers_pairs:
        task = "classify the temporal relation between two mentions"
    elif system.finds_mentions:
        task = "find events and times"
    warning = {"lora": WITHOUT_PROMPT, "seq2seq": WITHOUT_MARKUP}.get(system.kind, WITHOUT_HEAD)
    facts = (
        f"| {title} | {_spell(record[key])} |" for key, title in FACTS.items() if key in record
    )
    card = CARD.format(
        metadata=yaml.safe_dump({"tags": ["tempre", "temporal-relation-extraction"]}),
        name=name,
        what="a LoRA adapter for" if system.kind == "lora" else "a fine-tuned copy of",
        base=base.name,
        revision=base.revision,
        task=task,
        kind=system.kind,
        facts="\n".join(facts),
        usage=usage.format(entry=entry),
        warning=warning,
    )
    with replacing(folder / "README.md") as partial:
        partial.write_text(card, encoding="utf-8")


def _spell(value: object) -> str:
    """Format a value for the model card, with three significant digits for a float."""
    return f"{value:.3g}" if isinstance(value, float) else str(value)
