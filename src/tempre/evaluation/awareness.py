"""Temporal awareness, the official score of TempEval-3 and of i2b2 2012."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import pandas as pd

from tempre.evaluation.closure import Claim, Timegraph
from tempre.relations import READINGS, Label, Relation
from tempre.tables import PAIR

Statement = tuple[str, str, Any]
"""Two mentions and the names of their relations."""

B1, F1, B2, F2 = range(4)
PATTERNS: dict[Relation, Claim] = {
    Relation.BEFORE: (F1, B2, F1, B2, False),
    Relation.AFTER: (F2, B1, F2, B1, False),
    Relation.INCLUDES: (B1, B2, F2, F1, False),
    Relation.IS_INCLUDED: (B2, B1, F1, F2, False),
    Relation.SIMULTANEOUS: (B1, B2, F1, F2, True),
}
"""On the beginnings and finishes of the first and the second mention."""


class Awareness:
    """Precision is against the closure of gold, and recall against the closure of the system.

    If `fine`, mentions are intervals as in TempEval-3: `before` leaves no overlap, and `includes`
    is strict at both ends. Otherwise they are points, as in i2b2: every overlap is simultaneous.
    """

    def __init__(self, gold: pd.DataFrame, fine: bool) -> None:
        self._fine = fine
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._gold = {
            document: self._timegraph(own, self._numbers[document])
            for document, own in _by_document(gold.sort_values("order", kind="stable")).items()
        }

    def counts(self, predictions: pd.DataFrame) -> Iterator[tuple[int, int, int, int]]:
        """For each document with gold: the system's right and all links, gold's found and all.

        The score depends on the order of the links, so a system's are taken nearest first.
        """
        said = _by_document(predictions.sort_values(["distance", *PAIR]))
        for document, gold in self._gold.items():
            system = self._timegraph(said.get(document, []), self._numbers[document].copy())
            right, found = gold.verified(system.counted), system.verified(gold.counted)
            yield right, len(system.counted), found, len(gold.counted)

    def _timegraph(self, statements: Iterable[Statement], numbers: dict[str, int]) -> Timegraph:
        """A mention begins at the point of its number. If it has a length, it ends at the next."""
        length = int(self._fine)
        claims: list[Claim] = []
        for source, target, names in statements:
            i = numbers.setdefault(source, len(numbers) << length)
            j = numbers.setdefault(target, len(numbers) << length)
            if is_turned := j < i:  # So that an equality has one spelling.
                i, j = j, i
            points = i, i + length, j, j + length
            for a, b, c, d, is_equal in _patterns(tuple(names), self._fine, is_turned):
                claims.append((points[a], points[b], points[c], points[d], is_equal))
        lengths = [(begin, begin + 1) for begin in numbers.values()] if self._fine else []
        return Timegraph(claims, len(numbers) << length, lengths)


@cache
def _patterns(names: tuple[str, ...], fine: bool, is_turned: bool) -> list[Claim]:
    said = {READINGS[name] if fine else READINGS[name].coarse for name in names}
    said |= {Relation.SIMULTANEOUS} if Label.OVERLAP in said else set()
    return [PATTERNS[each.inverse if is_turned else each] for each in Relation if each in said]


def _by_document(table: pd.DataFrame) -> dict[str, list[Statement]]:
    statements = defaultdict(list)
    columns = (table[name].tolist() for name in (*PAIR, "relations"))
    for document, source, target, names in zip(*columns, strict=True):
        statements[document].append((source, target, names))
    return statements
