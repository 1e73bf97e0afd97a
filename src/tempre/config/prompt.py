"""An entry under `prompts`: what a model is asked, and how it answers."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from tempre.config.dataset import Text
from tempre.config.strategies import QUESTIONS, TRAITS, Traits
from tempre.util.validation import Strict, one_of, one_or_several

Answers = Literal["generate", "constrained", "score"]
Order = Literal["random", "fixed"]
Mentions = Literal["plain", "marked"]
Instruction = Literal["uniqueness", "transitivity"]

if TYPE_CHECKING:
    Strategy = str
    Question = str
else:
    Strategy = Literal[*TRAITS]
    Question = Literal[*QUESTIONS]


class Prompt(Strict):
    strategy: Annotated[Strategy, one_of(Strategy)]
    """The paper's [`batchqa` or `cot`](method.md#prompts), [`choice`](prompts.md#one-choice), or
    one of [the four that take fewer tokens](prompts.md#fewer-tokens)."""
    answers: Annotated[Answers, one_of(Answers)] = "generate"
    """`generate` lets the model write and parses the text, as the paper does. `constrained` lets it
    write [nothing but answers](prompts.md#constrained-answers). `score` compares the probabilities
    of Yes and No, of the letters or of the words. Default: `score` for `compact` and `two-way`,
    else `generate`."""
    order: Annotated[Order, one_of(Order)] = "random"
    """The order of the questions. `random` shuffles them for each pair, or in `compact` for each
    note."""
    seed: int = 0
    """Seeds the order, the examples and any sampling."""
    temperature: NonNegativeFloat = 0.0
    """For `generate` and `constrained`. 0 is greedy."""
    samples: Annotated[int, Field(ge=1, le=100)] = 1
    """How often each pair is asked, for [a vote](prompts.md#a-vote). Needs a `temperature`."""
    max_new_tokens: PositiveInt | None = None
    """For `generate`. Raise it for a model that reasons before it answers. For `graph`, the
    default grows with `pairs_per_request` and `timeline`."""
    pairs_per_request: Annotated[int, Field(ge=1, le=1000)] = 200
    """For `graph`: the most pairs that one request lists. Lower it for a small context."""
    timeline: bool = False
    """For `graph`: the model first tells the note's timeline in prose."""
    mentions: Annotated[Mentions, one_of(Mentions)] = "plain"
    """`marked` [tags every mention](prompts.md#marked-mentions) in the note. `compact`,
    `two-way`, `graph` and `axis` always mark them."""
    instructions: Annotated[
        tuple[Annotated[Instruction, one_of(Instruction)], ...],
        one_or_several,
        AfterValidator(lambda names: tuple(sorted(set(names)))),
    ] = ()
    """The [rules](prompts.md#instructions-and-examples) that are stated before the note."""
    examples: Annotated[int, Field(ge=0, le=100)] = 0
    """[Solved pairs](prompts.md#instructions-and-examples) from the `train_split`."""
    template: Text | None = None
    """[A Jinja file](prompts.md#your-own-wording) for the message. Default: the strategy's."""
    questions: dict[Annotated[Question, one_of(Question)], Text] = {}
    """Wordings in place of the paper's, by relation, `same_event` or `which`, and for `two-way` by
    `word` or `same_time`. For start points, `simultaneous` asks whether they are equal."""
    symmetry: bool = False
    """Also asks each pair in the other direction, which doubles the cost unless the strategy is
    `two-way`. It adds the score `symmetry` and the variant
    [`both-directions`](prompts.md#both-directions)."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude={"questions"}))

    @property
    def traits(self) -> Traits:
        """Return what is known of the prompt's strategy."""
        return TRAITS[self.strategy]

    @property
    def has_inputs(self) -> bool:
        """Tell whether it needs a template file or examples, beyond what the config holds."""
        return bool(self.template or self.examples)

    @property
    def asks_both_directions(self) -> bool:
        """Tell whether each pair is also asked the other way round."""
        return self.symmetry or self.traits.is_two_way

    @property
    def has_probabilities(self) -> bool:
        """Tell whether its answers have probabilities, from scoring or as the shares of a vote."""
        return self.answers == "score" or self.samples > 1

    @model_validator(mode="before")
    @classmethod
    def _score_by_default(cls, data: object) -> object:
        """Set `answers: score` for the strategies that have it as their default."""
        if not isinstance(data, dict) or data.get("answers") is not None:
            return data
        traits = TRAITS.get(str(data.get("strategy")).strip().lower())
        return data | {"answers": "score"} if traits and traits.answers == "score" else data

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        """Refuse decoding keys that the kind of `answers` would ignore."""
        if self.answers == "score" and (self.temperature or self.max_new_tokens):
            raise ValueError("'temperature' and 'max_new_tokens' need 'answers: generate'")
        if self.answers == "constrained" and self.max_new_tokens:
            raise ValueError("'max_new_tokens' needs 'answers: generate'")
        if self.samples > 1 and self.answers == "score":
            raise ValueError("'samples' needs 'answers: generate' or 'answers: constrained'")
        if self.samples > 1 and not self.temperature:
            raise ValueError("'samples' needs a 'temperature', such as 0.7, or all are the same")
        return self

    @model_validator(mode="after")
    def _keys_suit_the_strategy(self) -> Self:
        """Refuse keys and questions that the strategy does not have."""
        strategy, traits = self.strategy, self.traits
        if self.questions and not traits.questions:
            raise ValueError(f"the strategy {strategy} has no 'questions'; give it a 'template'")
        for name in sorted(self.questions.keys() - set(traits.questions)):
            raise ValueError(
                f"the strategy {strategy} has no question '{name}'; its questions are "
                + ", ".join(traits.questions)
            )
        for key in ("pairs_per_request", "timeline"):
            if strategy != "graph" and getattr(self, key) != Prompt.model_fields[key].default:
                raise ValueError(f"'{key}' is for the strategy graph; remove it")
        if traits.is_whole_note and self.answers != "generate":
            raise ValueError(f"the strategy {strategy} needs 'answers: generate'")
        if strategy == "two-way" and self.order == "fixed":
            raise ValueError(
                "the strategy two-way asks one question, so it has no 'order'; remove that key"
            )
        if strategy == "two-way" and self.instructions:
            raise ValueError(
                "'instructions' name five relations, which two-way does not offer; remove them"
            )
        asks_for_plain = "mentions" in self.model_fields_set and self.mentions == "plain"
        if traits.marks_mentions and asks_for_plain:
            raise ValueError(
                f"the strategy {strategy} always marks the mentions; remove 'mentions'"
            )
        return self
