"""What a field says about its key, inside its outermost `Annotated`.

A key is one field. Its default, its check, its row in `docs/config.md`, a dataset's option on the
command line, and the jobs that run again when it changes all follow from that field. A key counts
toward those jobs only where it differs from its default, so adding one repeats no work.
"""

from collections.abc import Iterable
from enum import Enum, auto

from pydantic import BaseModel


class Changes(Enum):
    """What must be made again when a key's value changes."""

    EVERYTHING = auto()
    """A dataset's documents, a model's replies, or a supervised system from its examples on.
    This holds for a field without a mark, so that a forgotten mark leaves no stale result."""
    NOTHING = auto()
    """The key decides only speed, cost, permission, or which systems there are."""
    FILES = auto()
    """The key names files, whose content or revision counts in place of their name. That takes
    code in `pipeline/stages.py`. A file that a reader uses needs no mark: its `files` lists it."""

    SAMPLE = auto()
    """Which notes of a dataset are scored. Nothing is trained again."""
    PAIRS = auto()
    """Which pairs of a dataset are asked."""
    TRAINING_NOTES = auto()
    """Which notes of a dataset are learned from."""

    SERVER = auto()
    """How a model's server is asked, and so its replies."""
    PROMPTING_JOBS = auto()
    """A model's jobs run again, but they keep the replies in the journal."""

    TRAINING = auto()
    """A supervised system is trained again, on the same examples."""
    GRID = auto()
    """The settings that a supervised system chooses from on dev."""


class OnlyFor:
    """The formats or backends that take a key. With any other, the key is refused."""

    def __init__(self, *names: str) -> None:
        self.names = names


def keys_that_change(section: type[BaseModel], *wanted: Changes) -> set[str]:
    """Return the keys of a config section that carry one of these marks."""
    keys = set()
    for key, field in section.model_fields.items():
        marks = [each for each in field.metadata if isinstance(each, Changes)]
        if (marks[0] if marks else Changes.EVERYTHING) in wanted:
            keys.add(key)
    return keys


def set_values(entry: BaseModel, *wanted: Changes) -> dict[str, object]:
    """Return an entry's keys with one of these marks, where they differ from their default."""
    return entry.model_dump(include=keys_that_change(type(entry), *wanted), exclude_defaults=True)


def only_for(section: type[BaseModel], key: str) -> tuple[str, ...]:
    """Return the formats or backends that take a key, or nothing if all do."""
    for mark in section.model_fields[key].metadata:
        if isinstance(mark, OnlyFor):
            return mark.names
    return ()


def is_taken_by(name: str, section: type[BaseModel], key: str) -> bool:
    """Tell whether the format or the backend of this name takes a key."""
    names = only_for(section, key)
    return not names or name in names


def refuse_foreign_keys(
    section: type[BaseModel], keys: Iterable[str], kind: str, name: str
) -> None:
    """Refuse any key that belongs to another format or backend than the entry's.

    `kind` is `format` or `backend`, and `name` is the one that the entry has.
    """
    for key in keys:
        if not is_taken_by(name, section, key):
            takers = " or ".join(only_for(section, key))
            raise ValueError(f"'{key}' is for the {kind} {takers}, and not for {name}")
