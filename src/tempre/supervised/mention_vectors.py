"""A vector for each mention of a chunk, from one pass of an encoder over the text without tags."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chunks import Chunk
from tempre.supervised.trainable_model import Batch

BUCKET_EDGES = (1, 2, 3, 4, 5, 7, 10, 15, 24, 40, 64)
"""The bucket boundaries for distances, which are counted in mentions, sentences or word pieces."""


def mention_inputs(reader: CheckpointReader, chunks: Sequence[Chunk]) -> Batch:
    """Tokenise chunks into a batch, with tensors that locate and describe their mentions.

    `pieces` masks the word pieces of each mention, and `kinds` is 0 in padding. `places` has each
    mention's index in the chunk, its sentence, and its first word piece.
    """
    texts = [chunk.text for chunk in chunks]
    encoded = reader.tokenize(texts, padding=True, return_offsets_mapping=True, return_tensors="pt")
    facts = padded(map(_mention_facts, chunks))
    start, end, kinds, place, sentence = facts.unbind(dim=-1)
    piece_start, piece_end = encoded["offset_mapping"][:, None].unbind(dim=-1)
    pieces = (piece_start < end[..., None]) & (start[..., None] < piece_end)
    return {
        "input_ids": encoded["input_ids"],
        "attention_mask": encoded["attention_mask"],
        "pieces": pieces,
        "kinds": kinds,
        "places": torch.stack([place, sentence, pieces.int().argmax(dim=-1)], dim=-1),
    }


def _mention_facts(chunk: Chunk) -> list[tuple[int, int, int, int, int]]:
    """Return each mention's start, end, kind (1 event, 2 time), index and sentence number."""
    facts = []
    for place, (mention, sentence) in enumerate(zip(chunk.mentions, chunk.sentences, strict=True)):
        start, end = mention.start - chunk.start, mention.end - chunk.start
        kind = 2 if mention.kind == "time" else 1
        facts.append((start, end, kind, place, sentence))
    return facts


def mention_vectors(encoder: Any, kinds: nn.Embedding, inputs: Batch) -> Tensor:
    """Run the encoder, and return the mean hidden state of each mention's word pieces.

    An embedding of the mention's kind is first added to the embeddings of its pieces.
    """
    pieces = inputs["pieces"]
    tags = kinds((pieces * inputs["kinds"][..., None]).amax(dim=1))
    embedded = encoder.get_input_embeddings()(inputs["input_ids"]) + tags
    states = encoder(inputs_embeds=embedded, attention_mask=inputs["attention_mask"])
    shares = pieces / pieces.sum(dim=-1, keepdim=True).clamp(min=1)
    vectors: Tensor = shares @ states.last_hidden_state
    return vectors


def distance_bucket(distance: Tensor) -> Tensor:
    """Return the bucket of each absolute distance, from 0 to the number of `BUCKET_EDGES`."""
    return torch.bucketize(
        distance.abs(), torch.tensor(BUCKET_EDGES, device=distance.device), right=True
    )


def padded(rows: Any, value: int = 0) -> Tensor:
    """Stack rows of different lengths into one tensor, padded with `value`."""
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value)
