"""The Python interface, whose names `tempre` itself exports. See `docs/python.md`."""

from tempre.api.consistent_predictions import make_consistent
from tempre.api.corpus_frames import Corpus, read_corpus
from tempre.api.score_objects import Comparison, Scores
from tempre.api.scoring_functions import compare, score

__all__ = ["Comparison", "Corpus", "Scores", "compare", "make_consistent", "read_corpus", "score"]
