"""Finding the CONTAINS links of whole notes: the table of links, the baseline and the scores."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tempre.core.documents import Document, Mention, Pair, spell_spans
from tempre.core.relations import Relation
from tempre.core.sentences import sentence_numbers
from tempre.core.tables import PAIR, PROBABILITIES, SPANS
from tempre.evaluation.containment_score import ContainmentScorer, verdicts
from tempre.evaluation.f1 import closure_measures
from tempre.evaluation.scores import upper_edges
from tempre.pairs.gold import contains_links

COLUMNS = [*PAIR, "relations", PROBABILITIES[Relation.INCLUDES], *SPANS, "distance"]
BINS = 5


class ContainsLink(NamedTuple):
    """A CONTAINS link that a system found, or that gold has."""

    document: str
    container: Mention
    item: Mention
    probability: float | None = None


def link_table(links: Iterable[ContainsLink]) -> pd.DataFrame:
    """Put CONTAINS links into a table of predictions, in which the source includes the target."""
    rows = [
        (
            *(document, container.id, item.id, [Relation.INCLUDES.value], probability),
            *(spell_spans(container), spell_spans(item), Pair(container, item).distance),
        )
        for document, container, item, probability in links
    ]
    return pd.DataFrame(rows, columns=COLUMNS).sort_values(PAIR, ignore_index=True)


def nearest_time(document: Document, language: str) -> Iterator[ContainsLink]:
    """Yield the baseline's links, which put each event into the nearest time of its sentence.

    In a tie, the earlier time is the container.
    """
    numbers = sentence_numbers(document, language)
    for _, group in groupby(document.mentions, lambda mention: numbers[mention.id]):
        mentions = list(group)
        times = [mention for mention in mentions if mention.kind == "time"]
        if not times:
            continue
        for event in mentions:
            if event.kind == "event":
                after = bisect_right(times, event)
                beside = times[max(0, after - 1) : after + 1]
                nearest = min(beside, key=lambda time: Pair(time, event).distance)
                yield ContainsLink(document.id, nearest, event)


def score_nearest_time(documents: Sequence[Document], language: str) -> list[dict[str, Any]]:
    """Return a list with the baseline's scores, which is empty without text or CONTAINS links."""
    if any(document.lacks_text for document in documents):
        return []
    scorer = LinkScorer(documents)
    if not scorer:
        return []
    links = (link for document in documents for link in nearest_time(document, language))
    return [scorer.evaluate(link_table(links))]


class LinkScorer:
    """Scores CONTAINS links against all gold links of the notes, also those that no chunk holds."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.gold = link_table(
            ContainsLink(document.id, container, item)
            for document in documents
            for container, item in contains_links(document)
        )
        self._official = ContainmentScorer(self.gold)

    def __bool__(self) -> bool:
        """Tell whether gold has any CONTAINS link to score against."""
        return bool(self._official)

    def scores(self, links: pd.DataFrame) -> dict[str, float]:
        """Return the official precision, recall and F1 of these links."""
        return closure_measures(self._official.counts(links))

    def evaluate(self, links: pd.DataFrame) -> dict[str, Any]:
        """Return the scores of these links in all, by distance, and as each document's counts."""
        counts = dict(self._official.by_document(links))
        scores = closure_measures(counts.values())
        return {
            "scores": scores,
            "links": len(links),
            "distance": self._bins(links),
            "counts": counts,
        }

    def _bins(self, links: pd.DataFrame) -> list[dict[str, float]]:
        """Score the links in bins of about equal size, by the distance between their mentions.

        Closure is over the whole note, and each link is then counted at its own distance.
        """
        gold, said = verdicts(self.gold, links), verdicts(links, self.gold)
        edges = upper_edges(gold["distance"].to_numpy(), BINS)
        rows = []
        for number, high in enumerate(edges):
            low = edges[number - 1] + 1 if number else 0
            top = np.inf if high == edges[-1] else high
            found = gold["follows"][gold["distance"].between(low, top)]
            right = said["follows"][said["distance"].between(low, top)]
            counts = int(right.sum()), len(right), int(found.sum()), len(found)
            place = {"bin": number + 1, "min_distance": int(low), "max_distance": int(high)}
            rows.append(place | {"count": len(found)} | closure_measures([counts]))
        return rows
