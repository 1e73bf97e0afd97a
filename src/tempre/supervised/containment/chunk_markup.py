"""A chunk as the input of the paper's Table 1."""

from collections.abc import Sequence

from tempre.core.mention_tags import tagged
from tempre.supervised.chunks import Chunk

TAGS = ("<t>", "</t>", "<e>", "</e>")
PREFIX = "task : relext; text : "


def numbers(chunk: Chunk) -> list[int]:
    """The number of each mention: times first, then events."""
    order = sorted(range(len(chunk.mentions)), key=lambda p: chunk.mentions[p].kind != "time")
    return sorted(range(len(order)), key=order.__getitem__)


def numbered(chunk: Chunk) -> str:
    return PREFIX + marked(chunk, [f"/{number}" for number in numbers(chunk)])


def marked(chunk: Chunk, suffixes: Sequence[str]) -> str:
    """Nested mentions give nested tags. No output is read against this text, so any may cross."""
    tags = (
        (m.start - chunk.start, m.end - chunk.start, f" <{m.kind[0]}> ", f"{end} </{m.kind[0]}> ")
        for m, end in zip(chunk.mentions, suffixes, strict=True)
    )
    return " ".join(tagged(chunk.text, tags).split())
