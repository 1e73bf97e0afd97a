"""A strategy maps the subject of a conversation and the replies so far to the next message."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tempre.backends.backend_interface import Decoding, Generate, Reply
from tempre.backends.reasoning import Reasoning
from tempre.config import Model, Prompt
from tempre.core.documents import Document, Pair
from tempre.core.relations import SCHEME_RELATIONS, Reading, Relation, Scheme
from tempre.core.stable_ids import IdsOf, StableIds, ids_by_content
from tempre.pairs.gold_pairs import gold_pairs
from tempre.util.digests import digest
from tempre.zeroshot.control_tokens import as_text
from tempre.zeroshot.line_answers import Listing
from tempre.zeroshot.prompt_templates import Wording
from tempre.zeroshot.shown_notes import Shown

NOTES_AT_ONCE = 256
"""More than a server's threads work on."""


class PromptInputs(NamedTuple):
    """What a prompt takes from files."""

    template: str | None = None
    examples: Sequence[Document] = ()
    """Passages with one link each."""


@dataclass(frozen=True)
class Group:
    """Pairs that one conversation is about."""

    pairs: tuple[Pair, ...]

    @property
    def width(self) -> int:
        return sum(pair.width for pair in self.pairs)


Subject = Pair | Group


def pairs_of(subject: Subject) -> tuple[Pair, ...]:
    return subject.pairs if isinstance(subject, Group) else (subject,)


@dataclass(frozen=True)
class Turn:
    message: str
    questions: dict[str, str] = field(default_factory=dict)
    """What the message asks, in order: from a relation, `same_event` or `which`, to its wording."""
    listing: Listing | None = None
    """In place of questions, where the reply is to have a line for each pair or mention."""


class Strategy(ABC):
    """Its methods take the kind of subject that its own `subjects` gives."""

    max_new_tokens: int

    def __init__(
        self,
        prompt: Prompt,
        prompt_inputs: PromptInputs,
        model: Model | None,
        scheme: Scheme,
        ids_of: IdsOf = ids_by_content,
    ) -> None:
        self.reasoning = Reasoning(model.reasoning_markers if model else None)
        self._forgets_reasoning = bool(model and model.thinking_budget)
        self._scheme = scheme
        self._relations = SCHEME_RELATIONS[scheme]
        self._prompt = prompt
        self._wording = Wording(prompt, prompt_inputs.template, scheme)
        self._ids_of = ids_of
        self._notes: dict[int, tuple[Shown, StableIds]] = {}
        self._tokens_in_examples = frozenset[str]().union(
            *(self._shown(example).control_tokens for example in prompt_inputs.examples)
        )
        self._preamble = ""
        if prompt.instructions or prompt_inputs.examples:
            examples = []
            for example in prompt_inputs.examples:
                for pair in gold_pairs(example):
                    for gold in pair.relations:
                        passage = self._shown(example).text
                        lines = list(self._solved(example, pair, gold))
                        examples.append({"passage": passage, "lines": lines})
            given = {"instructions": prompt.instructions, "examples": examples}
            self._preamble = self._wording.preamble.render(given) + "\n"

    @abstractmethod
    def subjects(self, pairs: Sequence[Pair]) -> Sequence[Subject]:
        """What each conversation about a note's pairs is about."""

    @abstractmethod
    def next_turn(self, document: Document, subject: Any, replies: Sequence[str]) -> Turn | None:
        """None when the conversation is over."""

    @abstractmethod
    def sample_reply(self, turn: Turn) -> str:
        """An answer to all that a turn asks, and no other word."""

    @abstractmethod
    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        """The lines that follow an example's passage."""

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
        return Generate(prompt.max_new_tokens or self.max_new_tokens, prompt.temperature, seed)

    def text_of(self, reply: Reply) -> str:
        """What the conversation goes on from."""
        return reply.text

    def as_history(self, document: Document, reply: str) -> str:
        """Return a reply as later turns show it.

        With a budget, a model never reads its thoughts again. A control token that it quotes from
        the note or an example becomes text, unless it marks the model's own reasoning.
        """
        reply = self.reasoning.answer(reply).strip() if self._forgets_reasoning else reply
        for token in sorted(self._shown(document).control_tokens | self._tokens_in_examples):
            if not (self.reasoning.has_begun(token) or self.reasoning.has_ended(token)):
                reply = reply.replace(token, as_text(token))
        return reply

    def end_of_note(self, document: Document, message: str) -> int:
        """With the blank lines after it. 0 if a template has changed the note's text."""
        _, note, after = message.partition(self._shown(document).text or "\0")
        return len(message) - len(after.lstrip()) if note else 0

    def shared(self, document: Document) -> str:
        """What all conversations about a note hold."""
        return self._preamble + self._shown(document).text

    def _message(self, document: Document, first: bool, **values: object) -> str:
        message = self._wording.message(document=self._shown(document).text, **values)
        return self._preamble + message if first else message

    def _show(self, document: Document) -> Shown:
        return Shown(document, self._prompt.mentions)

    def _shown(self, document: Document) -> Shown:
        return self._prepared(document)[0]

    def _stable_ids(self, document: Document) -> StableIds:
        return self._prepared(document)[1]

    def _prepared(self, document: Document) -> tuple[Shown, StableIds]:
        """Notes are remembered by identity, since hashing one takes as long as marking it."""
        prepared = self._notes.get(id(document))
        if not prepared:
            if len(self._notes) >= NOTES_AT_ONCE:
                self._notes = {}
            prepared = self._notes[id(document)] = self._show(document), self._ids_of(document)
        return prepared


def one_relation(gold: Reading) -> Relation:
    """For an example that must show one. `simultaneous` scores as `overlap`."""
    return gold if isinstance(gold, Relation) else Relation.SIMULTANEOUS
