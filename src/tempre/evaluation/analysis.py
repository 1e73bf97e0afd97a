"""What the report says beyond one number: intervals, tests, confusions and kinds of pair."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.config.report import Compared
from tempre.config.reserved_names import BASELINES
from tempre.core.documents import Document
from tempre.core.relations import Label, Reading
from tempre.core.sentences import sentence_numbers
from tempre.core.tables import PAIR, find_pairs
from tempre.core.variants import ENFORCED
from tempre.evaluation.f1 import Array, f1, for_f1, measures
from tempre.evaluation.link_arrays import SETS, Numbers, masks_for, masks_of
from tempre.evaluation.scores import Outcomes
from tempre.evaluation.uncertainty import compare, families, interval, planned_family
from tempre.pairs.tables import of_mentions

Record = dict[str, Any]


def _labels_in(mask: int) -> frozenset[Label]:
    """Return the labels whose bits are set in a number from 0 to 7."""
    return frozenset(label for bit, label in enumerate(Label) if mask >> bit & 1)


def _coarse_mask(readings: Iterable[Reading]) -> int:
    """Return the number that stands for the coarse labels of these relations."""
    return LABEL_SETS.index(frozenset(reading.coarse for reading in readings))


LABEL_SETS = [_labels_in(mask) for mask in range(8)]
COARSE = np.array([_coarse_mask(readings) for readings in SETS])
OUTCOMES = list(product(LABEL_SETS, repeat=2))
"""Every combination of a pair's gold labels and its predicted ones."""
SCORING = Outcomes(OUTCOMES, [*Label])

SAID = [*Label, "several", "none"]
KINDS = ["event–event", "event–time", "time–time", "same sentence", "different sentences"]


class Analysis:
    """Computes intervals, tests and error tables for any systems against one gold table."""

    def __init__(self, gold: pd.DataFrame, documents: Sequence[Document], language: str) -> None:
        self._pairs = gold[PAIR]
        self._gold = COARSE[masks_of(gold)]
        self._documents, self._names = pd.factorize(gold["document"])
        self._count = len(self._names)
        self._kinds = _kinds(gold, documents, language)

    def of(
        self,
        pairs: pd.DataFrame,
        predictions: Iterable[tuple[str, str, pd.DataFrame]],
        baselines: Collection[str] = BASELINES,
        planned: Sequence[tuple[Compared, Compared]] = (),
    ) -> dict[str, list[Record]]:
        """Return the intervals, label scores, confusions and tests of all systems on one pair set.

        Each of the `predictions` is a system's name, its variant and its table.
        """
        is_asked = self._is_among(pairs)
        found: dict[str, list[Record]] = {
            name: [] for name in ("intervals", "labels", "confusion", "kinds")
        }
        counts: dict[tuple[str, str], Array] = {}
        covered: dict[str, NDArray[np.bool_]] = {}
        lacks_pairs = ~self._names.isin(pairs["document"].unique())
        for system, variant, table in predictions:
            keys = {"system": system, "variant": variant}
            said = self._labels(table) * is_asked
            outcomes = self._gold * len(LABEL_SETS) + said
            by_document = self._by_document(outcomes)
            counts[system, variant] = for_f1(by_document @ SCORING.triples)
            if variant == "raw":
                covered[system] = self._names.isin(table["document"].unique()) | lacks_pairs
            given = np.bitwise_count(said[is_asked]).sum() / max(1, is_asked.sum())
            found["intervals"].append(keys | _intervals(by_document) | {"labels_per_pair": given})
            found["labels"] += [keys | row for row in _by_label(by_document)]
            found["confusion"] += [keys | row for row in _confusion(outcomes[is_asked])]
            for kind, members in self._kinds.items():
                of_kind = outcomes[members & is_asked]
                if len(of_kind):
                    row = keys | {"kind": kind, "count": len(of_kind)} | _scores(of_kind)
                    found["kinds"].append(row)
        found["shared_notes"] = _on_shared_notes(counts, covered)
        return found | {"comparisons": list(_comparisons(counts, baselines, planned))}

    def _is_among(self, pairs: pd.DataFrame) -> NDArray[np.bool_]:
        """Tell for each gold pair whether it is among these pairs."""
        return find_pairs(self._pairs, pairs) >= 0

    def _labels(self, table: pd.DataFrame) -> Numbers:
        """Return the coarse labels that a table predicts for each gold pair, as a bit mask."""
        return COARSE[masks_for(self._pairs, table)]

    def _by_document(self, outcomes: Numbers) -> Array:
        """Count how often each outcome occurs in each document."""
        cells = self._documents * len(OUTCOMES) + outcomes
        shape = self._count, len(OUTCOMES)
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def _intervals(by_document: Array) -> Record:
    """Return the 95% intervals of F1, macro F1 and strict F1, from each document's outcomes."""
    bounds: Record = {}
    for name, counts in SCORING.counts(by_document).items():
        bounds[f"{name}_low"], bounds[f"{name}_high"] = interval(counts, f1)
    return bounds


