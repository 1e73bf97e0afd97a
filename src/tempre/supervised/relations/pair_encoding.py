"""The field's standard classifier: each pair is encoded alone, with tags around its two mentions.

It answers from the vectors of the two opening tags (Baldini Soares et al. 2019).
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tempre.core.documents import Document, Mention, Pair, Span
from tempre.core.mention_tags import tagged
from tempre.core.sentences import sentences
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.relations.classes import Output
from tempre.supervised.relations.classifier import EncoderClassifier, Network
from tempre.supervised.trainable_model import Batch, pretrained

DROPOUT = 0.1
OPENING_TAGS = ["<e>", "<t>"]
GAP = " ... "
RESERVED_PIECES = 32
"""The word pieces kept free for the tags, the gap, and words that split differently once cut."""


class TaggedPair(NamedTuple):
    """An example that holds one pair and the text with tags around its two mentions."""

    text: str
    pairs: tuple[Pair]


class Head(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.join = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(3 * hidden_size, hidden_size), nn.GELU()
        )
        self.output = Output(hidden_size)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        scores: Tensor = self.output(self.join(torch.cat([first, second, first * second], dim=-1)))
        return scores


class PairNetwork(Network):
    def scores(self, **inputs: Tensor) -> Tensor:
        is_opening_tag = inputs.pop("is_opening_tag")
        states = self.encoder(**inputs).last_hidden_state
        of_tags = states[is_opening_tag].view(len(states), 2, -1)
        scores: Tensor = self.head(*of_tags.unbind(dim=1))
        return scores


class PairEncoding(EncoderClassifier[TaggedPair]):
    def __init__(self, reader: CheckpointReader) -> None:
        super().__init__(reader)
        encoder = pretrained(reader)
        self.network = PairNetwork(encoder, Head(encoder.config.hidden_size))
        self._opening_tags = torch.tensor(reader.tokenizer.convert_tokens_to_ids(OPENING_TAGS))

    def examples(self, document: Document, pairs: Sequence[Pair], size: int) -> list[TaggedPair]:
        passages = Passages(document, self.reader, min(size, self.reader.context - RESERVED_PIECES))
        return [TaggedPair(passages.marked(pair), (pair,)) for pair in pairs]

    def length(self, example: TaggedPair) -> int:
        return self.reader.length(example.text)

    def inputs(self, examples: Sequence[TaggedPair]) -> Batch:
        inputs = self.reader.encode([example.text for example in examples])
        return inputs | {"is_opening_tag": torch.isin(inputs["input_ids"], self._opening_tags)}


class Passages:
    """A builder of the input text for each pair of a note. Its spans count word pieces."""

    def __init__(self, document: Document, reader: CheckpointReader, size: int) -> None:
        self._text = document.text
        self._size = max(2, size)
        offsets = reader.piece_offsets(document.text) or [(0, len(document.text))]
        self._starts = [start for start, _ in offsets]
        self._ends = [end for _, end in offsets]
        starts = (self._piece_at(start) for start, _ in sentences(document, reader.language))
        self._sentence_edges = sorted({0, *starts, len(offsets)})

    def marked(self, pair: Pair) -> str:
        """Return the text around a pair, with tags around its two mentions.

        It has their sentences and all between them if that fits, or else half the size around each
        mention.
        """
        first, second = (self._piece_at(mention.start) for mention in pair[:2])
        start, stop = self._sentence(first)[0], self._sentence(second)[1]
        if stop - start <= self._size:
            return self._with_tags((start, stop), pair[:2])
        around_first, around_second = self._around(first), self._around(second)
        if around_first[1] >= around_second[0]:
            return self._with_tags((around_first[0], around_second[1]), pair[:2])
        parts = ((around_first, [pair.source]), (around_second, [pair.target]))
        return GAP.join(self._with_tags(*part) for part in parts)

    def _piece_at(self, offset: int) -> int:
        """Return the index of the word piece at a character offset."""
        return min(bisect_right(self._ends, offset), len(self._ends) - 1)

    def _sentence(self, piece: int) -> Span:
        """Return the range of word pieces of the sentence that contains a piece."""
        following = bisect_right(self._sentence_edges, piece)
        return self._sentence_edges[following - 1], self._sentence_edges[following]

    def _around(self, piece: int) -> Span:
        """Return a range of up to half the passage size around a piece, within its sentence."""
        start, stop = self._sentence(piece)
        half = self._size // 2
        start = max(start, min(piece - half // 2, stop - half))
        return start, min(stop, start + half)

    def _with_tags(self, pieces: Span, mentions: Sequence[Mention]) -> str:
        """Return the text of a range of word pieces, with tags around the mentions.

        A mention that runs past the passage is closed at its end.
        """
        start, end = self._starts[pieces[0]], self._ends[pieces[1] - 1]
        tags = []
        for mention in mentions:
            opening = min(max(mention.start, start), end - 1)
            closing = min(max(mention.end, opening + 1), end)
            letter = mention.kind[0]
            tags.append((opening - start, closing - start, f" <{letter}> ", f" </{letter}> "))
        return " ".join(tagged(self._text[start:end], tags).split())
