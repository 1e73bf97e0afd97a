"""The terminal of `tempre run`: a line for each model, in place of Snakemake's block for each job.

It follows the events of Snakemake's logger interface. Snakemake's own log file still gets every
message, and its warnings and errors also go to the terminal.
"""

import logging
import re
import shutil
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake_interface_logger_plugins.common import LogEvent

from tempre.util.terminal import CLEAR_BELOW, model_of_job, print_ranking, tell

SECONDS_BETWEEN_LOOKS = 1
SECONDS_BETWEEN_LINES = 30
"""The interval between progress lines in a file or a pipe, where none can be overwritten."""
ADVICE_ON_LOGS = "For further error details"
"""Snakemake ends its message on a cluster job with this, but our line names the logs."""
LOG_LINE = re.compile(r"\d{4}-\d\d-\d\d [\d:,]+ (.*)")


@dataclass
class Task:
    """A job that has been started."""

    rule: str
    wildcards: dict[str, str]
    logs: list[str]
    state: str = "running"

    @property
    def model(self) -> str | None:
        """Return the name of the model that this job works for, if any."""
        return model_of_job(self.rule, self.wildcards)

    def news(self) -> str:
        """Return a short status of the job, made from the last line of its log."""
        last = self._last_logged() or "starting"
        if "dataset" not in self.wildcards:  # Its lines name the prompt and the dataset.
            return last
        work = self.wildcards.get("prompt") or self.rule.removesuffix("_cpu")
        return f"{work} on {self.wildcards['dataset']}: {last}"

    def _last_logged(self) -> str | None:
        """Return the last message in the job's log file, or None if there is none yet."""
        try:
            with Path(self.logs[0]).open(encoding="utf-8", errors="replace") as file:
                last = deque(filter(None, map(LOG_LINE.match, file)), maxlen=1)
        except OSError:  # The job may still be in a cluster's queue.
            return None
        return last[0][1] if last else None


