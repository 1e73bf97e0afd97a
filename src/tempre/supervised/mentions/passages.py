"""The runs of sentences that a tagger reads. A note's gold mentions play no part in cutting it."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from tempre.core.documents import Document, Span
from tempre.core.sentences import WORD, sentences
from tempre.supervised.checkpoint_reader import CheckpointReader

SPARE_PIECES = 8
"""The word pieces kept free for special tokens, and for words that split differently once cut."""


class Passage(NamedTuple):
    """A run of a note's words that the tagger reads at once."""

    document: Document
    words: list[Span]

    @property
    def start(self) -> int:
        return self.words[0][0]

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.words[-1][1]]


def cut_passages(document: Document, reader: CheckpointReader, size: int) -> list[Passage]:
    """Cut a note into runs of adjacent sentences, each of up to `size` word pieces.

    A longer sentence is a passage of its own, and is split only if it exceeds the context.
    """
    piece_ends = [end for _, end in reader.piece_offsets(document.text)]

    def pieces(first: Span, last: Span) -> int:
        """Count the word pieces from the word `first` to the word `last`."""
        return bisect_left(piece_ends, last[1] + 1) - bisect_left(piece_ends, first[0] + 1)

    most = reader.context - SPARE_PIECES
    passages: list[Passage] = []
    for words in _annotated_sentences(document, reader.language):
        if not passages or pieces(passages[-1].words[0], words[-1]) > min(size, most):
            passages.append(Passage(document, []))
        for word in words:
            if passages[-1].words and pieces(passages[-1].words[0], word) > most:
                passages.append(Passage(document, []))
            passages[-1].words.append(word)
    return passages


def _annotated_sentences(document: Document, language: str) -> Iterator[list[Span]]:
    """Yield the word spans of each sentence in the annotated sections of a note.

    A section that was not annotated would teach that it has no mentions.
    """
    for start, end in sentences(document, language):
        if document.is_annotated(start):
            yield [word.span() for word in WORD.finditer(document.text, start, end)]
