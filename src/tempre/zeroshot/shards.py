"""A shard is the documents that one job asks about. A note is never split between jobs."""

from collections.abc import Sequence

from tempre.config import Prompt
from tempre.core.documents import Document, Pair, scheme_of_corpus
from tempre.pairs.asked import Asked
from tempre.zeroshot.both_directions import with_turned
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.strategies import PromptInputs, Strategy, make_strategy

Shard = list[tuple[Document, list[Pair]]]


def split(
    documents: Sequence[Document],
    asked: Asked,
    prompt: Prompt,
    count: int,
    prompt_inputs: PromptInputs | None = None,
) -> list[Shard]:
    """Divide the documents and their asked pairs into shards of about equal work.

    The document with the most tokens goes to the shard with the fewest, and so on.
    """
    strategy = make_strategy(prompt, prompt_inputs, scheme=scheme_of_corpus(documents))
    shards: list[Shard] = [[] for _ in range(count)]
    totals = [0] * count
    listed = with_turned if prompt.asks_both_directions else list
    work = [(document, listed(asked[document.id])) for document in documents]
    sized = [(_size(document, pairs, strategy), document, pairs) for document, pairs in work]
    for size, document, pairs in sorted(sized, key=lambda each: -each[0]):
        smallest = totals.index(min(totals))
        shards[smallest].append((document, pairs))
        totals[smallest] += size
    return shards


def _size(document: Document, pairs: Sequence[Pair], strategy: Strategy) -> int:
    """Estimate the tokens to compute for a note, which are its own once and each conversation's.

    They are counted by their characters, so that all jobs agree without a tokenizer.
    """
    if not pairs:
        return 0
    subjects = sorted(strategy.subjects(pairs), key=lambda subject: subject.width)
    typical = subjects[len(subjects) // 2]
    shared = len(strategy.shared(document))
    own = sum(map(len, Dialogue(strategy, document, typical).outline())) - shared
    return shared + len(subjects) * own
