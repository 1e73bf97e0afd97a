"""Advancing conversations in rounds, so that a backend sees many at once.

They enter in the order of their notes. Where a note's last ones leave room in a batch, the next
note's first ones fill it. A conversation keeps its place through all its turns, so that its state
stays in the backend's memory.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tempre.backends.backend_interface import Backend, Conversation, Decoding, Interleaving, Reply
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
