"""`tempre timeline`: the events, the relations and a picture of each of a user's notes."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tempre.cli.options import add_config_options
from tempre.config import Dataset
from tempre.config.files import from_arguments
from tempre.timeline.roles import SystemChoice
from tempre.timeline.steps import write_timelines
from tempre.util.terminal import tell
from tempre.util.validation import validate


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tempre timeline")
    parser.add_argument(
        "notes", help="a file or folder of notes: text, with or without <e>tags</e>, or JSON Lines"
    )
    add = parser.add_argument
    add(
        "-o",
        "--output",
        type=Path,
        default=Path("timelines"),
        metavar="FOLDER",
        help="the folder for events.csv, relations.csv, notes.csv and the pictures (default: "
        "timelines)",
    )
    add_config_options(parser)
    add(
        "--model",
        help="the system that orders the mentions: a name in the config, or a language model's id "
        "or folder (default: the config's only language model, or else its only classifier)",
    )
    add(
        "--tagger",
        help="the system that finds the mentions of plain notes, named like --model (default: the "
        "config's only tagger, or else the language model)",
    )
    add("--prompt", help="a prompt of the config without examples (default: one scored choice)")
    add(
        "--directory",
        "-d",
        type=Path,
        default=Path(),
        help="the folder of the run that trained the systems",
    )
    add("--dataset", help="the dataset that the systems were trained on, if there are several")
    add("--all-pairs", action="store_true", help="ask about every pair, also in a long note")
    add("--no-pictures", action="store_true", help="write only the tables, which is much faster")
    add("--language", help="the notes' language (default: the classifier's, or else English)")
    add("--allow-host", action="append", metavar="HOST", help="a host that may receive the notes")
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre timeline`, which puts the events and times of a user's notes in order."""
    options = _parser().parse_args(arguments)
    keys = {"path": options.notes, "language": options.language, "allow_hosts": options.allow_host}
    dataset = validate(Dataset, keys | {"format": "jsonl"}, "options")
    choice = SystemChoice(
        from_arguments(options.configfile, options.config),
        output=options.output,
        directory=options.directory,
        model=options.model,
        prompt=options.prompt,
        tagger=options.tagger,
        dataset=options.dataset,
    )
    if not (options.model or options.configfile or options.config):
        tell("the demo's model is too small for this task; name a larger one with --model")
    with _showing_the_log():
        write_timelines(dataset, choice, options.all_pairs, pictures=not options.no_pictures)


@contextmanager
def _showing_the_log() -> Iterator[None]:
    """Print the timeline's log messages and progress, and tempre's warnings, within the block."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("tempre: %(message)s"))
    for name in ("tempre.timeline", "tempre.zeroshot.progress_log"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("tempre").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("tempre").removeHandler(handler)
