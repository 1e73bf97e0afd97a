"""Faults that the user can mend, each told in one message."""

from collections.abc import Iterable
from difflib import get_close_matches


class TempreError(Exception):
    """Shown without a traceback. The message names the place and never quotes a note."""

    def line(self) -> str:
        return f"tempre: error: {self}"


def suggest(word: str, known: Iterable[str]) -> str:
    """The nearest known word, or all of them when none is near."""
    known = list(known)
    nearest = get_close_matches(word.lower(), [each.lower() for each in known], n=1)
    if nearest:
        return f"did you mean '{next(each for each in known if each.lower() == nearest[0])}'?"
    return f"choose from {', '.join(known)}"
