"""Notes with the mentions that a tagger finds in them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from tempre.config import Supervised
from tempre.core.documents import Document, Tagged, with_spans
from tempre.supervised import model_kinds
from tempre.supervised.folds import by_fold
from tempre.supervised.mentions.passages import Passage, cut_passages
from tempre.supervised.mentions.tagger import Tagger
from tempre.supervised.mentions.word_tags import likeliest_tags, spans_of
from tempre.supervised.trainable_model import Batch, in_batches


def tag_notes(
    system: Supervised, folders: Sequence[Path], language: str, documents: Sequence[Document]
) -> tuple[list[Document], list[dict[str, Any]]]:
    """Load the taggers, and return the notes with predicted mentions and the models' records.

    Where several models apply to a note, their probabilities are averaged.
    """
    tagged: dict[str, Document] = {}
    records: list[dict[str, Any]] = []
    for models, notes in by_fold(folders, documents):
        taggers, own = zip(*(model_kinds.load(system, f, language) for f in models), strict=True)
        tagged |= {note.id: note for note in find_mentions(taggers, notes, own[0]["chunk_size"])}
        records += own
    return [tagged[note.id] for note in documents], records


def find_mentions(
    taggers: Sequence[Tagger], documents: Sequence[Document], size: int
) -> list[Document]:
    """Return the notes with the mentions that the taggers' mean probabilities predict.

    The `taggers` must come from one checkpoint, so that they cut a note alike.
    """
    reader = taggers[0].reader
    passages = [passage for note in documents for passage in cut_passages(note, reader, size)]
    opinions = [_tag_probabilities(tagger, passages) for tagger in taggers]
    spans: dict[str, list[Tagged]] = defaultdict(list)
    for passage, *probabilities in zip(passages, *opinions, strict=True):
        tags = likeliest_tags(torch.stack(probabilities).mean(dim=0).numpy())
        spans[passage.document.id] += spans_of(passage.words, tags)
    return [with_spans(document, spans[document.id]) for document in documents]


def _tag_probabilities(tagger: Tagger, passages: Sequence[Passage]) -> list[Tensor]:
    """Return for each passage the tag probabilities, with a row for each word."""

    def tag(batch: Sequence[Passage], inputs: Batch) -> list[Tensor]:
        padded = tagger.network.scores(**inputs).softmax(dim=-1).cpu()
        return [rows[: len(passage.words)] for passage, rows in zip(batch, padded, strict=True)]

    return in_batches(tagger, passages, tag)
