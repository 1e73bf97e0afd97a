"""The terminal of `tempre run`: a line for each model, in place of Snakemake's job blocks.

Those still go to Snakemake's own log, and its warnings and errors to the terminal as well.
"""

import logging
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake_interface_logger_plugins.common import LogEvent

from tempre.pipeline.run_progress import Task, count_done, model_lines, tasks_of
from tempre.util.terminal import CLEAR_BELOW, PROGRESS_VARIABLE, shows_progress, tell

SECONDS_BETWEEN_LOOKS = 1
SECONDS_BETWEEN_LINES = 30
"""In a file or a pipe, where a line cannot be written over."""

BEFORE_THE_START = (LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO)
ROUTINE = ("Assuming unrestricted", "host:", "Building DAG", "Using ", "Group jobs:", "Conda env")
"""How Snakemake's other lines before the first job begin."""
STATES: dict[object, Any] = {
    LogEvent.JOB_INFO: "running",
    LogEvent.JOB_FINISHED: "done",
    LogEvent.JOB_ERROR: "failed",
}


class Console(logging.Filter):
    def __init__(self, workflow: Any, when_up_to_date: Callable[[], None]) -> None:
        """It stays out of a dry run, and of one for which the user has chosen what is shown."""
        super().__init__()
        self._when_up_to_date = when_up_to_date
        self._tasks: dict[int, Task] = {}
        self._group_logs: dict[int, list[str]] = {}
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._show_until_stopped, daemon=True)
        self._printed: list[str] = []
        output = workflow.output_settings
        if output.dryrun or output.verbose or output.quiet or not workflow.is_main_process:
            os.environ.pop(PROGRESS_VARIABLE, None)
        self.is_on = shows_progress()
        for handler in workflow.logger_manager.logger.handlers:
            if self.is_on and handler.name == "DefaultStreamHandler":
                handler.addFilter(self)

    def start(self, dag: Any) -> None:
        if self.is_on:
            self._tasks = tasks_of(dag)
            self._thread.start()

    def stop(self) -> None:
        if self._thread.is_alive():
            self._stopping.set()
            self._thread.join()
            self._clear()
            self._print(self._lines())

    def filter(self, record: logging.LogRecord) -> bool:
        """Whether a message of Snakemake's goes to the terminal."""
        facts = vars(record)
        event = facts.get("event")
        task = self._tasks.get(facts.get("jobid", facts.get("job_id", -1)))
        if event == LogEvent.GROUP_ERROR:  # Its jobs follow, but without the cluster's log.
            for job in facts["job_error_info"]:
                self._group_logs[job["jobid"]] = facts["aux_logs"]
            return False
        if task and event in STATES:
            if STATES[event] == "failed" and task.state != "failed":
                self._tell_of_failure(task, facts)
            task.state = STATES[event]
            return False
        if record.msg == NOTHING_TO_BE_DONE_MSG:
            tell(record.msg)
            self._when_up_to_date()
            return False
        if record.levelno > logging.INFO:
            self._clear()
            return True
        return not (self._tasks or event in BEFORE_THE_START or str(record.msg).startswith(ROUTINE))

    def _tell_of_failure(self, task: Task, facts: dict[str, Any]) -> None:
        logs = [*facts["log"], *self._group_logs.get(facts["jobid"], [])]
        reason = f" ({facts['rule_msg']})" if facts["rule_msg"] else ""
        where = f"; see {' and '.join(map(str, logs))}" if logs else ""
        self._clear()
        tell(f"the job '{task.title}' failed{reason}{where}")

    def _show_until_stopped(self) -> None:
        printed_at = time.monotonic()
        while not self._stopping.wait(SECONDS_BETWEEN_LOOKS):
            if sys.stderr.isatty():
                self._draw(self._lines())
            elif time.monotonic() - printed_at >= SECONDS_BETWEEN_LINES:
                printed_at = time.monotonic()
                self._print(self._lines())

    def _lines(self) -> list[str]:
        tasks = self._tasks.values()
        return [*model_lines(tasks), f"In all, {count_done(tasks)}"]

    def _print(self, lines: list[str]) -> None:
        """Only those that have changed."""
        sys.stderr.writelines(f"{line}\n" for line in lines if line not in self._printed)
        self._printed = lines

    def _draw(self, lines: list[str]) -> None:
        """The cursor rests on the first line, so a job's warning is never written over."""
        columns, rows = shutil.get_terminal_size()
        shown = [line[: columns - 1] for line in lines[-max(1, rows - 1) :]]
        cursor_up = "\x1b[A" * (len(shown) - 1)
        sys.stderr.write(CLEAR_BELOW + "\n".join(shown) + f"{cursor_up}\r")
        sys.stderr.flush()

    def _clear(self) -> None:
        if sys.stderr.isatty():
            sys.stderr.write(CLEAR_BELOW)
