"""Enforcement of a system's prediction table, once for each seed. Gold labels play no part."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from math import isnan

import numpy as np
import pandas as pd

from tempre.config import Enforcement
from tempre.core.relations import READINGS, VAGUE, Relation, Scheme
from tempre.core.tables import P_VAGUE, PAIR, PROBABILITIES, map_lists
from tempre.core.variants import Method, Variant, Weights
from tempre.enforce.debias import debias
from tempre.enforce.documents import Enforced, enforce_with_each
from tempre.enforce.graph import Pairs, Scores, score_answers

log = logging.getLogger(__name__)


def enforce_system(
    predictions: pd.DataFrame,
    variant: Variant,
    settings: Enforcement,
    scheme: Scheme = "intervals",
    may_tie: bool = False,
    has_vague: bool = False,
) -> dict[str, pd.DataFrame]:
    """Enforce a system's predictions with each seed, and return the variant's three tables.

    The new predictions hold the first seed's labelling, beside the system's own answers.
    """
    method, weights = variant.method, variant.weights
    (tables,) = enforce_variants(
        predictions, [method], weights, settings, scheme, may_tie, has_vague
    )
    return tables


def enforce_variants(
    predictions: pd.DataFrame,
    methods: Sequence[Method],
    weights: Weights,
    settings: Enforcement,
    scheme: Scheme,
    may_tie: bool,
    has_vague: bool,
) -> list[dict[str, pd.DataFrame]]:
    """Return the tables of `enforce_system` for each of the methods, which share their work."""
    if weights == "debiased":
        predictions = debias(predictions, scheme)
    by_answers = weights == "answers"
    scores = _of_answers(predictions, settings) if by_answers else of_probabilities(predictions)
    documents = by_document(predictions, scores)
    seeds = []
    # Unlike a vote's shares or a file's scores, probabilities hardly ever tie.
    for seed in range(settings.seeds if by_answers or may_tie else 1):
        seeds.append(enforce_with_each(documents, methods, settings, seed, scheme, has_vague))
        for method, enforced in seeds[-1].items():
            log.info("Seed %d, %s: %s", seed, method, enforced.summary())
    return [_tables(predictions, [each[method] for each in seeds]) for method in methods]


def _tables(predictions: pd.DataFrame, seeds: Sequence[Enforced]) -> dict[str, pd.DataFrame]:
    """Return the enforced predictions, all seeds' labellings, and the records of their solving."""
    lists = {name: [] if name == VAGUE else [name] for name in [*map(str, Relation), VAGUE]}
    labellings = []
    for enforced in seeds:
        relations = np.fromiter(map(lists.__getitem__, enforced.pairs["relation"].tolist()), object)
        labellings.append(enforced.pairs.drop(columns="relation").assign(relations=relations))
    first = predictions.drop(columns="relations").merge(labellings[0], on=PAIR)
    columns = list(dict.fromkeys([*predictions, *first]))
    return {
        "predictions": first[columns],
        "labellings": _with_seeds(labellings),
        "solves": _with_seeds([enforced.solves for enforced in seeds]),
    }


def knows_vague(answers: pd.DataFrame) -> bool:
    """Tell from a classifier's answers whether the corpus that it learned from has vague."""
    return bool((answers[P_VAGUE] > 0).any())


def by_document(table: pd.DataFrame, scores: Iterable[Scores]) -> dict[str, Pairs]:
    """Group the scores of a table's rows by document and pair."""
    documents: dict[str, dict[tuple[str, str], Scores]] = defaultdict(dict)
    for (document, source, target), of_pair in zip(table[PAIR].to_numpy(), scores, strict=True):
        documents[document][source, target] = of_pair
    return dict(documents)


def _of_answers(predictions: pd.DataFrame, settings: Enforcement) -> list[Scores]:
    """Return the paper's scores for each row's predicted relations."""
    scores = cache(lambda said: score_answers(map(READINGS.get, said), settings))
    return [*map_lists(scores, predictions["relations"])]


def of_probabilities(predictions: pd.DataFrame) -> list[Scores]:
    """Return each row's probabilities as the scores that enforcement weighs.

    Where a probability is unknown, as when a server gave only text, the answer is certain.
    """
    rows = predictions[[*PROBABILITIES.values(), P_VAGUE]].astype(float).to_numpy().tolist()

    def scores(probabilities: list[float], certain: Scores) -> Scores:
        return {
            choice: certain[choice] if isnan(probability) else probability
            for choice, probability in zip([*Relation, None], probabilities, strict=True)
        }

    answers = _of_answers(predictions, Enforcement(predicted_score=1, other_score=0))
    return [scores(row, certain) for row, certain in zip(rows, answers, strict=True)]


def _with_seeds(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack one table for each seed, with a column that numbers the seeds."""
    return pd.concat([table.assign(seed=seed) for seed, table in enumerate(tables)])
