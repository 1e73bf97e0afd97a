"""The `tempre` command. Each of its commands is a module here, with `main(arguments)`."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from tempre.errors import TempreError
from tempre.util.files import naming_a_full_disk
from tempre.util.garbage import collect_rarely
from tempre.util.version import tempre_version

COMMANDS = {
    "run": "run the benchmark; takes every argument of snakemake",
    "report": "make every table and figure again from a folder of results",
    "check": "try each model on an invented note, here or on a cluster",
    "init": "write a config and a SLURM profile to edit",
    "plan": "tell what a run would ask and cost; calls no model",
    "corpus": "count what a corpus holds and what is dropped",
    "pairs": "write the pairs to label as a CSV file",
    "score": "score anyone's predictions against a corpus",
    "enforce": "make a file of predictions consistent",
    "timeline": "put the events and times of your notes in order",
}
WITH_MODELS = ("check", "timeline")


def main(argv: Sequence[str] | None = None) -> None:
    """Run the `tempre` command, and report an error that the user can fix in one line."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        try:
            with naming_a_full_disk():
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
    """Import and run the subcommand that the first argument names.

    No other is imported, since some load pandas.
    """
    parser = argparse.ArgumentParser(
        prog="tempre", description="A benchmark for temporal relations in clinical notes."
    )
    parser.add_argument("--version", action="version", version=f"tempre {tempre_version()}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(arguments[:1]).command
    if command not in WITH_MODELS:
        collect_rarely()
        # The matrices are small, and NumPy's idle threads would spin. Snakemake sets a job's own.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import_module(f"{__name__}.{command}").main(arguments[1:])
