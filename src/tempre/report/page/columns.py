"""A column of one of the page's tables. None can be made without saying what it means."""

from collections.abc import Callable, Sequence

import pandas as pd

from tempre.evaluation.uncertainty import LEVEL
from tempre.report.number_formats import MISSING, change, number, p_value, score, seconds, share
from tempre.report.row_selection import Row

FORMS: dict[str, Callable[..., str]] = {
    "system": str,
    "term": str,
    "text": str,
    "number": number,
    "seconds": seconds,
    "share": share,
    "score": score,
    "main score": score,
    "scores": lambda *values: " / ".join(map(score, values)),
    "p": p_value,
    "range": lambda low, high: f"{score(low)}–{score(high)}",
    "change": change,
    "shares": lambda before, after: f"{share(before)} → {share(after)}",
    "numbers": lambda before, after: f"{number(before)} → {number(after)}",
    "part": lambda part, whole: f"{number(part)} of {number(whole)}",
}


class Column:
    """A column of a table on the page, with its heading, its format and its explanation.

    `keys` names the values of a row that the `form` takes, separated by spaces.
    """

    def __init__(self, heading: str, form: str, keys: str, meaning: str) -> None:
        self.heading, self.form, self.meaning = heading, form, meaning
        self._keys = keys.split()

    @property
    def holds_words(self) -> bool:
        """Tell whether the column has text, and not numbers."""
        return self.form in ("system", "term", "text")

    def is_used_by(self, rows: Sequence[Row]) -> bool:
        """Tell whether any of these rows has a value in this column."""
        return any(map(self._has_value, rows))

    def text(self, row: Row) -> str:
        """Return a row's cell as it is printed, or a dash if it has no value."""
        if not self._has_value(row):
            return MISSING
        return FORMS[self.form](*(row[key] for key in self._keys))

    def is_faint(self, row: Row) -> bool:
        """Tell whether a cell is printed in grey, as are intervals and p-values above the level."""
        if self.form == "range" or not self._has_value(row):
            return True
        return self.form == "p" and row[self._keys[0]] > LEVEL

    def _has_value(self, row: Row) -> bool:
        return all(pd.notna(row[key]) and row[key] != "" for key in self._keys)
