"""Asking a model about a note's pairs, and writing the timeline that fits its answers best."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import TypeVar

import pandas as pd

from tempre.backends import hosts, weights
from tempre.config import Config, Dataset, Model, Prompt
from tempre.documents import Document, Pair
from tempre.enforce.documents import MOST_PAIRS
from tempre.enforce.systems import enforce_system
from tempre.errors import TempreError
from tempre.files import writing
from tempre.interchange.sheets import write_sheet
from tempre.pairs.candidates import candidates
from tempre.tables import ANSWERS, INTERVALS, PAIR
from tempre.terminal import tell
from tempre.timeline.notes import read_notes
from tempre.timeline.picture import write_pictures
from tempre.variants import Variant
from tempre.zeroshot.asking import Asking
from tempre.zeroshot.material import read_template
from tempre.zeroshot.predictions import predict
from tempre.zeroshot.strategies import Material

PROMPT = Prompt(strategy="choice", answers="score", mentions="marked")
ALL_PAIRS_UP_TO = 12
"""Mentions in a note."""

T = TypeVar("T")


def choose_system(
    settings: Config, model: str | None, prompt: str | None
) -> tuple[str, Model, Prompt]:
    """Without a `prompt`, one that gives each pair one relation."""
    if model and model not in settings.models and ("/" in model or Path(model).is_dir()):
        name, chosen = "model", Model(id=model)
    elif not model and len(settings.models) == 1:
        ((name, chosen),) = settings.models.items()
    else:
        name, chosen = model or "", _named(settings.models, model, "--model")
    asking = _named(settings.prompts, prompt, "--prompt") if prompt else PROMPT
    if asking.examples:
        raise TempreError(f"the prompt '{prompt}' has 'examples', which need a training split")
    return name, chosen, asking


def write_timelines(
    dataset: Dataset, system: tuple[str, Model, Prompt], settings: Config, every: bool, folder: Path
) -> None:
    """The replies stay in the folder's journal, so that a second run asks only what is new."""
    (name, model, prompt), notes = system, dataset.locate(dataset.path or "")
    hosts.guard(Config(datasets={"notes": dataset}, models={name: model}), "add --allow-host {}")
    if notes.resolve() in (folder.resolve(), *folder.resolve().parents):
        raise TempreError(f"{folder} lies among the notes; name another folder with --output")
    documents, material = read_notes(notes), Material(read_template(prompt, Path()))
    shard = [(document, _pairs(document, dataset, every)) for document in documents]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)

    logging.basicConfig(format="tempre: %(message)s")
    logging.getLogger("tempre.zeroshot").setLevel(logging.INFO)
    found = weights.fetch(model, weights.local_folder(model, Path()))
    where = folder / "journal", model.threads or len(os.sched_getaffinity(0)), folder / "server.txt"
    asking = Asking(shard, name, model, found, prompt, *where, Path(), material)
    answered = predict(asking.transcripts(), model.reasoning_markers)
    if silent := sum(not relations for relations in answered["relations"]):
        counts = Counter(answered[list(ANSWERS.values())].to_numpy().ravel())
        why = ", ".join(f"{count:,} {answer}" for answer, count in counts.most_common())
        if silent == len(answered):
            raise TempreError(f"the model gave no pair a relation; its answers: {why}")
        tell(
            f"the model gave {silent:,} pairs no relation, so theirs is a guess; its answers: {why}"
        )

    variant = Variant("timeline", "probabilities" if prompt.has_probabilities else "answers")
    once = settings.enforce.model_copy(update={"seeds": 1})
    table = _with_words(enforce_system(answered, variant, once)["predictions"], answered, documents)
    write_sheet(table, folder / "relations.csv")
    write_pictures(documents, table, folder)
    tell(f"{folder}: relations.csv with {len(table):,} pairs, and a picture of each note")


def _pairs(document: Document, dataset: Dataset, every: bool) -> list[Pair]:
    """Neighbours in the text are always asked, so that no mention is left on its own."""
    if every or len(document.mentions) <= ALL_PAIRS_UP_TO:
        ends = {*combinations(document.mentions, 2)}
    else:
        ends = {*pairwise(document.mentions)}.union(*candidates(document, dataset, None).values())
    if len(ends) > MOST_PAIRS:
        raise TempreError(f"the note '{document.id}' is over the limit of {MOST_PAIRS:,} pairs")
    return [Pair(*each) for each in sorted(ends)]


def _with_words(
    timeline: pd.DataFrame, answered: pd.DataFrame, documents: Sequence[Document]
) -> pd.DataFrame:
    words = {(d.id, m.id): " ".join(d.surface(m).split()) for d in documents for m in d.mentions}
    table = timeline.merge(answered[PAIR].assign(answered=answered["relations"].map(" ".join)))
    table["relation"] = table["relations"].str[0]
    for end in ("source", "target"):
        table[f"{end}_text"] = [
            words[key] for key in zip(table["document"], table[end], strict=True)
        ]
    return table[[*PAIR, "relation", "source_text", "target_text", "answered", *INTERVALS]]


def _named(entries: dict[str, T], name: str | None, option: str) -> T:
    if name not in entries:
        raise TempreError(
            f"{option} takes one of the config's: {', '.join(entries) or 'it has none'}"
        )
    return entries[name or ""]
