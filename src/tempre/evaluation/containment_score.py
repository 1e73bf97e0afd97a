"""Clinical TempEval's CONTAINS score, from the official `anaforatools`."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd
from anafora.evaluate import TemporalClosureScores

from tempre.core.relations import Relation
from tempre.core.tables import SPANS
from tempre.corpora.anafora.note_files import is_in_clinical_tempeval
from tempre.corpora.common.closure import Reachability
from tempre.evaluation.f1 import ClosureCounts
from tempre.evaluation.link_arrays import BITS, masks_of

Annotation = tuple[tuple[str, str], str, tuple[str, str]]
"""A link as anaforatools keeps it, with the spans of its container and item, and its type."""


class ContainmentScorer:
    """Counts a system's `includes` links against gold's CONTAINS links, with closure.

    As in the official scorer, a mention is known by its spans.
    """

    def __init__(self, gold: pd.DataFrame) -> None:
        self._gold = _annotations(gold)

    def __bool__(self) -> bool:
        """Tell whether gold has any CONTAINS link to score against."""
        return bool(self._gold)

    def counts(self, predictions: pd.DataFrame) -> Iterator[ClosureCounts]:
        """Yield each document's counts of right and predicted links, and of found and gold ones."""
        return (counts for _, counts in self.by_document(predictions))

    def by_document(self, predictions: pd.DataFrame) -> Iterator[tuple[str, ClosureCounts]]:
        """Yield each document's id with its counts."""
        said = _annotations(predictions)
        for document in sorted(self._gold.keys() | said.keys()):
            gold = self._gold.get(document, set())
            system = said.get(document, set())
            scores = _Scores(gold | system)
            scores.add(gold, system)
            precision = scores.precision_correct, scores.predicted
            yield document, (*precision, scores.recall_correct, scores.reference)


def verdicts(links: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """Return the scored links, with a column that tells whether each `follows` from the others."""
    judged, given = _annotations(links), _annotations(others)
    following = set()
    for document in judged.keys() & given.keys():
        scorer = _Scores(judged[document] | given[document])
        for ends, _, _ in scorer._closure(given[document]):
            following.add((document, *ends))
    links = links[links["document"].isin(judged)].drop_duplicates(["document", *SPANS])
    keys = links[["document", *SPANS]].itertuples(index=False, name=None)
    return links.assign(follows=[key in following for key in keys])


class _Scores(TemporalClosureScores):  # type: ignore[misc]
    """The official scorer with a faster closure, as its own takes seconds a note on cycles.

    With CONTAINS alone, a link follows exactly when a chain of links leads along it.
    """

    def __init__(self, compared: set[Annotation]) -> None:
        super().__init__()
        self._compared = compared

    def _closure(self, annotations: set[Annotation]) -> set[Annotation]:
        """Return those of the compared links that follow from these by transitivity."""
        spans = {span for ends, _, _ in self._compared for span in ends}
        number = {span: index for index, span in enumerate(spans)}
        chains = Reachability(len(spans))
        for (container, item), _, _ in annotations:
            chains.add(number[container], number[item])

        def follows(container: str, item: str) -> bool:
            if container != item:
                return chains.leads(number[container], number[item])
            # Two mentions have one span, and the chain must take at least a step.
            firsts = [ends[1] for ends, _, _ in annotations if ends[0] == container]
            return any(chains.leads(number[first], number[item]) for first in firsts)

        return {link for link in self._compared if follows(*link[0])}


def _annotations(table: pd.DataFrame) -> dict[str, set[Annotation]]:
    """Return each document's CONTAINS links in the form of anaforatools.

    Documents that Clinical TempEval does not score are left out.
    """
    found, masks = defaultdict(set), masks_of(table)
    for relation, ends in ((Relation.INCLUDES, SPANS), (Relation.IS_INCLUDED, SPANS[::-1])):
        holds = masks & BITS[relation] > 0
        for document, container, item in table.loc[holds, ["document", *ends]].to_numpy():
            found[document].add(((container, item), "TLINK", ("Type", "CONTAINS")))
    return {
        document: links for document, links in found.items() if is_in_clinical_tempeval(document)
    }
