"""A conversation about a pair or a group of pairs, as far as it has come.

Parsing shapes later turns in generated CoT, `graph` and `axis`. If a new parser reads a reply
differently, the stored conversation stands until its job next runs, and its later turns are then
asked again.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from tempre.backends.backend_interface import Conversation, Reply
from tempre.core.documents import Document, Pair
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.strategies import Strategy
from tempre.zeroshot.strategies.strategy_interface import Subject, Turn, pairs_of


@dataclass
class Dialogue:
    """Holds replies only. Messages repeat the note, so they are rendered when they are needed."""

    strategy: Strategy
    document: Document
    subject: Subject
    exchanges: list[Exchange] = field(default_factory=list)
    on_exchange: Callable[[Exchange], None] = lambda exchange: None

    @property
    def pairs(self) -> tuple[Pair, ...]:
        return pairs_of(self.subject)

    def transcript(self, sample: int = 0) -> Transcript:
        pairs = [(pair.source.id, pair.target.id) for pair in self.pairs]
        return Transcript(self.document.id, pairs, self.exchanges, sample)

    def pending(self) -> Conversation | None:
        """The conversation that awaits a reply, or None once it is over or has failed."""
        if self.exchanges and self.exchanges[-1].reply.stop == "failed":
            return None
        return self.conversation(self._replies())

    def conversation(self, replies: Sequence[str]) -> Conversation | None:
        messages: list[str] = []
        for count in range(len(replies) + 1):
            turn = self.strategy.next_turn(self.document, self.subject, replies[:count])
            if turn is None:
                return None
            messages.append(turn.message)
            if count < len(replies):
                messages.append(self.strategy.as_history(self.document, replies[count]))
        return tuple(messages)

    def prefix(self, conversation: Conversation) -> int:
        """How many of its first characters reach to the end of the note."""
        return self.strategy.end_of_note(self.document, conversation[0])

    def outline(self) -> Conversation:
        """The last request of the conversation, were every reply empty."""
        last: Conversation = ()
        while longer := self.conversation([""] * ((len(last) + 1) // 2)):
            last = longer
        return last

    def next_turn(self) -> Turn | None:
        return self.strategy.next_turn(self.document, self.subject, self._replies())

    def record(self, reply: Reply) -> None:
        if turn := self.next_turn():
            self.exchanges.append(Exchange(turn.questions, reply, turn.listing))
            self.on_exchange(self.exchanges[-1])

    def replay(self, journal: Journal) -> Conversation | None:
        """Take every reply that the journal has, and return what is then pending."""
        while (conversation := self.pending()) and (reply := journal.get(conversation)):
            self.record(reply)
        return conversation

    def _replies(self) -> list[str]:
        return [self.strategy.text_of(exchange.reply) for exchange in self.exchanges]


def dialogues_about(
    document: Document,
    pairs: Sequence[Pair],
    strategy: Strategy,
    on_exchange: Callable[[Exchange], None] = lambda exchange: None,
) -> list[Dialogue]:
    subjects = strategy.subjects(pairs)
    return [Dialogue(strategy, document, each, on_exchange=on_exchange) for each in subjects]


def count_pairs(dialogues: Iterable[Dialogue]) -> int:
    return sum(len(each.pairs) for each in dialogues)
