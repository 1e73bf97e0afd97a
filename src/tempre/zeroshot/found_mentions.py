"""The mentions that a model lists for a passage, and their places in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tempre.core.documents import Kind, Tagged
from tempre.core.sentences import WORD

MENTIONS = "mentions"
"""The name of the question that asks for them."""

_LINE = re.compile(r"(?im)^[^a-z\n]{0,10}(event|time)s?(?: ?\d+)?[*_ \t]*:(.*)$")
_NONE = re.compile(r"(?i)\W*(?:none|n/a)\W*")
_AROUND_THE_WORDS = " \t\r*_`\"'“”‘’.,;"


class ListedMention(NamedTuple):
    """A mention as a model wrote it, before it is found in the passage."""

    kind: Kind
    words: str


def has_the_form(answer: str) -> bool:
    """Tell whether a reply lists any mention as `event:` or `time:`, or says that there is none."""
    return bool(_LINE.search(answer) or _NONE.fullmatch(answer))


def read_listed(answer: str) -> list[ListedMention]:
    """Read the lines such as `event: fever`, also in a list, in bold or in quotes."""
    listed = []
    for label, written in _LINE.findall(answer):
        words = written.strip(_AROUND_THE_WORDS)
        if words and not _NONE.fullmatch(words):
            listed.append(ListedMention("time" if label.lower() == "time" else "event", words))
    return listed


def locate(listed: Sequence[ListedMention], passage: str) -> list[Tagged]:
    """Find each listed mention at the next free place that has its words, or else the first.

    Letter case and white space may differ. What the passage lacks is left out.
    """
    matches = list(WORD.finditer(passage))
    free: list[str | None] = [match[0].casefold() for match in matches]
    spans, after = [], 0
    for kind, words in listed:
        wanted = WORD.findall(words.casefold())
        for first in [*range(after, len(free)), *range(after)]:
            stop = first + len(wanted)
            if wanted and free[first:stop] == wanted:
                spans.append((matches[first].start(), matches[stop - 1].end(), kind))
                free[first:stop] = [None] * len(wanted)
                after = stop
                break
    return spans
