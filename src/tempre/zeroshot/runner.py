"""Advancing the conversations of a note in rounds, so that a backend sees many at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil

from tempre.backends.base import Backend, Conversation, Reply
from tempre.documents import Document, Pair
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.replies import Exchange
from tempre.zeroshot.strategies import Strategy


@dataclass
class _Dialogue:
    """Holds replies only. Messages repeat the note, so they are rendered when they are needed."""

    strategy: Strategy
    document: Document
    pair: Pair
    exchanges: list[Exchange] = field(default_factory=list)

    def pending(self) -> Conversation | None:
        """The conversation that awaits a reply, or None once it is over or has failed."""
        if self.exchanges and self.exchanges[-1].reply.stop == "failed":
            return None
        return self.conversation(self._replies())

    def conversation(self, replies: Sequence[str]) -> Conversation | None:
        messages: list[str] = []
        for count in range(len(replies) + 1):
            turn = self.strategy.next_turn(self.document, self.pair, replies[:count])
            if turn is None:
                return None
            messages += [turn.message, *replies[count : count + 1]]
        return tuple(messages)

    def outline(self) -> Conversation:
        """The last request of the conversation, were every reply empty."""
        last: Conversation = ()
        while longer := self.conversation([""] * ((len(last) + 1) // 2)):
            last = longer
        return last

    def record(self, reply: Reply) -> None:
        if turn := self.strategy.next_turn(self.document, self.pair, self._replies()):
            self.exchanges.append(Exchange(turn.questions, reply))

    def replay(self, journal: Journal) -> Conversation | None:
        """Take every reply that the journal has, and return what is then pending."""
        while (conversation := self.pending()) and (reply := journal.get(conversation)):
            self.record(reply)
        return conversation

    def _replies(self) -> list[str]:
        return [exchange.reply.text for exchange in self.exchanges]


def ask_document(
    document: Document,
    pairs: Sequence[Pair],
    strategy: Strategy,
    journal: Journal,
    backend: Callable[[], Backend],
    progress: Callable[[int, bool], None] = lambda pairs, asked: None,
) -> list[list[Exchange]]:
    """The exchanges of each pair. `backend` is called only if the journal lacks a reply."""
    dialogues = [_Dialogue(strategy, document, pair) for pair in pairs]
    waiting = [dialogue for dialogue in dialogues if dialogue.replay(journal)]
    progress(len(dialogues) - len(waiting), False)
    longest = max(waiting, key=lambda each: _width(each.pair)).outline() if waiting else ()
    while waiting:
        capacity = backend().capacity(document.text, longest, strategy.decoding)
        size = len(waiting) // ceil(len(waiting) / capacity)
        _finish(waiting[:size], strategy, journal, backend())
        del waiting[:size]
        progress(size, True)
    return [dialogue.exchanges for dialogue in dialogues]


def _finish(batch: list[_Dialogue], strategy: Strategy, journal: Journal, backend: Backend) -> None:
    """A batch goes through all its turns before the next starts, so its state stays in memory."""
    while pending := [(each, asked) for each in batch if (asked := each.replay(journal))]:
        distinct = list(dict.fromkeys(asked for _, asked in pending))
        replies = dict(zip(distinct, backend.answer(distinct, strategy.decoding), strict=True))
        journal.add(replies)
        for dialogue, asked in pending:
            dialogue.record(replies[asked])


def _width(pair: Pair) -> int:
    return sum(mention.end - mention.start for mention in (pair.source, pair.target))
