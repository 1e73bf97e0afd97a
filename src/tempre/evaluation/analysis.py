"""What the report says beyond one number: intervals, tests, confusions and kinds of pair."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.core.documents import Document
from tempre.core.relations import Label
from tempre.core.sentences import sentence_numbers
from tempre.core.tables import PAIR
from tempre.core.variants import ENFORCED
from tempre.evaluation.link_arrays import SETS, Numbers, masks_of
from tempre.evaluation.scores import is_exact
from tempre.evaluation.uncertainty import Array, compare, interval, ratio

Record = dict[str, Any]

LABEL_SETS = [frozenset(x for n, x in enumerate(Label) if mask >> n & 1) for mask in range(8)]
COARSE = np.array([LABEL_SETS.index(frozenset(each.coarse for each in own)) for own in SETS])
OUTCOMES = list(product(LABEL_SETS, repeat=2))
"""A pair's gold labels and its predicted ones."""

# Each F1 is twice what is right, over what is predicted and what is gold: two counts an outcome.
TRIPLES = np.array([(len(g & p), len(g) + len(p)) for g, p in OUTCOMES])
STRICT = np.array([(is_exact(g, p), bool(g) + bool(p)) for g, p in OUTCOMES])
BY_LABEL = [np.array([(x in g & p, (x in g) + (x in p)) for g, p in OUTCOMES]) for x in Label]

SAID = [*Label, "several", "none"]
KINDS = ["event–event", "event–time", "time–time", "same sentence", "different sentences"]


def f1(totals: Array) -> Array:
    """The mean over its pairs of columns."""
    return np.asarray(ratio(2 * totals[:, ::2], totals[:, 1::2]).mean(axis=1))


class Analysis:
    def __init__(self, gold: pd.DataFrame, documents: Sequence[Document], language: str) -> None:
        self._index = pd.MultiIndex.from_frame(gold[PAIR])
        self._gold = COARSE[masks_of(gold)]
        self._documents, names = pd.factorize(gold["document"])
        self._count = len(names)
        self._kinds = _kinds(gold, documents, language)

    def of(
        self, pairs: pd.DataFrame, predictions: Iterable[tuple[str, str, pd.DataFrame]]
    ) -> dict[str, list[Record]]:
        """For one pair set, and the table of each system and variant."""
        is_asked = self._is_among(pairs)
        found: dict[str, list[Record]] = {"intervals": [], "confusion": [], "kinds": []}
        counts: dict[tuple[str, str], Array] = {}
        for system, variant, table in predictions:
            keys, said = {"system": system, "variant": variant}, self._labels(table) * is_asked
            outcomes = self._gold * len(LABEL_SETS) + said
            by_document = self._by_document(outcomes)
            counts[system, variant] = by_document @ TRIPLES
            given = np.bitwise_count(said[is_asked]).sum() / max(1, is_asked.sum())
            found["intervals"].append(keys | _intervals(by_document) | {"labels_per_pair": given})
            found["confusion"] += [keys | row for row in _confusion(outcomes[is_asked])]
            for kind, members in self._kinds.items():
                if len(own := outcomes[members & is_asked]):
                    found["kinds"].append(keys | {"kind": kind, "count": len(own)} | _scores(own))
        return found | {"comparisons": list(_comparisons(counts))}

    def by_label(self, pairs: pd.DataFrame, predictions: pd.DataFrame) -> list[Record]:
        """For each label that occurs. The mean of their F1 is the macro F1."""
        said = self._labels(predictions) * self._is_among(pairs)
        by_document = self._by_document(self._gold * len(LABEL_SETS) + said)
        rows = []
        for label, of_outcome in zip(Label, BY_LABEL, strict=True):
            counts = by_document @ of_outcome
            right, both = map(int, counts.sum(axis=0))
            if not both:
                continue
            has_label = np.array([label in labels for labels in LABEL_SETS])
            predicted, gold = int(has_label[said].sum()), int(has_label[self._gold].sum())
            low, high = interval(counts, f1)
            rows.append(
                {
                    "label": label,
                    "precision": right / max(1, predicted),
                    "recall": right / max(1, gold),
                    "f1": 2 * right / both,
                    "f1_low": low,
                    "f1_high": high,
                    "gold": gold,
                    "predicted": predicted,
                }
            )
        return rows

    def _is_among(self, pairs: pd.DataFrame) -> NDArray[np.bool_]:
        return self._index.isin(pd.MultiIndex.from_frame(pairs[PAIR]))

    def _labels(self, table: pd.DataFrame) -> Numbers:
        places = self._index.get_indexer(pd.MultiIndex.from_frame(table[PAIR]))
        labels = np.zeros(len(self._gold), dtype=np.int64)
        labels[places[places >= 0]] = COARSE[masks_of(table)][places >= 0]
        return labels

    def _by_document(self, outcomes: Numbers) -> Array:
        cells, shape = self._documents * len(OUTCOMES) + outcomes, (self._count, len(OUTCOMES))
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def _measures(outcomes: Array) -> dict[str, Array]:
    """The counts behind each score. The macro F1 is over the labels that occur."""
    labels = [counts for each in BY_LABEL if (counts := outcomes @ each).any()]
    macro = np.hstack(labels or [outcomes @ TRIPLES])
    return {"f1": outcomes @ TRIPLES, "macro_f1": macro, "strict_f1": outcomes @ STRICT}


def _intervals(by_document: Array) -> Record:
    return {
        f"{name}_{end}": value
        for name, counts in _measures(by_document).items()
        for end, value in zip(("low", "high"), interval(counts, f1), strict=True)
    }


def _scores(outcomes: Numbers) -> Record:
    totals = np.bincount(outcomes, minlength=len(OUTCOMES))[None].astype(float)
    return {name: float(f1(counts)[0]) for name, counts in _measures(totals).items()}


def _confusion(outcomes: Numbers) -> Iterator[Record]:
    def name(labels: frozenset[Label], nothing: str, many: str) -> str:
        return str(*labels) if len(labels) == 1 else many if labels else nothing

    rows: dict[str, Record] = {}
    for (gold, said), count in zip(OUTCOMES, np.bincount(outcomes).tolist(), strict=False):
        if count:
            row = rows.setdefault(name(gold, "vague", "conflicting"), dict.fromkeys(SAID, 0))
            row[name(said, "none", "several")] += count
    order = [*Label, "conflicting", "vague"]
    return ({"gold": gold} | rows[gold] for gold in order if gold in rows)


def _comparisons(counts: dict[tuple[str, str], Array]) -> Iterator[Record]:
    """Three families: all systems with each other, each variant with its system's answers, and
    each transitive variant with its control, which only picks one relation a pair.
    """
    names = list(counts)
    raw = {system: place for place, (system, variant) in enumerate(names) if variant == "raw"}
    families = {
        "systems": list(combinations(raw.values(), 2)),
        "variants": [(n, raw[system]) for n, (system, _) in enumerate(names) if n != raw[system]],
        "transitivity": [
            (place, names.index((system, control)))
            for place, (system, variant) in enumerate(names)
            if variant in ENFORCED
            for control in [ENFORCED[variant].control]
            if control != variant and (system, control) in counts
        ],
    }
    columns = partial(zip, ("system", "variant", "other", "other_variant"))
    for family, compared in families.items():
        for (one, other), row in zip(
            compared, compare([*counts.values()], compared, f1), strict=True
        ):
            yield {"family": family} | dict(columns([*names[one], *names[other]])) | row


def _kinds(gold: pd.DataFrame, documents: Sequence[Document], language: str) -> dict[str, Any]:
    """Which gold pairs are of each kind. Sentences need the text."""
    facts = {}
    for document in documents:
        numbers = sentence_numbers(document, language)
        for mention in document.mentions:
            sentence = numbers[mention.id] if document.text else np.nan
            facts[document.id, mention.id] = mention.kind == "time", sentence
    first, second = (
        np.array([facts[key] for key in zip(gold["document"], gold[end], strict=True)], dtype=float)
        for end in ("source", "target")
    )
    times, apart = (first + second)[:, 0], np.abs(first - second)[:, 1]
    members = times == 0, times == 1, times == 2, apart == 0, apart > 0
    return dict(zip(KINDS, members, strict=True))
