"""The options that several commands share. Those of a dataset are made from its fields."""

import argparse
import os
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from tempre.config import Dataset
from tempre.config.key_marks import Changes, keys_that_change, only_for
from tempre.errors import TempreError
from tempre.pairs import with_implied_pair_set
from tempre.util.validation import descriptions, validate

CORPUS_KEYS = keys_that_change(Dataset, Changes.EVERYTHING, Changes.SAMPLE, Changes.PAIRS)
CORPUS_KEYS = (CORPUS_KEYS | {"pair_list"}) - {"pairs", "scorable_only", "orientation"}
"""The keys that say what is read, and which pairs the pair sets have."""


def add_config_options(parser: argparse.ArgumentParser) -> None:
    """Add the options `--configfile` and `--config` to a command's parser."""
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
    """Add an option for each of these dataset keys, such as `--max-documents`.

    The docstring of the key's field becomes its help.
    """
    group = parser.add_argument_group("keys of a dataset, as in a config")
    for key, field in Dataset.model_fields.items():
        if key in keys:
            flag = "--" + key.replace("_", "-")
            group.add_argument(
                flag, required=field.is_required(), help=_help(key), **_argparse_options(key)
            )


def dataset_of(options: argparse.Namespace) -> Dataset:
    """Build and validate the dataset that the command-line options describe."""
    keys = {}
    for key, value in vars(options).items():
        if key in Dataset.model_fields and value is not None:
            is_mapping = _schema(key).get("type") == "object"
            keys[key] = _as_mapping(key, value) if is_mapping else value
    return validate(Dataset, with_implied_pair_set(keys), "options")


@cache
def _schemas() -> Any:
    """Return the JSON schema of each key of a dataset."""
    return Dataset.model_json_schema()["properties"]


def _schema(key: str) -> Any:
    """Return the JSON schema of a dataset key's value, without an optional key's null case."""
    schema = _schemas()[key]
    return schema["anyOf"][0] if "anyOf" in schema else schema


def _choices(key: str) -> list[str]:
    """Return the fixed words that a dataset key allows as its value or items, if it has any."""
    schema = _schema(key)
    inner = schema.get("items") or schema.get("additionalProperties") or schema
    return list(inner.get("enum", []))


def _argparse_options(key: str) -> dict[str, Any]:
    """Return the `add_argument` options that suit a dataset key's type. `Dataset` validates."""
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
    """Return the help text of a dataset key's option, with its choices and its default."""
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
    """Return an argparse type that parses `NAME=VALUE` with the given `split` function."""

    def name_and_value(argument: str) -> tuple[str, str]:
        name, _, value = split(argument, "=")
        if not (name and value):
            raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not '{argument}'")
        return name, value

    return name_and_value


def _as_mapping(key: str, entries: list[tuple[str, str]]) -> dict[str, str]:
    """Turn an option's `NAME=VALUE` entries into a dict, and refuse a name with two values."""
    mapping: dict[str, str] = {}
    for name, value in entries:
        if mapping.setdefault(name, value) != value:
            raise TempreError(f"options: {key}: '{name}' has two meanings; give it only once")
    return mapping


def add_output_option(parser: argparse.ArgumentParser) -> None:
    """Add the option that names the CSV file of pairs which a command writes."""
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        help="the CSV file to write, with a row for each pair",
    )


def check_outputs(source: Path, outputs: Sequence[Path]) -> None:
    """Refuse an output path that cannot be written, or that is the input or another output."""
    taken = {source.resolve()}
    for path in outputs:
        if path.resolve() in taken:
            raise TempreError(
                f"{path} is named twice; give the input and each output a file of its own"
            )
        taken.add(path.resolve())
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise TempreError(
                f"cannot write {path}: it is not a plain file, but a folder, a link or a device"
            )
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise TempreError(f"cannot write {path}: its folder is missing or read-only")