def _by_label(by_document: Array) -> Iterator[Record]:
    """Score each label that occurs. The mean of their F1 is the macro F1."""
    for label, of_outcome in SCORING.by_label.items():
        counts = by_document @ of_outcome
        _, predicted, gold = map(int, counts.sum(axis=0))
        if predicted or gold:
            low, high = interval(for_f1(counts), f1)
            bounds = {"f1_low": low, "f1_high": high}
            yield {
                "label": label,
                **measures(counts),
                **bounds,
                "gold": gold,
                "predicted": predicted,
            }


def _scores(outcomes: Numbers) -> Record:
    """Return F1, macro F1 and strict F1 of the pairs with these outcomes."""
    totals = np.bincount(outcomes, minlength=len(OUTCOMES))[None].astype(float)
    return {name: f1(counts).item() for name, counts in SCORING.counts(totals).items()}


def _confusion(outcomes: Numbers) -> Iterator[Record]:
    """Yield the rows of the confusion matrix, one for each gold label that occurs."""

    def name(labels: frozenset[Label], nothing: str, many: str) -> str:
        if not labels:
            return nothing
        return str(*labels) if len(labels) == 1 else many

    rows: dict[str, Record] = {}
    for (gold, said), count in zip(OUTCOMES, np.bincount(outcomes).tolist(), strict=False):
        if count:
            row = rows.setdefault(name(gold, "vague", "conflicting"), dict.fromkeys(SAID, 0))
            row[name(said, "none", "several")] += count
    order = [*Label, "conflicting", "vague"]
    return ({"gold": gold} | rows[gold] for gold in order if gold in rows)


def _comparisons(
    counts: dict[Compared, Array],
    baselines: Collection[str],
    planned: Sequence[tuple[Compared, Compared]],
) -> Iterator[Record]:
    """Yield the paired tests of one pair set, each with its family.

    Systems are tested against the baselines and each other, each variant against its system's own
    answers, and each transitive variant against its control. The planned pairs come last.
    """
    names = list(counts)
    raw = {system: place for place, (system, variant) in enumerate(names) if variant == "raw"}
    with_answers = []
    with_control = []
    for place, (system, variant) in enumerate(names):
        if place != raw[system]:
            with_answers.append((place, raw[system]))
        if variant in ENFORCED:
            control = ENFORCED[variant].control
            if control != variant and (system, control) in counts:
                with_control.append((place, names.index((system, control))))
    tests = {
        **families({place: system in baselines for system, place in raw.items()}),
        "variants": with_answers,
        "transitivity": with_control,
        "planned": planned_family(names, planned),
    }
    for family, compared in tests.items():
        rows = compare([*counts.values()], compared, f1)
        for (first, second), row in zip(compared, rows, strict=True):
            system, variant = names[first]
            other, other_variant = names[second]
            yield {
                "family": family,
                "system": system,
                "variant": variant,
                "other": other,
                "other_variant": other_variant,
                **row,
            }


def _on_shared_notes(
    counts: dict[tuple[str, str], Array], covered: dict[str, NDArray[np.bool_]]
) -> list[Record]:
    """Compare each system that lacks some notes with every other, on the notes that both have."""
    rows: list[Record] = []
    own_counts = []
    for pair in combinations(covered, 2):
        system, other = sorted(pair, key=lambda name: bool(covered[name].all()))
        shared = covered[system] & covered[other]
        if shared.any() and not shared.all():
            both = [counts[name, "raw"] * shared[:, None] for name in (system, other)]
            first, second = f1(np.stack(both).sum(axis=1)).tolist()
            scores = {"documents": int(shared.sum()), "f1": first, "other_f1": second}
            rows.append({"system": system, "other": other} | scores)
            own_counts += both
    tests = compare(own_counts, [(2 * n, 2 * n + 1) for n in range(len(rows))], f1)
    tested = (row | test for row, test in zip(rows, tests, strict=True))
    return sorted(tested, key=lambda row: list(covered).index(row["system"]))


def _kinds(gold: pd.DataFrame, documents: Sequence[Document], language: str) -> dict[str, Any]:
    """Mark the gold pairs of each kind, such as event–time. Sentences need the notes' text."""

    def facts(document: Document) -> dict[str, tuple[float, float]]:
        numbers = sentence_numbers(document, language)
        return {
            each.id: (float(each.kind == "time"), numbers[each.id] if document.text else np.nan)
            for each in document.mentions
        }

    first, second = of_mentions(gold, documents, facts)
    times = (first + second)[:, 0]
    apart = np.abs(first - second)[:, 1]
    members = times == 0, times == 1, times == 2, apart == 0, apart > 0
    return dict(zip(KINDS, members, strict=True))
