"""Ids that a spreadsheet or `pandas.read_csv` took for numbers, so that `007` came back as `7`."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from decimal import Decimal
from typing import Generic, TypeVar

from tempre.core.documents import Document, Mention

NUMBER = re.compile(r"[0-9]+([.,][0-9]+)?")

Item = TypeVar("Item", Document, Mention)


class NumericIds(Generic[Item]):
    """Looks up documents or mentions by the numeric value of their ids."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._by_number: dict[Decimal, list[Item]] = defaultdict(list)
        for item in items:
            if (number := _number(item.id)) is not None:
                self._by_number[number].append(item)

    def find(self, id: str) -> Item | None:
        """Return the only item whose id is the same number, if there is exactly one."""
        number = _number(id)
        found = [] if number is None else self._by_number.get(number, [])
        return found[0] if len(found) == 1 else None

    def merged(self, named: Container[str]) -> tuple[str, str] | None:
        """Return two ids of one number, such as `1.1` and `1.10`, if only the first is `named`."""
        for items in self._by_number.values():
            used = [item.id for item in items if item.id in named]
            unused = [item.id for item in items if item.id not in named]
            if used and unused:
                return used[0], unused[0]
        return None


def _number(id: str) -> Decimal | None:
    """Return the number that an id spells, or None if it is no number."""
    return Decimal(id.replace(",", ".")) if NUMBER.fullmatch(id) else None
