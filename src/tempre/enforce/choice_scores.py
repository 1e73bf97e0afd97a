"""The score that enforcement gives to each relation of a pair, and to vague, which is None."""

from collections.abc import Iterable, Mapping

from tempre.config import Enforcement
from tempre.core.relations import Reading, Relation, finest, meanings
from tempre.enforce.document_graph import Choice, Scores


def score_answers(said: Iterable[Reading | None], settings: Enforcement) -> Scores:
    """Return the paper's scores. To predict no relation is to predict vague.

    An `overlap` speaks for each of its three relations, unless one of them is predicted too.
    """
    predicted = {each for reading in finest(filter(None, said)) for each in meanings(reading)}
    chosen: Iterable[Choice] = predicted or [None]
    scores = dict.fromkeys([*Relation, None], settings.other_score)
    return scores | dict.fromkeys(chosen, settings.predicted_score)


def spread_scores(given: Mapping[Reading | None, float]) -> Scores:
    """Return a system's own scores, with 0 for what it left out and `overlap` for its three.

    A pair in which nothing has a score is vague for certain.
    """
    scores: dict[Choice, float] = dict.fromkeys([*Relation, None], 0.0)
    for reading, score in given.items():
        for choice in meanings(reading) if reading else [None]:
            scores[choice] = max(scores[choice], score)
    return scores if any(scores.values()) else scores | {None: 1.0}
