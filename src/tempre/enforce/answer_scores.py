"""The scores that enforcement gives to answers that come without probabilities."""

from collections.abc import Iterable

from tempre.config import Enforcement
from tempre.core.relations import Reading
from tempre.enforce.document_graph import Scores
from tempre.interchange.link_scores import spread_scores


def score_answers(said: Iterable[Reading | None], settings: Enforcement) -> Scores:
    """Give each predicted relation the paper's high score, and every other its low one.

    To predict no relation is to predict vague.
    """
    spread = spread_scores(dict.fromkeys(filter(None, said), 1.0))
    high, low = settings.predicted_score, settings.other_score
    return {choice: high if is_predicted else low for choice, is_predicted in spread.items()}
