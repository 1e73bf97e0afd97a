"""An entry under `supervised`: a checkpoint, how it is trained, and the grid to choose from."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    WithJsonSchema,
    model_validator,
)

from tempre.config.dataset import Text
from tempre.config.key_marks import Changes
from tempre.config.learned_prompt import COMPACT, LearnedPrompt
from tempre.config.model import Minutes, Model
from tempre.util.validation import Strict, one_of, one_or_several

Kind = Literal[
    "seq2seq", "softmax", "similarity", "pairwise", "pointer", "relation", "lora", "tagger"
]
Encoding = Literal["note", "pair"]
ClassWeights = Literal["none", "sqrt", "balanced"]
Spelling = Literal["relations", "containers", "1-container", "natural"]
Precision = Literal["auto", "float32", "bfloat16", "float16"]

MOST_TRIALS = 1000
LORA_KEYS = ("prompt", "chat_template", "template_options", "pairs_per_example", "rank", "layers")

T = TypeVar("T")
Grid = Annotated[
    list[T],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    AfterValidator(lambda values: sorted(set(values))),
]

_ENCODER = {"rate": 5e-5, "chunk_size": 50, "beams": 1, "epochs": 5}
DEFAULTS: dict[str, dict[str, float]] = {
    "seq2seq": {"rate": 1e-3, "chunk_size": 75, "beams": 3, "epochs": 5},
    "softmax": _ENCODER,
    "similarity": _ENCODER,
    "pairwise": _ENCODER | {"chunk_size": 60, "epochs": 3},
    "pointer": _ENCODER | {"chunk_size": 175, "epochs": 15, "batch_size": 4, "threshold": 0.1},
    "tagger": _ENCODER | {"chunk_size": 64, "rate": 1e-4, "epochs": 4, "batch_size": 8},
    "lora": {"rate": 3e-4, "chunk_size": 10_000, "beams": 1, "epochs": 1, "batch_size": 1},
}
RELATION_DEFAULTS: dict[str, dict[str, float]] = {
    "note": _ENCODER | {"chunk_size": 250, "epochs": 8, "batch_size": 1},
    "pair": _ENCODER | {"chunk_size": 200, "epochs": 3},
}


class Trial(NamedTuple):
    """The settings that need a training of their own. The others are compared within one."""

    chunk_size: int
    rate: float
    decay: float
    class_weights: ClassWeights = "none"

    @property
    def stated(self) -> tuple[object, ...]:
        """Return the values that name its files, with class weights only if it has any."""
        return self[:-1] if self.class_weights == "none" else self[:]

    def __str__(self) -> str:
        names = ("chunk", "rate", "decay", "weights-")
        return "_".join(f"{name}{value}" for name, value in zip(names, self.stated, strict=False))


class Decoding(NamedTuple):
    beams: int = 1
    threshold: float | None = None
    """The probability that a link needs. Without one, it must be likelier than no link."""


class Supervised(Strict):
    id: Annotated[Text, Changes.FILES]
    """The checkpoint to start from: an id on the Hugging Face Hub, or a folder."""
    revision: Annotated[str, Changes.FILES] = "main"
    """As for a model. It is fixed in `results/models/supervised/{system}.json`."""
    kind: Annotated[Kind, one_of(Kind)] = "seq2seq"
    """`relation` and `lora` [answer the same pairs as the models](classifiers.md), and `tagger`
    [finds events and times](timeline.md#the-tagger). The others
    [find CONTAINS links](containment.md). `seq2seq` is for an encoder-decoder, `lora` for a
    decoder, and all others for an encoder."""
    encoding: Annotated[Encoding, one_of(Encoding)] = "note"
    """For `relation`: whether each note is encoded once, or each marked pair."""
    prompt: Annotated[LearnedPrompt | None, WithJsonSchema({"type": "string"})] = None
    """For `lora`: the name of the entry under `prompts` that it learns to answer.
    Default: the strategy `compact`."""
    chat_template: str | None = None
    """For `lora`, as for a model. Default: the model's."""
    template_options: dict[str, Any] = {}
    """For `lora`, as for a model."""
    representation: Annotated[Spelling, one_of(Spelling)] = "1-container"
    """All but `1-container` are for `seq2seq` only."""
    datasets: Annotated[
        Annotated[list[str], Field(min_length=1), one_or_several] | None, Changes.NOTHING
    ] = None
    """The names of the datasets that it is scored on. Default: all."""
    train_on: Annotated[
        Annotated[list[str], Field(min_length=1), one_or_several] | None, Changes.NOTHING
    ] = None
    """The names of the datasets from which [one model](experiments.md#transfer) learns.
    Default: a model for each dataset, which learns from that dataset."""
    learning_curve: Annotated[Grid[PositiveInt] | None, Changes.NOTHING] = None
    """For a system that answers pairs: the numbers of training notes on its
    [learning curve](experiments.md#learning-curves)."""
    paper_row: Annotated[Annotated[int, Field(ge=1, le=15)] | None, Changes.NOTHING] = None
    """The row of the paper's Table 2 to show beside it."""

    chunk_size: Annotated[Grid[Annotated[int, Field(ge=2, le=10_000)]], Changes.GRID]
    """Word pieces in a chunk, or around a marked pair. For `pairwise`, the window in words and
    punctuation marks. For `lora`, the longest note that is shown whole."""
    rate: Annotated[Grid[Annotated[float, Field(gt=0, le=1)]], Changes.GRID]
    """The learning rate at its peak. It rises over the first tenth of training, and then falls
    linearly. The default of `seq2seq` is for T5, and too high for BART."""
    decay: Annotated[Grid[Annotated[float, Field(ge=0, le=1)]], Changes.GRID] = [0.01]
    """AdamW's weight decay."""
    class_weights: Annotated[Grid[Annotated[ClassWeights, one_of(ClassWeights)]], Changes.GRID] = [
        "none"
    ]
    """For `relation` and `lora`: `balanced` weighs each class by the inverse of its count, and
    `sqrt` by the root of that."""
    epochs: Annotated[Grid[Annotated[int, Field(ge=1, le=1000)]], Changes.GRID]
    """After how many epochs to stop."""
    beams: Annotated[Grid[Annotated[int, Field(ge=1, le=32)]], Changes.GRID]
    """For `seq2seq`."""
    threshold: Annotated[Grid[Annotated[float, Field(gt=0, lt=1)]] | None, Changes.GRID] = None
    """The probability that a [CONTAINS link needs](containment.md#rare-links). Without it, a system
    takes the likeliest answer, as in the paper."""
    negatives: Annotated[Annotated[float, Field(gt=0, le=1000)] | None, Changes.TRAINING] = None
    """For `pairwise` and `1-container`: how many examples without a link to learn from, for each
    that has one. Default: all."""
    batch_size: Annotated[PositiveInt, Changes.TRAINING] = 16
    """Examples in a training step. With `encoding: note`, an example is a note."""
    pairs_per_example: Annotated[Annotated[int, Field(ge=1, le=1000)], Changes.TRAINING] = 64
    """For `lora`: the most pairs that share one pass over their note in training."""
    rank: Annotated[Annotated[int, Field(ge=1, le=1024)], Changes.TRAINING] = 16
    """For `lora`: the rank of the adapter on each linear layer."""
    layers: Annotated[PositiveInt | None, Changes.TRAINING] = None
    """For `lora`: how many of the model's last layers get the adapter. Fewer train faster.
    Default: all."""
    seeds: Annotated[int, Field(ge=1, le=100), Changes.NOTHING] = 1
    """How often the chosen settings are [trained](experiments.md#seeds-and-ensembles)."""
    self_training: Annotated[Annotated[float, Field(ge=0.5, le=1)] | None, Changes.TRAINING] = None
    """For `pairwise`: the probability from which a link in the `unlabelled` notes becomes an
    example."""
    precision: Annotated[Precision, one_of(Precision), Changes.TRAINING] = "auto"
    """`bfloat16` and `float16` are mixed precision. `auto` is `bfloat16` on a GPU that has it, else
    `float32`. T5 overflows in `float16`."""
    keep_trials: Annotated[bool, Changes.NOTHING] = True
    """For CONTAINS systems: whether each trial's model is kept after each of the `epochs`, so that
    more `beams` or another `threshold` need no training. Each takes the space of the checkpoint."""

    gpus: Annotated[int, Field(ge=0, le=1), Changes.NOTHING] = 1
    """Without a GPU, the CPU is used."""
    gpu_model: Annotated[Text | None, Changes.NOTHING] = None
    """As for a model. Default: any."""
    threads: Annotated[PositiveInt | None, Changes.NOTHING] = None
    """Threads. Default: all cores; on a cluster derived."""
    mem_mb: Annotated[PositiveInt | None, Changes.NOTHING] = None
    """Memory on a cluster. Default: derived."""
    runtime: Annotated[Minutes, Changes.NOTHING] = 1440
    """Time limit of each job on a cluster, written as for a model."""

    @property
    def checkpoint(self) -> Model:
        """Return the pretrained model that it starts from, as a model entry."""
        chat = self.model_dump(include={"chat_template", "template_options"}, exclude_defaults=True)
        return Model(id=self.id, revision=self.revision, **chat)

    @property
    def asked(self) -> LearnedPrompt:
        """Return the prompt of a system of the kind lora."""
        assert self.prompt
        return self.prompt

    @property
    def answers_pairs(self) -> bool:
        return self.kind in ("relation", "lora")

    @property
    def finds_mentions(self) -> bool:
        return self.kind == "tagger"

    @property
    def finds_contains(self) -> bool:
        return not (self.answers_pairs or self.finds_mentions)

    @property
    def form(self) -> str:
        """Return its representation, or the one that its kind implies."""
        if self.answers_pairs:  # It reads chunks without tags, or pairs with them, as those do.
            return "pointer" if self.encoding == "note" else "pairwise"
        if self.finds_mentions:
            return "pointer"
        return self.kind if self.kind in ("pairwise", "pointer") else self.representation

    @property
    def trials(self) -> dict[str, Trial]:
        """Return each combination of the settings that need a training of their own, by name."""
        grid = map(Trial._make, product(self.chunk_size, self.rate, self.decay, self.class_weights))
        return {str(trial): trial for trial in grid}

    @property
    def decodings(self) -> list[Decoding]:
        """Return each combination of its beams and thresholds."""
        thresholds: Sequence[float | None] = self.threshold or (None,)
        return list(map(Decoding._make, product(self.beams, thresholds)))

    @property
    def has_choices(self) -> bool:
        """Tell whether it has several settings to choose from on dev."""
        return len(self.trials) * len(self.epochs) * len(self.decodings) > 1

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_its_kind(cls, data: object) -> object:
        """Fill in the default settings of the system's kind."""
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None}
        kind = str(given.get("kind")).strip().lower()
        if kind == "relation":
            encoding = str(given.get("encoding")).strip().lower()
            return RELATION_DEFAULTS.get(encoding, RELATION_DEFAULTS["note"]) | given
        if kind == "lora":
            given.setdefault("prompt", COMPACT)
        return DEFAULTS.get(kind, DEFAULTS["seq2seq"]) | given

    @model_validator(mode="after")
    def _keys_have_an_effect(self) -> Self:
        """Refuse keys that the system's kind does not use, and too large a grid."""
        if self.kind != "seq2seq" and self.beams != [1]:
            raise ValueError("'beams' is for the kind seq2seq; remove it")
        if self.kind != "seq2seq" and self.representation != "1-container":
            raise ValueError(
                f"the representation {self.representation} is for the kind seq2seq; remove it"
            )
        if self.threshold and self.form in ("relations", "natural"):
            raise ValueError(
                f"'threshold' needs an answer for no link, which {self.form} does not write; "
                "remove it, or choose another 'representation'"
            )
        if self.threshold and self.kind == "seq2seq" and 1 in self.beams:
            raise ValueError("'threshold' needs at least 2 'beams' to compare two answers")
        if self.negatives and self.form not in ("pairwise", "1-container"):
            raise ValueError("'negatives' is for pairwise and 1-container models; remove it")
        for key in ("threshold", "negatives", "paper_row"):
            if getattr(self, key) and not self.finds_contains:
                raise ValueError(f"'{key}' is not for the kind {self.kind}; remove it")
        kinds_of = {"encoding": ["relation"], "class_weights": ["relation", "lora"]}
        for key, kinds in (kinds_of | {key: ["lora"] for key in LORA_KEYS}).items():
            is_set = getattr(self, key) != Supervised.model_fields[key].default
            if is_set and self.kind not in kinds:
                raise ValueError(f"'{key}' is for the kind {' or '.join(kinds)}; remove it")
        if self.kind != "pairwise" and self.self_training:
            raise ValueError("'self_training' is for the kind pairwise; remove it")
        if self.gpu_model and not self.gpus:
            raise ValueError("'gpu_model' needs 'gpus'")
        grid = self.chunk_size, self.rate, self.decay, self.class_weights
        if prod(len(values) for values in grid) > MOST_TRIALS:
            raise ValueError(
                f"its lists of settings combine to a grid that is over the limit of {MOST_TRIALS} "
                "trainings; list fewer values"
            )
        return self
