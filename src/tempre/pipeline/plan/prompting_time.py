"""How long a model's jobs will take, at the speed that `tempre check` measured."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from math import ceil
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tempre.config import Model, Prompt
from tempre.pipeline.plan.token_counters import Tokenizer
from tempre.pipeline.plan.token_demand import demand_by_note
from tempre.zeroshot.check.results import ModelResult, Timing, settings_digest
from tempre.zeroshot.check.speed import invented_inputs, work_of
from tempre.zeroshot.strategies import make_strategy

TIMES = ["seconds", "longest_job_seconds", "gpu_hours", "proposed_shards", "proposed_runtime"]
LONGEST_JOB = 4 * 3600
"""The seconds that a proposed job should take at most. A scheduler starts a short one sooner."""
SPARE_TIME = 2
"""The ratio of the proposed time limit to the estimated time."""


@dataclass(frozen=True)
class Speed:
    """A model's measured start-up time and speed on one prompt."""

    start_seconds: float
    gpus: int
    rates: NDArray[np.float64]
    """The seconds for one unit of each kind of work."""

    @classmethod
    def of(
        cls, checked: ModelResult, model: Model, prompt: Prompt, tokenizer: Tokenizer
    ) -> Self | None:
        """Fit the speed to a check's timings, or return None if it timed other settings."""
        wanted = settings_digest(model, prompt)
        for result in checked.prompts:
            if result.timings and result.settings == wanted:
                rates = _fit(result.timings, model, prompt, tokenizer)
                return cls(checked.start_seconds, checked.gpus, rates)
        return None

    def seconds(self, shards: Sequence[Sequence[Counter[str]]]) -> list[list[float]]:
        """Estimate the time of each note that is left, shard by shard."""
        return [[float(_work(note) @ self.rates) for note in notes] for notes in shards]


class Work(NamedTuple):
    """What is left of one prompt on one dataset."""

    speed: Speed | None
    shards: Sequence[Sequence[Counter[str]]]


def shared_jobs(rows: Sequence[Work]) -> Iterator[dict[str, float]]:
    """Yield the jobs and times of each row of a model that has weights.

    All rows share one job for each shard. That job and its start count in the first row that needs
    it. The longest job and the proposal are those of the whole model.
    """
    timed = [(speed, speed.seconds(shards)) for speed, shards in rows if speed]
    whole = _whole_model(timed[0][0], [seconds for _, seconds in timed]) if timed else {}
    started: set[int] = set()
    for speed, shards in rows:
        new = {index for index, notes in enumerate(shards) if notes} - started
        started |= new
        row: dict[str, float] = {"jobs": len(new)}
        if speed:
            seconds = len(new) * speed.start_seconds + sum(map(sum, speed.seconds(shards)))
            row |= {"seconds": round(seconds), "gpu_hours": round(speed.gpus * seconds / 3600, 3)}
            row |= whole
        yield row


def _whole_model(speed: Speed, rows: Sequence[Sequence[Sequence[float]]]) -> dict[str, float]:
    """Estimate the longest job from each row's seconds, and propose how to split the notes."""
    by_shard = [[*chain.from_iterable(shard)] for shard in zip(*rows, strict=True)]
    jobs = [speed.start_seconds + sum(notes) for notes in by_shard if notes]
    by_row = [[*chain.from_iterable(shards)] for shards in rows]
    count = max(1, min(max(map(len, by_row)), ceil(sum(map(sum, by_row)) / LONGEST_JOB)))
    # The first shard gets the longest note of every row.
    longest = speed.start_seconds + sum(max([sum(notes) / count, *notes]) for notes in by_row)
    return {
        "longest_job_seconds": round(max(jobs, default=0)),
        "proposed_shards": count,
        "proposed_runtime": runtime_for(longest),
    }


def runtime_for(seconds: float) -> int:
    """Propose a time limit in minutes, which is a whole number of hours."""
    return 60 * max(1, ceil(SPARE_TIME * seconds / 3600))


def _work(note: Counter[str]) -> NDArray[np.float64]:
    """Return a note's four amounts of work, from which its time is predicted.

    They are the pairs' own tokens, the samples, the note's tokens, and the attention from the first
    to the third.
    """
    own = note["shared_tokens"] - note["note_tokens"]
    return np.array([own, note["samples"], note["note_tokens"], own * note["note_tokens"]], float)


def _fit(
    timings: Sequence[Timing], model: Model, prompt: Prompt, tokenizer: Tokenizer
) -> NDArray[np.float64]:
    """Fit the seconds for each kind of work to the timings, by non-negative least squares.

    Each timing allows one more kind of work.
    """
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
