"""`tempre timeline`: its options."""

import argparse
from pathlib import Path

from tempre.cli.options import Commands, add_config_options
from tempre.config import Dataset
from tempre.config.config_files import from_arguments
from tempre.util.terminal import tell
from tempre.util.validation import validate


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("timeline", help="put the events and times of your notes in order")
    parser.add_argument("notes", help="text, plain or with <e>events</e> tagged, or JSON Lines")
    parser.add_argument("-o", "--output", type=Path, default=Path("timelines"), metavar="FOLDER")
    add_config_options(parser)
    parser.add_argument("--model", help="orders the mentions: a name in the config, id or folder")
    parser.add_argument("--tagger", help="finds the mentions of plain notes: named like --model")
    parser.add_argument("--prompt", help="a name in the config (default: one scored choice)")
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="the training's run")
    parser.add_argument("--dataset", help="what the systems were trained on, if there are several")
    parser.add_argument("--all-pairs", action="store_true", help="also in long notes")
    parser.add_argument("--language", help="for sentences (default: the classifier's, or English)")
    parser.add_argument("--allow-host", action="append", metavar="HOST", help="may get the notes")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.timeline.command import write_timelines
    from tempre.timeline.timeline_roles import Roles

    keys = {"path": options.notes, "language": options.language, "allow_hosts": options.allow_host}
    dataset = validate(Dataset, keys | {"format": "jsonl"}, "options")
    roles = Roles(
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
    write_timelines(dataset, roles, options.all_pairs)
