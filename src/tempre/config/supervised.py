"""An entry under `supervised`: a checkpoint, how it is trained, and the grid to choose from."""

from collections.abc import Sequence
from itertools import product
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from tempre.config.dataset import Text
from tempre.config.model import Minutes, Model
from tempre.validation import Strict, one_of, one_or_several

Kind = Literal["seq2seq", "softmax", "similarity", "pairwise", "pointer"]
Spelling = Literal["relations", "containers", "1-container", "natural"]
Precision = Literal["auto", "float32", "bfloat16", "float16"]

MOST_TRIALS = 1000

T = TypeVar("T")
Grid = Annotated[
    list[T],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    AfterValidator(lambda values: sorted(set(values))),
]

_ENCODER = {"rate": 5e-5, "chunk_size": 50, "beams": 1, "epochs": 5}
_DEFAULTS: dict[str, dict[str, float]] = {
    "seq2seq": {"rate": 1e-3, "chunk_size": 75, "beams": 3, "epochs": 5},
    "softmax": _ENCODER,
    "similarity": _ENCODER,
    "pairwise": _ENCODER | {"chunk_size": 60, "epochs": 3},
    "pointer": _ENCODER | {"chunk_size": 175, "epochs": 15, "batch_size": 4, "threshold": 0.1},
}


class Trial(NamedTuple):
    """The settings that need a training of their own. The others are compared within one."""

    chunk_size: int
    rate: float
    decay: float

    def __str__(self) -> str:
        return f"chunk{self.chunk_size}_rate{self.rate}_decay{self.decay}"


class Decoding(NamedTuple):
    beams: int = 1
    threshold: float | None = None
    """The probability that a link needs. Without one, it must be likelier than no link."""


class Supervised(Strict):
    id: Text
    revision: str = "main"
    kind: Annotated[Kind, one_of(Kind)] = "seq2seq"
    representation: Annotated[Spelling, one_of(Spelling)] = "1-container"
    datasets: Annotated[list[str], Field(min_length=1), one_or_several] | None = None
    paper_row: Annotated[int, Field(ge=1, le=15)] | None = None

    chunk_size: Grid[Annotated[int, Field(ge=2, le=10_000)]]
    rate: Grid[Annotated[float, Field(gt=0, le=1)]]
    decay: Grid[Annotated[float, Field(ge=0, le=1)]] = [0.01]
    epochs: Grid[Annotated[int, Field(ge=1, le=1000)]]
    beams: Grid[Annotated[int, Field(ge=1, le=32)]]
    threshold: Grid[Annotated[float, Field(gt=0, lt=1)]] | None = None
    batch_size: PositiveInt = 16
    seeds: Annotated[int, Field(ge=1, le=100)] = 1
    self_training: Annotated[float, Field(ge=0.5, le=1)] | None = None
    precision: Annotated[Precision, one_of(Precision)] = "auto"

    gpus: Annotated[int, Field(ge=0, le=1)] = 1
    gpu_model: Text | None = None
    threads: PositiveInt | None = None
    mem_mb: PositiveInt = 16000
    runtime: Minutes = 1440

    @property
    def checkpoint(self) -> Model:
        return Model(id=self.id, revision=self.revision)

    @property
    def form(self) -> str:
        """Its representation, with those of the two kinds that have their own."""
        return self.kind if self.kind in ("pairwise", "pointer") else self.representation

    @property
    def trials(self) -> dict[str, Trial]:
        grid = map(Trial._make, product(self.chunk_size, self.rate, self.decay))
        return {str(trial): trial for trial in grid}

    @property
    def decodings(self) -> list[Decoding]:
        thresholds: Sequence[float | None] = self.threshold or (None,)
        return list(map(Decoding._make, product(self.beams, thresholds)))

    @property
    def has_choices(self) -> bool:
        return len(self.trials) * len(self.epochs) * len(self.decodings) > 1

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_its_kind(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None}
        kind = str(given.get("kind")).strip().lower()
        return _DEFAULTS.get(kind, _DEFAULTS["seq2seq"]) | given

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        if self.kind != "seq2seq" and self.beams != [1]:
            raise ValueError("'beams' is for the kind seq2seq")
        if self.kind != "seq2seq" and self.representation != "1-container":
            raise ValueError(f"the representation {self.representation} is for the kind seq2seq")
        if self.kind == "seq2seq" and self.threshold:
            raise ValueError(
                "'threshold' needs probabilities, which the kind seq2seq does not give"
            )
        if self.kind != "pairwise" and self.self_training:
            raise ValueError("'self_training' is for the kind pairwise")
        if self.gpu_model and not self.gpus:
            raise ValueError("'gpu_model' needs 'gpus'")
        if len(self.chunk_size) * len(self.rate) * len(self.decay) > MOST_TRIALS:
            raise ValueError(f"its grid is over the limit of {MOST_TRIALS} trainings")
        return self
