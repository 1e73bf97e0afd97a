"""A classifier that encodes a note once, and answers all its pairs from the mentions' vectors.

The encoder reads the note in chunks. A recurrent layer then reads its mentions in order, so that
each knows of the whole note.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tempre.core.documents import Document, Pair
from tempre.errors import TempreError
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chunks import Chunk
from tempre.supervised.mention_vectors import (
    BUCKET_EDGES,
    distance_bucket,
    mention_inputs,
    mention_vectors,
)
from tempre.supervised.relations.classes import Output
from tempre.supervised.relations.classifier import EncoderClassifier, Network
from tempre.supervised.trainable_model import Batch, pretrained

WIDTH = 128
CLOCKS = 32
"""The dimensions of the learned measure of how much time passes between two mentions."""
DROPOUT = 0.2


class Note(NamedTuple):
    """An example that holds all the chunks of one note and the pairs to classify."""

    chunks: Sequence[Chunk]
    pairs: Sequence[Pair]


class Head(nn.Module):
    """The layers that turn the mention vectors of a note into class logits for its pairs."""

    def __init__(self, embedding_size: int, hidden_size: int) -> None:
        super().__init__()
        self.kinds = nn.Embedding(3, embedding_size)
        """The embeddings added to word pieces in place of tags: no mention, event, or time."""
        self.narrow = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(hidden_size, 2 * WIDTH))
        self.gaps = nn.Embedding(len(BUCKET_EDGES) + 1, 2 * WIDTH)
        """The embeddings of the number of sentences since the previous mention."""
        self.recurrent = nn.GRU(2 * WIDTH, WIDTH, bidirectional=True)
        self.norm = nn.Sequential(nn.LayerNorm(2 * WIDTH), nn.Dropout(DROPOUT))
        self.roles = nn.Linear(2 * WIDTH, 4 * WIDTH)
        self.advance = nn.Linear(2 * WIDTH, CLOCKS)
        """How far each mention moves the story on. A pair sees the sum between its two."""
        self.between = nn.Linear(CLOCKS, WIDTH)
        self.distances = nn.ModuleList(nn.Embedding(len(BUCKET_EDGES) + 1, WIDTH) for _ in range(2))
        self.output = Output(WIDTH)
        for table in (self.kinds, self.gaps, *self.distances):
            nn.init.zeros_(table.weight)
        nn.init.constant_(self.advance.bias, -2)

    def forward(self, mentions: Tensor, sentences: Tensor, pairs: Tensor) -> Tensor:
        """Return the class logits of one note's `pairs`, given as indices of their mentions."""
        gaps = sentences.diff(prepend=sentences[:1])
        vectors = self.narrow(mentions) + self.gaps(distance_bucket(gaps))
        vectors = self.norm(vectors + self.recurrent(vectors)[0])

        first, second = pairs.unbind(dim=1)
        as_first, as_second, query, key = self.roles(vectors).chunk(4, dim=-1)
        joined = as_first[first] + as_second[second] + query[first] * key[second]
        elapsed = nn.functional.softplus(self.advance(vectors).float()).cumsum(dim=0)
        joined = joined + self.between((elapsed[second] - elapsed[first]).abs().log1p())
        apart = second - first, sentences[second] - sentences[first]
        for table, distance in zip(self.distances, apart, strict=True):
            joined = joined + table(distance_bucket(distance))
        scores: Tensor = self.output(nn.functional.gelu(joined))
        return scores


class NoteNetwork(Network):
    def scores(self, **inputs: Tensor) -> Tensor:
        is_mention = inputs["kinds"] > 0
        mention_counts, pair_counts = inputs["counts"].T.tolist()
        notes = zip(
            mention_vectors(self.encoder, self.head.kinds, inputs)[is_mention].split(
                mention_counts
            ),
            inputs["places"][..., 1][is_mention].split(mention_counts),
            inputs["pairs"].split(pair_counts),
            strict=True,
        )
        return torch.cat([self.head(*note) for note in notes])


class NoteEncoding(EncoderClassifier[Note]):
    rate_factors = {"head": 10}  # The new layers learn faster than the encoder.

    def __init__(self, reader: CheckpointReader) -> None:
        super().__init__(reader)
        encoder = pretrained(reader)
        head = Head(encoder.get_input_embeddings().embedding_dim, encoder.config.hidden_size)
        self.network = NoteNetwork(encoder, head)

    def examples(self, document: Document, pairs: Sequence[Pair], size: int) -> list[Note]:
        if not pairs:
            return []
        chunks = self.reader.cut([document], size, Counter())
        read = {mention for chunk in chunks for mention in chunk.mentions}
        paired = {mention for pair in pairs for mention in (pair.source, pair.target)}
        if unread := sorted(paired - read):
            raise TempreError(
                f"the mention '{unread[0].id}' of the note '{document.id}' is too long for "
                f"'{self.reader.system.id}'; 'encoding: pair' can read a part of it"
            )
        return [Note(chunks, pairs)]

    def length(self, example: Note) -> int:
        return sum(self.reader.length(chunk.text) for chunk in example.chunks)

    def inputs(self, examples: Sequence[Note]) -> Batch:
        pairs = []
        counts = []
        for note in examples:
            mentions = [mention for chunk in note.chunks for mention in chunk.mentions]
            places = {mention: place for place, mention in enumerate(mentions)}
            pairs += [(places[pair.source], places[pair.target]) for pair in note.pairs]
            counts.append((len(mentions), len(note.pairs)))
        chunks = [chunk for note in examples for chunk in note.chunks]
        of_notes = {"pairs": torch.tensor(pairs), "counts": torch.tensor(counts)}
        return mention_inputs(self.reader, chunks) | of_notes
