"""The stretches of a note that a model reads: runs of sentences, or windows around a pair.

A sentence longer than a chunk stays whole if the model can read it. A mention that alone is too
long for the model is left out and counted.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from tempre.core.documents import Document, Mention, Span
from tempre.core.sentences import WORD, sentences
from tempre.pairs.gold import contains_links

MOST_MENTIONS = 100
"""The most mentions in a chunk, and the most later mentions that one mention is paired with."""
MARGIN = 4
"""The words and punctuation marks that a window includes before and after its pair."""

LONG_SENTENCE = "sentence longer than a chunk, kept whole"
HALVED = "chunk too long for the model, halved"
UNREADABLE = "mention in a stretch too long for the model, left out"
UNREADABLE_PAIR = "pair too long for the model, left out"
CROWDED = f"mention with over {MOST_MENTIONS} others in its window, paired with the nearest"

ChunkLink = tuple[int, int]
"""A CONTAINS link, as the indices of its container and its item among a chunk's mentions."""


class Chunk(NamedTuple):
    """A stretch of a note that a model reads at once, with its mentions and gold links."""

    document: str
    start: int
    text: str
    mentions: tuple[Mention, ...]
    """The mentions in text order, with note offsets.

    Only a discontinuous one's first part is used.
    """
    sentences: tuple[int, ...]
    """The number of each mention's sentence."""
    links: tuple[ChunkLink, ...]
    """The gold links that have both ends in this chunk."""


class Chunker:
    """A splitter of one note into chunks.

    `fits` tells whether the model can read a chunk, and `noticed` counts the problems met.
    """

    def __init__(
        self,
        document: Document,
        language: str,
        fits: Callable[[Chunk], bool],
        noticed: Counter[str],
    ) -> None:
        self._document = document
        self._fits = fits
        self._noticed = noticed
        self._starts = [mention.start for mention in document.mentions]
        self._sentences = self._joined(sentences(document, language))
        self._sentence_starts = [start for start, _ in self._sentences]
        self._containers = defaultdict(list)
        for container, item in contains_links(document):
            self._containers[item].append(container)

    def chunks(self, size: int, pieces: Callable[[str], int]) -> Iterator[Chunk]:
        """Yield runs of sentences within one section, of up to `size` pieces before markup."""
        sections = self._document.sections
        edges = sorted({edge for section in sections for edge in (section.start, section.end)})
        runs: list[list[Span]] = []
        used = 0
        last_section = -1
        for start, end in self._sentences:
            length = pieces(self._document.text[start:end])
            section = bisect_right(edges, start)
            self._noticed[LONG_SENTENCE] += length > size
            if section != last_section or used + length > size:
                runs.append([])
                used = 0
                last_section = section
            runs[-1].append((start, end))
            used += length
        for run in runs:
            yield from self._fitted(run)

    def windows(self, size: int) -> Iterator[Chunk]:
        """Yield a chunk around each pair of mentions within `size` words and punctuation marks."""
        text, mentions = self._document.text, self._document.mentions
        tokens = self._tokens(0, len(text))
        starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
        for place, first in enumerate(mentions):
            opening = min(bisect_right(ends, first.start), len(tokens) - 1)
            limit = starts[opening + size] if opening + size < len(tokens) else len(text)
            stop = bisect_left(self._starts, limit)
            self._noticed[CROWDED] += stop - place - 1 > MOST_MENTIONS
            for second in mentions[place + 1 : min(stop, place + 1 + MOST_MENTIONS)]:
                end = max(first.end, second.end)
                if end > limit:
                    continue
                closing = min(bisect_left(ends, end) + MARGIN, len(tokens) - 1)
                start = min(first.start, starts[max(0, opening - MARGIN)])
                chunk = self._chunk(start, max(end, ends[closing]), (first, second))
                if self._fits(chunk):
                    yield chunk
                else:
                    self._noticed[UNREADABLE_PAIR] += 1

    def _fitted(self, parts: Sequence[Span]) -> Iterator[Chunk]:
        """Yield the spans as one chunk, or halve them until each half fits the model.

        They are halved between sentences, and then between words.
        """
        start, end = parts[0][0], parts[-1][1]
        mentions = self._within(start, end)
        if not mentions:
            return
        if len(mentions) <= MOST_MENTIONS:
            chunk = self._chunk(start, end, mentions)
            if self._fits(chunk):
                yield chunk
                return
        if len(parts) == 1:
            parts = self._joined(self._tokens(start, end), mentions)
        if len(parts) == 1:
            self._noticed[UNREADABLE] += len(mentions)
            return
        self._noticed[HALVED] += 1
        yield from self._fitted(parts[: len(parts) // 2])
        yield from self._fitted(parts[len(parts) // 2 :])

    def _chunk(self, start: int, end: int, mentions: tuple[Mention, ...]) -> Chunk:
        """Build the chunk between two offsets, with the gold links among the given mentions."""
        places = {mention: place for place, mention in enumerate(mentions)}
        links = []
        for place, item in enumerate(mentions):
            for container in self._containers.get(item, ()):
                if container in places:
                    links.append((places[container], place))
        links.sort()
        numbers = tuple(bisect_right(self._sentence_starts, mention.start) for mention in mentions)
        text = self._document.text[start:end]
        return Chunk(self._document.id, start, text, mentions, numbers, tuple(links))

    def _within(self, start: int, end: int) -> tuple[Mention, ...]:
        """Return the mentions that start between two offsets."""
        first, stop = bisect_left(self._starts, start), bisect_left(self._starts, end)
        return self._document.mentions[first:stop]

    def _tokens(self, start: int, end: int) -> list[Span]:
        """Return the spans of the words and punctuation marks between two offsets."""
        found = [token.span() for token in WORD.finditer(self._document.text, start, end)]
        return found or [(start, end)]

    def _joined(self, spans: Iterable[Span], mentions: Sequence[Mention] = ()) -> list[Span]:
        """Merge the spans that a mention crosses, so that no cut between them splits it."""
        joined: list[Span] = []
        whole = (mention.spans[0] for mention in mentions or self._document.mentions)
        for start, end in sorted([*spans, *whole]):
            if joined and start < joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined
