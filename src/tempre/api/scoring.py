"""`score` and `compare`, whose results read well when printed or shown in a notebook."""

from collections.abc import Mapping

import pandas as pd

from tempre.api.corpus import Corpus, Predictions, as_path, reference_of
from tempre.evaluation import score_text
from tempre.evaluation.analysis import Record
from tempre.evaluation.reference_corpus import Scored
from tempre.util.notices import as_warnings


class Scores:
    """The scores of one system. They are fractions, and have the names of the report's columns."""

    precision: float
    recall: float
    f1: float
    macro_f1: float
    strict_f1: float
    f1_interval: tuple[float, float] | None
    """The 95% interval, from how the documents differ. With fewer than 6 of them there is none."""
    by_label: pd.DataFrame
    """A row for each label: precision, recall, F1 with its interval, and the counts."""
    confusion: pd.DataFrame
    """A row for each gold label, and a column for each predicted one, `several` and `none`."""
    consistency: dict[str, float | None]
    """Uniqueness, transitivity, which is None without a triangle, and the other measures."""
    table: pd.DataFrame
    """Every score, interval and measure of consistency: of `predictions`, and of each baseline."""
    unmatched: dict[str, int]
    """What did not fit the corpus, and how often."""
    predicted: int
    """The number of pairs that have a predicted relation."""
    outside_gold: int
    """The number of predicted pairs that gold does not link. Precision, recall and F1 omit them."""
    covers: str | None
    """A text such as `10 of 14 notes` if the predictions lack notes, which count against recall."""

    def __init__(self, scored: Scored) -> None:
        self._scored = scored
        scores, intervals = scored.figures.scores, scored.figures.intervals
        self.precision, self.recall, self.f1 = scores["precision"], scores["recall"], scores["f1"]
        self.macro_f1, self.strict_f1 = scores["macro_f1"], scores["strict_f1"]
        low, high = intervals["f1_low"], intervals["f1_high"]
        self.f1_interval = None if low is None else (low, high)
        self.by_label = _frame(scored.by_label, "label")
        self.confusion = _frame(scored.confusion, "gold").rename_axis(columns="predicted")
        self.consistency = dict(scored.figures.consistency)
        systems = {"predictions": scored.figures} | scored.baselines
        rows = {name: own.scores | own.intervals | own.consistency for name, own in systems.items()}
        self.table = _frame(rows, "system")
        self.unmatched = dict(scored.unmatched)
        self.predicted, self.outside_gold = scored.predicted, scored.outside_gold
        self.covers = scored.covers

    def __repr__(self) -> str:
        overview = score_text.overview({"predictions": self._scored})
        return f"{overview}\n\n{score_text.details('predictions', self._scored)}"


class Comparison:
    """The scores of two systems on the same pairs, with a paired test of their F1."""

    first: Scores
    second: Scores
    difference: float
    """The first's F1 minus the second's."""
    p: float
    """The two-sided p-value, which is not corrected for other tests that you make."""
    shared_notes: dict[str, float] | None
    """The same test on the notes that both systems cover, if either lacks some.

    It has the number of those `documents`, the F1 of `first` and of `second` on them, their
    `difference` and its `p`.
    """

    def __init__(self, first: Scored, second: Scored, test: Record) -> None:
        self._systems, self._test = {"first": first, "second": second}, test
        self.first, self.second = Scores(first), Scores(second)
        self.difference, self.p = test["difference"], test["p"]
        self.shared_notes = test.get("shared_notes")

    def __repr__(self) -> str:
        documents = self._systems["first"].documents
        parts = [
            score_text.verdict(("first", "second"), self._test, documents),
            score_text.overview(self._systems),
            *(score_text.not_scored(name, scored) for name, scored in self._systems.items()),
        ]
        return "\n\n".join(filter(None, parts))


def _frame(rows: Mapping[str, Record], index: str) -> pd.DataFrame:
    """Turn named rows of scores into a numeric frame, in which None becomes NaN."""
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name=index))
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), float))


def score(predictions: Predictions, corpus: Corpus, *, pairs: str | None = None) -> Scores:
    """Score predictions beside the baselines, as `tempre score` and the report do.

    `predictions` is a DataFrame or dicts with `document`, `source`, `target` and `relation`, the
    path of any file that `tempre score` takes, or what `make_consistent` returns. `pairs` keeps
    them and the baselines to the set `gold`, `candidates` or `listed`, and defaults to the set that
    `read_corpus` was given. Precision, recall and F1 count only the gold pairs. Without a set, the
    official scores and consistency count all predictions.

    Predictions that do not fit the corpus give a warning, and are counted in the result.
    """
    reference = reference_of(corpus)
    pair_set = reference.pair_set(pairs)
    with as_warnings() as notify:
        matching = reference.match(as_path(predictions), "predictions", notify)
        return Scores(reference.score(matching, pair_set, notify))


def compare(
    first: Predictions, second: Predictions, corpus: Corpus, *, pairs: str | None = None
) -> Comparison:
    """Test whether two systems differ in F1, with the report's paired test over the documents.

    The arguments are those of `score`.
    """
    reference = reference_of(corpus)
    pair_set = reference.pair_set(pairs)
    with as_warnings() as notify:
        scored = []
        for name, predictions in (("first", first), ("second", second)):
            matching = reference.match(as_path(predictions), name, notify)
            scored.append(reference.score(matching, pair_set, notify))
        return Comparison(scored[0], scored[1], reference.test(scored[0], scored[1]))
