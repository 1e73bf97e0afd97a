"""What a run does before its first job and after its last."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tempre.pipeline.console import Console
from tempre.pipeline.early_checks import check_datasets, check_models
from tempre.pipeline.report_params import TABLES
from tempre.pipeline.wiring import Run, one_message
from tempre.util.locks import locked
from tempre.util.terminal import tell

_until_exit = ExitStack()


def open_console(run: Run, workflow: Any) -> Console:
    return Console(workflow, when_up_to_date=lambda: show_report(run, workflow.dag))


def start(run: Run, console: Console, dag: Any) -> None:
    with one_message():
        holder = f"another run is at work in {Path.cwd()}"
        _until_exit.enter_context(locked(Path(".snakemake/tempre.lock"), holder, wait=False))
        if not run.from_stored:
            jobs = run.importing.own_jobs(dag.needrun_jobs())
            check_datasets(run, jobs)
            check_models(run, jobs)
        elif missing := ", ".join(run.handover.missing):
            tell(f"left out, as their results for this config are not stored: {missing}")
    console.start(dag)


def finish(run: Run, console: Console, dag: Any) -> None:
    console.stop()
    if console.is_on:
        show_report(run, dag)


def show_report(run: Run, dag: Any) -> None:
    """Only if it was among the targets, since another may be out of date."""
    from tempre.report.ranking_text import summary  # A run begins without pandas.
    from tempre.report.tables.report_tables import read_tables

    for job in run.importing.own_jobs(dag.jobs):
        if job.name == "page":
            rankings, page = summary(read_tables(TABLES.values())), Path(job.output[0])
            print(f"\n{rankings}\n\nReport: {page.absolute()}", flush=True)
