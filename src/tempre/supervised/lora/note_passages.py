"""The passages that stand in for a note that is too long to be shown whole.

The note is cut into chunks of half the size, and a passage holds two of them. Which two a pair
gets depends only on the note, and never on the other pairs that are asked.
"""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from tempre.core.documents import Document, Mention, Pair
from tempre.errors import TempreError
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chunks import Chunk, Chunker

OMISSION = "\n[…]\n"
SPARE = 64
"""This many tokens of the context are kept free, since the longest prompt is only estimated."""

log = logging.getLogger(__name__)

Placed = tuple[Document, Pair]
"""The text that is shown for a pair, and the pair with its offsets in that text."""


class NotePassages:
    """A chooser of the text to show for each pair: its whole note, or a passage of it.

    `prompt_length` counts the tokens of the prompt about a pair.
    """

    def __init__(
        self, reader: CheckpointReader, context: int, prompt_length: Callable[[Document, Pair], int]
    ) -> None:
        self._reader, self._context, self._prompt_length = reader, context, prompt_length
        self._has_warned = False

    def place(self, document: Document, pairs: Sequence[Pair], size: int) -> list[Placed]:
        """Return each pair in its note, or in a passage if the note has over `size` tokens."""
        if self._reader.pieces(document.text) <= size and self._fits(document):
            return [(document, pair) for pair in pairs]
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                "Some notes exceed 'chunk_size' or the model's context, so each of their pairs is "
                "shown in a passage around its two mentions"
            )

        def fits_twice(chunk: Chunk) -> bool:
            """Tell whether a passage of two chunks of this size would fit the model's context."""
            return self._fits(_passage(document, [chunk]), times=2)

        chunker = Chunker(document, self._reader.language, fits_twice, Counter())
        chunks = list(chunker.chunks(size // 2, self._reader.pieces))
        chunk_of = {each.id: place for place, chunk in enumerate(chunks) for each in chunk.mentions}

        @cache
        def passage_of(*places: int) -> tuple[Document, dict[str, Mention]]:
            passage = _passage(document, [chunks[place] for place in places])
            return passage, {mention.id: mention for mention in passage.mentions}

        placed = []
        for source, target, relations in pairs:
            if unread := {source.id, target.id} - chunk_of.keys():
                raise TempreError(
                    f"the prompt about the mention '{min(unread)}' of the note '{document.id}' is "
                    f"too long for '{self._reader.system.id}'; shorten the prompt, or choose a "
                    "model with a longer context"
                )
            places = {chunk_of[source.id], chunk_of[target.id]}
            if len(places) == 1 and len(chunks) > 1:
                places.add(max(places) + 1 if max(places) + 1 < len(chunks) else max(places) - 1)
            passage, moved = passage_of(*sorted(places))
            placed.append((passage, Pair(moved[source.id], moved[target.id], relations)))
        return placed

    def _fits(self, document: Document, times: int = 1) -> bool:
        """Return whether `times` prompts about the note's longest mention fit the context."""
        widest = max(document.mentions, key=lambda m: self._reader.pieces(document.surface(m)))
        return times * self._prompt_length(document, Pair(widest, widest)) + SPARE <= self._context


def _passage(document: Document, chunks: Sequence[Chunk]) -> Document:
    """Join chunks into a note. A discontinuous mention keeps the parts that lie in its chunk."""
    text, mentions, end = "", [], chunks[0].start
    for chunk in chunks:
        between = document.text[end : chunk.start]
        text += OMISSION if between.strip() else between
        shift, end = len(text) - chunk.start, chunk.start + len(chunk.text)
        for mention in chunk.mentions:
            first, *rest = ((a + shift, b + shift) for a, b in mention.spans if b <= end)
            mentions.append(mention._replace(start=first[0], end=first[1], rest=tuple(rest)))
        text += chunk.text
    return replace(document, text=text, mentions=tuple(mentions), links=(), sections=())
