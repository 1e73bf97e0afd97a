"""A tagger's scores: on its mentions, and on the relations that classifiers find between them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.config import Enforcement
from tempre.core.documents import Document, scheme_of_corpus
from tempre.core.tables import read_table
from tempre.core.variants import Variant
from tempre.enforce.systems import enforce_system, knows_vague
from tempre.evaluation.f1 import measures
from tempre.evaluation.mention_scores import (
    count_overlaps,
    count_spans,
    count_triples,
    with_interval,
)

DRAWN = Variant("timeline", "probabilities")
"""The variant that `tempre timeline` makes of a classifier's answers."""

Orderings = dict[tuple[str, str], pd.DataFrame]
"""The answers about the mentions of a tagger or of gold, by that name and the classifier's."""


def score_spans(gold: Sequence[Document], found: Sequence[Document]) -> dict[str, Any]:
    """Score found mentions against gold's, by exact spans with an interval, and by overlap."""
    overlap_f1 = measures(count_overlaps(gold, found))["f1"]
    return with_interval(count_spans(gold, found)) | {"overlap_f1": overlap_f1}


def read_orderings(folder: Path) -> Orderings:
    """Read each classifier's answers about each tagger's mentions from a folder."""
    files = sorted(folder.glob("*/*.parquet"))
    return {(file.parent.name, file.stem): read_table(file) for file in files}


def score_orderings(
    gold: Sequence[Document],
    notes: Mapping[str, Sequence[Document]],
    orderings: Orderings,
    settings: Enforcement,
) -> list[dict[str, Any]]:
    """Score each classifier's answers about each one's mentions, as they are and as a timeline."""
    rows, scheme = [], scheme_of_corpus(gold)
    for mentions, found in notes.items():
        for classifier in sorted(name for source, name in orderings if source == mentions):
            raw = drawn = orderings[mentions, classifier]
            if len(raw):
                tables = enforce_system(raw, DRAWN, settings, scheme, has_vague=knows_vague(raw))
                drawn = tables["predictions"]
            for variant, predictions in (("raw", raw), (DRAWN.name, drawn)):
                keys = {"mentions_from": mentions, "system": classifier, "variant": variant}
                rows.append(keys | with_interval(count_triples(gold, found, predictions)))
    return rows
