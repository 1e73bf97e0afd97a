"""The challenges' own scores, each where gold allows it."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from tempre.core.documents import Document, TimemlLink
from tempre.core.tables import scheme_of
from tempre.evaluation.awareness import AwarenessScorer, StatedLinks, Tlinks, tlinks_of
from tempre.evaluation.containment_score import ContainmentScorer
from tempre.evaluation.f1 import closure_measures

MOST_MENTIONS = 5_000
"""The most linked mentions in a document. With that many, contradictions can take minutes."""

log = logging.getLogger(__name__)


class OfficialScorer:
    """Computes temporal awareness and the CONTAINS score against one gold table.

    Unless a file states them, gold's pairs keep their order, and a system's go nearest first.
    """

    def __init__(
        self, gold: pd.DataFrame, has_five: bool, stated: StatedLinks | None = None
    ) -> None:
        is_timeml = stated is not None and stated.as_written is not None
        self._names = {False: "awareness"}
        if has_five or (is_timeml and scheme_of(gold) == "intervals"):
            self._names[True] = "five_awareness"
        as_annotated = partial(tlinks_of, gold, order="order")
        self._gold = tlinks = self._tlinks(stated.tlinks if stated else as_annotated)
        self._awareness = {name: AwarenessScorer(links) for name, links in tlinks.items()}
        self._containment = ContainmentScorer(gold)

    def scores(
        self, predictions: pd.DataFrame, stated: StatedLinks | None = None
    ) -> dict[str, float]:
        """Return each official score that gold allows.

        `predictions` also has the columns of a pair table.
        """
        nearest_first = partial(tlinks_of, predictions, order="distance", by_ids=True)
        tlinks = self._tlinks(stated.tlinks if stated else nearest_first)
        if not (self._awareness and tlinks):
            log.warning(
                "No official scores are given, because a document links over %d mentions",
                MOST_MENTIONS,
            )
            return {}
        counts = {name: self._awareness[name].counts(links) for name, links in tlinks.items()}
        if stated and stated.by_overlap and (matched := self._matched(stated.by_overlap)):
            counts["matched_awareness"] = matched.counts(tlinks["awareness"])
        if self._containment:
            counts["contains"] = self._containment.counts(predictions)
        scores = {}
        for name, by_document in counts.items():
            for part, value in closure_measures(by_document).items():
                scores[f"{name}_{part}"] = value
        return scores

    def _matched(self, found: Sequence[Document]) -> AwarenessScorer | None:
        """Return awareness on the gold links whose mentions a system found, unless that is all.

        Copies of i2b2's scorer differ in whether they drop the other gold links.
        """
        gold = self._gold["awareness"]
        ids = {note.id: {mention.id for mention in note.mentions} for note in found}
        kept = {
            name: [link for link in links if ids.get(name, set()).issuperset(link[:2])]
            for name, links in gold.items()
        }
        return None if kept == gold else AwarenessScorer(kept)

    def _tlinks(self, make: Callable[[bool], Tlinks]) -> dict[str, Tlinks]:
        """Return the links for each kind of awareness, or nothing if a document is too large."""
        tlinks = {name: make(fine) for fine, name in self._names.items()}
        for by_document in tlinks.values():
            if any(map(_is_too_large, by_document.values())):
                return {}
        return tlinks


def _is_too_large(links: Sequence[TimemlLink]) -> bool:
    if 2 * len(links) <= MOST_MENTIONS:
        return False
    return len({link[0] for link in links} | {link[1] for link in links}) > MOST_MENTIONS
