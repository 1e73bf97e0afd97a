"""What the report says beyond one number: intervals, tests, confusions and kinds of pair."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.config.report_config import Compared
from tempre.config.reserved_names import BASELINES
from tempre.core.documents import Document
from tempre.core.relations import Label, Reading
from tempre.core.sentences import sentence_numbers
from tempre.core.tables import PAIR, find_pairs
from tempre.core.variants import ENFORCED
from tempre.evaluation.link_arrays import SETS, Numbers, masks_for, masks_of
from tempre.evaluation.scores import is_exact
from tempre.evaluation.uncertainty import Array, compare, families, interval, ratio
from tempre.pairs.pair_tables import of_mentions

Record = dict[str, Any]


def _labels_in(mask: int) -> frozenset[Label]:
    return frozenset(label for bit, label in enumerate(Label) if mask >> bit & 1)


def _coarse_mask(readings: Iterable[Reading]) -> int:
    return LABEL_SETS.index(frozenset(reading.coarse for reading in readings))


def _label_counts(label: Label) -> Numbers:
    return np.array(
        [(label in gold & said, (label in gold) + (label in said)) for gold, said in OUTCOMES]
    )


LABEL_SETS = [_labels_in(mask) for mask in range(8)]
COARSE = np.array([_coarse_mask(readings) for readings in SETS])
OUTCOMES = list(product(LABEL_SETS, repeat=2))
"""A pair's gold labels and its predicted ones."""

# Each F1 is twice what is right, over what is predicted and what is gold: two counts an outcome.
TRIPLES = np.array([(len(gold & said), len(gold) + len(said)) for gold, said in OUTCOMES])
STRICT = np.array([(is_exact(gold, said), bool(gold) + bool(said)) for gold, said in OUTCOMES])
BY_LABEL = [_label_counts(label) for label in Label]

SAID = [*Label, "several", "none"]
KINDS = ["event–event", "event–time", "time–time", "same sentence", "different sentences"]


def f1(totals: Array) -> Array:
    """The mean over its pairs of columns."""
    return np.asarray(ratio(2 * totals[:, ::2], totals[:, 1::2]).mean(axis=1))


class Analysis:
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
        """Analyse the table of each system and variant on one pair set."""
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
            counts[system, variant] = by_document @ TRIPLES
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
        return find_pairs(self._pairs, pairs) >= 0

    def _labels(self, table: pd.DataFrame) -> Numbers:
        return COARSE[masks_for(self._pairs, table)]

    def _by_document(self, outcomes: Numbers) -> Array:
        cells = self._documents * len(OUTCOMES) + outcomes
        shape = self._count, len(OUTCOMES)
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def _measures(outcomes: Array) -> dict[str, Array]:
    """The counts behind each score. The macro F1 is over the labels that occur."""
    by_label = [outcomes @ of_outcome for of_outcome in BY_LABEL]
    occurring = [counts for counts in by_label if counts.any()]
    macro = np.hstack(occurring or [outcomes @ TRIPLES])
    return {"f1": outcomes @ TRIPLES, "macro_f1": macro, "strict_f1": outcomes @ STRICT}


def _intervals(by_document: Array) -> Record:
    bounds: Record = {}
    for name, counts in _measures(by_document).items():
        bounds[f"{name}_low"], bounds[f"{name}_high"] = interval(counts, f1)
    return bounds


def _by_label(by_document: Array) -> Iterator[Record]:
    """Score each label that occurs. The mean of their F1 is the macro F1."""
    totals = by_document.sum(axis=0)
    for label, of_outcome in zip(Label, BY_LABEL, strict=True):
        counts = by_document @ of_outcome
        right, both = map(int, counts.sum(axis=0))
        if not both:
            continue
        gold = int(totals @ [label in labels for labels, _ in OUTCOMES])
        low, high = interval(counts, f1)
        yield {
            "label": label,
            "precision": right / max(1, both - gold),
            "recall": right / max(1, gold),
            "f1": 2 * right / both,
            "f1_low": low,
            "f1_high": high,
            "gold": gold,
            "predicted": both - gold,
        }


def _scores(outcomes: Numbers) -> Record:
    totals = np.bincount(outcomes, minlength=len(OUTCOMES))[None].astype(float)
    return {name: float(f1(counts)[0]) for name, counts in _measures(totals).items()}


def _confusion(outcomes: Numbers) -> Iterator[Record]:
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
    """Test the systems against the baselines and each other, each variant against its system's
    answers, each transitive variant against its control, and the planned pairs.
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
        "planned": [
            (names.index(one), names.index(other))
            for one, other in planned
            if one in counts and other in counts
        ],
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
    """Which gold pairs are of each kind. Sentences need the text."""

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
