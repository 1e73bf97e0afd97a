"""Documents and mentions as other people's files name them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TypeVar

ENDING = re.compile(r"\.(xml|tml|0)$", re.IGNORECASE)
"""Of a note's file, or of a number that a spreadsheet took for a fraction."""

T = TypeVar("T")


def by_name(items: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Also in lower case, where that names only one."""
    exact = dict(items)
    counts = Counter(name.casefold() for name in exact)
    return {n.casefold(): item for n, item in exact.items() if counts[n.casefold()] == 1} | exact


def find(name: str, known: Mapping[str, T]) -> T | None:
    return known.get(name) or known.get(name.casefold())


def find_document(name: str, known: Mapping[str, T]) -> T | None:
    return find(name, known) or find(ENDING.sub("", name), known)
