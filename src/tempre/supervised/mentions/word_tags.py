"""The conversion of mentions to a BIO tag for each word, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tempre.core.documents import Kind, Mention, Span, Tagged

OUTSIDE = 0
BEGINS: dict[Kind, int] = {"event": 1, "time": 3}
CONTINUES: dict[Kind, int] = {"event": 2, "time": 4}
TAG_COUNT = 5

KIND_BEGUN_BY = {tag: kind for kind, tag in BEGINS.items()}


def tags_of(words: Sequence[Span], mentions: Sequence[Mention]) -> list[int]:
    """Return the BIO tag of each word, given the mentions.

    Of mentions that share a word, the first is kept. Only the first part of a discontinuous mention
    is tagged.
    """
    starts, ends = [start for start, _ in words], [end for _, end in words]
    tags = [OUTSIDE] * len(words)
    for mention in mentions:
        first, stop = bisect_right(ends, mention.start), bisect_left(starts, mention.end)
        if first < stop and not any(tags[first:stop]):
            tags[first:stop] = [CONTINUES[mention.kind]] * (stop - first)
            tags[first] = BEGINS[mention.kind]
    return tags


def spans_of(words: Sequence[Span], tags: Sequence[int]) -> Iterator[Tagged]:
    """Yield the start, end and kind of each mention that the words' BIO tags mark."""
    for first, tag in enumerate(tags):
        if kind := KIND_BEGUN_BY.get(tag):
            last = first
            while last + 1 < len(tags) and tags[last + 1] == CONTINUES[kind]:
                last += 1
            yield words[first][0], words[last][1], kind


def likeliest_tags(probabilities: NDArray[np.floating]) -> list[int]:
    """Return the likeliest valid sequence of BIO tags, by Viterbi decoding.

    In a valid sequence, no mention continues that has not begun.
    """
    may_follow = np.zeros((TAG_COUNT, TAG_COUNT))
    for kind, tag in CONTINUES.items():
        may_follow[:, tag] = -np.inf
        may_follow[[BEGINS[kind], tag], tag] = 0
    scores = np.log(np.maximum(probabilities, 1e-30))
    best, came_from = may_follow[OUTSIDE] + scores[0], []
    for of_word in scores[1:]:
        paths = best[:, None] + may_follow
        came_from.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + of_word
    tags = [int(best.argmax())]
    for earlier in reversed(came_from):
        tags.append(int(earlier[tags[-1]]))
    return tags[::-1]
