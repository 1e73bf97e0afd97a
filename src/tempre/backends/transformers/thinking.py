"""Reasoning within a budget: the part of a reply that comes before its answer.

A scored answer follows a greedy thought. A generated or constrained one samples its thought at its
own temperature. The end can be written only for the markers in `reasoning.CLOSINGS` and for a
model's `reasoning_markers`.
"""

from collections import deque
from collections.abc import Collection

from tempre.backends.interface import Choose, Decoding, Generate
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.engine import Tokens
from tempre.backends.transformers.generation import Generation
from tempre.errors import TempreError

OPENING_TOKENS = 12
"""The tokens within which a start marker must come, or else the reply has no reasoning."""
CLOSING_TOKENS = 32
"""The tokens that are reserved for an end marker and the blank lines after it."""
BLANK_TOKENS = 3


class ThinkingGeneration(Generation):
    """The reasoning of a reply as it is generated, up to where the answer begins.

    At the budget, the end marker is written for the model. `written` is empty in the end if the
    model did not reason.
    """

    def __init__(
        self,
        prompt: Tokens,
        decoding: Decoding,
        budget: int,
        chat: Chat,
        stop_tokens: Collection[int],
    ) -> None:
        sampling = Generate(budget)
        if isinstance(decoding, Generate | Choose):
            sampling = Generate(budget, decoding.temperature, decoding.seed)
        super().__init__(prompt, sampling, budget, stop_tokens)
        self._own_tokens = 0
        self._budget, self._chat = budget, chat
        self._closing = chat.reasoning.closing(chat.text([]))
        self._forced: deque[int] = deque()
        self._closed_at: int | None = None

    @property
    def spent(self) -> int:
        """Return how many tokens of reasoning the model wrote itself."""
        has_thought = self._chat.reasoning.has_thought(self._chat.text(self.written))
        return self._own_tokens if has_thought else 0

    def take(self, token: int) -> None:
        if self._forced:
            self.written.append(self._forced.popleft())
        elif self._closed_at is not None:
            self._take_blank(token, self._closed_at)
        elif self._closing is None:
            self._take_opening(token)
        else:
            self._take_reasoning(token, self._closing)

    def _take_opening(self, token: int) -> None:
        """Append one of the reply's first tokens, and detect whether the model is reasoning."""
        self.written.append(token)
        prefix = self._chat.text(self.written)
        if self._chat.reasoning.has_ended(prefix):
            self._closed_at = self._own_tokens = len(self.written)
            return
        self._closing = self._chat.reasoning.closing(prefix)
        if self._closing or (len(self.written) < OPENING_TOKENS and token not in self._stop_tokens):
            return
        if self._chat.reasoning.has_begun(prefix):
            raise TempreError(
                "'thinking_budget' needs the model's 'reasoning_markers', since the text that "
                "ends its reasoning is not known"
            )
        self.written, self.stop = [], "end"

    def _take_reasoning(self, token: int, closing: str) -> None:
        """Append a token of reasoning, or force the end marker at the budget or at a stop token."""
        if token in self._stop_tokens or len(self.written) >= self._budget:
            # In the middle of a line, SmolLM3 takes the marker for the end of its turn.
            line_break = "" if self._chat.decode(self.written[-1:]).endswith("\n") else "\n"
            first, *others = self._chat.marker_tokens(line_break + closing)
            self._own_tokens = len(self.written)
            self._closed_at = len(self.written) + 1 + len(others)
            self.written.append(first)
            self._forced.extend(others)
            return
        self.written.append(token)
        if closing.lower() in self._chat.decode(self.written[-CLOSING_TOKENS:]).lower():
            self._closed_at = self._own_tokens = len(self.written)

    def _take_blank(self, token: int, closed_at: int) -> None:
        """Keep a few blank tokens after the end marker, and end the thought at any other token.

        Without the line breaks that the model likes there, it would not answer next.
        """
        is_blank = not self._chat.decode([token]).strip() and token not in self._stop_tokens
        if is_blank and len(self.written) < closed_at + BLANK_TOKENS:
            self.written.append(token)
        else:
            self.stop = "end"
