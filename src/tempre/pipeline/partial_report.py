"""The report of a run in which some systems failed.

Snakemake starts no job while one of its inputs is missing, so one failed model would cost the
report of all others. A second Snakemake therefore runs the report's rules alone. The handover tells
it which systems to leave out.
"""

import subprocess
from dataclasses import replace
from typing import Any

from tempre.core.system_names import system_name
from tempre.pipeline import paths
from tempre.pipeline.console import Console
from tempre.pipeline.hooks import show_report
from tempre.pipeline.module_import import OwnJob
from tempre.pipeline.wiring import Run
from tempre.util import bundle
from tempre.util.terminal import tell

REPORT_RULES = ("score", "analyse", "tables", "plot", "page", "figures", "all")
OPTIONAL_RULES = ("export", "browse_system", "browse")


def make_in_second_snakemake(run: Run, console: Console, dag: Any) -> None:
    missing = _failed_systems(run, dag)
    if not missing:
        return
    replace(run.handover, missing=missing).give()
    options = ["--profile", "none", "--cores", "1", "--no-hooks", "--quiet", "all"]
    command = [*bundle.SNAKEMAKE, *options, "--allowed-rules", *REPORT_RULES]
    if subprocess.run(command, check=False).returncode:
        tell(f"unfinished: {', '.join(missing)}; no report was made")
        return
    if console.is_on:
        show_report(run, dag)
    tell(f"unfinished: {', '.join(missing)}; {paths.REPORT} has all other systems")


def _failed_systems(run: Run, dag: Any) -> list[str]:
    """As `{dataset}/{system}`. None where a report is not wanted, or cannot be made."""
    unfinished = run.importing.own_jobs(dag.needrun_jobs())
    if run.from_stored or not any(job.name == "page" for job in unfinished):
        return []
    failed = set()
    for job in unfinished:
        if job.name not in REPORT_RULES + OPTIONAL_RULES and "dataset" in job.wildcards_dict:
            failed.add(_system_of(job))

    systems = set()
    for dataset in run.settings.datasets:
        for system in [*run.settings.systems_of(dataset), *run.settings.trained_on(dataset)]:
            systems.add(f"{dataset}/{system}")
    return sorted(failed) if failed <= systems else []


def _system_of(job: OwnJob) -> str:
    """A job for a whole dataset gives `{dataset}/`, which is no system."""
    names = job.wildcards_dict
    if "model" in names:
        return f"{names['dataset']}/{system_name(names['model'], names['prompt'])}"
    return f"{names['dataset']}/{names.get('system', '')}"
