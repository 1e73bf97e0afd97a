"""The most that a system can score: its gold outputs, decoded as its own would be."""

from collections import Counter
from collections.abc import Iterator, Sequence

from tempre.config import Supervised
from tempre.core.documents import Document
from tempre.errors import TempreError
from tempre.evaluation.containment_links import LinkScorer
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.decoded_links import as_links, count_faults
from tempre.supervised.containment.representations import AMBIGUOUS

PAPER_SIZES = (50, 75, 175)


def reported_sizes(system: Supervised) -> list[int]:
    """Return the chunk sizes whose upper bounds are reported: the system's and the paper's."""
    return sorted({*system.chunk_size, *(PAPER_SIZES if system.kind != "pairwise" else ())})


def oracles(
    reader: CheckpointReader, documents: Sequence[Document], sizes: Sequence[int]
) -> Iterator[dict[str, object]]:
    """Yield for each chunk size the scores that a model with perfect outputs would get.

    `reach` is the share of gold links with both ends in one chunk, without closure.
    """
    if not (scorer := LinkScorer(documents)):
        raise TempreError(
            "the scored notes have no CONTAINS links that the official scorer counts; score other "
            "notes, or leave this dataset out of the system's 'datasets'"
        )
    for size in sizes:
        noticed: Counter[str] = Counter()
        examples = reader.examples(chunks := reader.cut(documents, size, noticed))
        decoded = [reader.representation.decode(each, each.output) for each in examples]
        yield {
            "chunk_size": size,
            "chunks": len(chunks),
            "examples": len(examples),
            "reach": sum(len(chunk.links) for chunk in chunks) / len(scorer.gold),
            **scorer.scores(as_links(examples, decoded)),
            AMBIGUOUS: count_faults(decoded)[AMBIGUOUS],
            "noticed": dict(+noticed),
        }
