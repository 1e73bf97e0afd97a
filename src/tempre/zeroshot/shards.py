"""A shard is the documents that one job asks about. A note is never split between jobs."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from tempre.backends import Backend, open_backend
from tempre.backends.weights import Weights
from tempre.config import Model, Orientation, Prompt
from tempre.documents import Document, Pair
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.progress import Progress
from tempre.zeroshot.replies import Transcript
from tempre.zeroshot.runner import ask_document
from tempre.zeroshot.strategies import make_strategy

log = logging.getLogger(__name__)

Shard = list[tuple[Document, list[Pair]]]


def split(documents: Sequence[Document], orientation: Orientation, count: int) -> list[Shard]:
    """The document with the most pairs goes to the shard with the fewest, and so on."""
    shards: list[Shard] = [[] for _ in range(count)]
    sizes = [0] * count
    work = [(document, gold_pairs(document, orientation)) for document in documents]
    for document, pairs in sorted(work, key=lambda each: -len(each[1])):
        smallest = sizes.index(min(sizes))
        shards[smallest].append((document, pairs))
        sizes[smallest] += len(pairs)
    return shards


def ask_shard(
    shard: Shard, model: Model, weights: Weights, prompt: Prompt, journals: Path, threads: int
) -> Iterator[Transcript]:
    """The model is loaded only if the journal lacks a reply."""
    strategy = make_strategy(prompt)
    progress = Progress(sum(len(pairs) for _, pairs in shard))
    failures: Counter[str] = Counter()

    @cache
    def backend() -> Backend:
        opened = open_backend(model, weights, threads)
        progress.restart_clock()
        return opened

    for document, pairs in shard:
        journal = Journal(journals, weights.identity(model), strategy.decoding, document.text)
        answered = ask_document(document, pairs, strategy, journal, backend, progress.advance)
        for pair, exchanges in zip(pairs, answered, strict=True):
            failures.update(each.reply.failure for each in exchanges if each.reply.failure)
            yield Transcript(document.id, pair.source.id, pair.target.id, exchanges)
    progress.finish()
    for failure, count in failures.items():
        log.warning("%d pairs failed: %s", count, failure)
