"""The strategy that asks for the mentions of a passage, where all others ask about its pairs."""

from collections.abc import Iterator, Sequence

from tempre.config import Model, Prompt
from tempre.core.documents import Document, Pair
from tempre.core.relations import Reading
from tempre.util import bundle
from tempre.zeroshot.found_mentions import MENTIONS
from tempre.zeroshot.strategies.interface import Group, PromptInputs, Strategy, Turn

PROMPT = Prompt(strategy="graph")
"""The settings for one greedy reply with many lines. `FindMentions` has its own template."""


class FindMentions(Strategy):
    """Asks a model to list the events and times of a passage."""

    max_new_tokens = 500

    def __init__(self, model: Model) -> None:
        template = (bundle.PROMPTS / "mentions.jinja").read_text(encoding="utf-8")
        super().__init__(PROMPT, PromptInputs(template), model, "intervals")

    def subjects(self, pairs: Sequence[Pair]) -> Sequence[Group]:
        return [Group(())]

    def next_turn(self, document: Document, subject: Group, replies: Sequence[str]) -> Turn | None:
        if replies:
            return None
        return Turn(self._message(document, first=True), {MENTIONS: "events and times"})

    def sample_reply(self, turn: Turn) -> str:
        return "none"

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        return iter(())
