"""Before the first job and after the last."""

import subprocess
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from tempre.core.system_names import system_name
from tempre.pipeline.console import Console
from tempre.pipeline.early_checks import check_datasets, check_models
from tempre.pipeline.module_import import OwnJob
from tempre.pipeline.wiring import TABLES, Run, one_message
from tempre.util import bundle
from tempre.util.locks import locked
from tempre.util.terminal import tell

REPORT = ("score", "analyse", "tables", "plot", "page", "figures", "all")
EXTRAS = ("export", "browse_system", "browse")

_until_exit = ExitStack()


def open_console(run: Run, workflow: Any) -> Console:
    return Console(workflow, when_up_to_date=lambda: _show_report(run, workflow.dag))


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
        _show_report(run, dag)


def report_the_rest(run: Run, console: Console, dag: Any) -> None:
    """Snakemake makes no report while one system is unfinished, so it is run again without it."""
    console.stop()
    if run.from_stored:
        return
    unfinished = run.importing.own_jobs(dag.needrun_jobs())
    missing = {_system(job) for job in unfinished if job.name not in REPORT + EXTRAS} - {""}
    systems = {
        f"{name}/{system}"
        for name in run.settings.datasets
        for system in [*run.settings.systems_of(name), *run.settings.trained_on(name)]
    }
    if not (missing and missing <= systems and any(job.name == "page" for job in unfinished)):
        return
    replace(run.handover, missing=sorted(missing)).give()
    options = ["--profile", "none", "--cores", "1", "--no-hooks", "--quiet", "all"]
    done = subprocess.run([*bundle.SNAKEMAKE, *options, "--allowed-rules", *REPORT], check=False)
    if console.is_on and not done.returncode:
        _show_report(run, dag)
    made = "results/report has all other systems" if not done.returncode else "no report was made"
    tell(f"unfinished: {', '.join(sorted(missing))}; {made}")


def _show_report(run: Run, dag: Any) -> None:
    """Only if it was among the targets, since another may be out of date."""
    from tempre.report.ranking_text import summary  # A run begins without pandas.
    from tempre.report.report_tables import read_tables

    jobs = run.importing.own_jobs(dag.jobs)
    for page in (job.output[0] for job in jobs if job.name == "page"):
        print(
            f"\n{summary(read_tables(TABLES.values()))}\n\nReport: {Path(page).absolute()}",
            flush=True,
        )


def _system(job: OwnJob) -> str:
    """`{dataset}/{system}`. A job for a whole dataset gives no system, and a download nothing."""
    names = job.wildcards_dict
    if "dataset" not in names:
        return ""
    if "model" in names:
        return f"{names['dataset']}/{system_name(names['model'], names['prompt'])}"
    return f"{names['dataset']}/{names.get('system', '')}"
