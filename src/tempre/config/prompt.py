"""An entry under `prompts`: what a model is asked about a pair, and how it answers."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from tempre.config.dataset import Text
from tempre.validation import Strict, one_of, one_or_several

Strategy = Literal["batchqa", "cot", "choice"]
Answers = Literal["generate", "constrained", "score"]
Order = Literal["random", "fixed"]
Mentions = Literal["plain", "marked"]
Instruction = Literal["uniqueness", "transitivity"]
Question = Literal[
    "before", "after", "includes", "is_included", "simultaneous", "same_event", "which"
]

OWN_QUESTIONS = {"same_event": "cot", "which": "choice"}


class Prompt(Strict):
    strategy: Annotated[Strategy, one_of(Strategy)]
    """The paper's [`batchqa` or `cot`](method.md#prompts), or [`choice`](prompts.md#one-choice)."""
    answers: Annotated[Answers, one_of(Answers)] = "generate"
    """`generate` lets the model write and parses the text, as the paper does. `constrained` lets it
    write [nothing but answers](prompts.md#constrained-answers). `score` compares the probabilities
    of Yes and No."""
    order: Annotated[Order, one_of(Order)] = "random"
    """The order of the questions. `random` shuffles them for each pair."""
    seed: int = 0
    """Seeds the order, the examples and any sampling."""
    temperature: NonNegativeFloat = 0.0
    """For `generate` and `constrained`. 0 is greedy."""
    samples: Annotated[int, Field(ge=1, le=100)] = 1
    """How often each pair is asked, for [a vote](prompts.md#a-vote). Needs a `temperature`."""
    max_new_tokens: PositiveInt | None = None
    """For `generate`. Raise it for a model that reasons before it answers."""
    mentions: Annotated[Mentions, one_of(Mentions)] = "plain"
    """`marked` [tags every mention](prompts.md#marked-mentions) in the note."""
    instructions: Annotated[
        tuple[Annotated[Instruction, one_of(Instruction)], ...],
        one_or_several,
        AfterValidator(lambda names: tuple(sorted(set(names)))),
    ] = ()
    """The [rules](prompts.md#instructions-and-examples) that are stated before the note."""
    examples: Annotated[int, Field(ge=0, le=100)] = 0
    """[Solved pairs](prompts.md#instructions-and-examples) from the `train_split`."""
    template: Text | None = None
    """[A Jinja file](prompts.md#your-own-wording) for the message, or
    [`builtin:short-choice`](prompts.md#a-short-choice). Default: the strategy's."""
    questions: dict[Annotated[Question, one_of(Question)], Text] = {}
    """Wordings in place of the paper's, by relation, `same_event` or `which`. For start points,
    `simultaneous` asks whether they are equal."""
    symmetry: bool = False
    """Also asks each pair in the other direction."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude={"questions"}))

    @property
    def has_material(self) -> bool:
        """Whether it needs more than the config holds."""
        return bool(self.template or self.examples)

    @property
    def has_probabilities(self) -> bool:
        """Those of scored answers, or the shares of a vote."""
        return self.answers == "score" or self.samples > 1

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        if self.answers == "score" and (self.temperature or self.max_new_tokens):
            raise ValueError("'temperature' and 'max_new_tokens' need 'answers: generate'")
        if self.answers == "constrained" and self.max_new_tokens:
            raise ValueError("'max_new_tokens' needs 'answers: generate'")
        if self.samples > 1 and self.answers == "score":
            raise ValueError("'samples' needs 'answers: generate' or 'answers: constrained'")
        if self.samples > 1 and not self.temperature:
            raise ValueError("'samples' needs a 'temperature', such as 0.7, or all are the same")
        for name, strategy in OWN_QUESTIONS.items():
            if name in self.questions and self.strategy != strategy:
                raise ValueError(f"the question '{name}' is for the strategy {strategy}")
        return self
