"""Pairs as tables without text, which is all that scoring needs of a corpus."""

from collections.abc import Iterable
from functools import cache
from operator import itemgetter

import pandas as pd

from tempre.config.dataset import Orientation
from tempre.documents import Document, Pair, spell_spans
from tempre.pairs.asked import Asked
from tempre.pairs.gold import as_annotated
from tempre.relations import Reading
from tempre.tables import PAIR, SPANS

COLUMNS = [*PAIR, "distance", "in_text_order", *SPANS]


def gold_table(documents: Iterable[Document], orientation: Orientation = "text") -> pd.DataFrame:
    """`order` is that of the links in the corpus's file, on which temporal awareness depends."""
    rows = [
        (*_cells(document.id, pair), *_gold(pair.relations), order)
        for document in documents
        for order, pair in sorted(enumerate(as_annotated(document, orientation)), key=itemgetter(1))
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS, "labels", "relations", "order"])


def asked_table(asked: Asked) -> pd.DataFrame:
    rows = [
        (*_cells(document, pair), sets)
        for document, pairs in asked.items()
        for pair, sets in pairs.items()
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS, "sets"])


def _cells(document: str, pair: Pair) -> tuple[object, ...]:
    source, target = pair.source, pair.target
    place = pair.distance, source < target, spell_spans(source), spell_spans(target)
    return document, source.id, target.id, *place


@cache
def _gold(relations: frozenset[Reading]) -> tuple[list[str], list[str]]:
    return sorted({each.coarse.value for each in relations}), sorted(map(str, relations))
