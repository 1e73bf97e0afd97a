"""What each rule adds to a pair set, and how much of gold the set can reach."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from tempre.core.documents import Pair
from tempre.pairs.candidates import Ends

ALL = "all"


class GoldCoverage:
    """Counts the pairs that each rule adds to the earlier rules', and how many of them are gold."""

    def __init__(self) -> None:
        self._rules: dict[str, Counter[str]] = defaultdict(Counter)
        self._triples = 0

    def add(self, found: Iterable[tuple[str, set[Ends]]], gold: Mapping[Ends, Pair]) -> set[Ends]:
        """Count the pairs that each rule found in one document, and return their union."""
        triples = {ends: len(pair.labels) for ends, pair in gold.items()}
        self._triples += sum(triples.values())
        union: set[Ends] = set()
        for rule, pairs in found:
            added = pairs - union
            union |= added
            reached = [triples[ends] for ends in added if ends in triples]
            counts = {"found": len(pairs), "added": len(added), "gold": len(reached)}
            self._rules[rule].update(counts, triples=sum(reached))
        return union

    def rows(self, remarks: Mapping[str, str]) -> list[dict[str, Any]]:
        """Return a row of counts for each rule, and one for all rules together.

        A row's `ceiling` is the best possible recall with the rules up to that one.
        """
        rows = []
        total = Counter[str]()
        for rule, counts in self._rules.items():
            total.update(counts)
            rows.append(self._row(rule, counts, total, remarks))
        total["found"] = total["added"]
        if ALL not in self._rules:
            rows.append(self._row(ALL, total, total, remarks))
        return rows

    def _row(
        self, rule: str, counts: Counter[str], so_far: Counter[str], remarks: Mapping[str, str]
    ) -> dict[str, Any]:
        """Return a candidate rule's counts of pairs. `so_far` also has the earlier rules' pairs."""
        return {
            "rule": rule,
            **{name: counts[name] for name in ("found", "added", "gold")},
            "gold_share": counts["gold"] / counts["added"] if counts["added"] else None,
            "ceiling": so_far["triples"] / self._triples if self._triples else None,
            "remark": remarks.get(rule, ""),
        }
