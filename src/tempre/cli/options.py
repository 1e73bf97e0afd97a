"""The options that several commands share."""

import argparse
import gc
from pathlib import Path
from typing import Any, TypeAlias

from tempre.config import Dataset
from tempre.config.dataset import RULES
from tempre.corpora import READERS
from tempre.errors import TempreError
from tempre.validation import validate

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_config_options(parser: argparse.ArgumentParser) -> None:
    files: dict[str, Any] = {"nargs": "+", "type": Path, "default": [], "metavar": "FILE"}
    parser.add_argument("--configfile", "--configfiles", **files, help="default: the demo")
    parser.add_argument("--config", "-C", nargs="*", default=[], metavar="KEY=VALUE")


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    """Each is a key of a dataset."""
    parser.add_argument("--format", required=True, help=" or ".join(READERS))
    parser.add_argument("--language", help="for e3c and for sentences (default: English)")
    parser.add_argument("--split", help="such as train or test (default: every document)")
    parser.add_argument("--text-path", metavar="FOLDER", help="for anafora: a tree with the texts")
    parser.add_argument("--note-type", metavar="TYPE", help="for anafora: such as clinic")
    parser.add_argument("--link-list", metavar="FILE", help="for timeml: links in place of TLINKs")
    types: dict[str, Any] = {
        "nargs": "+",
        "action": "extend",
        "type": _meaning,
        "metavar": "TYPE=MEANING",
    }
    parser.add_argument("--link-types", **types, help="for brat: such as Precedes=before")
    parser.add_argument("--mention-types", **types, help="for brat: event, time or ignore")
    parser.add_argument("--scheme", help="intervals or start-points (default: the format's)")
    parser.add_argument("--candidate-rules", nargs="+", metavar="RULE", help=", ".join(RULES))
    parser.add_argument("--parser", metavar="MODEL", help="spaCy's, for the rule dependency")
    parser.add_argument("--pair-list", metavar="XML", help="for the pair set listed")


def dataset_of(options: argparse.Namespace) -> Dataset:
    # A corpus is millions of tuples without cycles, which the collector would scan again and again.
    gc.set_threshold(200_000)
    keys = {key: value for key, value in vars(options).items() if key in Dataset.model_fields}
    for key in ("link_types", "mention_types"):
        given = keys[key] or []
        keys[key] = dict(given)
        if repeated := [name for name, meaning in given if keys[key][name] != meaning]:
            raise TempreError(f"options: {key}: '{repeated[0]}' has two meanings")
    if not options.pairs:
        keys["pairs"] = "listed" if options.pair_list else options.candidate_rules and "candidates"
    return validate(Dataset, keys, "options")


def _meaning(argument: str) -> tuple[str, str]:
    name, _, meaning = argument.rpartition("=")
    if not (name and meaning):
        raise argparse.ArgumentTypeError(f"expected TYPE=MEANING, not '{argument}'")
    return name, meaning
