"""The prompts. A strategy maps a pair and the replies so far to the next message."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tempre.backends.base import Choose, Decoding, Generate, Score, answers_as_text
from tempre.backends.reasoning import Reasoning
from tempre.config import Model, Prompt
from tempre.digests import digest
from tempre.documents import Document, Pair
from tempre.pairs.gold import gold_pairs
from tempre.relations import SCHEME_RELATIONS, Reading, Relation, Scheme, meanings
from tempre.zeroshot.answers import Answer, parse_answers
from tempre.zeroshot.letters import LETTERS
from tempre.zeroshot.notes import Shown
from tempre.zeroshot.wording import WHICH, Wording

SAME_EVENT = "same_event"
NOTES_AT_ONCE = 256
"""More than a server's threads work on."""


class Material(NamedTuple):
    """What a prompt takes from files."""

    template: str | None = None
    examples: Sequence[Document] = ()
    """Passages with one link each."""


@dataclass(frozen=True)
class Turn:
    message: str
    questions: dict[str, str]
    """What the message asks, in order: from a relation, `same_event` or `which`, to its wording."""


class Strategy(ABC):
    max_new_tokens: int

    def __init__(
        self, prompt: Prompt, material: Material, model: Model | None, scheme: Scheme
    ) -> None:
        self.reasoning = Reasoning(model.reasoning_markers if model else None)
        self._forgets_reasoning = bool(model and model.thinking_budget)
        self._relations = SCHEME_RELATIONS[scheme]
        self._prompt, self._wording = prompt, Wording(prompt, material.template, scheme)
        self._notes: dict[int, Shown] = {}
        self._preamble = ""
        if prompt.instructions or material.examples:
            examples = [
                {"passage": self._shown(each).text, "lines": [*self._solved(each, pair, gold)]}
                for each in material.examples
                for pair in gold_pairs(each)
                for gold in pair.relations
            ]
            given = {"instructions": prompt.instructions, "examples": examples}
            self._preamble = self._wording.preamble.render(given) + "\n"

    @property
    def leads(self) -> tuple[str, ...]:
        return ("",)

    @property
    def choices(self) -> tuple[str, ...]:
        return ("Yes", "No")

    @property
    def decoding(self) -> Decoding:
        return self._decoding(self._prompt.seed if self._prompt.temperature else 0)

    @property
    def decodings(self) -> list[Decoding]:
        """One for each sample. None depends on their number, so more can be added later."""
        samples = range(1, self._prompt.samples)
        seeds = [int(digest([self._prompt.seed, sample])[:12], 16) for sample in samples]
        return [self.decoding, *map(self._decoding, seeds)]

    def _decoding(self, seed: int) -> Decoding:
        prompt = self._prompt
        if prompt.answers == "score":
            return Score(self.leads, self.choices)
        if prompt.answers == "constrained":
            return Choose(self.leads, self.choices, prompt.temperature, seed)
        return Generate(prompt.max_new_tokens or self.max_new_tokens, prompt.temperature, seed)

    @abstractmethod
    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        """None when the conversation is over."""

    def bare_reply(self, answer: str) -> str:
        """One answer to all that a turn asks, and no other word."""
        return answers_as_text(self.leads, [answer] * len(self.leads))

    def as_history(self, reply: str) -> str:
        """A reply as later turns show it. With a budget, a model never reads its thoughts again."""
        return self.reasoning.answer(reply).strip() if self._forgets_reasoning else reply

    def end_of_note(self, document: Document, message: str) -> int:
        """With the blank lines after it. 0 if a template has changed the note's text."""
        _, note, after = message.partition(self._shown(document).text or "\0")
        return len(message) - len(after.lstrip()) if note else 0

    def shared(self, document: Document) -> str:
        """What all conversations about a note hold."""
        return self._preamble + self._shown(document).text

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        """The questions with their answers. `overlap` leaves three open, which are not shown."""
        true = meanings(gold)
        for name, question in self._ask(example, pair, self._order(example, pair)).items():
            if name not in true or len(true) == 1:
                yield f"{question} {'Yes' if name in true else 'No'}"

    def _message(self, document: Document, first: bool, **values: object) -> str:
        message = self._wording.message(document=self._shown(document).text, **values)
        return self._preamble + message if first else message

    def _order(self, document: Document, pair: Pair) -> Sequence[Relation]:
        """Shuffled by a digest, which no shard, restart or Python version can change."""
        if self._prompt.order == "fixed":
            return self._relations
        return _shuffled(
            self._relations, self._prompt.seed, document.id, pair.source.id, pair.target.id
        )

    def _ask(self, document: Document, pair: Pair, names: Sequence[str]) -> dict[str, str]:
        first, second = map(self._shown(document).name, (pair.source, pair.target))
        return {name: self._wording.question(name, first, second) for name in names}

    def _shown(self, document: Document) -> Shown:
        """By identity, since hashing a document takes as long as marking it."""
        if not (shown := self._notes.get(id(document))):
            if len(self._notes) >= NOTES_AT_ONCE:
                self._notes = {}
            shown = self._notes[id(document)] = Shown(document, self._prompt.mentions)
        return shown


