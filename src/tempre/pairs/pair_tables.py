"""Pairs as tables without text, which is all that scoring needs of a corpus."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter

import pandas as pd

from tempre.config.dataset_config import Orientation
from tempre.core.documents import Document, Pair, scheme_of_corpus, spell_spans
from tempre.core.relations import Reading, Scheme
from tempre.core.tables import PAIR, SPANS
from tempre.pairs.asked_pairs import Asked
from tempre.pairs.gold_pairs import as_annotated

COLUMNS = [*PAIR, "distance", "in_text_order", *SPANS]


def gold_table(documents: Sequence[Document], orientation: Orientation = "text") -> pd.DataFrame:
    """`order` is that of the links in the corpus's file, on which temporal awareness depends."""
    rows = []
    for document in documents:
        numbered_pairs = enumerate(as_annotated(document, orientation))
        for order, pair in sorted(numbered_pairs, key=itemgetter(1)):
            rows.append((*_cells(document.id, pair), *_gold(pair.relations), order))
    table = pd.DataFrame(rows, columns=[*COLUMNS, "labels", "relations", "order"])
    is_coarse = all(document.is_coarse for document in documents)
    return table.assign(scheme=scheme_of_corpus(documents), is_coarse=is_coarse)


def asked_table(asked: Asked, scheme: Scheme) -> pd.DataFrame:
    rows = [
        (*_cells(document, pair), sets)
        for document, pairs in asked.items()
        for pair, sets in pairs.items()
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS, "sets"]).assign(scheme=scheme)


def _cells(document: str, pair: Pair) -> tuple[object, ...]:
    source, target = pair.source, pair.target
    place = pair.distance, source < target, spell_spans(source), spell_spans(target)
    return document, source.id, target.id, *place


@cache
def _gold(relations: frozenset[Reading]) -> tuple[list[str], list[str]]:
    return sorted({relation.coarse.value for relation in relations}), sorted(map(str, relations))
