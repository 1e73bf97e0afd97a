"""Whose annotations of a note are read. Those of several people are never merged."""

from collections.abc import Sequence
from itertools import chain
from typing import TypeVar

from tempre.corpora.common.tally import OF_OTHERS, Tally
from tempre.errors import TempreError

CURATION = "curation"
"""The annotator name for agreed annotations: INCEpTION's curation, Label Studio's ground truth."""
MOST_NAMES = 10

T = TypeVar("T")


class Annotators:
    """Picks one annotator's version of each note, and counts the versions that are not read."""

    def __init__(self, wanted: Sequence[str], tally: Tally, not_people: Sequence[str] = ()) -> None:
        """Choose among annotators by the order of preference in `wanted`.

        The names in `not_people` stand for imports or models, which are read only if `wanted`.
        """
        self._wanted = [name.strip().casefold() for name in wanted]
        self._not_people = {name.casefold() for name in not_people}
        self._tally = tally
        self._seen: set[str] = set()

    def choose(self, versions: Sequence[tuple[str, T]], place: str) -> T | None:
        """Return the version of a note by the preferred annotator, or None if there is none.

        Without a preference it is the curated version or the only person's, and several people are
        an error.
        """
        by_name: dict[str, list[T]] = {}
        for name, version in versions:
            by_name.setdefault(name.strip().casefold(), []).append(version)
        self._seen |= by_name.keys()
        people = sorted(by_name.keys() - self._not_people)
        if self._wanted:
            chosen = [name for name in self._wanted if name in by_name][:1]
        else:
            chosen = [CURATION] if CURATION in by_name else people
        if len(chosen) > 1:
            raise TempreError(
                f"{place}: annotated by {_listed(people)}, and not curated; name whose annotations "
                f"count, in order of preference, as in 'annotators: [{CURATION}, {people[0]}]' or "
                f"--annotators {CURATION} {people[0]}"
            )
        if not chosen:
            if people:
                self._tally.dropped[OF_OTHERS] += 1
            else:
                self._tally.noticed["document that nobody annotated, not read"] += 1
            return None
        version, *again = by_name[chosen[0]]
        if again:
            raise TempreError(
                f"{place}: there are {len(again) + 1} versions by {chosen[0]}; delete all but one"
            )
        by_people = chain.from_iterable(by_name[name] for name in people)
        if others := sum(other is not version for other in by_people):
            self._tally.noticed["other annotator's version of a note, not read"] += others
        return version

    def refuse_unknown_names(self, place: str) -> None:
        """Raise an error, after the last note, if a wanted annotator never occurred.

        A misspelt name would silently pass its notes on to the next annotator.
        """
        unknown = [name for name in self._wanted if name not in {CURATION, *self._seen}]
        if self._seen and (unknown or (self._wanted and self._seen.isdisjoint(self._wanted))):
            raise TempreError(
                f"{place}: nothing is annotated by '{(unknown or self._wanted)[0]}'; choose the "
                f"'annotators' from {_listed(sorted(self._seen))}"
            )


def _listed(names: Sequence[str]) -> str:
    """Join the first few names with commas, for an error message."""
    shown = ", ".join(names[:MOST_NAMES])
    return f"{shown} and more" if len(names) > MOST_NAMES else shown
