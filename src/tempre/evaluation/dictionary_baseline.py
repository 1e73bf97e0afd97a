"""The baseline for finding mentions: look up the words that the training notes mark."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from tempre.core.documents import Document, Kind, with_spans
from tempre.core.sentences import WORD

Phrase = tuple[str, ...]

MOST_WORDS = 6
"""The most words in an entry of the dictionary."""


class Dictionary:
    """Holds each phrase that is a mention in at least half of the places where it is found."""

    def __init__(self, training: Sequence[Document]) -> None:
        marked: dict[Phrase, Counter[Kind]] = {}
        for document in training:
            for mention in document.mentions:
                words = WORD.findall(document.text, mention.start, mention.end)
                marked.setdefault(tuple(map(str.lower, words)), Counter())[mention.kind] += 1
        seen = Counter[Phrase]()
        for document in training:
            seen.update(phrase for _, _, phrase in _look_up(document.text, marked))
        self._kinds = {
            phrase: kinds.most_common(1)[0][0]
            for phrase, kinds in marked.items()
            if 2 * kinds.total() >= seen[phrase]
        }

    def tag(self, document: Document) -> Document:
        """Return the document with the dictionary's phrases as its mentions."""
        spans = [
            (start, end, self._kinds[phrase])
            for start, end, phrase in _look_up(document.text, self._kinds)
            if document.is_annotated(start)
        ]
        return with_spans(document, spans)


def _look_up(text: str, phrases: Container[Phrase]) -> Iterator[tuple[int, int, Phrase]]:
    """Yield the start, the end and the words of the longest phrase at each place, from the left."""
    matches = list(WORD.finditer(text))
    words = [match[0].lower() for match in matches]
    free_from = 0
    for first in range(len(words)):
        if first < free_from:
            continue
        for stop in range(min(first + MOST_WORDS, len(words)), first, -1):
            phrase = tuple(words[first:stop])
            if phrase in phrases:
                yield matches[first].start(), matches[stop - 1].end(), phrase
                free_from = stop
                break
