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


def _twins(own: Places, gold: Places, may_overlap: bool) -> Twins:
    at = defaultdict(list)
    for mention, spans in gold.items():
        at[spans].append(mention)
    twins = Twins({}, {})
    for mention, spans in own.items():
        if spans in at:
            namesakes = [each for each in at[spans] if each.id == mention.id]
            twins.exact[mention.id] = (namesakes or at[spans])[-1]
    if not may_overlap:
        return twins

    taken = set(twins.exact.values())
    free = {mention: spans[0] for mention, spans in gold.items() if mention not in taken}
    for mention, ((start, end), *_) in own.items():
        if mention.id in twins.exact:
            continue
        under = [
            each
            for each, (first, last) in free.items()
            if each.kind == mention.kind and first < end and start < last
        ]
        if under:
            twin = next((each for each in under if each.id == mention.id), under[0])
            twins.overlapping[mention.id] = twin
            del free[twin]
    return twins


def _as_given(document: Document) -> Places:
    return {mention: mention.spans for mention in document.mentions}


def _without_spaces(document: Document) -> Places:
    before = list(accumulate((not each.isspace() for each in document.text), initial=0))
    return {
        mention: tuple((before[start], before[end]) for start, end in mention.spans)
        for mention in document.mentions
    }


def _aligned(document: Document, text: str) -> Places:
    """In `text` without its spaces. A mention that begins or ends amid other words is left out."""
    places = _without_spaces(document)
    if _squeeze(document.text) == _squeeze(text):
        return places
    own, other = WORD.findall(document.text), WORD.findall(text)
    own_at, other_at = (list(accumulate(map(len, each), initial=0)) for each in (own, other))
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for change, i, j, k, m in SequenceMatcher(None, own, other).get_opcodes():
        if change == "equal":
            for offset in range(own_at[j] - own_at[i]):
                starts[own_at[i] + offset] = other_at[k] + offset
                ends[own_at[j] - offset] = other_at[m] - offset
        elif change != "insert":
            starts[own_at[i]], ends[own_at[j]] = other_at[k], other_at[m]
    return {
        mention: tuple((starts[start], ends[end]) for start, end in spans)
        for mention, spans in places.items()
        if all(start in starts and end in ends for start, end in spans)
    }


def _squeeze(text: str) -> str:
    return "".join(text.split())
