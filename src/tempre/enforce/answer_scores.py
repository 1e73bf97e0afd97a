"""The scores that enforcement gives to answers that come without probabilities."""

from collections.abc import Iterable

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
