"""`tempre report`: every table and figure from a folder of results."""

import argparse
import os
from pathlib import Path

from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.report.from_results import write_report
from tempre.util.terminal import print_ranking


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tempre report",
        description="Writes RESULTS/report from that folder alone. It needs no config or model.",
    )
    parser.add_argument(
        "root",
        nargs="?",
        type=Path,
        default=Path(paths.RESULTS),
        metavar="RESULTS",
        help="a run's folder of results (default: results)",
    )
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre report`, which rebuilds a results folder's report and prints the ranking."""
    root = _parser().parse_args(arguments).root
    try:
        write_report(root, threads=len(os.sched_getaffinity(0)))
    except PermissionError as error:
        raise TempreError(
            f"cannot use {error.filename}: {error.strerror}; the report needs to read and write "
            f"{root}, so ask its owner for access, or work on a copy"
        ) from None
    print_ranking(paths.under(root.absolute(), paths.RANKING))
