"""Which of gold's mentions a system's are, also where it has rewritten the text."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tempre.core.documents import Document, Mention, Span
from tempre.core.sentences import WORD

Places = dict[Mention, tuple[Span, ...]]
"""The spans of mentions, in offsets that mean the same for the system and for gold."""


class Twins(NamedTuple):
    """The gold mention that each of a system's mentions stands for, by three rules."""

    exact: dict[str, Mention]
    """Gold's mention for each id of the system that has one."""
    overlapping: dict[str, Mention]
    """For each other id, a gold mention that it overlaps and no other has, as in TempEval-3."""
    nearest: dict[str, Mention]
    """For each id, the gold mention that it overlaps most, which others may share, as in i2b2."""
    reached: set[Mention]
    """Gold's mentions that any of the system's overlaps."""


def find_twins(predicted: Document, gold: Document) -> Twins:
    """Match a system's mentions to gold's by offsets, or by aligned words if that finds more."""
    found = [_twins(_as_given(predicted), _as_given(gold))]
    if predicted.text and gold.text and predicted.text != gold.text:
        aligned = _aligned(predicted, gold.text), _without_spaces(gold)
        found.insert(0, _twins(*aligned))
    return max(found, key=lambda twins: len(twins.exact))


def is_rewritten(predicted: Document, gold: Document) -> bool:
    """Tell whether both notes have a text, and more than its white space differs."""
    return bool(predicted.text and gold.text) and _squeeze(predicted.text) != _squeeze(gold.text)


def _twins(predicted: Places, gold: Places) -> Twins:
    """Match mentions by equal spans and by overlap, given their spans in common offsets."""
    at = defaultdict(list)
    for mention, spans in gold.items():
        at[spans].append(mention)
    twins = Twins({}, {}, {}, set())
    for mention, spans in predicted.items():
        if spans in at:
            namesakes = [candidate for candidate in at[spans] if candidate.id == mention.id]
            twins.exact[mention.id] = (namesakes or at[spans])[-1]

    taken = set(twins.exact.values())
    for mention, shared in _overlaps(predicted, gold):
        twins.reached.update(shared)
        if mention.id in twins.exact:
            twins.nearest[mention.id] = twins.exact[mention.id]
            twins.reached.add(twins.exact[mention.id])
        elif shared:
            twins.nearest[mention.id] = max(shared, key=shared.__getitem__)
            if free := [candidate for candidate in shared if candidate not in taken]:
                twin = next((each for each in free if each.id == mention.id), free[0])
                twins.overlapping[mention.id] = twin
                taken.add(twin)
    return twins


def _overlaps(predicted: Places, gold: Places) -> Iterator[tuple[Mention, dict[Mention, int]]]:
    """Yield each mention with gold's of its kind that it overlaps, and by how many characters."""
    candidates = list(gold)
    starts, ends = np.array([spans[0] for spans in gold.values()], dtype=int).reshape(-1, 2).T
    for mention, ((start, end), *_) in predicted.items():
        lengths = np.minimum(ends, end) - np.maximum(starts, start)
        shared = {candidates[n]: int(lengths[n]) for n in np.flatnonzero(lengths > 0)}
        yield mention, {each: n for each, n in shared.items() if each.kind == mention.kind}


def _as_given(document: Document) -> Places:
    """Return each mention's own spans."""
    return {mention: mention.spans for mention in document.mentions}


def _without_spaces(document: Document) -> Places:
    """Return each mention's spans in the note's text without its white space."""
    before = list(accumulate((not character.isspace() for character in document.text), initial=0))
    places: Places = {}
    for mention in document.mentions:
        places[mention] = tuple((before[start], before[end]) for start, end in mention.spans)
    return places


def _aligned(document: Document, text: str) -> Places:
    """Return a note's mentions with their spans in another `text`, without its white space.

    A mention that begins or ends amid other words is left out.
    """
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
    """Remove all white space from a text."""
    return "".join(text.split())
