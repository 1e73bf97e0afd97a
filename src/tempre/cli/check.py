"""`tempre check`: its options."""

import argparse
from pathlib import Path

from tempre.cli.options import add_config_options
from tempre.cli.run import snakemake_command
from tempre.config.config_files import from_arguments


def main(arguments: list[str]) -> None:
    from tempre.zeroshot.check.command import check_models

    own = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    own.add_argument("--model", nargs="+", default=[], metavar="NAME", help="default: all")
    own.add_argument("--json", action="store_true", help="print a JSON list")
    parser = argparse.ArgumentParser(
        prog="tempre check",
        description="Other arguments go to snakemake, such as --profile slurm.",
        parents=[own],
        allow_abbrev=False,
    )
    add_config_options(parser)
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="the run's folder")
    options = parser.parse_known_args(arguments)[0]
    settings = from_arguments(options.configfile, options.config)
    snakemake = snakemake_command(own.parse_known_args(arguments)[1])
    check_models(settings, options.model, snakemake, options.directory, options.json)
