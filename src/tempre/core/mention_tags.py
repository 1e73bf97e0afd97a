"""Tags around the mentions of a text."""

import re
from collections.abc import Iterable

_LIKE_A_TAG = re.compile(r"<(?=/?\w+>)|\[(?=[A-Z]+\])")
"""Matches a note's own `<e>`, `</s>` or `[SEP]`, which a model would take for a real tag."""


def tagged(text: str, tags: Iterable[tuple[int, int, str, str]]) -> str:
    """Insert tags into a text, each given as (start, end, opening, closing). Tags may nest."""
    marks = []
    for place, (start, end, opening, closing) in enumerate(tags):
        marks += [(start, 1, -end, place, opening), (end, 0, -start, -place, closing)]
    parts, done = [], 0
    for offset, *_, mark in sorted(marks):
        parts += [plain(text[done:offset]), mark]
        done = offset
    return "".join([*parts, plain(text[done:])])


def plain(text: str) -> str:
    """Put a space into anything in a note that looks like a tag, so that `<e>` becomes `< e>`."""
    return _LIKE_A_TAG.sub(r"\g<0> ", text)
