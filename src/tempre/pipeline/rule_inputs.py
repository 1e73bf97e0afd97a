"""The input functions of the rules, and the other values that they need from a job's wildcards."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, get_args
from uuid import uuid4

from snakemake.io import ancient, sourcecache_entry

from tempre.config import absolute
from tempre.config.systems import System
from tempre.core.variants import Method
from tempre.corpora.downloads import download_folder
from tempre.pipeline import paths
from tempre.pipeline.job_frame import one_message
from tempre.pipeline.module_import import Import
from tempre.pipeline.placement import any_of
from tempre.pipeline.records import RecordChecker
from tempre.pipeline.run import Job, Run
from tempre.util import bundle
from tempre.util.files import write_json

ENFORCED_FILES = {
    "predictions": paths.PREDICTIONS,
    "labellings": paths.LABELLINGS,
    "solves": paths.SOLVES,
}


class Inputs:
    """The input functions and output lists of the Snakemake rules."""

    def __init__(self, run: Run, is_main_process: bool) -> None:
        self._run = run
        self.checker = None
        if is_main_process:
            with one_message():
                write_json(uuid4().hex, paths.NEW_RUN)
            self.checker = RecordChecker(Path(paths.NEW_RUN).stat().st_mtime)

    def record(self, stage: str) -> Callable[[Any], str]:
        """Return an input function that makes a stage's job run only if its record is outdated.

        Its file is new in every run, so it makes a job run unless it is marked as ancient. A job's
        own record is not written before the job has run, so a dry run changes none.
        """

        def file(wildcards: Any) -> str:
            return paths.NEW_RUN if self.is_due(stage, wildcards) else ancient(paths.NEW_RUN)

        return file

    def is_due(self, stage: str, wildcards: Any) -> bool:
        """Tell whether a job must run because its record is missing or out of date."""
        with one_message():
            job = self._job(wildcards)
            return bool(self.checker and not self.checker.is_current(stage, job))

    def download(self, wildcards: Any) -> list[str]:
        """Return the download folder of the job's dataset, or nothing if it has its own path."""
        dataset = self._job(wildcards).dataset
        return [] if dataset.path else [ancient(download_folder(dataset))]

    def prompt_inputs(self, wildcards: Any) -> list[str]:
        """Return the file with the template and examples of the job's prompt, if it has any."""
        job = self._job(wildcards)
        has_inputs = "prompt" in job.names and job.prompt.has_inputs
        return [job.path(paths.PROMPT_INPUTS)] if has_inputs else []

    def replies(self, wildcards: Any) -> list[str]:
        """Return the file of replies for each shard of the job's model, if it has a model."""
        job = self._job(wildcards)
        count = job.model.shards if "model" in job.names else 0
        return [job.path(paths.REPLIES, shard=n, shards=count) for n in range(1, count + 1)]

    def members(self, wildcards: Any) -> list[str]:
        """Return the file of raw predictions for each member of the job's ensemble."""
        job = self._job(wildcards)
        return [job.path(paths.RAW_PREDICTIONS, system=name) for name in job.system.members]

    def imported(self, *tasks: str) -> str:
        """Return a regex for the systems of these tasks that are read from a file."""
        systems = (each for each in self._run.systems if each.source == "imported")
        return any_of(sorted({each.name for each in systems if each.task in tasks}))

    @property
    def exported(self) -> list[System]:
        """Return the systems to export: all but baselines and those read from the exports."""
        systems = []
        for each in self._run.systems:
            target = Path(paths.fill(paths.EXPORT, dataset=each.dataset, system=each.name))
            source = each.file and absolute(each.file, self._run.base).resolve().parent
            if each.source != "baseline" and source != target.resolve().parent:
                systems.append(each)
        return systems

    def enforced(self, systems: Sequence[str], ending: str = "") -> dict[str, list[str]]:
        """Return the outputs of a job that enforces these systems with each method in turn."""
        # A rule needs outputs, also where the run has no use for it.
        methods = self._run.config.enforce.methods or get_args(Method)
        named = [{"system": s, "variant": m + ending} for s, m in product(systems, methods)]
        return {
            name: [paths.fill(pattern, **each) for each in named]
            for name, pattern in ENFORCED_FILES.items()
        }

    def choosing_environment(self, wildcards: Any) -> str:
        """Return the conda environment for choosing a dataset's pairs, with a parser if needed."""
        return _environment("parser" if self._job(wildcards).dataset.needs_parser else "tempre")

    def model_environment(self, wildcards: Any) -> str:
        """Return the conda environment file for the backend of the job's model."""
        return _environment(self._job(wildcards).model.traits.environment)

    def _job(self, wildcards: Any) -> Job:
        return Job(self._run, wildcards)


