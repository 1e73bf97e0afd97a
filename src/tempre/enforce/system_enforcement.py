"""Enforcement of a system's prediction table, once for each seed. Gold labels play no part."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from math import isnan

import pandas as pd

from tempre.config import Enforcement
from tempre.core.relations import READINGS, VAGUE, Relation, Scheme
from tempre.core.tables import P_VAGUE, PAIR, PROBABILITIES
from tempre.core.variants import Variant
from tempre.enforce.answer_scores import score_answers
from tempre.enforce.debias import debias
from tempre.enforce.document_enforcement import enforce_documents
from tempre.enforce.document_graph import Pairs, Scores

log = logging.getLogger(__name__)


def enforce_system(
    predictions: pd.DataFrame,
    variant: Variant,
    settings: Enforcement,
    scheme: Scheme = "intervals",
    may_tie: bool = False,
    has_vague: bool = False,
) -> dict[str, pd.DataFrame]:
    """The new predictions hold the first seed's labelling, beside the system's own answers."""
    if variant.weights == "debiased":
        predictions = debias(predictions, scheme)
    by_answers = variant.weights == "answers"
    scores = _of_answers(predictions, settings) if by_answers else _of_probabilities(predictions)
    documents = by_document(predictions, scores)
    labellings = []
    solves = []
    # Unlike a vote's shares or a file's scores, probabilities hardly ever tie.
    for seed in range(settings.seeds if by_answers or may_tie else 1):
        enforced = enforce_documents(documents, variant.method, settings, seed, scheme, has_vague)
        log.info("Seed %d: %s", seed, enforced.summary())
        relations = enforced.pairs["relation"].map(lambda name: [] if name == VAGUE else [name])
        labellings.append(enforced.pairs.drop(columns="relation").assign(relations=relations))
        solves.append(enforced.solves)
    first = predictions.drop(columns="relations").merge(labellings[0], on=PAIR)
    columns = list(dict.fromkeys([*predictions, *first]))
    return {
        "predictions": first[columns],
        "labellings": _with_seeds(labellings),
        "solves": _with_seeds(solves),
    }


def knows_vague(answers: pd.DataFrame) -> bool:
    """Tell from a classifier's answers whether the corpus that it learned from has vague."""
    return bool((answers[P_VAGUE] > 0).any())


def by_document(table: pd.DataFrame, scores: Iterable[Scores]) -> dict[str, Pairs]:
    documents: dict[str, dict[tuple[str, str], Scores]] = defaultdict(dict)
    for (document, source, target), of_pair in zip(table[PAIR].to_numpy(), scores, strict=True):
        documents[document][source, target] = of_pair
    return dict(documents)


def _of_answers(predictions: pd.DataFrame, settings: Enforcement) -> list[Scores]:
    answers = predictions["relations"].map(frozenset)
    scores = {said: score_answers(map(READINGS.get, said), settings) for said in set(answers)}
    return [scores[said] for said in answers]


def _of_probabilities(predictions: pd.DataFrame) -> list[Scores]:
    """Where a probability is unknown, as when a server gave only text, the answer is certain."""
    rows = predictions[[*PROBABILITIES.values(), P_VAGUE]].astype(float).to_numpy().tolist()

    def scores(probabilities: list[float], certain: Scores) -> Scores:
        return {
            choice: certain[choice] if isnan(probability) else probability
            for choice, probability in zip([*Relation, None], probabilities, strict=True)
        }

    answers = _of_answers(predictions, Enforcement(predicted_score=1, other_score=0))
    return [scores(row, certain) for row, certain in zip(rows, answers, strict=True)]


def _with_seeds(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table.assign(seed=seed) for seed, table in enumerate(tables)])
