"""A tagger's scores: on its mentions, and on the relations that classifiers find between them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tempre.config import Enforcement
from tempre.core.documents import Document, scheme_of_corpus
from tempre.core.tables import read_table
from tempre.core.variants import Variant
from tempre.enforce.system_enforcement import enforce_system
from tempre.evaluation.mention_scores import (
    count_overlaps,
    count_spans,
    count_triples,
    measures,
    with_interval,
)

DRAWN = Variant("timeline", "probabilities")
"""What `tempre timeline` makes of a classifier's answers."""


def score_spans(gold: Sequence[Document], found: Sequence[Document]) -> dict[str, Any]:
    overlap_f1 = measures(count_overlaps(gold, found))["f1"]
    return with_interval(count_spans(gold, found)) | {"overlap_f1": overlap_f1}


def score_orderings(
    gold: Sequence[Document],
    notes: Mapping[str, Sequence[Document]],
    folder: Path,
    settings: Enforcement,
) -> list[dict[str, Any]]:
    """Each classifier's answers about each one's mentions, as they are and as a timeline.

    They lie in the `folder` as `{mentions}/{classifier}.parquet`.
    """
    rows = []
    for mentions, found in notes.items():
        for file in sorted((folder / mentions).glob("*.parquet")):
            raw = drawn = read_table(file)
            if len(raw):
                drawn = enforce_system(raw, DRAWN, settings, scheme_of_corpus(gold))["predictions"]
            for variant, predictions in (("raw", raw), (DRAWN.name, drawn)):
                keys = {"mentions_from": mentions, "system": file.stem, "variant": variant}
                rows.append(keys | with_interval(count_triples(gold, found, predictions)))
    return rows
