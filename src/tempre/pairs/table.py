"""The gold pairs as a table, which is all that scoring needs of a corpus."""

from collections.abc import Iterable

import pandas as pd

from tempre.config import Orientation
from tempre.documents import Document
from tempre.pairs.gold import gold_pairs
from tempre.tables import PAIR


def gold_table(documents: Iterable[Document], orientation: Orientation = "text") -> pd.DataFrame:
    rows = [
        (doc.id, p.source.id, p.target.id, sorted(p.labels), p.distance, p.source < p.target)
        for doc in documents
        for p in gold_pairs(doc, orientation)
    ]
    return pd.DataFrame(rows, columns=[*PAIR, "labels", "distance", "in_text_order"])
