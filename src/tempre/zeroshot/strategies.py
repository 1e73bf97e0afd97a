"""The paper's two prompts. A strategy maps a pair and the replies so far to the next message."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from tempre import bundle
from tempre.backends.base import Decoding, Generate, Score
from tempre.config import Prompt
from tempre.digests import digest, digest_files
from tempre.documents import Document, Pair
from tempre.relations import Relation
from tempre.zeroshot.answers import Answer, parse_answers

CHOICES = ("Yes", "No")
SAME_EVENT = "same_event"


@dataclass(frozen=True)
class Turn:
    message: str
    questions: dict[str, str]
    """What the message asks, in order: from a relation, or `same_event`, to its wording."""


class Strategy(ABC):
    max_new_tokens: int
    leads: tuple[str, ...]

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        templates = Environment(
            loader=FileSystemLoader(bundle.PROMPTS), undefined=StrictUndefined, trim_blocks=True
        )
        self._template = templates.get_template(f"{prompt.strategy}.jinja")
        wordings = yaml.safe_load((bundle.PROMPTS / "questions.yaml").read_bytes())
        self._questions = {name: templates.from_string(text) for name, text in wordings.items()}

    @property
    def decoding(self) -> Decoding:
        prompt = self._prompt
        if prompt.answers == "score":
            return Score(self.leads, CHOICES)
        seed = prompt.seed if prompt.temperature else 0
        return Generate(prompt.max_new_tokens or self.max_new_tokens, prompt.temperature, seed)

    @abstractmethod
    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        """None when the conversation is over."""

    def _order(self, document: Document, pair: Pair) -> Sequence[Relation]:
        """Shuffled by a digest, which no shard, restart or Python version can change."""
        if self._prompt.order == "fixed":
            return list(Relation)
        return _shuffled(self._prompt.seed, document.id, pair.source.id, pair.target.id)

    def _ask(self, document: Document, pair: Pair, names: Sequence[str]) -> dict[str, str]:
        first, second = (" ".join(document.surface(m).split()) for m in (pair.source, pair.target))
        return {name: _worded(self._questions[name], first, second) for name in names}


class BatchQA(Strategy):
    """All five questions in one message."""

    max_new_tokens = 256
    leads = ("1.", "\n2.", "\n3.", "\n4.", "\n5.")

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        if replies:
            return None
        questions = self._ask(document, pair, self._order(document, pair))
        message = self._template.render(document=document.text, questions=questions.values())
        return Turn(message.rstrip(), questions)


class ChainOfThought(Strategy):
    """First whether the mentions are the same event, then one question a turn."""

    max_new_tokens = 64
    leads = ("",)

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        names = [SAME_EVENT, *self._order(document, pair)]
        if len(replies) == len(names):
            return None
        name = names[len(replies)]
        questions = self._ask(document, pair, [SAME_EVENT, name])
        opening_answer = parse_answers(replies[0], [questions[SAME_EVENT]]) if replies else None
        message = self._template.render(
            document=document.text,
            question=questions[name],
            opening=not replies,
            same_event=opening_answer == [Answer.YES],
        )
        return Turn(message.rstrip(), {name: questions[name]})


# Every turn renders the earlier ones again, so the pairs under way are remembered.
@lru_cache(maxsize=1024)
def _shuffled(*seed: int | str) -> tuple[Relation, ...]:
    return tuple(sorted(Relation, key=lambda relation: digest([*seed, relation])))


@lru_cache(maxsize=8192)
def _worded(question: Template, first: str, second: str) -> str:
    return question.render(first=first, second=second)


def make_strategy(prompt: Prompt) -> Strategy:
    return BatchQA(prompt) if prompt.strategy == "batchqa" else ChainOfThought(prompt)


@cache
def digest_templates(prompt: Prompt) -> str:
    names = ("questions.yaml", f"{prompt.strategy}.jinja")
    return digest_files(bundle.PROMPTS / name for name in names)
