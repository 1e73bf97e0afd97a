"""The pairs that a trained classifier orders in a note that has no gold pairs."""

from itertools import islice

from tempre.core.documents import Document, Pair
from tempre.core.sentences import sentence_numbers

MOST_SENTENCES_APART = 2
"""The greatest distance of a pair in sentences, as in MACCROBAT's gold pairs."""


def near_pairs(document: Document, language: str) -> list[Pair]:
    """Return all pairs of mentions that are at most `MOST_SENTENCES_APART` sentences apart.

    Neighbours in the text are a pair at any distance, so that no mention is left on its own.
    """
    numbers, pairs = sentence_numbers(document, language), []
    for place, first in enumerate(document.mentions, start=1):
        for between, second in enumerate(islice(document.mentions, place, None)):
            if between and numbers[second.id] - numbers[first.id] > MOST_SENTENCES_APART:
                break
            pairs.append(Pair(first, second))
    return pairs
