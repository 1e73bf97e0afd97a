"""The typed config. `docs/config.md` describes every key."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt, model_validator

from tempre import bundle
from tempre.config.model import Model as Model
from tempre.validation import Strict, one_of, one_or_several

DEMO_PATH = "builtin:demo"
NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
"""Names become folders, wildcards and table cells, so they hold nothing that those interpret."""

FLOORS = ("word-order", "all-yes", "majority")
GOLD = "gold"
"""Stands for a system where the gold labels are shown beside the predictions."""

Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Format = Literal["e3c", "jsonl"]
Language = Literal["English", "French", "Italian", "Spanish", "Basque"]
Orientation = Literal["text", "annotated"]


def _host(text: str) -> str:
    host = text.strip().strip("[]").lower()
    if not re.fullmatch(r"[\w.-]+|[0-9a-f]*(:[0-9a-f]*){2,}", host):
        raise ValueError("give a host alone, such as api.openai.com, without a port, path or *")
    return host


class Dataset(Strict):
    format: Annotated[Format, one_of(Format)]
    path: Annotated[str, Field(min_length=1)] | None = None
    language: Annotated[Language, one_of(Language)] = "English"
    split: str | None = None
    max_documents: PositiveInt | None = None
    pairs: Annotated[list[Literal["gold"]], Field(min_length=1), one_or_several] = ["gold"]
    orientation: Annotated[Orientation, one_of(Orientation)] = "text"
    restricted: bool | None = None
    allow_hosts: Annotated[list[Annotated[str, AfterValidator(_host)]], one_or_several] = []

    @property
    def is_public(self) -> bool:
        """Whether its text may be shown or sent anywhere. Any path can lead to a user's notes."""
        if self.restricted is None:
            return self.path in (None, DEMO_PATH)
        return not self.restricted

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if self.path is None and self.format != "e3c":
            raise ValueError(f"the format {self.format} needs a 'path'")
        return self


def absolute(path: str, base: Path) -> Path:
    # Path.expanduser raises on a name like `~data`, which is no user's.
    return base / os.path.expanduser(path)  # noqa: PTH111


def locate(path: str, base: Path = Path()) -> Path:
    """The file or folder that a dataset's `path` names."""
    return bundle.DEMO_CORPUS if path == DEMO_PATH else absolute(path, base)


Strategy = Literal["batchqa", "cot"]
Answers = Literal["generate", "score"]
Order = Literal["random", "fixed"]


class Prompt(Strict):
    strategy: Annotated[Strategy, one_of(Strategy)]
    answers: Annotated[Answers, one_of(Answers)] = "generate"
    order: Annotated[Order, one_of(Order)] = "random"
    seed: int = 0
    temperature: NonNegativeFloat = 0.0
    max_new_tokens: PositiveInt | None = None

    @model_validator(mode="after")
    def _scoring_does_not_sample(self) -> Self:
        if self.answers == "score" and (self.temperature or self.max_new_tokens):
            raise ValueError("'temperature' and 'max_new_tokens' need 'answers: generate'")
        return self


Method = Literal["unique", "ilp", "timeline"]
Solver = Literal["auto", "gurobi", "cp-sat"]
Weights = Literal["answers", "probabilities", "debiased"]


class Solving(Strict):
    solver: Annotated[Solver, one_of(Solver)] = "auto"
    time_limit: Annotated[float, Field(gt=0, le=10**6)] = 60.0
    threads: PositiveInt = 1


class Request(Solving):
    """The options of `tempre enforce` and of its Python function."""

    method: Annotated[Method, one_of(Method)] = "ilp"
    seed: int = 0


class Enforcement(Solving):
    methods: Annotated[list[Annotated[Method, one_of(Method)]], one_or_several] = [
        "unique",
        "ilp",
        "timeline",
    ]
    weights: Annotated[
        list[Annotated[Weights, one_of(Weights)]], Field(min_length=1), one_or_several
    ] = ["answers"]
    predicted_score: NonNegativeFloat = 1.0
    other_score: NonNegativeFloat = 0.2
    seeds: Annotated[int, Field(ge=1, le=100)] = 5

    @model_validator(mode="after")
    def _predictions_count(self) -> Self:
        if self.predicted_score <= self.other_score:
            raise ValueError("'predicted_score' must be above 'other_score'")
        return self


class Config(Strict):
    datasets: Annotated[dict[Name, Dataset], Field(min_length=1)]
    models: dict[Name, Model] = {}
    prompts: dict[Name, Prompt] = {
        "batchqa": Prompt(strategy="batchqa"),
        "cot": Prompt(strategy="cot"),
    }
    enforce: Enforcement = Enforcement()

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        for name in self.datasets:
            if name.lower() in ("report", "models", "journal"):
                raise ValueError(f"rename the dataset '{name}': results/{name} has another use")
        if self.models and not self.prompts:
            raise ValueError("'prompts' is empty, so no model would be asked anything")
        for name, model in self.models.items():
            for prompt in set(model.prompts or []) - self.prompts.keys():
                known = ", ".join(self.prompts)
                raise ValueError(f"models.{name}.prompts: '{prompt}' is none of {known}")
        return self

    @property
    def systems(self) -> list[str]:
        return [
            f"{name}+{prompt}"
            for name, model in self.models.items()
            for prompt in self.prompts
            if prompt in (model.prompts or self.prompts)
        ]
