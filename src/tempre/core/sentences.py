"""Sentences. None runs over an empty line or the edge of a section."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from sentencex import get_sentence_boundaries

from tempre.core.documents import Document, Span
from tempre.core.languages import LANGUAGE_CODES

BREAK = re.compile(r"\n[^\S\n]*(?=\n)|(?<= [.!?])[^\S\n]*\n")
"""An empty line, or the end of a sentence in tokenized text with one a line, as in i2b2."""
WORD = re.compile(r"\w+|\S")
"""Or a punctuation mark."""


def sentences(document: Document, language: str) -> Iterator[Span]:
    """Without the white space around them."""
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
    """Those that are not empty, without the white space around them."""
    return [found.span() for found in re.finditer(r"\S(?:[^\r\n]*\S)?", text)]


def sentence_numbers(document: Document, language: str) -> dict[str, int]:
    """Of each mention, by its id. A note without its text is one sentence."""
    starts = [start for start, _ in sentences(document, language)]
    return {mention.id: bisect_right(starts, mention.start) for mention in document.mentions}
