"""The report of a run in which some systems failed.

Snakemake starts no job while one of its inputs is missing, so one failed model would otherwise cost
the report of all others.
"""

from collections.abc import Sequence
from pathlib import Path

from snakemake.logging import logger

from tempre.errors import TempreError
from tempre.pipeline import hooks, paths
from tempre.pipeline.module_import import OwnJob
from tempre.util.files import naming_a_full_disk

AFTER_THE_SYSTEMS = {"report", "export", "browse_system", "browse"}


def report_the_rest(unfinished: Sequence[OwnJob], threads: int) -> None:
    """Write a report of the finished systems, if a failed system kept the run from doing so."""
    stages = {job.name for job in unfinished}
    if "report" not in stages or "store_config" in stages or stages <= AFTER_THE_SYSTEMS:
        return
    from tempre.report.from_results import write_report  # It loads pandas and matplotlib.

    try:
        with naming_a_full_disk():
            left_out = write_report(Path(paths.RESULTS), threads)
    except TempreError as error:
        logger.warning(f"tempre: no report was made: {error}")
        return
    hooks.announce_ranking("made")
    logger.warning(
        f"tempre: unfinished: {', '.join(left_out)}; {paths.REPORT} has all other systems"
    )
