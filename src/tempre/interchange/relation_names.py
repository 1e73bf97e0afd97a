"""The names that other people's files give to relations."""

import re
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache

from tempre.config.dataset import type_name
from tempre.core.relations import Reading
from tempre.corpora import READERS
from tempre.corpora.common.type_names import COMMON_LINK_TYPES
from tempre.errors import TempreError
from tempre.interchange.prediction_rows import PredictionRow

COMMON_NAMES: dict[str, Reading | None] = {
    **{name.lower(): reading for name, reading in COMMON_LINK_TYPES.items() if reading},
    **dict.fromkeys(["", "none", "vague"]),
}


class RelationNames:
    """Reads relation names, which may be the common ones or those of a corpus format.

    Without a format, it takes those on which all formats agree.
    """

    def __init__(self, format: str | None, link_types: Mapping[str, str] | None = None) -> None:
        self._meanings: dict[str, dict[Reading | None, str]] = defaultdict(dict)
        for each in [format] if format else READERS:
            for name, reading in READERS[each].LINK_TYPES.items():
                self._meanings[_plain(name)].setdefault(reading, each)
        self._meanings |= {name: {reading: ""} for name, reading in COMMON_NAMES.items()}
        for name, meaning in (link_types or {}).items():
            self._meanings[_plain(name)] = {COMMON_NAMES.get(meaning): ""}
        self._hint = "" if link_types is None else "; 'link_types' can map other labels"
        self._listed = [name for name in (self._meanings if format else COMMON_NAMES) if name]
        self._read = cache(self._readings)

    def read(self, row: PredictionRow) -> list[Reading | None]:
        """Return the relations that a row names, in which None stands for no relation."""
        try:
            return self._read(row.relation)
        except TempreError as error:
            raise TempreError(f"{row.place}: {error}") from None

    def says_vague(self, row: PredictionRow) -> bool:
        """Tell whether the row names vague as a label, and does not just lack a relation."""
        words = (word for word in self._words(row.relation) if _plain(word) not in ("", "none"))
        return None in map(self._reading, words)

    def _readings(self, cell: str) -> list[Reading | None]:
        """Return the relation of each name in a cell. An empty cell gives one None."""
        return [self._reading(word) for word in self._words(cell) or [""]]

    def _words(self, cell: str) -> list[str]:
        """Split a cell into its names, which may be one, or several as Python prints a list."""
        return [cell] if _plain(cell) in self._meanings else re.findall(r"[^][\s,;|'\"]+", cell)

    def _reading(self, word: str) -> Reading | None:
        """Return the relation of one name, or refuse a name that is unknown or ambiguous."""
        if not (meanings := self._meanings.get(_plain(word))):
            # Only a near miss is quoted, since a shifted column can hold words of a note.
            is_near = get_close_matches(_plain(word), self._listed, n=1, cutoff=0.8)
            raise TempreError(
                f"unknown relation{f' {word!r}' if is_near else ''}; "
                f"choose from {', '.join(self._listed)}, or leave it empty for none{self._hint}"
            )
        if len(meanings) > 1:
            senses = " and ".join(f"{each} in {format}" for each, format in meanings.items())
            raise TempreError(
                f"the relation {word!r} is {senses}; say which is meant with --format, or in "
                "Python by giving the corpus"
            )
        return next(iter(meanings))


def _plain(name: str) -> str:
    """Return a name in its plain spelling, so that `IS-INCLUDED` is `is_included`."""
    return type_name(name).lower()
