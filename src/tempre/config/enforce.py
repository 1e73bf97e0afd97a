"""The section `enforce`, and the options of `tempre enforce`, which share its solver's keys."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, model_validator

from tempre.config.dataset import Format
from tempre.core.languages import Language
from tempre.core.relations import Scheme
from tempre.core.variants import Method, Weights
from tempre.util.validation import Strict, one_of, one_or_several

Solver = Literal["auto", "gurobi", "cp-sat"]


class Solving(Strict):
    solver: Annotated[Solver, one_of(Solver)] = "auto"
    """For the weights `answers`. `auto` is CP-SAT, whatever else is installed. Probabilities are
    solved [with HiGHS](enforcement.md#solvers-and-time-limits)."""
    time_limit: Annotated[float, Field(gt=0, le=10**6)] = 60.0
    """Seconds for each document and seed."""
    threads: PositiveInt = 1
    """Documents that each job solves at once."""


class Request(Solving):
    """The options of `tempre enforce` and of its Python function."""

    method: Annotated[Method, one_of(Method)] = "ilp"
    seed: int = 0
    format: Annotated[Format, one_of(Format)] | None = None
    language: Annotated[Language, one_of(Language)] = "English"
    scheme: Annotated[Scheme, one_of(Scheme)] | None = None
    vague: bool | None = None


class Enforcement(Solving):
    methods: Annotated[list[Annotated[Method, one_of(Method)]], one_or_several] = [
        "unique",
        "ilp",
        "timeline",
    ]
    """`[]` turns enforcement off."""
    weights: Annotated[
        list[Annotated[Weights, one_of(Weights)]], Field(min_length=1), one_or_several
    ] = ["answers"]
    """What the methods [weigh](enforcement.md#weights). Baselines and single generated answers
    always use `answers`. A vote and a file with scores always have `probabilities` too. Only
    scored answers are `debiased`."""
    predicted_score: NonNegativeFloat = 1.0
    """For `answers`: the score of a predicted relation."""
    other_score: NonNegativeFloat = 0.2
    """And of any other. Every value below `predicted_score` gives the same optima."""
    seeds: Annotated[int, Field(ge=1, le=100)] = 5
    """For `answers`, the shares of a vote and a file's scores: how many optima to score."""

    @model_validator(mode="after")
    def _predictions_count(self) -> Self:
        """Refuse scores by which a predicted relation would weigh no more than another."""
        if self.predicted_score <= self.other_score:
            raise ValueError("'predicted_score' must be above 'other_score'")
        return self
