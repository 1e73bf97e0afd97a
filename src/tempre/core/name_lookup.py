"""Looking up documents and mentions by the names that they have in users' files."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

ENDING = re.compile(r"\.(xml|tml|0)$", re.IGNORECASE)
"""Matches a note's file extension, or the `.0` that a spreadsheet adds to a numeric id."""

T = TypeVar("T")


def by_name(items: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Index items by their names, and also by their lower-case names where those are unique."""
    exact = dict(items)
    counts = Counter(name.casefold() for name in exact)
    return {n.casefold(): item for n, item in exact.items() if counts[n.casefold()] == 1} | exact


def find(name: str, known: Mapping[str, T]) -> T | None:
    """Look up a name as it is written, and else in lower case."""
    return known.get(name) or known.get(name.casefold())


def find_document(name: str, known: Mapping[str, T]) -> T | None:
    """Look up a document's name with, and else without, its file extension."""
    return find(name, known) or find(ENDING.sub("", name), known)
