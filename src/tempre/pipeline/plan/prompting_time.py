"""How long a system's jobs will take, at the speed that `tempre check` measured."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tempre.config import Model, Prompt
from tempre.pipeline.plan.token_counters import Tokenizer
from tempre.pipeline.plan.token_demand import demand_by_note
from tempre.zeroshot.check.check_results import ModelResult, Timing, settings_digest
from tempre.zeroshot.check.invented_note import invented_inputs
from tempre.zeroshot.check.speed_measurement import work_of
from tempre.zeroshot.strategies import make_strategy

TIMES = ["seconds", "longest_job_seconds", "gpu_hours", "proposed_shards", "proposed_runtime"]
LONGEST_JOB = 4 * 3600
"""Seconds. A scheduler finds room for a short job sooner."""
SPARE_TIME = 2
"""The proposed time limit is so many times the estimate."""


@dataclass(frozen=True)
class Speed:
    start_seconds: float
    gpus: int
    rates: NDArray[np.float64]
    """The seconds for one unit of each kind of work."""

    @classmethod
    def of(
        cls, checked: ModelResult, model: Model, prompt: Prompt, tokenizer: Tokenizer
    ) -> Self | None:
        """Return None unless the check has timed these very settings."""
        wanted = settings_digest(model, prompt)
        for result in checked.prompts:
            if result.timings and result.settings == wanted:
                rates = _fit(result.timings, model, prompt, tokenizer)
                return cls(checked.start_seconds, checked.gpus, rates)
        return None

    def times(self, shards: Sequence[Sequence[Counter[str]]]) -> dict[str, float]:
        """Estimate the jobs that ask for these notes, and propose how to split them."""
        by_shard = [[float(_work(note) @ self.rates) for note in notes] for notes in shards]
        jobs = [self.start_seconds + sum(notes) for notes in by_shard if notes]
        notes = [seconds for notes in by_shard for seconds in notes]
        count = max(1, min(len(notes), ceil(sum(notes) / LONGEST_JOB)))
        longest = self.start_seconds + max([sum(notes) / count, *notes])
        return {
            "seconds": round(sum(jobs)),
            "longest_job_seconds": round(max(jobs, default=0)),
            "gpu_hours": round(self.gpus * sum(jobs) / 3600, 3),
            "proposed_shards": count,
            "proposed_runtime": runtime_for(longest),
        }


def runtime_for(seconds: float) -> int:
    """Propose a time limit in minutes, which is a whole number of hours."""
    return 60 * max(1, ceil(SPARE_TIME * seconds / 3600))


def _work(note: Counter[str]) -> NDArray[np.float64]:
    """Count the pairs' own tokens, the samples, the note's tokens, and the attention to those."""
    own = note["shared_tokens"] - note["note_tokens"]
    return np.array([own, note["samples"], note["note_tokens"], own * note["note_tokens"]], float)


def _fit(
    timings: Sequence[Timing], model: Model, prompt: Prompt, tokenizer: Tokenizer
) -> NDArray[np.float64]:
    """Find the rates that explain the timings best. Each timing allows one more kind of work."""
    from scipy.optimize import nnls

    once = prompt.model_copy(update={"samples": 1})
    strategy = make_strategy(once, invented_inputs(once, Path.cwd()), model)
    rows = []
    for timing in timings:
        (notes,) = demand_by_note([work_of(timing)], model, strategy, tokenizer, lambda *_: None)
        rows.append(np.sum([*map(_work, notes)], axis=0) / timing.seconds)
    work = np.array(rows)
    rates, _ = nnls(work[:, : len(rows)], np.ones(len(rows)))
    return np.pad(rates, (0, work.shape[1] - len(rates)))
