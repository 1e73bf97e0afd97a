"""How far each model has come, told from the run's jobs and the last lines of their logs."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

State = Literal["waiting", "running", "done", "failed"]

MODEL_RULES = re.compile(r"(prompt|tune|train|predict|classify|tag)(_cpu|_api)?")
LOG_LINE = re.compile(r"\d{4}-\d\d-\d\d [\d:,]+ (.*)")


@dataclass
class Task:
    """A job of the run."""

    rule: str
    names: dict[str, str]
    """Its wildcards."""
    log: Path | None
    state: State = "waiting"

    @property
    def model(self) -> str | None:
        """The model or the supervised system that it runs, if any."""
        if not MODEL_RULES.fullmatch(self.rule):
            return None
        return self.names.get("model") or self.names["system"]

    @property
    def title(self) -> str:
        return " ".join([self.rule, *filter(None, self.names.values())])

    def news(self) -> str:
        work = self.names.get("prompt") or self.rule.removesuffix("_cpu")
        return f"{work} on {self.names['dataset']}: {self._last_logged() or 'starting'}"

    def _last_logged(self) -> str | None:
        try:
            with Path(self.log or "").open(encoding="utf-8", errors="replace") as file:
                last = deque(filter(None, map(LOG_LINE.match, file)), maxlen=1)
        except OSError:  # The job may still be in a cluster's queue.
            return None
        return last[0][1] if last else None


def tasks_of(dag: Any) -> dict[int, Task]:
    """By Snakemake's ids."""
    return {
        dag.jobid(job): Task(
            job.name, {**job.wildcards_dict}, Path(job.log[0]) if job.log else None
        )
        for job in dag.needrun_jobs()
    }


def model_lines(tasks: Iterable[Task]) -> list[str]:
    by_model = defaultdict(list)
    for task in tasks:
        if task.model:
            by_model[task.model].append(task)
    width = max(map(len, by_model), default=0)
    lines = []
    for model, of_model in sorted(by_model.items()):
        running = [task for task in of_model if task.state == "running"]
        news = f"; {running[0].news()}" if running else ""
        lines.append(f"{model:<{width}}  {count_done(of_model)}{news}")
    return lines


def count_done(tasks: Collection[Task]) -> str:
    done = sum(task.state == "done" for task in tasks)
    failed = sum(task.state == "failed" for task in tasks)
    line = f"{done} of {len(tasks)} jobs done"
    return f"{line}, {failed} failed" if failed else line
