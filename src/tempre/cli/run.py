"""`tempre run`: Snakemake on the bundled workflow."""

import argparse
import os
import sys
from itertools import pairwise
from typing import NoReturn

from tempre.cli.options import add_config_options
from tempre.config.files import check_arguments
from tempre.pipeline.slurm_states import require_slurm
from tempre.util import bundle
from tempre.util.terminal import PROGRESS_VARIABLE, shows_progress

SCHEDULING = (
    "--cores",
    "-c",
    "--jobs",
    "-j",
    "--executor",
    "-e",
    "--profile",
    "--workflow-profile",
)


def main(arguments: list[str]) -> NoReturn:
    """Run `tempre run` by replacing this process with Snakemake.

    Signals and the exit status are then Snakemake's own.
    """
    os.environ.setdefault(PROGRESS_VARIABLE, "1")
    if shows_progress() and not any(word.startswith("--logger") for word in arguments):
        arguments = ["--logger=tempre", *arguments]
    os.execv(sys.executable, _command(arguments))


def snakemake_command(arguments: list[str]) -> list[str]:
    """Return the Snakemake command line of a run, after checking for SLURM if it is needed.

    It is for a caller that starts jobs, and would add its own error to that of a missing SLURM.
    """
    if "--profile=slurm" in arguments or ("--profile", "slurm") in pairwise(arguments):
        require_slurm()
    return _command(arguments)


def _command(arguments: list[str]) -> list[str]:
    """Check the config arguments, and return the Snakemake command, by default on all cores."""
    known = argparse.ArgumentParser(prog="tempre run", add_help=False, allow_abbrev=False)
    add_config_options(known)
    known.add_argument(*SCHEDULING, dest="scheduled", nargs="?", const=True)
    options = known.parse_known_args(arguments)[0]
    check_arguments(options.configfile, options.config)
    if not (options.scheduled or os.environ.get("SNAKEMAKE_PROFILE")):
        # Not in the workflow's profile, which would overrule a cluster's.
        arguments = ["--cores", "all", *arguments]
    return [*bundle.SNAKEMAKE, *_with_slurm_profile(arguments)]


def _with_slurm_profile(arguments: list[str]) -> list[str]:
    """Point `--profile slurm` at the bundled profile, unless the user has one of that name."""
    words = []
    for argument in arguments:
        words += ["--profile", "slurm"] if argument == "--profile=slurm" else [argument]
    neighbours = list(pairwise(words))
    if ("--profile", "slurm") not in neighbours:
        return arguments
    from snakemake.cli import get_profile_dir

    if not get_profile_dir("slurm"):
        words[neighbours.index(("--profile", "slurm")) + 1] = str(bundle.SLURM_PROFILE)
    return words
