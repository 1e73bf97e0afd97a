"""One load of a model serves all prompts and datasets of a shard.

Snakemake deletes all outputs of a job that fails, so the job that loads the model has no replies as
outputs. It leaves each prompt's replies or error in its folder, and a local job for each prompt and
dataset takes them from there.
"""

import logging
import shutil
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.errors import TemporaryError, TempreError
from tempre.pairs.asked import read_asked
from tempre.pipeline import paths
from tempre.pipeline.due_prompts import due_in, error_file, inputs_of, new_replies
from tempre.pipeline.job_frame import labelled
from tempre.pipeline.run import Job
from tempre.util.files import (
    naming_a_full_disk,
    read_json,
    write_json,
)
from tempre.zeroshot.prompt_inputs import read_prompt_inputs
from tempre.zeroshot.prompting_job import LoadedModel, PromptingJob
from tempre.zeroshot.replies import write_replies
from tempre.zeroshot.shards import split

log = logging.getLogger(__name__)


def ask_due(shard: Job, threads: int, log_file: str) -> None:
    """Ask one model all the prompts that a shard still needs, going on if one of them fails.

    This fails if the model cannot be loaded, or if another attempt may finish a prompt.
    """
    unfinished = []
    with closing(LoadedModel()) as loaded:
        for job in (Job(shard.run, each) for each in due_in(shard.wildcards)):
            is_lost = error_file(job).exists() and read_json(error_file(job))["is_final"]
            if is_lost or new_replies(job).exists():
                continue
            label = f"{job.names['prompt']} on {job.names['dataset']}"
            with labelled(label):
                if not _settle(job, threads, loaded, log_file):
                    unfinished.append(label)
    if loaded.fault:
        raise loaded.fault
    if unfinished:
        raise TemporaryError(
            f"a temporary error has stopped {', '.join(unfinished)}; run again to go on from there"
        )


def _settle(job: Job, threads: int, loaded: LoadedModel, log_file: str) -> bool:
    """Ask one prompt, write its replies or its error, and return False if it needs another try."""

    def leave(message: str, is_final: bool) -> bool:
        """Write the prompt's error file, and return whether the error is final."""
        write_json({"message": message, "is_final": is_final}, error_file(job))
        return is_final

    leave(f"the job that asked this prompt did not finish it; see {log_file}", is_final=False)
    try:
        with naming_a_full_disk():
            _ask(job, inputs_of(job), new_replies(job), threads, loaded)
    except Exception as error:
        if loaded.fault:
            return False
        if not isinstance(error, TempreError):
            log.exception("Unexpected error")
            return leave(f"this prompt met an unexpected error; see {log_file}", is_final=True)
        log.error(error.line())
        if is_transient := isinstance(error, TemporaryError):
            loaded.close()  # The server may have ended, so the next prompt starts another.
        return leave(str(error), is_final=not is_transient)
    error_file(job).unlink()
    return True


def make_replies(job: Job, inputs: Sequence[str], was_due: bool, threads: int) -> None:
    """Write a prompt's replies. They come from the model's job, from the journal or from an API."""
    replies = Path(job.path(paths.REPLIES))
    if was_due and new_replies(job).exists():
        shutil.copyfile(new_replies(job), replies)
        new_replies(job).unlink()
    elif was_due and error_file(job).exists():
        raise TempreError(read_json(error_file(job))["message"])
    else:
        refusal = TempreError("the journal lacks some replies; run again to ask for them")
        with closing(LoadedModel(refusal if job.model.has_weights else None)) as loaded:
            _ask(job, inputs, replies, threads, loaded)


def _ask(job: Job, inputs: Sequence[str], output: Path, threads: int, loaded: LoadedModel) -> None:
    """Ask one prompt about one shard of a dataset. `inputs` holds its template and examples."""
    documents = jsonl.load(job.path(paths.DOCUMENTS))
    asked = read_asked(job.path(paths.ASKED_PAIRS), documents)
    prompt_inputs = read_prompt_inputs(inputs)
    shards = split(documents, asked, job.prompt, int(job.names["shards"]), prompt_inputs)
    asking = PromptingJob(
        shards[int(job.names["shard"]) - 1],
        job.names["model"],
        job.model,
        read_weights(job.path(paths.WEIGHTS)),
        job.prompt,
        Path(paths.JOURNAL),
        threads,
        Path(job.path(paths.SERVER_OUTPUT)),
        job.base,
        prompt_inputs,
        loaded=loaded,
    )
    write_replies(asking.transcripts(), output)
