"""`tempre enforce`: its options."""

import argparse
from pathlib import Path

from tempre.cli.options import Commands
from tempre.config import Request
from tempre.util.validation import validate


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("enforce", help="make a file of predictions consistent")
    parser.add_argument(
        "input",
        type=Path,
        help="rows of document, source, target, relation, optional score; or see --format",
    )
    parser.add_argument("-o", "--output", required=True, type=Path, help="gets one row a pair")
    parser.add_argument("--format", help="of a corpus, if the input has its files or its names")
    parser.add_argument("--language", help="the part of E3C (default: English)")
    parser.add_argument("--scheme", help="intervals or start-points (default: intervals)")
    parser.add_argument("--method", help="unique, ilp or timeline (default: ilp)")
    parser.add_argument("--solver", help="auto, gurobi or cp-sat (default: auto)")
    parser.add_argument("--time-limit", metavar="SECONDS", help="for each document (default: 60)")
    parser.add_argument("--seed", help="chooses among equally good labellings (default: 0)")
    parser.add_argument("--threads", help="documents to solve at once (default: 1)")
    parser.add_argument(
        "--solves", type=Path, metavar="CSV", help="gets each document's solver, status, gap, time"
    )
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.enforce.command import enforce_file  # pandas would slow every other command.

    request = validate(Request, {k: getattr(options, k) for k in Request.model_fields}, "options")
    enforce_file(options.input, options.output, options.solves, request)
