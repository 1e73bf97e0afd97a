"""The `tempre` command. Each of its commands has a module here."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from tempre.cli import check, corpus, enforce, init, pairs, plan, run, score, timeline
from tempre.errors import TempreError


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        try:
            _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except TempreError as error:
        sys.exit(error.line())
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush once more at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)


def _dispatch(arguments: list[str]) -> None:
    """`run` and `check` hand the arguments that they do not know to Snakemake."""
    if arguments[:1] == ["run"]:
        run.main(arguments[1:])
    elif arguments[:1] == ["check"]:
        check.main(arguments[1:])
    else:
        options = _parser().parse_args(arguments)
        options.command(options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tempre", description="A benchmark for temporal relations in clinical notes."
    )
    parser.add_argument("--version", action="version", version=f"tempre {version('tempre')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="run the benchmark; takes every argument of snakemake")
    commands.add_parser("check", help="try each model on an invented note, here or on a cluster")
    for command in (init, plan, corpus, pairs, score, enforce, timeline):
        command.add_parser(commands)
    return parser
