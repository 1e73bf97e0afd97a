"""Splitting notes into sentences. None runs over an empty line or the edge of a section."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from tempre.core.documents import Document, Span
from tempre.core.languages import LANGUAGE_CODES

BREAK = re.compile(r"\n[^\S\n]*(?=\n)|(?<= [.!?])[^\S\n]*\n")
"""Matches an empty line, or a line end after a spaced full stop, as in i2b2's tokenised text."""
WORD = re.compile(r"\w+|\S")
"""Matches a word or a punctuation mark."""


def sentences(document: Document, language: str) -> Iterator[Span]:
    """Yield the span of each sentence, without the white space around it."""
    text = document.text
    if document.has_sentence_lines:
        yield from lines(text)
        return
    edges = {edge for section in document.sections for edge in (section.start, section.end)}
    edges |= {0, len(text), *(match.start() for match in BREAK.finditer(text))}
    for first, last in pairwise(sorted(edges)):
        for found in get_sentence_boundaries(LANGUAGE_CODES[language], text[first:last]):
            end = first + found["end_index"]
            sentence = text[first + found["start_index"] : end].lstrip()
            if sentence:
                yield end - len(sentence), end - len(sentence) + len(sentence.rstrip())


def lines(text: str) -> list[Span]:
    """Return the span of each line that is not empty, without the white space around it."""
    return [found.span() for found in re.finditer(r"\S(?:[^\r\n]*\S)?", text)]


def sentence_numbers(document: Document, language: str) -> dict[str, int]:
    """Map each mention's id to the number of its sentence. A note without text is one sentence."""
    starts = [start for start, _ in sentences(document, language)]
    return {mention.id: bisect_right(starts, mention.start) for mention in document.mentions}
