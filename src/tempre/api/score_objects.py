"""What `score` and `compare` return. Both read well when printed or shown in a notebook."""

from collections.abc import Mapping

import pandas as pd

from tempre.evaluation import score_text
from tempre.evaluation.analysis import Record
from tempre.evaluation.reference_corpus import Scored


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
