"""Scoring predictions against a corpus, and comparing two systems."""

from tempre.api.corpus_frames import Corpus, reference_of
from tempre.api.prediction_inputs import Predictions, as_path
from tempre.api.score_objects import Comparison, Scores
from tempre.util.notices import as_warnings


def score(predictions: Predictions, corpus: Corpus, *, pairs: str | None = None) -> Scores:
    """Score predictions beside the baselines, as `tempre score` and the report do.

    `predictions` is a DataFrame or dicts with `document`, `source`, `target` and `relation`, the
    path of any file that `tempre score` takes, or what `make_consistent` returns. `pairs` keeps
    them and the baselines to the set `gold`, `candidates` or `listed`, and defaults to the set that
    `read_corpus` was given. Precision, recall and F1 count only the gold pairs. Without a set, the
    official scores and consistency count all predictions.

    Predictions that do not fit the corpus give a warning, and are counted in the result.
    """
    reference = reference_of(corpus)
    pair_set = reference.pair_set(pairs)
    with as_warnings() as notify:
        matching = reference.match(as_path(predictions), "predictions", notify)
        return Scores(reference.score(matching, pair_set, notify))


def compare(
    first: Predictions, second: Predictions, corpus: Corpus, *, pairs: str | None = None
) -> Comparison:
    """Test whether two systems differ in F1, with the report's paired test over the documents.

    The arguments are those of `score`.
    """
    reference = reference_of(corpus)
    pair_set = reference.pair_set(pairs)
    with as_warnings() as notify:
        scored = []
        for name, predictions in (("first", first), ("second", second)):
            matching = reference.match(as_path(predictions), name, notify)
            scored.append(reference.score(matching, pair_set, notify))
        return Comparison(scored[0], scored[1], reference.test(scored[0], scored[1]))
