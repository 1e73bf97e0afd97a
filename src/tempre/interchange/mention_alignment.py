"""Aligning a system's mentions with gold's, also where the system has rewritten the text."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tempre.core.documents import Document, Mention, Span
from tempre.core.sentences import WORD

MentionSpans = dict[Mention, tuple[Span, ...]]
"""The spans of mentions, in offsets that mean the same for the system and for gold."""


class Alignment(NamedTuple):
    """The gold mention that each of a system's mentions stands for, by three rules."""

    exact: dict[str, Mention]
    """Gold's mention for each id of the system that has one."""
    overlapping: dict[str, Mention]
    """For each other id, a gold mention that it overlaps and no other has, as in TempEval-3."""
    nearest: dict[str, Mention]
    """For each id, the gold mention that it overlaps most, which others may share, as in i2b2."""
    overlapped: set[Mention]
    """Gold's mentions that any of the system's overlaps."""


def align_mentions(predicted: Document, gold: Document) -> Alignment:
    """Match a system's mentions to gold's by offsets, or by aligned words if that finds more."""
    found = [_match_spans(_as_given(predicted), _as_given(gold))]
    if predicted.text and gold.text and predicted.text != gold.text:
        aligned = _aligned(predicted, gold.text), _without_spaces(gold)
        found.insert(0, _match_spans(*aligned))
    return max(found, key=lambda alignment: len(alignment.exact))


def is_rewritten(predicted: Document, gold: Document) -> bool:
    """Tell whether both notes have a text, and more than its white space differs."""
    return bool(predicted.text and gold.text) and _squeeze(predicted.text) != _squeeze(gold.text)


def _match_spans(predicted: MentionSpans, gold: MentionSpans) -> Alignment:
    """Match mentions by equal spans and by overlap, given their spans in common offsets."""
    at = defaultdict(list)
    for mention, spans in gold.items():
        at[spans].append(mention)
    alignment = Alignment({}, {}, {}, set())
    for mention, spans in predicted.items():
        if spans in at:
            with_same_id = [candidate for candidate in at[spans] if candidate.id == mention.id]
            alignment.exact[mention.id] = (with_same_id or at[spans])[-1]

    taken = set(alignment.exact.values())
    for mention, shared in _overlaps(predicted, gold):
        alignment.overlapped.update(shared)
        if mention.id in alignment.exact:
            alignment.nearest[mention.id] = alignment.exact[mention.id]
            alignment.overlapped.add(alignment.exact[mention.id])
        elif shared:
            alignment.nearest[mention.id] = max(shared, key=shared.__getitem__)
            if free := [candidate for candidate in shared if candidate not in taken]:
                match = next((each for each in free if each.id == mention.id), free[0])
                alignment.overlapping[mention.id] = match
                taken.add(match)
    return alignment


def _overlaps(
    predicted: MentionSpans, gold: MentionSpans
) -> Iterator[tuple[Mention, dict[Mention, int]]]:
    """Yield each mention with the gold ones of its kind that it overlaps, and by how much."""
    candidates = list(gold)
    starts, ends = np.array([spans[0] for spans in gold.values()], dtype=int).reshape(-1, 2).T
    for mention, ((start, end), *_) in predicted.items():
        lengths = np.minimum(ends, end) - np.maximum(starts, start)
        shared = {candidates[n]: int(lengths[n]) for n in np.flatnonzero(lengths > 0)}
        yield mention, {each: n for each, n in shared.items() if each.kind == mention.kind}


def _as_given(document: Document) -> MentionSpans:
    """Map each mention of a note to its spans as the file gives them."""
    return {mention: mention.spans for mention in document.mentions}


def _without_spaces(document: Document) -> MentionSpans:
    """Return each mention's spans in the note's text without its white space."""
    before = list(accumulate((not character.isspace() for character in document.text), initial=0))
    places: MentionSpans = {}
    for mention in document.mentions:
        places[mention] = tuple((before[start], before[end]) for start, end in mention.spans)
    return places


def _aligned(document: Document, text: str) -> MentionSpans:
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
    aligned: MentionSpans = {}
    for mention, spans in places.items():
        if all(start in starts and end in ends for start, end in spans):
            aligned[mention] = tuple((starts[start], ends[end]) for start, end in spans)
    return aligned


def _squeeze(text: str) -> str:
    """Remove all white space from a text."""
    return "".join(text.split())
