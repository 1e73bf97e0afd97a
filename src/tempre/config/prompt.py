"""An entry under `prompts`: what a model is asked, and how it answers."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from tempre.config.dataset import Text, absolute
from tempre.util import bundle
from tempre.util.validation import Strict, one_of, one_or_several

Strategy = Literal["batchqa", "cot", "choice", "compact", "two-way", "graph", "axis"]
Answers = Literal["generate", "constrained", "score"]
Order = Literal["random", "fixed"]
Mentions = Literal["plain", "marked"]
Instruction = Literal["uniqueness", "transitivity"]
Question = Literal[
    "before",
    "after",
    "includes",
    "is_included",
    "simultaneous",
    "same_event",
    "which",
    "word",
    "same_time",
]

OWN_QUESTIONS = {
    "same_event": ("cot",),
    "which": ("choice", "compact"),
    "word": ("two-way",),
    "same_time": ("two-way",),
}
SCORED_BY_DEFAULT = ("compact", "two-way")
WHOLE_NOTE = ("graph", "axis")
SHORT_CHOICE = "builtin:short-choice"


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
    """[A Jinja file](prompts.md#your-own-wording) for the message, or
    [`builtin:short-choice`](prompts.md#a-short-choice). Default: the strategy's."""
    questions: dict[Annotated[Question, one_of(Question)], Text] = {}
    """Wordings in place of the paper's, by relation, `same_event` or `which`, and for `two-way` by
    `word` or `same_time`. For start points, `simultaneous` asks whether they are equal."""
    symmetry: bool = False
    """Also asks each pair in the other direction, which doubles the cost unless the strategy is
    `two-way`. It adds the score `symmetry` and the variant
    [`both-directions`](prompts.md#both-directions)."""

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude={"questions"}))

    def template_file(self, base: Path) -> Path | None:
        """Return the file that takes the place of the strategy's template, if there is one."""
        if self.template == SHORT_CHOICE:
            return bundle.PROMPTS / "short-choice.jinja"
        return absolute(self.template, base) if self.template else None

    @property
    def has_inputs(self) -> bool:
        """Tell whether it needs a template file or examples, beyond what the config holds."""
        return bool(self.template or self.examples)

    @property
    def is_two_way(self) -> bool:
        """Tell whether its own answers join the two directions of each pair."""
        return self.strategy == "two-way"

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
        strategy = str(data.get("strategy")).strip().lower()
        return data | {"answers": "score"} if strategy in SCORED_BY_DEFAULT else data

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
        strategy = self.strategy
        for name, strategies in OWN_QUESTIONS.items():
            if name in self.questions and strategy not in strategies:
                known = " or ".join(strategies)
                raise ValueError(f"the question '{name}' is for the strategy {known}")
        for key in ("pairs_per_request", "timeline"):
            if strategy != "graph" and getattr(self, key) != Prompt.model_fields[key].default:
                raise ValueError(f"'{key}' is for the strategy graph")
        if strategy in WHOLE_NOTE and self.answers != "generate":
            raise ValueError(f"the strategy {strategy} needs 'answers: generate'")
        if strategy == "axis" and self.questions:
            raise ValueError("the strategy axis has no 'questions'; give it a 'template'")
        if self.is_two_way and self.questions.keys() - {"word", "same_time"}:
            raise ValueError("the strategy two-way has only the questions 'word' and 'same_time'")
        if self.is_two_way and self.order == "fixed":
            raise ValueError("the strategy two-way asks one question, so it has no 'order'")
        if self.is_two_way and self.instructions:
            raise ValueError("'instructions' name five relations, which two-way does not offer")
        asks_for_plain = "mentions" in self.model_fields_set and self.mentions == "plain"
        if strategy in ("compact", "two-way", *WHOLE_NOTE) and asks_for_plain:
            raise ValueError(f"the strategy {strategy} always marks the mentions")
        return self
