"""A strategy maps the subject of a conversation and the replies so far to the next message."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tempre.backends.interface import Decoding, Generate, Reply
from tempre.backends.reasoning import Reasoning
from tempre.config import Model, Prompt
from tempre.core.documents import Document, Pair
from tempre.core.relations import SCHEME_RELATIONS, Reading, Relation, Scheme
from tempre.core.stable_ids import IdsOf, StableIds, ids_by_content
from tempre.pairs.gold import gold_pairs
from tempre.util.digests import digest
from tempre.zeroshot.line_answers import Listing
from tempre.zeroshot.prompt_templates import Wording
from tempre.zeroshot.shown_notes import ShownNote, as_text

NOTES_AT_ONCE = 256
"""The most notes that stay prepared. It is more than a server's threads work on."""


class PromptInputs(NamedTuple):
    """What a prompt takes from files."""

    template: str | None = None
    examples: Sequence[Document] = ()
    """The passages that serve as examples, each with one link."""


@dataclass(frozen=True)
class Group:
    """Pairs that one conversation is about."""

    pairs: tuple[Pair, ...]

    @property
    def width(self) -> int:
        """Return the characters of all its mentions, as a measure of the request's length."""
        return sum(pair.width for pair in self.pairs)


Subject = Pair | Group


def pairs_of(subject: Subject) -> tuple[Pair, ...]:
    """Return the pairs that a conversation is about."""
    return subject.pairs if isinstance(subject, Group) else (subject,)


@dataclass(frozen=True)
class Turn:
    """One message to the model, with what it asks."""

    message: str
    questions: dict[str, str] = field(default_factory=dict)
    """The wording of each question in order, by its relation or by a name such as `which`."""
    listing: Listing | None = None
    """The pairs or mentions for which the reply is to have a line, in place of questions."""


class Strategy(ABC):
    """A way to ask a model about a note's pairs, as a series of messages.

    Its methods take the kind of subject that its own `subjects` gives.
    """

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
        self._notes: dict[int, tuple[ShownNote, StableIds]] = {}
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
        """Divide a note's pairs into what each conversation is about, a pair or a group."""

    @abstractmethod
    def next_turn(self, document: Document, subject: Any, replies: Sequence[str]) -> Turn | None:
        """Return the message that follows these replies, or None if the conversation is over."""

    @abstractmethod
    def sample_reply(self, turn: Turn) -> str:
        """Return a reply that answers all that a turn asks, and has no other word."""

    @abstractmethod
    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        """Yield the lines that follow an example's passage, with its right answer."""

    def check(self, turn: Turn) -> None:  # noqa: B027
        """Raise an error if the strategy's decoding cannot answer this turn."""

    @property
    def decoding(self) -> Decoding:
        """Return how the first sample's replies are generated or scored."""
        return self._decoding(self._prompt.seed if self._prompt.temperature else 0)

    @property
    def decodings(self) -> list[Decoding]:
        """Return a decoding for each sample of a vote.

        None depends on the number of samples, so more can be added later.
        """
        samples = range(1, self._prompt.samples)
        seeds = [int(digest([self._prompt.seed, sample])[:12], 16) for sample in samples]
        return [self.decoding, *map(self._decoding, seeds)]

    def _decoding(self, seed: int) -> Decoding:
        """Return how replies are generated or scored, with this seed for any sampling."""
        prompt = self._prompt
        return Generate(prompt.max_new_tokens or self.max_new_tokens, prompt.temperature, seed)

    def text_of(self, reply: Reply) -> str:
        """Return the part of a reply from which the conversation goes on."""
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
        """Return where the note and the blank lines after it end in a message.

        It is 0 if a template has changed the note's text.
        """
        _, note, after = message.partition(self._shown(document).text or "\0")
        return len(message) - len(after.lstrip()) if note else 0

    def shared(self, document: Document) -> str:
        """Return the text that all conversations about a note have in common."""
        return self._preamble + self._shown(document).text

    def _message(self, document: Document, first: bool, **values: object) -> str:
        """Render a message about a note. The `first` one also has the instructions and examples."""
        message = self._wording.message(document=self._shown(document).text, **values)
        return self._preamble + message if first else message

    def _show(self, document: Document) -> ShownNote:
        """Mark a note's mentions in the way that this strategy needs."""
        return ShownNote(document, self._prompt.mentions)

    def _shown(self, document: Document) -> ShownNote:
        """Return the note as this strategy shows it, from a cache."""
        return self._prepared(document)[0]

    def _stable_ids(self, document: Document) -> StableIds:
        return self._prepared(document)[1]

    def _prepared(self, document: Document) -> tuple[ShownNote, StableIds]:
        """Return a note as it is shown, and the ids of its content, from a cache.

        Notes are remembered by identity, since hashing one takes as long as marking it.
        """
        prepared = self._notes.get(id(document))
        if not prepared:
            if len(self._notes) >= NOTES_AT_ONCE:
                self._notes = {}
            prepared = self._notes[id(document)] = self._show(document), self._ids_of(document)
        return prepared


def one_relation(gold: Reading) -> Relation:
    """Return a gold label as one relation for an example. `simultaneous` stands for `overlap`."""
    return gold if isinstance(gold, Relation) else Relation.SIMULTANEOUS
