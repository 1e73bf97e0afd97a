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
from tempre.supervised.batched_prediction import in_batches
from tempre.supervised.mentions.passages import Passage, cut_passages
from tempre.supervised.mentions.tagger import Tagger
from tempre.supervised.mentions.word_tags import likeliest_tags, spans_of
from tempre.supervised.trainable_model import Batch


def tag_notes(
    system: Supervised, folders: Sequence[Path], language: str, documents: Sequence[Document]
) -> tuple[list[Document], list[dict[str, Any]]]:
    """By the mean probabilities of the models from each seed. Also gives their records."""
    taggers, records = zip(
        *(model_kinds.load(system, folder, language) for folder in folders), strict=True
    )
    return find_mentions(taggers, documents, records[0]["chunk_size"]), list(records)


def find_mentions(
    taggers: Sequence[Tagger], documents: Sequence[Document], size: int
) -> list[Document]:
    """The `taggers` come from one checkpoint, and so cut a note alike."""
    reader = taggers[0].reader
    passages = [passage for note in documents for passage in cut_passages(note, reader, size)]
    opinions = [_tag_probabilities(tagger, passages) for tagger in taggers]
    spans: dict[str, list[Tagged]] = defaultdict(list)
    for passage, *probabilities in zip(passages, *opinions, strict=True):
        tags = likeliest_tags(torch.stack(probabilities).mean(dim=0).numpy())
        spans[passage.document.id] += spans_of(passage.words, tags)
    return [with_spans(document, spans[document.id]) for document in documents]


def _tag_probabilities(tagger: Tagger, passages: Sequence[Passage]) -> list[Tensor]:
    """For each passage, a row for each word."""

    def tag(batch: Sequence[Passage], inputs: Batch) -> list[Tensor]:
        padded = tagger.network.scores(**inputs).softmax(dim=-1).cpu()
        return [rows[: len(passage.words)] for passage, rows in zip(batch, padded, strict=True)]

    return in_batches(tagger, passages, tag)
