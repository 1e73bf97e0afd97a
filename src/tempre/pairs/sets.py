"""A corpus's pair sets outside a workflow, each made when it is first needed."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import pandas as pd

from tempre.config import Dataset
from tempre.core.documents import scheme_of_corpus
from tempre.corpora import Corpus, describe_missing_text
from tempre.errors import TempreError
from tempre.pairs.asked import Asked
from tempre.pairs.choice import choose, require_pairs
from tempre.pairs.context import describe, mention_table
from tempre.pairs.tables import asked_table, gold_table
from tempre.util.validation import validate


class PairSets:
    """The pair sets of one corpus, built on demand. The dataset's other paths start at `base`."""

    def __init__(self, corpus: Corpus, dataset: Dataset, base: Path) -> None:
        self._corpus, self._dataset, self._base = corpus, dataset, base
        self._documents = corpus.documents
        self._chosen: dict[str, pd.DataFrame] = {}

    @cached_property
    def gold(self) -> pd.DataFrame:
        """Return the table of the corpus's gold pairs."""
        return gold_table(self._documents, self._dataset.orientation)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """Return the table of the corpus's mentions, with their words and sentences."""
        return mention_table(self._documents, self._dataset.language)

    def name(self, given: str | None) -> str:
        """Return the validated name of the given pair set, or else of the dataset's first."""
        return self._dataset_with_only(given).pairs[0]

    def table(self, name: str, notify: Callable[[str], None]) -> pd.DataFrame:
        """Return the table of the pairs in the named set, which is built only once."""
        if name == "gold":
            if self.gold.empty:
                raise TempreError(
                    "the corpus has no links, and so no gold pairs; choose the pair set "
                    "'candidates' instead"
                )
            return self.gold
        if name not in self._chosen:
            scheme = scheme_of_corpus(self._documents)
            self._chosen[name] = asked_table(self.asked(name, notify), scheme)
        return self._chosen[name]

    def asked(self, name: str | None, notify: Callable[[str], None]) -> Asked:
        """Return the pairs of the named set, or for None of all the dataset's sets, by note."""
        dataset = self._dataset if name is None else self._dataset_with_only(name)
        for each in dataset.pairs:
            if each != "gold":
                self._corpus.require_all_mentions(f"the pair set '{each}'")
        choice = choose(self._documents, dataset, self._base)
        require_pairs(choice, dataset)
        for row in choice.reach:
            if row["pairs"] == "listed" and row["remark"]:
                notify(f"{dataset.pair_list}: these were left out: {row['remark']}")
        return choice.asked

    def described(self, name: str, notify: Callable[[str], None]) -> pd.DataFrame:
        """Return a set's pairs with their words, sentences, distance and gold label."""
        pairs = self.table(name, notify)
        if missing := describe_missing_text(self._documents):
            notify(
                f"{missing}, so their pairs have no words or sentences; name the folder that "
                "holds it as 'text_path'"
            )
        return describe(pairs, self.mentions, self.gold)

    def _dataset_with_only(self, given: str | None) -> Dataset:
        """Return the dataset's config with only the given pair set, or else with its first."""
        keys = self._dataset.model_dump(exclude_unset=True)
        keys["pairs"] = self._dataset.pairs[0] if given is None else str(given)
        if keys["pairs"].strip().lower() != "listed":
            keys["pair_list"] = None
        return validate(Dataset, keys, "options")
