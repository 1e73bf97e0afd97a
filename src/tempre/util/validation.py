"""Checking what users type against a model, with messages that name the place."""

import ast
import inspect
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from pathlib import Path
from textwrap import dedent
from typing import Any, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails

from tempre.errors import TempreError

MOST_FAULTS_SHOWN = 5


class Strict(BaseModel):
    """A base model for user input, which refuses unknown keys and treats null as left out."""

    model_config = ConfigDict(
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,  # A job validates only the whole config, and a command only one part.
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: object, info: ValidationInfo) -> object:
        """Refuse unknown keys, and drop those whose value is null."""
        if not isinstance(data, dict):
            return data
        for key in data:
            if key not in cls.model_fields:
                raise ValueError(_unknown("key", str(key), cls.model_fields, info))
        return {key: value for key, value in data.items() if value is not None}


@cache
def descriptions(section: type[BaseModel]) -> dict[str, str]:
    """Return the docstring of each field of a model, joined into one line.

    With `use_attribute_docstrings`, pydantic would read them all at the start of every job.
    """
    found = {}
    for each in reversed([each for each in section.__mro__ if issubclass(each, Strict)]):
        (definition,) = ast.parse(dedent(inspect.getsource(each))).body
        for statements in pairwise(ast.iter_child_nodes(definition)):
            match statements:
                case ast.AnnAssign(target=ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    found[key] = " ".join(text.split())
    return found


class Lenient(BaseModel):
    """A base model for external data, which ignores unknown keys and treats null as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: object) -> object:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


def one_of(choices: Any) -> BeforeValidator:
    """Return a validator that accepts the values of a Literal in any letter case."""
    known: dict[str, str] = {choice.lower(): choice for choice in get_args(choices)}

    def choose(value: object, info: ValidationInfo) -> str:
        """Return the choice that the value spells, or raise an error that suggests one."""
        word = str(value).strip().lower()
        if word not in known:
            raise ValueError(_unknown("value", str(value), known.values(), info))
        return known[word]

    return BeforeValidator(choose)


one_or_several = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

M = TypeVar("M", bound=BaseModel)


def validate(
    model: type[M], data: object, place: str, private: bool = False, base: Path = Path()
) -> M:
    """Parse data as a pydantic model, or raise a readable error that begins with `place`.

    For `private` data, the error quotes only near misses of known words. Relative paths in the data
    start at `base`.
    """
    try:
        return model.model_validate(data, context={"private": private, "base": base})
    except ValidationError as error:
        faults = [_describe(fault) for fault in error.errors()]
        if len(faults) > MOST_FAULTS_SHOWN:
            faults[MOST_FAULTS_SHOWN:] = [f"and {len(faults) - MOST_FAULTS_SHOWN} more"]
        # Not chained: pydantic's own message quotes the input, which may be a note.
        raise TempreError(f"{place}: " + "\n  ".join(faults)) from None


def _unknown(kind: str, word: str, known: Collection[str], info: ValidationInfo) -> str:
    """Return the message of `unknown_word`, with the privacy setting of this validation."""
    return unknown_word(kind, word, known, bool(info.context and info.context["private"]))


def unknown_word(kind: str, word: str, known: Collection[str], is_private: bool = False) -> str:
    """Say that a word is unknown, with the nearest known one or else with all of them."""
    names = {each.lower(): each for each in known}
    if near := get_close_matches(word.strip().lower(), names, n=1):
        return f"unknown {kind} '{word}'; did you mean '{names[near[0]]}'?"
    quoted = "" if is_private else f" '{word[:64]}'"
    return f"unknown {kind}{quoted}; choose from {', '.join(known)}"


def _describe(fault: ErrorDetails) -> str:
    """Word one of pydantic's errors as `key.path: message`."""
    message = {
        "missing": "this key is required",
        "model_type": "expected keys with values",
        "dict_type": "expected keys with values",
        "string_unicode": "holds half of a surrogate pair, such as \\ud83d alone",
        "string_pattern_mismatch": "a name has up to 64 letters, digits, '.', '_' or '-', "
        "and starts with a letter or digit",
    }.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    key = ".".join(str(part) for part in fault["loc"] if part != "[key]")
    return f"{key}: {message}" if key else message