class Terminal:
    """The progress display of a run, which is fed with Snakemake's log records."""

    def __init__(self, format: Callable[[logging.LogRecord], str]) -> None:
        """Take the function with which Snakemake itself would format a log record."""
        self._format = format
        self._tasks: dict[int, Task] = {}
        self._group_logs: dict[int, list[str]] = {}
        self._jobs_of_models: dict[str, int] = {}
        self._total = 0
        self._has_started = False
        self._held: list[str] = []
        """What Snakemake said before it started, which is the answer to an option like --list."""
        self._rankings: dict[str, Path] = {}
        self._printed: list[str] = []
        self._closing = threading.Event()
        self._showing = threading.Lock()

    def show(self, record: logging.LogRecord) -> None:
        """Handle one of Snakemake's log records, while holding the display's lock."""
        with self._showing:
            self._take(record)

    def _take(self, record: logging.LogRecord) -> None:
        """Update the jobs' states from one of Snakemake's log records, or pass it on."""
        facts = vars(record)
        self._rankings |= facts.get("tempre_rankings", {})
        self._jobs_of_models = facts.get("tempre_jobs", self._jobs_of_models)
        match facts.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self._has_started, self._held = True, []
            case LogEvent.RUN_INFO if self._has_started:
                self._total = facts["stats"]["total"]
            case LogEvent.JOB_INFO:
                self._start(facts)
            case LogEvent.JOB_FINISHED if facts["job_id"] in self._tasks:
                self._tasks[facts["job_id"]].state = "done"
            case LogEvent.GROUP_ERROR:  # Its jobs follow, but without the cluster's log.
                for job in facts["job_error_info"]:
                    self._group_logs[job["jobid"]] = facts["aux_logs"]
            case LogEvent.JOB_ERROR if facts["jobid"] in self._tasks:
                self._fail(facts)
            case _:
                self._pass_on(record)

    def close(self) -> None:
        """Stop the display, and print held messages, the final progress and the ranking."""
        self._closing.set()
        with self._showing:
            self._clear()
            sys.stderr.writelines(f"{line}\n" for line in self._held)
            if self._tasks:
                self._print(self._lines())
        if "made" in self._rankings:
            print_ranking(self._rankings["made"])

    def _start(self, facts: dict[str, Any]) -> None:
        """Record a job that has started. The first one starts the display's thread."""
        if not self._tasks:
            threading.Thread(target=self._show_until_closed, daemon=True).start()
        logs = [str(Path(log)) for log in facts["log"]]
        self._tasks[facts["jobid"]] = Task(facts["rule_name"], dict(facts["wildcards"]), logs)

    def _fail(self, facts: dict[str, Any]) -> None:
        """Mark a job as failed, and print once why it failed and where its logs are."""
        task = self._tasks[facts["jobid"]]
        if task.state == "failed":  # Snakemake repeats each failure at the end.
            return
        task.state = "failed"
        title = " ".join([task.rule, *filter(None, task.wildcards.values())])
        logs = [*facts["log"], *self._group_logs.get(facts["jobid"], [])]
        cause = (facts["rule_msg"] or "").partition(ADVICE_ON_LOGS)[0].rstrip(". \n")
        reason = f" ({cause})" if cause else ""
        where = f"; see {' and '.join(map(str, logs))}" if logs else ""
        self._clear()
        tell(f"the job '{title}' failed{reason}{where}")

    def _pass_on(self, record: logging.LogRecord) -> None:
        """Print a Snakemake warning or error. Hold back, show briefly or drop other messages."""
        if record.levelno > logging.INFO:
            self._clear()
            print(self._format(record), file=sys.stderr)
        elif record.msg == NOTHING_TO_BE_DONE_MSG:
            tell(record.msg)
            if "planned" in self._rankings:
                self._rankings["made"] = self._rankings["planned"]
        elif not self._has_started:
            self._held.append(self._format(record))
        elif not self._total and sys.stderr.isatty():  # Planning or making environments takes long.
            self._draw(record.getMessage().splitlines()[:1])

    def _show_until_closed(self) -> None:
        """Refresh the progress lines at intervals, until the display is closed."""
        printed_at = time.monotonic()
        while not self._closing.wait(SECONDS_BETWEEN_LOOKS):
            with self._showing:
                if sys.stderr.isatty() and not self._closing.is_set():
                    self._draw(self._lines())
                elif time.monotonic() - printed_at >= SECONDS_BETWEEN_LINES:
                    printed_at = time.monotonic()
                    self._print(self._lines())

    def _lines(self) -> list[str]:
        """Return a progress line for each model, and one for all jobs together."""
        width, lines = max(map(len, self._jobs_of_models), default=0), []
        for model, total in sorted(self._jobs_of_models.items()):
            own = [task for task in self._tasks.values() if task.model == model]
            running = [task for task in own if task.state == "running"]
            news = f"; {running[0].news()}" if running else ""
            lines.append(f"{model:<{width}}  {_count_done(own, total)}{news}")
        return [*lines, f"In all, {_count_done([*self._tasks.values()], self._total)}"]

    def _print(self, lines: list[str]) -> None:
        """Print the lines that have changed."""
        sys.stderr.writelines(f"{line}\n" for line in lines if line not in self._printed)
        self._printed = lines

    def _draw(self, lines: list[str]) -> None:
        """Overwrite the progress lines on the terminal.

        The cursor rests on the first line, so a job's warning is never written over.
        """
        columns, rows = shutil.get_terminal_size()
        shown = [line[: columns - 1] for line in lines[-max(1, rows - 1) :]]
        cursor_up = "\x1b[A" * (len(shown) - 1)
        sys.stderr.write(CLEAR_BELOW + "\n".join(shown) + f"{cursor_up}\r")
        sys.stderr.flush()

    def _clear(self) -> None:
        """Erase the progress lines from the terminal."""
        if sys.stderr.isatty():
            sys.stderr.write(CLEAR_BELOW)


def _count_done(tasks: list[Task], total: int) -> str:
    """Return a text such as `3 of 10 jobs done, 1 failed`."""
    states = Counter(task.state for task in tasks)
    line = f"{states['done']} of {total} jobs done"
    return f"{line}, {states['failed']} failed" if states["failed"] else line
