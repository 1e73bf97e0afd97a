"""The strategies in which each pair has a conversation of its own."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import lru_cache

from tempre.backends.interface import Choose, Decoding, Score, answers_as_text
from tempre.backends.reasoning import Reasoning
from tempre.core.documents import Document, Pair
from tempre.core.relations import Label, Reading, Relation, Scheme, meanings
from tempre.errors import TempreError
from tempre.util.digests import digest
from tempre.zeroshot.choice_answers import LETTERS
from tempre.zeroshot.prompt_templates import WHICH, WORD, is_choice
from tempre.zeroshot.shown_notes import ShownNote
from tempre.zeroshot.strategies.interface import Strategy, Turn, one_relation
from tempre.zeroshot.yes_no_answers import Answer, parse_answers

SAME_EVENT = "same_event"
WORDS: dict[Scheme, dict[str, str]] = {
    "intervals": {Relation.BEFORE: "before", Relation.AFTER: "after", Label.OVERLAP: "during"},
    "start-points": {
        Relation.BEFORE: "before",
        Relation.AFTER: "after",
        Relation.SIMULTANEOUS: "together",
    },
}
"""The answers of `two-way`. Each is a single token in the usual vocabularies."""
_PAIR = "\0the pair\0"


class PairwiseStrategy(Strategy):
    """A strategy that has one conversation for each pair."""

    @property
    def leads(self) -> tuple[str, ...]:
        """Return the text that stands before each answer, such as `1.`, in every turn's reply."""
        return ("",)

    @property
    def choices(self) -> tuple[str, ...]:
        """Return the answers that the model can give in every turn, such as Yes and No."""
        return ("Yes", "No")

    def subjects(self, pairs: Sequence[Pair]) -> Sequence[Pair]:
        return pairs

    def bare_reply(self, answer: str) -> str:
        """Return a reply that gives this answer to all of a turn's questions, and no other word."""
        return answers_as_text(self.leads, [answer] * len(self.leads))

    def sample_reply(self, turn: Turn) -> str:
        return self.bare_reply(self.choices[0])

    def check(self, turn: Turn) -> None:
        """Refuse a scored or constrained turn whose questions do not fit `leads` and `choices`."""
        if self._prompt.answers == "generate":
            return
        count = len(turn.questions)
        answers, options = (1, count - 1) if is_choice(turn.questions) else (count, 2)
        if (answers, options) != (len(self.leads), len(self.choices)):
            raise TempreError(
                f"a turn of the strategy {self._prompt.strategy} needs {answers} 'leads' and "
                f"{options} 'choices', but its class has {len(self.leads)} and "
                f"{len(self.choices)}; give all turns the same form, or use 'answers: generate'"
            )

    def _decoding(self, seed: int) -> Decoding:
        if self._prompt.answers == "score":
            return Score(self.leads, self.choices)
        if self._prompt.answers == "constrained":
            return Choose(self.leads, self.choices, self._prompt.temperature, seed)
        return super()._decoding(seed)

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        """Yield an example's questions and answers, except those that `overlap` leaves open."""
        true = meanings(gold)
        for name, question in self._ask(example, pair, self._order(example, pair)).items():
            if name not in true or len(true) == 1:
                yield f"{question} {'Yes' if name in true else 'No'}"

    def _order(self, document: Document, pair: Pair) -> Sequence[Relation]:
        """Return the relations in the order in which they are asked about this pair."""
        note, mentions = self._stable_ids(document)
        return self._order_by(note, mentions[pair.source.id], mentions[pair.target.id])

    def _order_by(self, *ids: str) -> Sequence[Relation]:
        """Order the relations by a hash of these ids, which no shard or restart can change."""
        if self._prompt.order == "fixed":
            return self._relations
        return _shuffled(self._relations, self._prompt.seed, *ids)

    def _ask(self, document: Document, pair: Pair, names: Sequence[str]) -> dict[str, str]:
        """Render the questions of these names about a pair."""
        first, second = map(self._shown(document).name, (pair.source, pair.target))
        return {name: self._wording.question(name, first, second) for name in names}


class BatchQA(PairwiseStrategy):
    """Asks a yes/no question for each relation, all in one message."""

    max_new_tokens = 256

    @property
    def leads(self) -> tuple[str, ...]:
        return ("1.", "\n2.", "\n3.", "\n4.", "\n5.")[: len(self._relations)]

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        if replies:
            return None
        questions = self._ask(document, pair, self._order(document, pair))
        return Turn(self._message(document, True, questions=[*questions.values()]), questions)


