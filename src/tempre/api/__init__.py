"""The Python interface, whose names `tempre` itself exports. See `docs/python.md`."""

from tempre.api.consistency import make_consistent
from tempre.api.corpus import Corpus, read_corpus
from tempre.api.results import Comparison, Scores
from tempre.api.scoring import compare, score

__all__ = ["Comparison", "Corpus", "Scores", "compare", "make_consistent", "read_corpus", "score"]
