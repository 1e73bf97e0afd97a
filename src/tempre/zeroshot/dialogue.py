"""A conversation about a pair or a group of pairs, as far as it has come.

Parsing shapes later turns in generated CoT, `graph` and `axis`. If a new parser reads a reply
differently, the stored conversation stands until its job next runs, and its later turns are then
asked again.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tempre.backends.interface import Conversation, Reply
from tempre.core.documents import Document, Pair
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.strategies import Strategy
from tempre.zeroshot.strategies.interface import Subject, Turn, pairs_of


class _Request(NamedTuple):
    """The request after a `number` of replies. It has no turn if the conversation is over."""

    number: int
    turn: Turn | None = None
    conversation: Conversation | None = None


@dataclass
class Dialogue:
    """One conversation with a model about a pair or a group of pairs.

    Messages repeat the note, so they are rendered when needed, and only the last are kept.
    """

    strategy: Strategy
    document: Document
    subject: Subject
    exchanges: list[Exchange] = field(default_factory=list)
    on_exchange: Callable[[Exchange], None] = lambda exchange: None
    _last: _Request | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return pairs_of(self.subject)

    def transcript(self, sample: int = 0) -> Transcript:
        """Return the conversation's questions and replies in the form that is stored."""
        pairs = [(pair.source.id, pair.target.id) for pair in self.pairs]
        return Transcript(self.document.id, pairs, self.exchanges, sample)

    def pending(self) -> Conversation | None:
        """Return the conversation that awaits a reply, or None once it is over or has failed."""
        return self._request().conversation

    def conversation(self, replies: Sequence[str]) -> Conversation | None:
        """Return the request that would follow these replies, or None if none would."""
        request = self._following((), [])
        for count in range(1, len(replies) + 1):
            if request.conversation:
                request = self._following(request.conversation, replies[:count])
        return request.conversation

    def prefix(self, conversation: Conversation) -> int:
        """Return how many of a conversation's first characters reach to the end of the note."""
        return self.strategy.end_of_note(self.document, conversation[0])

    def outline(self) -> Conversation:
        """Return the last request that the conversation would make if every reply were empty."""
        last: Conversation = ()
        while longer := self.conversation([""] * ((len(last) + 1) // 2)):
            last = longer
        return last

    def next_turn(self) -> Turn | None:
        """Return the turn that awaits a reply, or None once the conversation is over."""
        return self._request().turn

    def record(self, reply: Reply) -> None:
        """Take a reply as the answer to the pending turn."""
        if turn := self.next_turn():
            self.exchanges.append(Exchange(turn.questions, reply, turn.listing))
            self.on_exchange(self.exchanges[-1])

    def catch_up(self, journal: Journal) -> Conversation | None:
        """Take every reply that the journal has, and return what is then pending."""
        while (conversation := self.pending()) and (reply := journal.get(conversation)):
            self.record(reply)
        return conversation

    def replay(self, journal: Journal) -> Conversation | None:
        """Catch up with the journal, and let go of the messages, since the wait may be long."""
        conversation = self.catch_up(journal)
        self._last = None
        return conversation

    def _request(self) -> _Request:
        """Return the pending request. Only the turns since the last call are rendered."""
        request = self._last or self._following((), [])
        while (earlier := request.conversation) and request.number < len(self.exchanges):
            answered = self.exchanges[: request.number + 1]
            if answered[-1].reply.stop == "failed":
                request = _Request(len(answered))
            else:
                replies = [self.strategy.text_of(exchange.reply) for exchange in answered]
                request = self._following(earlier, replies)
        self._last = request
        return request

    def _following(self, earlier: Conversation, replies: Sequence[str]) -> _Request:
        """Return the request that follows an `earlier` one, which got the last of the replies."""
        if not (turn := self.strategy.next_turn(self.document, self.subject, replies)):
            return _Request(len(replies))
        history = [self.strategy.as_history(self.document, reply) for reply in replies[-1:]]
        return _Request(len(replies), turn, (*earlier, *history, turn.message))


def dialogues_about(
    document: Document,
    pairs: Sequence[Pair],
    strategy: Strategy,
    on_exchange: Callable[[Exchange], None] = lambda exchange: None,
) -> list[Dialogue]:
    """Begin all the conversations that a strategy needs for these pairs of a note."""
    subjects = strategy.subjects(pairs)
    return [Dialogue(strategy, document, each, on_exchange=on_exchange) for each in subjects]


def count_pairs(dialogues: Iterable[Dialogue]) -> int:
    return sum(len(each.pairs) for each in dialogues)
