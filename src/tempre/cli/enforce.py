"""`tempre enforce`: from a file of predictions to a CSV file of consistent relations."""

import argparse
from pathlib import Path

from tempre.cli.options import add_output_option, check_outputs
from tempre.config.enforce import Request
from tempre.enforce.rows import enforce_rows
from tempre.errors import TempreError
from tempre.interchange.prediction_files import read_as_rows
from tempre.interchange.prediction_sheets import write_sheet
from tempre.util.terminal import tell
from tempre.util.validation import validate


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tempre enforce")
    parser.add_argument(
        "input",
        type=Path,
        help="the predictions, in any file that `tempre score` reads",
    )
    add_output_option(parser)
    parser.add_argument("--format", help="the corpus format of the input's files or relation names")
    parser.add_argument(
        "--language", help="the language to read, if the input is a copy of E3C (default: English)"
    )
    parser.add_argument(
        "--scheme",
        help="what the relations compare: intervals or start-points (default: intervals)",
    )
    parser.add_argument(
        "--vague",
        action=argparse.BooleanOptionalAction,
        help="whether a pair may stay vague (default: if a row or the format has vague)",
    )
    parser.add_argument("--method", help="unique, ilp or timeline (default: ilp)")
    parser.add_argument("--solver", help="auto, gurobi or cp-sat (default: auto, which is cp-sat)")
    parser.add_argument(
        "--time-limit", metavar="SECONDS", help="the solver's time for each document (default: 60)"
    )
    parser.add_argument("--seed", help="chooses among equally good labellings (default: 0)")
    parser.add_argument("--threads", help="the number of documents to solve at once (default: 1)")
    parser.add_argument(
        "--solves",
        type=Path,
        metavar="CSV",
        help="a CSV file to write with each document's solver, status, gap and time",
    )
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre enforce`, which makes a file of predictions consistent."""
    options = _parser().parse_args(arguments)
    keys = {key: getattr(options, key) for key in Request.model_fields}
    request = validate(Request, keys, "options")
    enforce_file(options.input, options.output, options.solves, request)


def enforce_file(source: Path, output: Path, solves: Path | None, request: Request) -> None:
    """Make a file of predictions consistent and write it, with solver statistics to `solves`."""
    check_outputs(source, [output, solves] if solves else [output])  # Solving can take hours.
    rows, stated = read_as_rows(source, request.format, request.language, tell)
    enforced = enforce_rows(rows, request, stated, tell)
    if enforced.pairs.empty:
        raise TempreError(f"{source} has no rows or links to make consistent")
    write_sheet(enforced.pairs, output)
    if solves:
        write_sheet(enforced.solves, solves)
    tell(f"{output}: {enforced.summary()}")
