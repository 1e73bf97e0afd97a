"""The Python interface, whose names `tempre` itself exports. See `docs/python.md`."""

from tempre.api.corpus import Corpus, read_corpus
from tempre.api.enforcement import make_consistent
from tempre.api.scoring import Comparison, Scores, compare, score

__all__ = ["Comparison", "Corpus", "Scores", "compare", "make_consistent", "read_corpus", "score"]
