"""`tempre timeline`: its options."""

import argparse
from pathlib import Path

from tempre.cli.options import Commands, add_config_options
from tempre.config import Dataset
from tempre.terminal import tell
from tempre.validation import validate
from tempre.workflow.settings import from_arguments


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("timeline", help="put the mentions of your notes in order")
    parser.add_argument("notes", help="text with <e>events</e> and <t>times</t>, or JSON Lines")
    parser.add_argument("-o", "--output", type=Path, default=Path("timelines"), metavar="FOLDER")
    add_config_options(parser)
    parser.add_argument("--model", help="a name in the config, an id or a folder")
    parser.add_argument("--prompt", help="a name in the config (default: one scored choice)")
    parser.add_argument("--all-pairs", action="store_true", help="also in long notes")
    parser.add_argument("--language", help="for sentences (default: English)")
    parser.add_argument("--allow-host", action="append", metavar="HOST", help="may get the notes")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.timeline.command import choose_system, write_timelines

    settings = from_arguments(options.configfile, options.config)
    keys = {"path": options.notes, "language": options.language, "allow_hosts": options.allow_host}
    dataset = validate(Dataset, keys | {"format": "jsonl"}, "options")
    system = choose_system(settings, options.model, options.prompt)
    if not (options.model or options.configfile or options.config):
        tell("the demo's model is too small for this task; name a larger one with --model")
    write_timelines(dataset, system, settings, options.all_pairs, options.output)
