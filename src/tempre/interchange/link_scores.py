"""A file's column `score`: which of a pair's rows is its answer, and what enforcement weighs."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tempre.core.documents import Link
from tempre.core.relations import Reading, Relation, meanings
from tempre.errors import TempreError
from tempre.interchange.prediction_rows import LARGEST_SCORE, PredictionRow, read_score

PairKey = tuple[str, str]


class LinkScores:
    """Collects one document's rows that have a score, by pair."""

    def __init__(self) -> None:
        self._rows: dict[PairKey, list[tuple[Link, PredictionRow]]] = defaultdict(list)

    def add(self, link: Link, row: PredictionRow) -> None:
        """Store a row that has a score, with the link that it predicts."""
        self._rows[_pair_key(link.source, link.target)].append((link, row))

    def rows_of(self, link: Link) -> list[PredictionRow]:
        """Return all stored rows about the same two mentions as the link."""
        return [row for _, row in self._rows.get(_pair_key(link.source, link.target), ())]

    def likeliest(self, links: Sequence[Link]) -> list[Link]:
        """Return the links without those that another of the same pair outscores.

        Relations that tie all stay, so the order of the rows decides nothing. A pair whose scores
        are all 0 has no relation. Only the order of the scores matters, so they may be logits.
        """
        scored_links = {link for rows in self._rows.values() for link, _ in rows}
        for link in links:
            if link.relation and link not in scored_links and (rows := self.rows_of(link)):
                raise TempreError(
                    f"{rows[0].place}: another relation of this pair has no score; "
                    "give a score for all of them or for none"
                )
        outscored: set[Link] = set()
        without_answer = []
        for own in (each for each in self._rows.values() if len(each) > 1):
            scored = [(read_score(row, least=-LARGEST_SCORE), link) for link, row in own]
            scores = {score for score, _ in scored}
            best = {link for score, link in scored if score == max(scores) and scores != {0}}
            outscored |= {link for link, _ in own} - best
            if not best:
                without_answer.append(own[0][0]._replace(relation=None))
        return [link for link in links if link not in outscored] + without_answer

    def of(self, source: str, target: str) -> dict[Relation | None, float]:
        """Return a pair's score for each relation from source to target, or {} if it has none."""
        given: dict[Reading | None, float] = {}
        for (first, _, reading), row in self._rows.get(_pair_key(source, target), ()):
            reading = reading if first == source else reading and reading.inverse
            given[reading] = max(read_score(row), given.get(reading, 0))
        return spread_scores(given) if given else {}


def _pair_key(source: str, target: str) -> PairKey:
    """Return a key that is the same for both directions of a pair."""
    return (source, target) if source < target else (target, source)


def spread_scores(given: Mapping[Reading | None, float]) -> dict[Relation | None, float]:
    """Return a score for each relation and for vague, which is None.

    What is left out scores 0. An `overlap` speaks for those of its three relations that are given
    too, or else for all three. A pair's only row is its answer even with a score of 0. Any other
    pair without a score is vague for certain.
    """
    scores: dict[Relation | None, float] = dict.fromkeys([*Relation, None], 0.0)
    least = sys.float_info.min if len(given) == 1 else 0
    for reading, score in given.items():
        meant: list[Relation | None] = [*meanings(reading)] if reading else [None]
        for choice in [each for each in meant if each in given] or meant:
            scores[choice] = max(scores[choice], score, least)
    return scores if any(scores.values()) else scores | {None: 1.0}
