"""Labels that were typed by hand. A shifted column puts words of a note where one should be."""

import re
from functools import lru_cache
from pathlib import PurePath
from typing import Self
from unicodedata import normalize

from tempre.config.dataset import type_name

LONGEST_LABEL = 40
HARMLESS = frozenset(
    """
    a after and as at before began begin begins begun by cause caused causes concurrent contained
    contains date drug duration during earlier end ended ends equal equals event finishes follow
    followed following follows from in included includes is later meets no none not of on overlap
    overlaps precede preceded precedes previous prior procedure relation same simultaneous since
    start started starts symptom test than the then time to treatment treats unclear unknown until
    vague while with within
    coref coreference equiv identical modify sub unlabelled
    """.split()  # noqa: SIM905
)
"""The words of which labels are made, and which tell nothing of a patient."""


class Withheld(str):
    """A placeholder for an unknown label that may be words of a note."""

    place: str
    """Where the corpus has the first such label."""

    def __new__(cls, place: str) -> Self:
        label = super().__new__(cls, "(not shown)")
        label.place = place
        return label


class TypedLabels:
    """Decides which unknown labels can be shown in messages without quoting a note.

    One may be shown if it looks like a label, and some note that uses it lacks its words.
    """

    def __init__(self) -> None:
        self._cleared: set[str] = set()
        self._places: dict[str, str] = {}

    def add(self, label: str, text: str, place: str) -> None:
        """Record an unknown label, as safe to show if it is label-like and not in the note."""
        key, label = type_name(label), label.casefold()
        self._places.setdefault(key, place)
        if _looks_like_a_label(label) and not (_words(label) - HARMLESS) & _words_of_note(text):
            self._cleared.add(key)

    def shown(self, label: str) -> str:
        """Return the label, or a placeholder if it may be words of a note.

        Call it only once the unknown labels of all notes have been added.
        """
        key = type_name(label)
        if key in self._cleared or key not in self._places:
            return label
        first = next(place for each, place in self._places.items() if each not in self._cleared)
        return Withheld(PurePath(first).name)  # The counts are the same wherever the corpus lies.


def is_harmless(label: str) -> bool:
    """Tell whether a label is made only of words that say nothing about a patient."""
    return _words(label) <= HARMLESS


def _looks_like_a_label(label: str) -> bool:
    """Tell whether a text looks like a label, and not a sentence, a name, a date or a number."""
    is_phrase = len(label.split()) > 1 and len(_words(label) - HARMLESS) > 1
    return len(label) <= LONGEST_LABEL and not is_phrase and len(re.findall(r"\d", label)) <= 2


def _words(text: str) -> set[str]:
    """Return the set of a text's words in lower case."""
    return set(re.findall(r"[^\W_]+", normalize("NFC", text.casefold())))


_words_of_note = lru_cache(maxsize=1)(_words)
