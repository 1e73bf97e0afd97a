"""The interface of a backend: conversations in, replies out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, runtime_checkable

TOO_LONG = "prompt_too_long"

Conversation = tuple[str, ...]
"""The user's and the model's messages in turn, beginning and ending with the user's."""


@dataclass(frozen=True)
class Generate:
    """Decoding by free generation. A sample depends on the seed and the conversation alone."""

    max_new_tokens: int
    temperature: float = 0.0
    seed: int = 0


@dataclass(frozen=True)
class Score:
    """Decoding by scoring the choices, such as Yes and No, after each lead.

    A lead is the fixed text that is written for the model before an answer, such as `1.`. The
    likeliest choice is written after it.
    """

    leads: tuple[str, ...]
    choices: tuple[str, ...]


@dataclass(frozen=True)
class Choose:
    """Constrained decoding, in which the model must write one of the choices after each lead."""

    leads: tuple[str, ...]
    choices: tuple[str, ...]
    temperature: float = 0.0
    seed: int = 0


def answers_as_text(leads: Sequence[str], answers: Sequence[str]) -> str:
    """Join the answers into one reply, each after its lead (the fixed text before it)."""
    return "".join(f"{lead} {answer}" for lead, answer in zip(leads, answers, strict=True)).strip()


def spells(token: str, choice: str) -> bool:
    """Tell whether a token is the choice in one of its forms, such as `Yes`, `yes` or ` YES`."""
    return token.lstrip("▁Ġ ") in (choice, choice.lower(), choice.upper())


Decoding = Generate | Score | Choose

Stop = Literal["end", "length", "context", "refused", "empty", "failed"]
"""Why a reply ended.

It is cut off by `max_new_tokens` (length), or earlier because the context is full. A server can
also refuse to answer, or send no content. Only `failed` means that no reply came.
"""


@dataclass(frozen=True)
class Reply:
    text: str
    stop: Stop = "end"
    logprobs: list[list[float]] | None = None
    """The log probability of each choice after each lead, if the reply was scored.

    A list is empty if a server, which gives only the likeliest tokens, listed no choice there.
    """
    prompt_tokens: int = 0
    reply_tokens: int = 0
    failure: str | None = None
    cached_tokens: int = 0
    """How many of the prompt tokens a server took from its cache."""
    served_as: str | None = None
    """A server's own name for the model and its build."""
    id: str | None = None
    """The reply's id, `{job}/{number}`, once it is in the journal."""
    seconds: float = 0.0
    """The reply's share of the running time of that job."""
    cache_write_tokens: int = 0
    """How many of the prompt tokens a server bills for writing them to its cache."""
    thinking_tokens: int | None = None
    """How many of the reply tokens came before the answer, or None if they were not counted."""
    is_batched: bool = False
    """Whether it came through a batch API, at that price."""
    computed_tokens: int | None = field(default=None, compare=False)
    """The reply's share of the tokens that its batch put through an in-process model."""
    served_model: str | None = None
    """The server's name for the model alone, which must stay the same when its build changes."""

    @property
    def is_cut_off(self) -> bool:
        """Tell whether the reply was truncated by the length limit or by a full context."""
        return self.stop in ("length", "context")


@dataclass(frozen=True)
class Inspection:
    """How a model inside the job has run so far."""

    path: str
    """The name and description of the inference engine in use."""
    device: str
    """`cpu`, or the names of the GPUs."""
    dtype: str
    disagreement: float | None
    """The relative difference from a plain forward pass, on the longest prompt that was checked.

    None on a path that needs no check: the plain one, and that of encoder-decoder models.
    """
    checked_tokens: int
    """The length of that prompt, or 0."""
    peak_memory_bytes: int | None
    """The sum of each GPU's peak. None on a CPU."""


class Backend(Protocol):
    """A model inside the job, which answers in batches."""

    def capacity(self, shared: str, longest: Conversation, decoding: Decoding) -> int:
        """Return how many conversations about one note would fill a batch.

        All hold the text `shared` in their prefix and grow to about `longest`, in which the
        model's messages are still empty. With fewer of them, other notes fill the batch.
        """

    def answer(self, conversations: Sequence[Conversation], decoding: Decoding) -> list[Reply]:
        """Return the model's next reply in each conversation."""


@runtime_checkable
class Interleaving(Protocol):
    """A backend that can pause replies, so that a long one holds up no other conversation."""

    def advance(
        self,
        conversations: Sequence[Conversation],
        decoding: Decoding,
        upcoming: Iterable[Conversation] = (),
    ) -> dict[Conversation, Reply]:
        """Return the first replies to end. The others go on if the next call names them.

        While its device works, the backend may prepare some of the `upcoming` conversations.
        """


@runtime_checkable
class Inspectable(Protocol):
    """A backend that can tell `tempre check` how it runs."""

    def inspect(self) -> Inspection:
        """Return the model's engine, device, dtype and peak memory so far."""


class Stopped(Exception):
    """A request was not sent, because the job is ending."""


class Server(Protocol):
    """A model behind a server, which is asked from many threads."""

    concurrency: int
    """How many calls of `reply` it serves at once. Others wait."""

    def reply(self, conversation: Conversation, decoding: Decoding, prefix: int = 0) -> Reply:
        """Return the model's next reply in a conversation.

        Its first `prefix` characters also begin many other conversations, and so are worth caching.
        """

    def stop(self) -> None:
        """Let the requests that are under way end, and raise `Stopped` for any other."""

    def resume(self) -> None:
        """Take requests again after `stop`."""
