"""The options that several commands share. Those of a dataset are made from its fields."""

import argparse
import re
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any

from tempre.config import Dataset
from tempre.config.key_marks import Changes, keys_that_change, only_for
from tempre.errors import TempreError
from tempre.util.validation import descriptions, validate

CORPUS_KEYS = keys_that_change(Dataset, Changes.EVERYTHING, Changes.SAMPLE, Changes.PAIRS)
CORPUS_KEYS = (CORPUS_KEYS | {"pair_list"}) - {"pairs", "scorable_only", "orientation"}
"""The keys that say what is read, and which pairs the pair sets have."""


def add_config_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--configfile",
        "--configfiles",
        nargs="+",
        type=Path,
        default=[],
        metavar="FILE",
        help="the config files (default: the demo)",
    )
    parser.add_argument(
        "--config",
        "-C",
        nargs="*",
        default=[],
        metavar="KEY=VALUE",
        help="values that override the config",
    )


def add_dataset_options(parser: argparse.ArgumentParser, keys: Collection[str]) -> None:
    """The key `max_documents` becomes `--max-documents`, with its docstring as the help."""
    group = parser.add_argument_group("keys of a dataset, as in a config")
    for key, field in Dataset.model_fields.items():
        if key in keys:
            flag = "--" + key.replace("_", "-")
            group.add_argument(flag, required=field.is_required(), help=_help(key), **_form(key))


def dataset_of(options: argparse.Namespace) -> Dataset:
    keys = {}
    for key, value in vars(options).items():
        if key in Dataset.model_fields and value is not None:
            is_mapping = _schema(key).get("type") == "object"
            keys[key] = _as_mapping(key, value) if is_mapping else value
    if not options.pairs and options.pair_list:
        keys["pairs"] = "listed"
    elif not options.pairs and options.candidate_rules:
        keys["pairs"] = "candidates"
    return validate(Dataset, keys, "options")


@cache
def _schemas() -> Any:
    return Dataset.model_json_schema()["properties"]


def _schema(key: str) -> Any:
    """Of a key that may be left out, that of its value."""
    schema = _schemas()[key]
    return schema["anyOf"][0] if "anyOf" in schema else schema


def _choices(key: str) -> list[str]:
    """The words that the key takes as its value, in its list or as its mapping's values."""
    schema = _schema(key)
    inner = schema.get("items") or schema.get("additionalProperties") or schema
    return list(inner.get("enum", []))


def _form(key: str) -> dict[str, Any]:
    """How argparse takes the key. `Dataset` checks its value."""
    match _schema(key).get("type"):
        case "boolean":
            return {"action": argparse.BooleanOptionalAction}
        case "integer" | "number":
            return {"metavar": "N"}
        case "array":
            # Given twice, a choice from a fixed list is replaced, and other values add up.
            action = "store" if _choices(key) else "extend"
            return {"nargs": "+", "action": action, "metavar": "VALUE"}
        case "object":
            # A label may hold `=`, and so may a path, but a word from a fixed list does not.
            entry = _entry(str.rpartition if _choices(key) else str.partition)
            return {"nargs": "+", "action": "extend", "metavar": "NAME=VALUE", "type": entry}
    return {"metavar": "VALUE"}


def _help(key: str) -> str:
    field = Dataset.model_fields[key]
    without_links = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", descriptions(Dataset)[key])
    sentences = [without_links]
    if choices := _choices(key):
        sentences.append(f"Values: {', '.join(choices)}.")
    if isinstance(field.default, str):
        sentences.append(f"Default: {field.default}.")
    if formats := only_for(Dataset, key):
        sentences.append(f"Only for {', '.join(formats)}.")
    return " ".join(sentences).replace("%", "%%")


def _entry(split: Callable[[str, str], tuple[str, str, str]]) -> Callable[[str], tuple[str, str]]:
    def name_and_value(argument: str) -> tuple[str, str]:
        name, _, value = split(argument, "=")
        if not (name and value):
            raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not '{argument}'")
        return name, value

    return name_and_value


def _as_mapping(key: str, entries: list[tuple[str, str]]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for name, value in entries:
        if mapping.setdefault(name, value) != value:
            raise TempreError(f"options: {key}: '{name}' has two meanings")
    return mapping
