"""A corpus as what anyone's predictions are scored against, with the report's own code."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.config import Dataset
from tempre.config.reserved_names import DISTANCE, FIXED_BASELINES
from tempre.core.documents import scheme_of_corpus
from tempre.core.relations import spell
from tempre.core.tables import find_pairs
from tempre.corpora import read_corpus, require_links
from tempre.enforce import Enforced
from tempre.evaluation import Scorer
from tempre.evaluation.analysis import SAID, Analysis, Record
from tempre.evaluation.awareness import StatedLinks
from tempre.evaluation.baselines import (
    OTHER_SCORED_NOTES,
    DistanceBaseline,
    learn_baseline,
    predict_baseline,
)
from tempre.interchange.imported_systems import count_predicted, onto
from tempre.interchange.mention_matching import Matching
from tempre.interchange.prediction_files import Notify, read_predictions
from tempre.interchange.prediction_rows import Records, from_records
from tempre.pairs.gold import has_vague
from tempre.pairs.sets import PairSets


@dataclass(frozen=True)
class Figures:
    """One system's scores, consistency and intervals, under the names of the report's columns."""

    scores: Record
    consistency: Record
    intervals: Record


@dataclass(frozen=True)
class Scored:
    """Everything that `tempre score` reports about one set of predictions."""

    figures: Figures
    by_label: dict[str, Record]
    confusion: dict[str, dict[str, int]]
    """For each gold label, how often each label was predicted."""
    unmatched: dict[str, int]
    baselines: dict[str, Figures]
    distance_from: str
    """The notes in which the baseline `distance` counted its labels."""
    pair_set: str | None
    """The pair set that was scored, or None if the predictions keep to no set."""
    predicted: int
    """The number of pairs that have a predicted relation."""
    outside_gold: int
    """The number of those that gold does not link, which precision, recall and F1 leave out."""
    covers: str | None
    """The notes that the predictions name, as in `10 of 14 notes`, unless they name all."""
    shared_notes: list[Record]
    """The F1 of the predictions and of each baseline on those notes alone."""
    outside: int
    """The number of pairs that have a predicted relation and are not in the set."""
    absent: int
    """The number of pairs that the baselines answer, and that the predictions do not name."""
    gold_pairs: int
    documents: int
    """The number of documents with a gold pair, which are the units of the statistics."""
    table: pd.DataFrame
    """The pairs that count, with their predicted `relations`."""


class Reference:
    """A gold corpus, read once, against which any predictions are matched and scored.

    The dataset's other paths start at `base`.
    """

    def __init__(self, dataset: Dataset, path: Path, base: Path, notify: Notify) -> None:
        self.dataset = dataset
        self._path = path
        self._base = base
        self.corpus = read_corpus(dataset, path, base)
        self.documents = self.corpus.documents
        self.scheme = scheme_of_corpus(self.documents)
        self.has_vague = has_vague(self.documents, dataset.format)
        self.sets = PairSets(self.corpus, dataset, base)
        self._prepared: dict[tuple[str | None, bool], tuple[Scorer, dict[str, Figures]]] = {}
        for warning in self.corpus.loss_warnings():
            notify(warning)

    def match(self, predictions: Path | Records | Enforced, name: str, notify: Notify) -> Matching:
        """Match the rows of any predictions to the corpus's notes and mentions.

        `name` stands in messages for predictions that come from no file.
        """
        require_links(self.documents, str(self._path))
        if isinstance(predictions, Path):
            return self.match_file(predictions, notify)
        dataset = self.dataset
        if isinstance(predictions, Enforced):  # Its names are tempre's, whatever a lab's mean.
            predictions = predictions.pairs
            dataset = dataset.model_copy(update={"link_types": {}})
        matching = Matching(self.documents, dataset)
        for row in from_records(predictions, name, notify):
            matching.add_row(row)
        matching.conclude(name, notify)
        return matching

    def match_file(self, path: Path, notify: Notify) -> Matching:
        """Read a file of predictions, and match its rows to the corpus's notes and mentions."""
        return read_predictions(path, self.documents, self.dataset, notify, self._base)

    def pair_set(self, given: str | None) -> str | None:
        """Return the pair set to score, which is the `given` one, or else the dataset's first if
        named.
        """
        is_chosen = given is not None or "pairs" in self.dataset.model_fields_set
        return self.sets.name(given) if is_chosen else None

    def score(self, matching: Matching, pair_set: str | None, notify: Notify) -> Scored:
        """Score matched predictions, beside the baselines on the same pairs.

        Without a `pair_set`, the official scores also count pairs that gold does not link.
        """
        gold = self.sets.gold
        asked = self.sets.table(pair_set or "gold", notify)
        table, counts = self._scored_pairs(matching, asked, keeps_to_them=bool(pair_set))
        gold_file, system_file = (None, None) if pair_set else self._as_stated(matching)
        covers = matching.coverage(asked)
        # Gold's side of temporal awareness depends on this, and so do the baselines' scores.
        conditions = pair_set, gold_file is not None and gold_file.as_written is not None
        if conditions not in self._prepared:
            scorer = Scorer(gold, gold_file)
            self._prepared[conditions] = scorer, self._baselines(scorer, asked)
        scorer, baselines = self._prepared[conditions]

        evaluated = scorer.evaluate(table, table, system_file)
        analysed = self._analysis.of(asked, [("", "raw", table)])
        by_label = {}
        for row in analysed["labels"]:
            del row["system"], row["variant"]
            by_label[self._spell(row.pop("label"))] = row
        return Scored(
            figures=_figures(evaluated, analysed),
            by_label=by_label,
            confusion=self._confusion(analysed["confusion"]),
            unmatched=matching.faults,
            baselines=baselines,
            distance_from=self._distance.learned_from or OTHER_SCORED_NOTES,
            pair_set=pair_set,
            covers=covers,
            shared_notes=self._against_baselines(table, asked) if covers else [],
            **counts,
            gold_pairs=len(gold),
            documents=gold["document"].nunique(),
            table=table,
        )

    def test(self, first: Scored, second: Scored) -> Record:
        """Return the first's F1 less the second's as `difference`, and the paired test's `p`.

        If either lacks some notes, `shared_notes` has the same for the notes that both have.
        """
        both = [("first", "raw", first.table), ("second", "raw", second.table)]
        asked = self.sets.table(first.pair_set or "gold", lambda message: None)
        analysed = self._analysis.of(asked, both)
        (found,), shared = analysed["comparisons"], {}
        for row in analysed["shared_notes"]:
            scores = {row["system"]: row["f1"], row["other"]: row["other_f1"]}
            difference = {"difference": scores["first"] - scores["second"], "p": row["p"]}
            shared["shared_notes"] = {"documents": row["documents"], **scores, **difference}
        return {"difference": found["difference"], "p": found["p"], **shared}

    def _scored_pairs(
        self, matching: Matching, asked: pd.DataFrame, keeps_to_them: bool
    ) -> tuple[pd.DataFrame, dict[str, int]]:
        """Return the `table` of `Scored`, and its counts of predicted and absent pairs."""
        gold, said = self.sets.gold, matching.table()
        beyond_gold = said[~_is_among(said, gold)]
        table = onto(asked if keeps_to_them else pd.concat([gold, beyond_gold]), said)
        table = matching.keep_covered(table, "the predictions")
        return table, {
            "predicted": count_predicted(said),
            "outside_gold": count_predicted(beyond_gold),
            "outside": count_predicted(said) - count_predicted(table),
            "absent": int((~_is_among(asked, said)).sum()),
        }

    @cached_property
    def _analysis(self) -> Analysis:
        return Analysis(self.sets.gold, self.documents, self.dataset.language)

    @cached_property
    def _distance(self) -> DistanceBaseline:
        return learn_baseline(self.dataset, self._path, self.documents, self._base)

    def _baseline_tables(self, asked: pd.DataFrame) -> dict[str, pd.DataFrame]:
        tables = {name: predict_baseline(name, self.sets.gold, asked) for name in FIXED_BASELINES}
        return tables | {DISTANCE: self._distance.predict(self.documents, asked)}

    def _against_baselines(self, table: pd.DataFrame, asked: pd.DataFrame) -> list[Record]:
        """Compare predictions that lack some notes with each baseline, on the notes they cover."""
        tables = {"": table} | self._baseline_tables(asked)
        systems = [(name, "raw", own) for name, own in tables.items()]
        return self._analysis.of(asked, systems)["shared_notes"]

    def _baselines(self, scorer: Scorer, asked: pd.DataFrame) -> dict[str, Figures]:
        """Score each baseline on the asked pairs."""
        baselines = {}
        for name, table in self._baseline_tables(asked).items():
            analysed = self._analysis.of(asked, [(name, "raw", table)])
            baselines[name] = _figures(scorer.evaluate(table, asked), analysed)
        return baselines

    def _as_stated(self, matching: Matching) -> tuple[StatedLinks, StatedLinks]:
        """Return gold's links and the system's, each in the order of its files."""
        gold = StatedLinks(self.documents)
        system = StatedLinks(matching.documents(), by_overlap=matching.by_overlap)
        if self.corpus.tlinks and matching.tlinks:
            gold = gold._replace(as_written=self.corpus.tlinks)
            system = system._replace(as_written=matching.tlinks)
        return gold, system

    def _confusion(self, rows: list[Record]) -> dict[str, dict[str, int]]:
        """Return the confusion matrix by gold and predicted label, as the scheme spells them."""
        confusion = {}
        for row in rows:
            confusion[self._spell(row["gold"])] = {self._spell(said): row[said] for said in SAID}
        return confusion

    def _spell(self, label: str) -> str:
        return spell(label, self.scheme)


def _figures(evaluated: Record, analysed: dict[str, list[Record]]) -> Figures:
    """Collect one system's scores, consistency and intervals."""
    (row,) = analysed["intervals"]
    intervals = {name: value for name, value in row.items() if name.endswith(("_low", "_high"))}
    return Figures(evaluated["scores"], evaluated["consistency"], intervals)


def _is_among(pairs: pd.DataFrame, others: pd.DataFrame) -> NDArray[np.bool_]:
    """Tell for each pair whether it is among the `others`, in either direction."""
    turned = others.rename(columns={"source": "target", "target": "source"})
    return (find_pairs(pairs, others) >= 0) | (find_pairs(pairs, turned) >= 0)
