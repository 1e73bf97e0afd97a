"""`tempre enforce`: from a file of predictions to a CSV file of consistent relations."""

from pathlib import Path

from tempre.config import Request
from tempre.enforce.row_enforcement import enforce_rows
from tempre.errors import TempreError
from tempre.interchange.output_checks import check_outputs
from tempre.interchange.prediction_files import read_as_rows
from tempre.interchange.prediction_sheets import write_sheet
from tempre.util.terminal import tell


def enforce_file(source: Path, output: Path, solves: Path | None, request: Request) -> None:
    check_outputs(source, [output, solves] if solves else [output])  # Solving can take hours.
    rows, stated = read_as_rows(source, request.format, request.language, tell)
    enforced = enforce_rows(rows, request, stated, tell)
    if enforced.pairs.empty:
        raise TempreError(f"{source}: no rows under the header, or no links")
    write_sheet(enforced.pairs, output)
    if solves:
        write_sheet(enforced.solves, solves)
    tell(f"{output}: {enforced.summary()}")
