"""The counts by which a user can tell that a corpus was read rightly."""

from collections import Counter
from typing import Any

from tempre.config.dataset import Orientation
from tempre.core.documents import scheme_of_corpus
from tempre.core.relations import Label, spell
from tempre.corpora import Corpus
from tempre.corpora.anafora.note_files import is_in_clinical_tempeval
from tempre.pairs.gold import as_annotated, contains_links


def summarise(corpus: Corpus, orientation: Orientation = "text") -> dict[str, Any]:
    """Count a corpus's documents, mentions, pairs and labels, and what was dropped on reading."""
    documents = corpus.documents
    pairs: Counter[frozenset[Label]] = Counter()
    for document in documents:
        pairs.update(pair.labels for pair in as_annotated(document, orientation))
    scheme = scheme_of_corpus(documents)
    labels = {}
    for label in Label:
        labels[spell(label, scheme)] = sum(count for own, count in pairs.items() if label in own)
    triples, vague = sum(labels.values()), pairs[frozenset()]
    clinic_notes = [document for document in documents if is_in_clinical_tempeval(document.id)]
    return {
        "documents": len(documents),
        "mentions": sum(len(document.mentions) for document in documents),
        "pairs": pairs.total(),
        "triples": triples,
        "scheme": scheme,
        "labels": labels,
        "duplicate_links": sum(len(document.links) for document in documents) - triples - vague,
        "conflicting_pairs": sum(count for own, count in pairs.items() if len(own) > 1),
        "vague_pairs": vague,
        "contains_links": sum(len(contains_links(document)) for document in clinic_notes),
        **{name: dict(sorted(counts.items())) for name, counts in vars(corpus.tally).items()},
    }
