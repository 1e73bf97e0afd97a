"""One pair's conversation, as far as it has come."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tempre.backends.base import Conversation, Reply
from tempre.documents import Document, Pair
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.replies import Exchange
from tempre.zeroshot.strategies import Strategy


@dataclass
class Dialogue:
    """Holds replies only. Messages repeat the note, so they are rendered when they are needed."""

    strategy: Strategy
    document: Document
    pair: Pair
    exchanges: list[Exchange] = field(default_factory=list)
    on_exchange: Callable[[Exchange], None] = lambda exchange: None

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
            messages.append(turn.message)
            if count < len(replies):
                messages.append(self.strategy.as_history(replies[count]))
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

    def record(self, reply: Reply) -> None:
        if turn := self.strategy.next_turn(self.document, self.pair, self._replies()):
            self.exchanges.append(Exchange(turn.questions, reply))
            self.on_exchange(self.exchanges[-1])

    def replay(self, journal: Journal) -> Conversation | None:
        """Take every reply that the journal has, and return what is then pending."""
        while (conversation := self.pending()) and (reply := journal.get(conversation)):
            self.record(reply)
        return conversation

    def _replies(self) -> list[str]:
        return [exchange.reply.text for exchange in self.exchanges]
