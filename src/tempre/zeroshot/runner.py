"""Advancing the conversations of a note in rounds, so that a backend sees many at once."""

from collections import deque
from collections.abc import Callable, Sequence

from tempre.backends.backend_interface import Backend, Conversation, Decoding, Interleaving, Reply
from tempre.core.documents import Document, Pair
from tempre.zeroshot.dialogue import Dialogue, count_pairs, dialogues_about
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
    on_exchange: Callable[[Exchange], None] = lambda exchange: None,
) -> list[Dialogue]:
    """`backend` is called only if the journal lacks a reply."""
    decoding = journal.decoding
    dialogues = dialogues_about(document, pairs, strategy, on_exchange)
    waiting = deque(dialogue for dialogue in dialogues if dialogue.replay(journal))
    progress(len(pairs) - count_pairs(waiting), False)
    longest = max(waiting, key=lambda each: each.subject.width).outline() if waiting else ()
    # A conversation keeps its place through all its turns, so its state stays in memory.
    active: list[tuple[Dialogue, Conversation | None]] = []
    while waiting or active:
        if waiting:
            capacity = backend().capacity(strategy.shared(document), longest, decoding)
            entering = [waiting.popleft() for _ in range(min(len(waiting), capacity - len(active)))]
            active += [(dialogue, dialogue.replay(journal)) for dialogue in entering]
        distinct = list(dict.fromkeys(asked for _, asked in active if asked))
        replies = journal.add(_some_replies(backend(), distinct, decoding)) if distinct else {}
        for place, (dialogue, asked) in enumerate(active):
            if asked and asked in replies:
                dialogue.record(replies[asked])
                active[place] = dialogue, dialogue.replay(journal)
        if finished := count_pairs(dialogue for dialogue, asked in active if not asked):
            progress(finished, True)
        active = [(dialogue, asked) for dialogue, asked in active if asked]
    return dialogues


def _some_replies(
    backend: Backend, conversations: Sequence[Conversation], decoding: Decoding
) -> dict[Conversation, Reply]:
    if isinstance(backend, Interleaving):
        return backend.advance(conversations, decoding)
    return dict(zip(conversations, backend.answer(conversations, decoding), strict=True))
