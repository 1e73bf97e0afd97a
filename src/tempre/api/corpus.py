"""A corpus as pandas frames, and the forms in which predictions for it are taken."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tempre.config import Dataset
from tempre.config.dataset import absolute
from tempre.core.relations import Scheme
from tempre.enforce import Enforced
from tempre.errors import TempreError
from tempre.evaluation.reference_corpus import Reference
from tempre.interchange.prediction_rows import Records
from tempre.pairs import with_implied_pair_set
from tempre.util.notices import as_warnings
from tempre.util.validation import validate

Predictions: TypeAlias = Records | Enforced | str | os.PathLike[str]


class Corpus:
    """The notes, mentions and gold pairs of a dataset, as `read_corpus` returns them.

    Every frame and dict that it returns is a new one, so changing it changes no score.
    """

    def __init__(self, reference: Reference) -> None:
        self._reference = reference

    @property
    def scheme(self) -> Scheme:
        """Return what the corpus's labels compare: `intervals` or `start-points`."""
        return self._reference.scheme

    @property
    def dropped(self) -> dict[str, int]:
        """Count the links, mentions and documents left out on reading, for each reason."""
        return dict(+self._reference.corpus.tally.dropped)

    def texts(self) -> dict[str, str]:
        """Return each note's text by its id. A text is empty if the corpus has only annotations."""
        return {document.id: document.text for document in self._reference.documents}

    def mentions(self) -> pd.DataFrame:
        """Return a frame with a row for each mention.

        The columns are `document`, `id`, `kind`, `start`, `end`, `words` and `sentence`. `start`
        and `end` index the note's text, and span the first part of a discontinuous mention.
        """
        return self._reference.sets.mentions.copy()

    def pairs(self, pairs: str | None = None) -> pd.DataFrame:
        """Return a row for each pair to label, in the set `gold`, `candidates` or `listed`.

        The default is the set that `read_corpus` was given, or else `gold`. The columns are
        `document`, `source`, `target`, `source_words`, `target_words`, `source_sentence`,
        `target_sentence`, `distance` in characters, and `gold`, which is missing for a pair that
        is not annotated. With a column `relation` added, the frame can be scored.
        """
        sets = self._reference.sets
        with as_warnings() as notify:
            return sets.described(sets.name(pairs), notify)

    def __repr__(self) -> str:
        documents = self._reference.documents
        counts = {
            "documents": len(documents),
            "mentions": sum(len(document.mentions) for document in documents),
            "gold pairs": len(self._reference.sets.gold),
            "dropped on reading": sum(self.dropped.values()),
        }
        listed = ", ".join(f"{name}: {count:,}" for name, count in counts.items())
        return f"<tempre.Corpus of {self.scheme}; {listed}>"


def read_corpus(
    path: str | os.PathLike[str], *, format: str, split: str | None = None, **keys: Any
) -> Corpus:
    """Read a corpus's folder or file, or the bundled demo as `builtin:demo`.

    `format`, `split` and the other `keys` are those of a dataset in the config, such as `language`,
    `max_documents` or `pairs`. As in the commands, a `pair_list` implies the set `listed`, and
    `candidate_rules` imply `candidates`. It warns as `tempre corpus` does.
    """
    if not isinstance(path, str | os.PathLike):
        raise TempreError(
            "read_corpus: the path must be a string or a Path that names the corpus's folder or "
            "file"
        )
    keys |= {"path": path, "format": format, "split": split}
    for key, value in keys.items():
        if isinstance(value, os.PathLike):
            keys[key] = os.fspath(value)
    dataset = validate(Dataset, with_implied_pair_set(keys), "read_corpus")
    base = Path.cwd()  # Some files are read later, when a notebook may have changed its folder.
    with as_warnings() as notify:
        return Corpus(Reference(dataset, dataset.locate(keys["path"], base), base, notify))


def reference_of(corpus: object) -> Reference:
    """Return the gold data behind a `Corpus`, or raise an error for any other argument."""
    if not isinstance(corpus, Corpus):
        kind = type(corpus).__name__
        raise TempreError(f"corpus: give what tempre.read_corpus returns, not a {kind}")
    return corpus._reference


def as_path(predictions: Predictions) -> Path | Records | Enforced:
    """Return an absolute path if the predictions name a file, or else return them unchanged."""
    if isinstance(predictions, str | os.PathLike):
        return absolute(os.fspath(predictions), Path())
    return predictions
