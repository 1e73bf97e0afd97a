"""The counts by which a user can tell that a corpus was read rightly."""

from collections import Counter
from typing import Any

from tempre.config import Orientation
from tempre.corpora import Corpus
from tempre.pairs.gold import gold_pairs
from tempre.relations import Label


def summarise(corpus: Corpus, orientation: Orientation = "text") -> dict[str, Any]:
    documents = corpus.documents
    pairs = [pair for document in documents for pair in gold_pairs(document, orientation)]
    labels = Counter(label for pair in pairs for label in pair.labels)
    return {
        "documents": len(documents),
        "mentions": sum(len(document.mentions) for document in documents),
        "pairs": len(pairs),
        "triples": labels.total(),
        "labels": {label.value: labels[label] for label in Label},
        "duplicate_links": sum(len(document.links) for document in documents) - labels.total(),
        "conflicting_pairs": sum(len(pair.labels) > 1 for pair in pairs),
        "dropped": dict(sorted(corpus.dropped.items())),
    }
