"""Advancing the conversations of a note in rounds, so that a backend sees many at once."""

from collections.abc import Callable, Sequence
from math import ceil

from tempre.backends.base import Backend
from tempre.documents import Document, Pair
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.replies import Exchange
from tempre.zeroshot.strategies import Strategy


def ask_document(
    document: Document,
    pairs: Sequence[Pair],
    strategy: Strategy,
    journal: Journal,
    backend: Callable[[], Backend],
    progress: Callable[[int, bool], None] = lambda pairs, asked: None,
) -> list[list[Exchange]]:
    """The exchanges of each pair. `backend` is called only if the journal lacks a reply."""
    dialogues = [Dialogue(strategy, document, pair) for pair in pairs]
    waiting = [dialogue for dialogue in dialogues if dialogue.replay(journal)]
    progress(len(dialogues) - len(waiting), False)
    longest = max(waiting, key=lambda each: each.pair.width).outline() if waiting else ()
    while waiting:
        capacity = backend().capacity(strategy.shared(document), longest, strategy.decoding)
        size = len(waiting) // ceil(len(waiting) / capacity)
        _finish(waiting[:size], strategy, journal, backend())
        del waiting[:size]
        progress(size, True)
    return [dialogue.exchanges for dialogue in dialogues]


def _finish(batch: list[Dialogue], strategy: Strategy, journal: Journal, backend: Backend) -> None:
    """A batch goes through all its turns before the next starts, so its state stays in memory."""
    while pending := [(each, asked) for each in batch if (asked := each.replay(journal))]:
        distinct = list(dict.fromkeys(asked for _, asked in pending))
        answered = backend.answer(distinct, strategy.decoding)
        replies = journal.add(dict(zip(distinct, answered, strict=True)))
        for dialogue, asked in pending:
            dialogue.record(replies[asked])
