"""A chunk as the input of the paper's Table 1."""

import re
from collections.abc import Sequence

from tempre.supervised.chunks import Chunk

TAGS = ("<t>", "</t>", "<e>", "</e>")
PREFIX = "task : relext; text : "

_LIKE_A_TAG = re.compile(r"<(?=/?\w+>)|\[(?=[A-Z]+\])")
"""The note's own `<e>`, `</s>` or `[SEP]`, which a tokenizer would read as one special token."""


def numbers(chunk: Chunk) -> list[int]:
    """The number of each mention: times first, then events."""
    order = sorted(range(len(chunk.mentions)), key=lambda p: chunk.mentions[p].kind != "time")
    return sorted(range(len(order)), key=order.__getitem__)


def numbered(chunk: Chunk) -> str:
    return PREFIX + marked(chunk, [f"/{number}" for number in numbers(chunk)])


def marked(chunk: Chunk, suffixes: Sequence[str]) -> str:
    """Nested mentions give nested tags. No output is read against this text, so any may cross."""
    marks = []
    for place, (mention, suffix) in enumerate(zip(chunk.mentions, suffixes, strict=True)):
        tag, start, end = mention.kind[0], mention.start - chunk.start, mention.end - chunk.start
        marks.append((start, 1, -end, place, f" <{tag}> "))
        marks.append((end, 0, -start, -place, f"{suffix} </{tag}> "))
    parts, done = [], 0
    for offset, *_, mark in sorted(marks):
        parts += [plain(chunk.text[done:offset]), mark]
        done = offset
    return " ".join("".join([*parts, plain(chunk.text[done:])]).split())


def plain(text: str) -> str:
    return _LIKE_A_TAG.sub(r"\g<0> ", text)
