"""Advancing conversations: in rounds for a backend, and in threads for a server.

With a server, each thread takes the next conversation and sees it through. They start in the order
of their notes, so a server's prefix cache holds few notes at a time, and no thread waits for the
end of a note or of a round.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from weakref import WeakValueDictionary

from tempre.backends.interface import (
    Backend,
    Conversation,
    Decoding,
    Interleaving,
    Reply,
    Server,
    Stopped,
)
from tempre.core.documents import Document, Pair
from tempre.zeroshot.dialogue import Dialogue, count_pairs, dialogues_about
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.replies import Exchange
from tempre.zeroshot.strategies import Strategy

MOST_PREPARED = 1024
"""How many waiting conversations may be rendered before they enter a batch."""


@dataclass(frozen=True, eq=False)
class _Note:
    """What the conversations about one note have in common."""

    journal: Journal
    shared: str
    longest: Conversation


class _Queue:
    """The conversations that await a place in a batch. Each note is read only when it is needed."""

    def __init__(self, entries: Iterator[tuple[_Note, Dialogue]]) -> None:
        self._entries = entries
        self._read: deque[tuple[_Note, Dialogue]] = deque()

    def next_note(self) -> _Note | None:
        """Return the note of the next waiting conversation, or None if none waits."""
        if not self._read:
            self._read.extend(islice(self._entries, 1))
        return self._read[0][0] if self._read else None

    def pop(self) -> Dialogue:
        return self._read.popleft()[1]

    def upcoming(self) -> Iterator[Conversation]:
        """Render the first requests of conversations that will enter a later batch."""
        for note, dialogue in islice(self._entries, max(0, MOST_PREPARED - len(self._read))):
            self._read.append((note, dialogue))
            if conversation := dialogue.pending():
                yield conversation


Batch = dict[_Note, list[Dialogue]]


def ask_documents(
    work: Iterable[tuple[Document, Sequence[Pair], Journal]],
    strategy: Strategy,
    backend: Callable[[], Backend],
    progress: Callable[[int, bool], None] = lambda pairs, asked: None,
    on_exchange: Callable[[Exchange], None] = lambda exchange: None,
) -> list[list[Dialogue]]:
    """Return each note's finished conversations, calling `backend` only if a reply is missing."""
    answered = []

    def unfinished() -> Iterator[tuple[_Note, Dialogue]]:
        for document, pairs, journal in work:
            answered.append(dialogues := dialogues_about(document, pairs, strategy, on_exchange))
            waiting = [each for each in dialogues if not journal or each.replay(journal)]
            progress(len(pairs) - count_pairs(waiting), False)
            if waiting:
                longest = max(waiting, key=lambda each: each.subject.width).outline()
                note = _Note(journal, strategy.shared(document), longest)
                yield from ((note, dialogue) for dialogue in waiting)

    queue = _Queue(unfinished())
    batch: Batch = {}
    while batch or queue.next_note():
        _fill(batch, queue, backend())
        _ask(batch, queue, backend())
        ended = (each for dialogues in batch.values() for each in dialogues if not each.pending())
        if finished := count_pairs(ended):
            progress(finished, True)
        going = {note: [each for each in own if each.pending()] for note, own in batch.items()}
        batch = {note: own for note, own in going.items() if own}
    return answered


def _fill(batch: Batch, queue: _Queue, backend: Backend) -> None:
    """Add conversations while they fit, and while they have the decoding of those in the batch."""
    if not (note := queue.next_note()):
        return
    first = next(iter(batch), note)
    decoding = first.journal.decoding

    def shares(note: _Note) -> tuple[float, float]:
        """Return the parts of a batch that the note's own text and each conversation take."""
        each = 1 / backend.capacity(note.shared, note.longest, decoding)
        with_the_note = each if note is first else 1 / backend.capacity("", note.longest, decoding)
        return with_the_note - each, each

    room = 1 + 1e-9  # Rounding must not cost the last place.
    for present, dialogues in batch.items():
        text, each = shares(present)
        room -= text + each * len(dialogues)
    while (note := queue.next_note()) and note.journal.decoding == decoding:
        text, each = shares(note)
        room -= 0 if note in batch else text
        while queue.next_note() is note:
            if (room := room - each) < 0:
                return
            batch.setdefault(note, []).append(dialogue := queue.pop())
            dialogue.catch_up(note.journal)


def _ask(batch: Batch, queue: _Queue, backend: Backend) -> None:
    """Get replies to some of the batch, store them, and take their conversations a turn further."""
    asked: dict[Conversation, Journal] = {}
    for note, dialogues in batch.items():
        asked |= dict.fromkeys(filter(None, map(Dialogue.pending, dialogues)), note.journal)
    if not asked:
        return
    decoding = next(iter(batch)).journal.decoding
    replies = _some_replies(backend, [*asked], decoding, queue.upcoming())
    for journal in dict.fromkeys(asked[conversation] for conversation in replies):
        replies |= journal.add({c: reply for c, reply in replies.items() if asked[c] is journal})
    for note, dialogues in batch.items():
        for dialogue in dialogues:
            if reply := replies.get(dialogue.pending() or ()):
                dialogue.record(reply)
                dialogue.catch_up(note.journal)


def _some_replies(
    backend: Backend,
    conversations: Sequence[Conversation],
    decoding: Decoding,
    upcoming: Iterator[Conversation],
) -> dict[Conversation, Reply]:
    """Ask the backend, and return at least one of the replies to these conversations."""
    if isinstance(backend, Interleaving):
        return backend.advance(conversations, decoding, upcoming)
    return dict(zip(conversations, backend.answer(conversations, decoding), strict=True))


def ask_server(
    waiting: Sequence[tuple[Dialogue, Journal]],
    server: Server,
    progress: Callable[[int, bool], None] = lambda pairs, asked: None,
    before_request: Callable[[], None] = lambda: None,
    before_storing: Callable[[Reply], None] = lambda reply: None,
) -> None:
    """Finish all waiting conversations with a server, from many threads.

    However it ends, the replies that were under way are in the journal.
    """
    asking: WeakValueDictionary[Conversation, threading.Semaphore] = WeakValueDictionary()
    guard = threading.Lock()

    def finish(dialogue: Dialogue, journal: Journal) -> None:
        """Ask turn after turn of one conversation, until it is over."""
        while asked := dialogue.pending():
            with guard:
                turn = asking.setdefault(asked, threading.Semaphore())
            # Pairs whose mentions read the same can ask the same, which is paid for once.
            with turn:
                if not (reply := journal.get(asked)):
                    before_request()
                    reply = server.reply(asked, journal.decoding, dialogue.prefix(asked))
                    before_storing(reply)
                    reply = journal.add({asked: reply})[asked]
            dialogue.record(reply)

    def work(task: tuple[Dialogue, Journal]) -> int:
        """Finish one conversation, and return its number of pairs, or 0 if the job is stopping."""
        with suppress(Stopped):
            try:
                finish(*task)
            except BaseException:
                server.stop()
                raise
            return len(task[0].pairs)
        return 0

    # The spare threads render prompts and write the journal while every slot is in use.
    with ThreadPoolExecutor(server.concurrency + server.concurrency // 4) as pool:
        try:
            for finished in pool.map(work, waiting):
                if finished:
                    progress(finished, True)
        finally:
            server.stop()
            pool.shutdown(cancel_futures=True)
