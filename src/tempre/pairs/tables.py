"""Pairs as tables without text, which is all that scoring needs of a corpus."""

from array import array
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.config.dataset import Orientation
from tempre.core.documents import Document, Pair, scheme_of_corpus, spell_spans
from tempre.core.relations import Reading, Scheme
from tempre.core.tables import find_pairs
from tempre.pairs.asked import Asked
from tempre.pairs.gold import as_annotated


def gold_table(documents: Sequence[Document], orientation: Orientation = "text") -> pd.DataFrame:
    """Return a table of all gold pairs with their relations and labels.

    Its column `order` is that of the links in the corpus's file, on which temporal awareness
    depends.
    """
    columns, relations, orders = _Columns(), [], array("q")
    for document in documents:
        annotated = as_annotated(document, orientation)
        order = sorted(range(len(annotated)), key=annotated.__getitem__)
        columns.add(document.id, pairs := [annotated[place] for place in order])
        relations += [pair.relations for pair in pairs]
        orders.extend(order)
    return columns.table().assign(
        labels=np.fromiter(map(_labels, relations), object),
        relations=np.fromiter(map(_names, relations), object),
        order=np.array(orders, int),
        scheme=scheme_of_corpus(documents),
        is_coarse=all(document.is_coarse for document in documents),
    )


def asked_table(asked: Asked, scheme: Scheme) -> pd.DataFrame:
    """Return a table of the pairs to ask, each with the pair sets that it is in."""
    columns = _Columns()
    for document, pairs in asked.items():
        columns.add(document, pairs.keys())
    sets = chain.from_iterable(pairs.values() for pairs in asked.values())
    return columns.table().assign(sets=np.fromiter(sets, object), scheme=scheme)


def of_mentions(
    pairs: pd.DataFrame,
    documents: Iterable[Document],
    values_of: Callable[[Document], Mapping[str, object]],
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return two arrays with a value for each pair's source and for each pair's target.

    `values_of` maps the mention ids of a document to their values.
    """
    found = [(each.id, *item) for each in documents for item in values_of(each).items()]
    mentions = pd.DataFrame(found, columns=["document", "id", "value"])
    values = np.array(mentions["value"].tolist())
    sources, targets = (
        find_pairs(pairs.rename(columns={end: "id"}), mentions, ["document", "id"])
        for end in ("source", "target")
    )
    return values[sources], values[targets]


class _Columns:
    """Builds the columns that every pair table has. A mention's cells are made only once."""

    def __init__(self) -> None:
        self._mentions: list[tuple[str, str, str]] = []
        self._sources, self._targets, self._distances = array("q"), array("q"), array("q")

    def add(self, document: str, pairs: Collection[Pair]) -> None:
        """Add the pairs of one document to the table."""
        sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
        mentions = sorted({*sources, *targets})
        numbers = {mention: number for number, mention in enumerate(mentions, len(self._mentions))}
        self._mentions += [(document, mention.id, spell_spans(mention)) for mention in mentions]
        self._sources.extend(map(numbers.__getitem__, sources))
        self._targets.extend(map(numbers.__getitem__, targets))
        self._distances.extend([pair.distance for pair in pairs])

    def table(self) -> pd.DataFrame:
        """Return the added pairs with their ids, distances, text order and spans."""
        mentions = pd.DataFrame(self._mentions, columns=["document", "id", "span"], dtype="str")
        documents, ids, spans = (mentions[name].array for name in mentions)
        sources, targets = np.array(self._sources, int), np.array(self._targets, int)
        return pd.DataFrame(
            {
                "document": documents[sources],
                "source": ids[sources],
                "target": ids[targets],
                "distance": np.array(self._distances, int),
                "in_text_order": sources < targets,
                "source_span": spans[sources],
                "target_span": spans[targets],
            },
            copy=False,
        )


@cache
def _labels(relations: frozenset[Reading]) -> list[str]:
    """Return the sorted names of the coarse labels of these relations."""
    return sorted({relation.coarse.value for relation in relations})


@cache
def _names(relations: frozenset[Reading]) -> list[str]:
    """Return the sorted names of these relations."""
    return sorted(map(str, relations))
