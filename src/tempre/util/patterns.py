"""Regular expressions from plain words."""

import re
from collections.abc import Iterable


def longest_of(words: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that finds the longest of the words at each place."""
    return re.compile("|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)")