class BatchQA(Strategy):
    """The questions for all relations in one message."""

    max_new_tokens = 256

    @property
    def leads(self) -> tuple[str, ...]:
        return ("1.", "\n2.", "\n3.", "\n4.", "\n5.")[: len(self._relations)]

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        if replies:
            return None
        questions = self._ask(document, pair, self._order(document, pair))
        return Turn(self._message(document, True, questions=[*questions.values()]), questions)


class ChainOfThought(Strategy):
    """First whether the mentions are the same event, then one question a turn."""

    max_new_tokens = 64

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        names = [SAME_EVENT, *self._order(document, pair)]
        if len(replies) == len(names):
            return None
        name = names[len(replies)]
        questions = self._ask(document, pair, [SAME_EVENT, name])
        opening_answer = None
        if replies:
            opening_answer = parse_answers(replies[0], [questions[SAME_EVENT]], self.reasoning)
        values = {"opening": not replies, "same_event": opening_answer == [Answer.YES]}
        message = self._message(document, not replies, question=questions[name], **values)
        return Turn(message, {name: questions[name]})


class MultipleChoice(Strategy):
    """One question with a statement for each relation, so a pair never gets several."""

    max_new_tokens = 64

    @property
    def choices(self) -> tuple[str, ...]:
        return LETTERS[: len(self._relations)]

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        if replies:
            return None
        questions = self._ask(document, pair, [WHICH, *self._order(document, pair)])
        question, *statements = questions.values()
        options = list(zip(self.choices, statements, strict=True))
        return Turn(self._message(document, True, question=question, options=options), questions)

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        order = self._order(example, pair)
        question, *statements = self._ask(example, pair, [WHICH, *order]).values()
        yield question
        yield from map("{}. {}".format, LETTERS, statements)
        # An example must show one letter, and `simultaneous` scores as `overlap`.
        yield LETTERS[order.index(gold if isinstance(gold, Relation) else Relation.SIMULTANEOUS)]


STRATEGIES: dict[str, type[Strategy]] = {
    "batchqa": BatchQA,
    "cot": ChainOfThought,
    "choice": MultipleChoice,
}


def make_strategy(
    prompt: Prompt,
    material: Material | None = None,
    model: Model | None = None,
    scheme: Scheme = "intervals",
) -> Strategy:
    """How the `model` reasons matters where a conversation goes on after a reply."""
    return STRATEGIES[prompt.strategy](prompt, material or Material(), model, scheme)


@lru_cache(maxsize=1024)
def _shuffled(relations: tuple[Relation, ...], *seed: int | str) -> tuple[Relation, ...]:
    return tuple(sorted(relations, key=lambda relation: digest([*seed, relation])))