class PromptingInputs:
    """The input functions that gather the prompts of a model with weights into one job a shard."""

    def __init__(self, workflow: Any, run: Run, inputs: Inputs, importing: Import) -> None:
        self._workflow, self._run = workflow, run
        self._inputs, self._importing = inputs, importing
        self._due: dict[str, dict[str, str]] = {}
        self._will_run = cache(self._is_due_or_forced)

    def record(self, wildcards: Any) -> Any:
        """Return the input that decides whether a prompt is asked, as `Inputs.record` does.

        Only a prompt that is due depends on the model's job, so that job makes no other run again.
        """
        job = Job(self._run, wildcards)
        if not job.model.has_weights:
            return self._inputs.record("prompt")(wildcards)
        if not (self._inputs.is_due("prompt", wildcards) or self._has_another_cause(job)):
            return ancient(paths.NEW_RUN)
        self._due[job.path(paths.REPLIES)] = job.wildcards
        if checker := self._inputs.checker:
            checker.outdate([paths.DUE_PROMPTS, job.path(paths.SHARD_DONE)])
        # Snakemake stores the second name, so the next run does not find the job's inputs changed.
        return sourcecache_entry(job.path(paths.SHARD_DONE), paths.NEW_RUN)

    def due(self, wildcards: Any) -> list[dict[str, str]]:
        """Return the wildcards of each prompt job that this run asks of a model with weights.

        Snakemake asks again when the job is ready, and by then it has planned every prompt.
        """
        return [self._due[replies] for replies in sorted(self._due)]

    def notes(self, wildcards: Any) -> list[str]:
        """Return the files of notes and pairs of each dataset that the run's targets may need."""
        dag, datasets = self._workflow.dag, self._run.config.datasets
        folders = {name: paths.fill(paths.DATASET, dataset=name) + "/" for name in datasets}
        of_targets = [
            [name for name in datasets if target.startswith(folders[name])] or datasets
            for target in dag.targetfiles
        ]
        needed = datasets if dag.targetrules or not of_targets else set().union(*of_targets)
        patterns = paths.DOCUMENTS, paths.ASKED_PAIRS
        return [paths.fill(each, dataset=name) for name in sorted(needed) for each in patterns]

    def _has_another_cause(self, job: Job) -> bool:
        """Tell whether a prompt's job must rerun because it is forced or an earlier job runs."""
        rules = "replies", "due_prompts", "prompt" if job.model.gpus else "prompt_cpu"
        dataset, model, prompt = ((key, job.names[key]) for key in ("dataset", "model", "prompt"))
        files = paths.DOCUMENTS, paths.ASKED_PAIRS, paths.PROMPT_INPUTS, paths.WEIGHTS
        forced_files = self._workflow.dag.forcefiles
        return (
            any(map(self._is_forced, rules))
            or any(job.path(each) in forced_files for each in (*files, paths.REPLIES))
            or self._will_run("read_corpus", dataset)
            or self._will_run("choose_pairs", dataset)
            or self._will_run("fetch_model", model)
            or (job.prompt.has_inputs and self._will_run("prompt_material", dataset, prompt))
        )

    def _is_due_or_forced(self, stage: str, *wildcards: tuple[str, str]) -> bool:
        """Tell whether a stage's job will run, because it is forced or its record is outdated."""
        return self._is_forced(stage) or self._inputs.is_due(stage, dict(wildcards))

    def _is_forced(self, rule: str) -> bool:
        """Tell whether the user has told Snakemake to rerun this rule."""
        name = self._importing.name_of(rule)
        return any(each.name == name for each in self._workflow.dag.forcerules)


def _environment(name: str) -> str:
    """Return the path of the bundled conda environment file with this name."""
    return str(bundle.ROOT / "envs" / f"{name}.yaml")
