"""Snakemake's local and SLURM executors, which retry a job only if that can help.

They are registered under the usual names, so that any profile gets them and keeps its options.
"""

import re
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import snakemake_executor_plugin_slurm as slurm  # type: ignore[import-untyped]
from snakemake.executors import local
from snakemake_interface_executor_plugins import registry  # type: ignore[import-untyped]

from tempre.pipeline import due_prompts, slurm_states
from tempre.pipeline.job_frame import one_message
from tempre.pipeline.module_import import Import
from tempre.pipeline.retry_marks import RetryMark
from tempre.pipeline.slurm_states import FAILURES, INTERRUPTIONS

MOST_SECONDS_BETWEEN_LOOKS = 180
BUSY_CONTROLLER = re.compile("timed out|Unable to contact|temporarily|MaxSubmit")
"""A pattern for the messages with which `sbatch` refuses a job that it may take later."""


def register_executors(importing: Import) -> None:
    """Replace Snakemake's local and SLURM executors with those that retry selectively."""
    for name, executor in {"local": LocalExecutor, "slurm": SlurmExecutor}.items():
        executor.importing = importing
        registry.ExecutorPluginRegistry().get_plugin(name).executor = executor


class SelectiveRetries:
    """An executor mixin that retries a failed job only if another attempt may succeed.

    Snakemake retries any failed job that has attempts left, so this uses up the futile ones.
    """

    importing: ClassVar[Import]

    def __init__(self, workflow: Any, logger: Any) -> None:
        self._interrupted: set[Any] = set()
        super().__init__(workflow, logger)  # type: ignore[call-arg]

    def run_job_pre(self, job: Any) -> None:
        """Clear the retry marks of a job's earlier attempt before it starts."""
        self._interrupted.discard(job)
        for mark in self._marks(job):
            mark.clear()
        super().run_job_pre(job)  # type: ignore[misc]

    def report_job_error(self, job_info: Any, msg: str | None = None, **details: Any) -> None:
        """Report a failed job, but let a model's job pass if it finished some prompts.

        That applies only after its last attempt. The finished prompts then go on, and the jobs of
        its other prompts fail the run.
        """
        job = job_info.job
        is_final = self._asks_a_model(job) and not self._is_retried(job)
        if is_final and due_prompts.has_replies(job.wildcards_dict):
            with suppress(OSError):
                Path(job.output[0]).touch()
                self.print_job_error(job_info, msg, **details)  # type: ignore[attr-defined]
                self.report_job_success(job_info)  # type: ignore[attr-defined]
                return
        super().report_job_error(job_info, msg, **details)  # type: ignore[misc]

    def handle_job_error(self, job: Any) -> None:
        """Use up a failed job's attempts if a retry cannot help.

        Snakemake calls this just before it decides on a retry.
        """
        super().handle_job_error(job)  # type: ignore[misc]
        if not self._may_succeed(job):
            job.attempt = max(job.attempt, job.restart_times + 1)

    def _is_retried(self, job: Any) -> bool:
        """Tell whether a failed job will be run again."""
        return self._may_succeed(job) and bool(job.attempt <= job.restart_times)

    def _asks_a_model(self, job: Any) -> bool:
        """Tell whether this is the job that asks all prompts of a model and shard."""
        own = [] if job.is_group() else self.importing.own_jobs([job])
        return any(each.name == "prompt_shard" for each in own)

    def _may_succeed(self, job: Any) -> bool:
        """Tell whether a retry may help, since the job was interrupted or left a retry mark.

        A job of a workflow that imports ours has no marks, and keeps all its attempts.
        """
        marks = self._marks(job)
        return job in self._interrupted or not marks or any(mark.is_set for mark in marks)

    def _marks(self, job: Any) -> list[RetryMark]:
        """Return the retry mark of a tempre job, or those of all tempre jobs in a group."""
        jobs = job.jobs if job.is_group() else [job]
        return [RetryMark(each.log[0]) for each in jobs if self.importing.is_own(each)]


class LocalExecutor(SelectiveRetries, local.Executor):  # type: ignore[misc]
    pass