class ChainOfThought(PairwiseStrategy):
    """Asks whether the mentions are the same event, and then one yes/no question a turn."""

    max_new_tokens = 64

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        names = [SAME_EVENT, *self._order(document, pair)]
        if len(replies) == len(names):
            return None
        name = names[len(replies)]
        questions = self._ask(document, pair, [SAME_EVENT, name])
        is_same = bool(replies) and _says_yes(replies[0], questions[SAME_EVENT], self.reasoning)
        values = {"opening": not replies, "same_event": is_same}
        message = self._message(document, not replies, question=questions[name], **values)
        return Turn(message, {name: questions[name]})


class MultipleChoice(PairwiseStrategy):
    """Asks one question with a statement for each relation, so a pair never gets several."""

    max_new_tokens = 64

    @property
    def choices(self) -> tuple[str, ...]:
        return LETTERS[: len(self._relations)]

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        if replies:
            return None
        questions = self._ask(document, pair, [WHICH, *self._order(document, pair)])
        question, *statements = questions.values()
        return Turn(self._with_options(document, question, statements), questions)

    def _with_options(self, document: Document, question: str, statements: Sequence[str]) -> str:
        """Render the message with the note, the question and the lettered statements."""
        options = list(zip(self.choices, statements, strict=True))
        return self._message(document, True, question=question, options=options)

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        order = self._order(example, pair)
        question, *statements = self._ask(example, pair, [WHICH, *order]).values()
        yield question
        yield from map("{}. {}".format, LETTERS, statements)
        yield LETTERS[order.index(one_relation(gold))]


class QuestionLast(PairwiseStrategy):
    """A strategy whose message is the same for all pairs of a note, up to the pair's question."""

    @abstractmethod
    def _around(self, document: Document, question: str) -> str:
        """Render the message with the note, the instructions and this question."""

    def shared(self, document: Document) -> str:
        return self._around(document, _PAIR).partition(_PAIR)[0]

    def end_of_note(self, document: Document, message: str) -> int:
        """Return where the question begins, since all pairs of a note share the text before it."""
        return len(self.shared(document))


class Compact(MultipleChoice, QuestionLast):
    """A choice whose options are the same for a whole note, so a pair adds only its mentions."""

    def _around(self, document: Document, question: str) -> str:
        order = self._order_by(self._stable_ids(document).document)
        statements = [self._wording.question(relation, "", "") for relation in order]
        return self._with_options(document, question, statements)

    def _ask(self, document: Document, pair: Pair, names: Sequence[str]) -> dict[str, str]:
        """Render the question about a pair, and the statements, which name no mention."""
        question = super()._ask(document, pair, [WHICH])
        return {name: question.get(name) or self._wording.question(name, "", "") for name in names}

    def _order(self, document: Document, pair: Pair) -> Sequence[Relation]:
        return self._order_by(self._stable_ids(document).document)

    def _show(self, document: Document) -> ShownNote:
        return ShownNote(document, "braces")


class TwoWay(QuestionLast):
    """Asks one short question that a word answers. Each pair is asked in both directions."""

    max_new_tokens = 64

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(word.capitalize() for word in WORDS[self._scheme].values())

    def next_turn(self, document: Document, pair: Pair, replies: Sequence[str]) -> Turn | None:
        if replies:
            return None
        question = self._ask(document, pair, [WORD])
        return Turn(self._around(document, question[WORD]), question | WORDS[self._scheme])

    def _around(self, document: Document, question: str) -> str:
        words, same_time = WORDS[self._scheme].values(), self._wording.question("same_time", "", "")
        return self._message(document, True, question=question, words=[*words], same_time=same_time)

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        yield self._ask(example, pair, [WORD])[WORD]
        yield self.choices[[*Label].index(gold.coarse)]

    def _show(self, document: Document) -> ShownNote:
        return ShownNote(document, "numbered")


@lru_cache(maxsize=2048)
def _says_yes(reply: str, question: str, reasoning: Reasoning) -> bool:
    """Tell whether a reply answers one question with Yes."""
    return parse_answers(reply, [question], reasoning) == [Answer.YES]


@lru_cache(maxsize=2048)
def _shuffled(relations: tuple[Relation, ...], *seed: int | str) -> tuple[Relation, ...]:
    """Return the relations in a random order that depends only on the seed."""
    return tuple(sorted(relations, key=lambda relation: digest([*seed, relation])))
