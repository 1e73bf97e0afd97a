"""`tempre plan`: its options."""

import argparse
from pathlib import Path

from tempre.cli.options import Commands, add_config_options
from tempre.config.config_files import from_arguments


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("plan", help="tell what a run would ask and cost; calls no model")
    add_config_options(parser)
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="the run's folder")
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.pipeline.plan.command import print_plan

    print_plan(from_arguments(options.configfile, options.config), options.directory, options.json)
