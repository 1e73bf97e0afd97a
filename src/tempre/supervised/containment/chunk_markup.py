"""The markup of a chunk as a model's input, as in Table 1 of Dligach et al. (2022)."""

from collections.abc import Sequence

from tempre.core.mention_tags import tagged
from tempre.supervised.chunks import Chunk

TAGS = ("<t>", "</t>", "<e>", "</e>")
PREFIX = "task : relext; text : "


def numbers(chunk: Chunk) -> list[int]:
    """Return the number of each mention in the markup, which counts times and then events."""
    order = sorted(range(len(chunk.mentions)), key=lambda p: chunk.mentions[p].kind != "time")
    return sorted(range(len(order)), key=order.__getitem__)


def numbered(chunk: Chunk) -> str:
    """Return a chunk's input: the task prefix, then its text with numbered, tagged mentions."""
    return PREFIX + marked(chunk, [f"/{number}" for number in numbers(chunk)])


def marked(chunk: Chunk, suffixes: Sequence[str]) -> str:
    """Return a chunk's text with `<e>` or `<t>` tags around each mention and its suffix.

    Nested mentions give nested tags. Tags may cross, since no output is aligned with this text.
    """
    tags = (
        (m.start - chunk.start, m.end - chunk.start, f" <{m.kind[0]}> ", f"{end} </{m.kind[0]}> ")
        for m, end in zip(chunk.mentions, suffixes, strict=True)
    )
    return " ".join(tagged(chunk.text, tags).split())
