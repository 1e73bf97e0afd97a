"""The prompts that a run asks of the models with weights, and the files that each one leaves."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from tempre.migrations import stable_ids
from tempre.pipeline import paths
from tempre.pipeline.run import Job, Run
from tempre.util.files import make_closed_folder, read_json, write_json

Wildcards = Mapping[str, str]


def list_due(run: Run, due: Sequence[Wildcards]) -> None:
    """Write the list of prompts that this run must ask, with their templates and examples."""
    # Every run imports this module, and one without models needs no strategies.
    from tempre.zeroshot.prompt_inputs import gather, write_prompt_inputs

    make_closed_folder(Path(paths.PROMPTING))
    Path(paths.DUE_PROMPTS).mkdir(exist_ok=True)
    jobs = [Job(run, each) for each in due]
    with_inputs = {job.path(paths.DUE_INPUTS): job for job in jobs if job.prompt.has_inputs}
    ids_of = stable_ids(Path(paths.JOURNAL))
    for file, job in with_inputs.items():
        with suppress(Exception):  # The rule `prompt_material` meets the same fault, and tells it.
            write_prompt_inputs(gather(job.prompt, job.dataset, job.corpus, run.base, ids_of), file)
    jobs = [job for job in jobs if all(Path(file).exists() for file in inputs_of(job))]
    # A prompt that kills its job must not keep the others from being asked in every run.
    jobs.sort(key=lambda job: error_file(job).stat().st_mtime if error_file(job).exists() else 0)
    for job in jobs:
        new_replies(job).unlink(missing_ok=True)
        error_file(job).unlink(missing_ok=True)
    write_json([job.wildcards for job in jobs], paths.DUE_LIST)


def due_in(shard: Wildcards) -> list[Wildcards]:
    """Return the prompts and datasets that this run asks of one model and shard."""
    return [each for each in read_json(paths.DUE_LIST) if shard.items() <= each.items()]


def has_replies(shard: Wildcards) -> bool:
    """Tell whether the job of this model and shard has finished any of its prompts."""
    return any(Path(paths.fill(paths.NEW_REPLIES, **each)).exists() for each in due_in(shard))


def inputs_of(job: Job) -> list[str]:
    """Return the file with the template and examples of a job's prompt, if it has any."""
    return [job.path(paths.DUE_INPUTS)] if job.prompt.has_inputs else []


def new_replies(job: Job) -> Path:
    """Return the file in which a model's job leaves its replies to this job's prompt."""
    return Path(job.path(paths.NEW_REPLIES))


def error_file(job: Job) -> Path:
    """Return the file in which a model's job leaves the error that this job's prompt met."""
    return Path(job.path(paths.PROMPT_ERROR))
