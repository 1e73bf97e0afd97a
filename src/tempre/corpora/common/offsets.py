"""The ways in which offsets count a text, and the signs that they were counted in another."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from unicodedata import normalize

from tempre.core.documents import Span


def from_utf16(text: str) -> Callable[[int], int]:
    """To code points. Each character beyond U+FFFF shifts all later offsets by one."""
    wide = [m.start() + n for n, m in enumerate(re.finditer("[\U00010000-\U0010ffff]", text))]
    return lambda offset: offset - bisect_left(wide, offset)


def from_one_character_line_ends(text: str) -> Callable[[int], int]:
    """For offsets from a program that read each Windows line end as one character."""
    ends = [found.start() - n for n, found in enumerate(re.finditer("\r\n", text))]
    return lambda offset: offset + bisect_left(ends, offset)


def forms(stored: str) -> Iterator[str]:
    """Editors and git change line ends, accents and the byte-order mark, which offsets count."""
    for text in (stored, *(re.sub(r"\r*\n|\r", end, stored) for end in ("\n", "\r\n"))):
        for form in (text, normalize("NFC", text), normalize("NFD", text)):
            yield form
            yield " " + form


def are_same_words(first: str, second: str) -> bool:
    return normalize("NFC", first).split() == normalize("NFC", second).split()


def lies_on_words(text: str, span: Span) -> bool:
    """The only check of a span whose words the file does not repeat."""
    start, end = span
    return (
        0 <= start < end <= len(text)
        and not (text[start].isspace() or text[end - 1].isspace())
        and not (_cuts_a_word(text, start) or _cuts_a_word(text, end))
    )


def trimmed(text: str, span: Span) -> Span:
    """Without the white space that a selection with the mouse takes along."""
    start, end = span
    if not 0 <= start < end <= len(text):
        return span
    covered = text[start:end]
    start += len(covered) - len(covered.lstrip())
    return start, start + len(covered.strip())


def _cuts_a_word(text: str, offset: int) -> bool:
    around = text[max(0, offset - 1) : offset + 1]
    return len(around) == 2 and (around.isalpha() or around.isdigit())
