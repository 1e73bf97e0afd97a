"""Plain words as parts of sentences and of regular expressions."""

import re
from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Write a count with its noun in the singular or plural, such as `3 notes`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def joined(words: Iterable[str]) -> str:
    """Join one or more words with commas and a final "and"."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def longest_of(words: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that finds the longest of the words at each place."""
    return re.compile("|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)")
