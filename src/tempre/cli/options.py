"""The options that several commands share."""

import argparse
import gc
from pathlib import Path
from typing import Any, TypeAlias

from tempre.config import Dataset
from tempre.config.dataset_config import ONLY_FOR, RULES
from tempre.corpora import READERS
from tempre.errors import TempreError
from tempre.util.validation import validate

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}


def add_config_options(parser: argparse.ArgumentParser) -> None:
    files: dict[str, Any] = {"nargs": "+", "type": Path, "default": [], "metavar": "FILE"}
    parser.add_argument("--configfile", "--configfiles", **files, help="default: the demo")
    parser.add_argument("--config", "-C", nargs="*", default=[], metavar="KEY=VALUE")


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    """The keys of a dataset that say what is read, and which pairs its pair sets have."""
    add = parser.add_argument
    add("--format", required=True, help=", ".join(READERS))
    add("--language", help="for e3c and for sentences (default: English)")
    add("--split", help="such as train or test (default: every document)")
    add("--documents", **SEVERAL, metavar="ID", help="keep those of the split with these ids")
    add("--max-documents", metavar="N", help="keep the first so many, by id")
    add("--text-path", metavar="FOLDER", help=f"{_only('text_path')}: a tree with the texts")
    add("--note-type", metavar="TYPE", help=f"{_only('note_type')}: such as clinic")
    add("--link-list", metavar="FILE", help=f"{_only('link_list')}: links in place of TLINKs")
    add("--link-layers", **SEVERAL, metavar="LAYER", help=f"{_only('link_layers')}: those to read")
    add("--annotators", **SEVERAL, metavar="NAME", help=f"{_only('annotators')}: by preference")
    add("--link-types", **SEVERAL, **_mapping("TYPE=MEANING"), help="such as Precedes=before")
    add("--mention-types", **SEVERAL, **_mapping("TYPE=MEANING"), help="event, time or ignore")
    add("--scheme", help="intervals or start-points (default: the format's)")
    add("--candidate-rules", nargs="+", metavar="RULE", help=", ".join(RULES))
    add("--parser", metavar="MODEL", help="spaCy's, for the rule dependency")
    add("--pair-list", metavar="XML", help="for the pair set listed")


def add_run_options(parser: argparse.ArgumentParser) -> None:
    """The other keys of a dataset, which say how a run uses it."""
    add = parser.add_argument
    switch: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
    add("--pairs", nargs="+", metavar="SET", help="also count candidates or listed")
    add("--scorable-only", **switch, help="count only the pairs of those sets that are gold")
    add("--orientation", help="text or annotated: the direction in which labels are counted")
    add("--predictions", **SEVERAL, **_mapping("NAME=FILE"), help="check that these fit")
    add("--train-split", metavar="SPLIT", help="count the notes that systems learn from")
    add("--dev-split", metavar="SPLIT", help="and those on which their settings are chosen")
    add("--max-train-documents", metavar="N", help="keep the first so many of each")
    add("--unlabelled", metavar="FILE", help="count the notes for self-training")
    add("--restricted", **switch, help="show where a run may send its text")
    add("--allow-hosts", **SEVERAL, metavar="HOST", help="those that may get restricted text")


def dataset_of(options: argparse.Namespace) -> Dataset:
    # A corpus is millions of tuples without cycles, which the collector would scan again and again.
    gc.set_threshold(200_000)
    keys = {key: value for key, value in vars(options).items() if key in Dataset.model_fields}
    for key in keys.keys() & {"link_types", "mention_types", "predictions"}:
        given = keys[key] or []
        keys[key] = dict(given)
        if repeated := [name for name, meaning in given if keys[key][name] != meaning]:
            raise TempreError(f"options: {key}: '{repeated[0]}' has two meanings")
    if not options.pairs:
        keys["pairs"] = "listed" if options.pair_list else options.candidate_rules and "candidates"
    return validate(Dataset, keys, "options")


def _only(key: str) -> str:
    return f"for {', '.join(ONLY_FOR[key])}"


def _mapping(form: str) -> dict[str, Any]:
    def entry(argument: str) -> tuple[str, str]:
        # A label may hold the sign, and so may a path.
        name, _, value = argument.rpartition("=") if "TYPE" in form else argument.partition("=")
        if not (name and value):
            raise argparse.ArgumentTypeError(f"expected {form}, not '{argument}'")
        return name, value

    return {"type": entry, "metavar": form}
