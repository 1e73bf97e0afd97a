"""Which of gold's mentions a system's are, also where it has rewritten the text."""

from collections import defaultdict
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from tempre.core.documents import Document, Mention, Span
from tempre.core.sentences import WORD

Places = dict[Mention, tuple[Span, ...]]
"""The spans of mentions, in offsets that mean the same for the system and for gold."""


class Twins(NamedTuple):
    exact: dict[str, Mention]
    """Gold's mention for each id of the system that has one."""
    overlapping: dict[str, Mention]


def find_twins(predicted: Document, gold: Document, may_overlap: bool) -> Twins:
    """By their offsets, or by their place in the words if that finds more."""
    found = [_twins(_as_given(predicted), _as_given(gold), may_overlap)]
    if predicted.text and gold.text and predicted.text != gold.text:
        aligned = _aligned(predicted, gold.text), _without_spaces(gold)
        found.insert(0, _twins(*aligned, may_overlap))
    return max(found, key=lambda twins: len(twins.exact))


def is_rewritten(predicted: Document, gold: Document) -> bool:
    """Whether both have a text, and more than its white space differs."""
    return bool(predicted.text and gold.text) and _squeeze(predicted.text) != _squeeze(gold.text)


def _twins(predicted: Places, gold: Places, may_overlap: bool) -> Twins:
    at = defaultdict(list)
    for mention, spans in gold.items():
        at[spans].append(mention)
    twins = Twins({}, {})
    for mention, spans in predicted.items():
        if spans in at:
            namesakes = [candidate for candidate in at[spans] if candidate.id == mention.id]
            twins.exact[mention.id] = (namesakes or at[spans])[-1]
    if not may_overlap:
        return twins

    taken = set(twins.exact.values())
    free = {mention: spans[0] for mention, spans in gold.items() if mention not in taken}
    for mention, ((start, end), *_) in predicted.items():
        if mention.id in twins.exact:
            continue
        under = [
            candidate
            for candidate, (first, last) in free.items()
            if candidate.kind == mention.kind and first < end and start < last
        ]
        if under:
            twin = next((candidate for candidate in under if candidate.id == mention.id), under[0])
            twins.overlapping[mention.id] = twin
            del free[twin]
    return twins


def _as_given(document: Document) -> Places:
    return {mention: mention.spans for mention in document.mentions}


def _without_spaces(document: Document) -> Places:
    before = list(accumulate((not character.isspace() for character in document.text), initial=0))
    places: Places = {}
    for mention in document.mentions:
        places[mention] = tuple((before[start], before[end]) for start, end in mention.spans)
    return places


def _aligned(document: Document, text: str) -> Places:
    """In `text` without its spaces. A mention that begins or ends amid other words is left out."""
    places = _without_spaces(document)
    if _squeeze(document.text) == _squeeze(text):
        return places
    words = WORD.findall(document.text)
    other_words = WORD.findall(text)
    offsets = list(accumulate(map(len, words), initial=0))
    other_offsets = list(accumulate(map(len, other_words), initial=0))
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    changes = SequenceMatcher(None, words, other_words).get_opcodes()
    for change, first, stop, other_first, other_stop in changes:
        start, end = offsets[first], offsets[stop]
        other_start, other_end = other_offsets[other_first], other_offsets[other_stop]
        if change == "equal":
            for step in range(end - start):
                starts[start + step] = other_start + step
                ends[end - step] = other_end - step
        elif change != "insert":
            starts[start] = other_start
            ends[end] = other_end
    aligned: Places = {}
    for mention, spans in places.items():
        if all(start in starts and end in ends for start, end in spans):
            aligned[mention] = tuple((starts[start], ends[end]) for start, end in spans)
    return aligned


def _squeeze(text: str) -> str:
    return "".join(text.split())