class SlurmExecutor(SelectiveRetries, slurm.Executor):  # type: ignore[misc]
    """A SLURM executor that finds each job's state from squeue, sacct and the job's log.

    The plugin's own waits forever for a job that is preempted for good, or that it misses.
    """

    def __init__(self, workflow: Any, logger: Any) -> None:
        with one_message():
            slurm_states.require_slurm()
        # Both commands are asked, so the plugin's advice on choosing one would mislead.
        workflow.executor_settings.status_command = None
        self._ended_at: dict[str, float] = {}
        self._gone_at: dict[str, float] = {}
        self._has_answered = True
        self._timeouts = Counter[Any]()
        super().__init__(workflow, logger)

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        """Report the jobs that have ended, yield the others, and set the next polling interval."""
        endings = self._endings(active_jobs) if active_jobs else {}
        now = time.monotonic()
        self._ended_at = {id: self._ended_at.get(id, now) for id in endings}
        for each in active_jobs:
            id = str(each.external_jobid)
            if endings.get(id) == "COMPLETED":
                self._succeed(each)
            # A job's last words take time to show on a shared file system.
            elif now - self._ended_at.get(id, now) > self.workflow.execution_settings.latency_wait:
                self._fail(each, endings[id])
            else:
                yield each
        least = self.workflow.executor_settings.init_seconds_before_status_checks
        longer = min(1.25 * self.next_seconds_between_status_checks, MOST_SECONDS_BETWEEN_LOOKS)
        self.next_seconds_between_status_checks: float = (
            least if endings or not active_jobs else max(least, longer)
        )

    def report_job_error(self, job_info: Any, msg: str | None = None, **details: Any) -> None:
        """Report a failed job, and allow a retry if a busy controller refused its submission."""
        if not job_info.external_jobid and BUSY_CONTROLLER.search(
            (msg or "").split("sbatch call")[0]
        ):
            self._interrupted.add(job_info.job)
        super().report_job_error(job_info, msg, **details)

    def _endings(self, jobs: list[Any]) -> dict[str, str]:
        """Return the state of each job that has ended, by its id."""
        logs = {each.external_jobid: each.aux["slurm_logfile"] for each in jobs}
        run = self.run_uuid, self._submitted_job_clusters
        queue = slurm_states.queue_states(*run)
        if queue is None and self._has_answered:
            self.logger.warning("tempre: squeue does not answer. The run waits until it does.")
        self._has_answered = queue is not None
        gone = logs.keys() - (queue or {}).keys()
        accounts = slurm_states.accounting_states(*run, gone) if gone else {}
        now = time.monotonic()
        self._gone_at = {id: self._gone_at.get(id, now) for id in gone if self._has_answered}
        endings = {
            id: slurm_states.ending(
                (queue or {}).get(id), accounts.get(id), log, now - self._gone_at.get(id, now)
            )
            for id, log in logs.items()
            if self._has_answered or id in accounts
        }
        return {id: state for id, state in endings.items() if state}

    def _succeed(self, submitted: Any) -> None:
        """Report a completed SLURM job, and delete its log unless such logs are kept."""
        self._interrupted.add(submitted.job)  # It can fail now only if its files show too late.
        self.report_job_success(submitted)
        if not self.workflow.executor_settings.keep_successful_logs:
            with suppress(OSError):
                submitted.aux["slurm_logfile"].unlink()

    def _fail(self, submitted: Any, state: str) -> None:
        """Report a SLURM job that ended badly, and allow a retry if it was interrupted."""
        job, id = submitted.job, submitted.external_jobid
        if state in INTERRUPTIONS:
            self._interrupted.add(job)
        elif state != "FAILED":
            for mark in self._marks(job):  # SLURM's signal has set it.
                mark.clear()
        if state == "NODE_FAIL":
            self._failed_nodes.update(slurm_states.nodes_of(id))
        if state == "TIMEOUT" and self._asks_a_model(job):
            self._allow_time_for_each_prompt(job)
        message = f"SLURM job {id} {(INTERRUPTIONS | FAILURES)[state]}"
        if self._is_retried(job):
            message += ", and is submitted again"
        log = str(submitted.aux["slurm_logfile"])
        self.report_job_error(submitted, f"{message}. ", aux_logs=[log])

    def _allow_time_for_each_prompt(self, job: Any) -> None:
        """Give a model's job its attempt back after a timeout, up to a limit.

        It may time out as often as separate jobs for each of its prompts could in all.
        """
        self._timeouts[job] += 1
        further_prompts = len(due_prompts.due_in(job.wildcards_dict)) - 1
        if self._timeouts[job] <= further_prompts * (job.restart_times + 1):
            job.attempt -= 1
