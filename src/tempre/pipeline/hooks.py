"""What a run does before Snakemake plans its jobs, before the first starts, and after the last."""

import logging
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

from snakemake.logging import logger

from tempre import migrations
from tempre.backends import hosts
from tempre.config.files import resolve
from tempre.pipeline import parent_watch, paths
from tempre.pipeline.early_checks import check_datasets, check_models, check_solver
from tempre.pipeline.folder_lock import lock_folder, upgrade_unless_locked
from tempre.pipeline.job_frame import one_message
from tempre.pipeline.model_faults import Site
from tempre.pipeline.module_import import Import
from tempre.pipeline.run import Run
from tempre.util.terminal import model_of_job

_until_exit = ExitStack()


def open_run(workflow: Any, config: dict[str, object], importing: Import) -> Run:
    """Return the run's config, which the main process validates and stores for all others.

    Every Snakemake process reads the Snakefile, but only the first reads the user's config.
    """
    logging.raiseExceptions = False  # On a full disk, each line would bring a traceback.
    parent_watch.claim_jobs(workflow)
    if not workflow.is_main_process:
        return Run.frozen()
    # The SLURM plugin loads pandas. Snakemake has paid for that, but other importers need not.
    from tempre.pipeline.executors import register_executors

    register_executors(importing)
    base = Path(workflow.rundir)
    with one_message():
        importing.refuse_prefix()
        files = [] if importing.is_module else [base / file for file in workflow.configfiles]
        run = Run.of(resolve(config, files, base), base)
        hosts.guard(run.config)
        upgrade_unless_locked(Path())
        run.freeze()
    return run


def start(run: Run, jobs: list[Any], site: Site) -> None:
    """Lock the run's folder, and check the datasets, models and solver before any job starts."""
    with one_message():
        _until_exit.enter_context(lock_folder(Path()))
        migrations.upgrade_folder(Path(paths.RESULTS))  # `open_run` may have found it locked.
        check_datasets(run, jobs)
        check_models(run, jobs, site)
        check_solver(run, jobs)
    counts = Counter(filter(None, (model_of_job(job.name, job.wildcards_dict) for job in jobs)))
    logger.info(f"Jobs for each model: {dict(counts)}", extra={"tempre_jobs": counts})


def has_report(jobs: list[Any]) -> bool:
    """Tell whether the run's targets include the report, so that `figures` has nothing to add."""
    return any(job.name == "report" for job in jobs)


def finish(jobs: list[Any]) -> None:
    """Have `tempre run` print the ranking, if the run has made a report or figures."""
    if any(job.name in ("report", "figures") for job in jobs):
        announce_ranking("made")


def announce_ranking(state: Literal["planned", "made"]) -> list[str]:
    """Log where the ranking is, so that `tempre run` prints it at the end.

    A ranking that is only planned is printed if there is nothing to do. The result is an empty list
    of input files.
    """
    rankings = {state: Path(paths.RANKING).absolute()}
    logger.info(f"The report is {state}.", extra={"tempre_rankings": rankings})
    return []
