"""`tempre plan`: the rows as a table or as JSON, and what would stop the run."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tempre.backends import hosts
from tempre.backends.openai.batch_records import open_records
from tempre.backends.openai.providers import check_batch
from tempre.backends.openai.spending import ledger, spent
from tempre.cli.options import add_config_options
from tempre.config import Config
from tempre.config.files import from_arguments
from tempre.core.system_names import model_and_prompt
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.model_faults import Site, faults_of
from tempre.pipeline.plan.prompting_rows import COSTS, COUNTS, plan
from tempre.pipeline.plan.prompting_time import runtime_for
from tempre.pipeline.plan.training_rows import TrainingRow, plan_training, systems_to_train
from tempre.pipeline.run import Run
from tempre.util.terminal import aligned, duration, tell
from tempre.util.words import counted

HEADER = ["dataset", "system", "pairs", "cached", "jobs", "requests", "tokens in"]
HEADER += ["note once", "tokens out", "cost", "least cost", "most cost"]
TIME_HEADER = ["time", "longest job", "GPU hours"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tempre plan")
    add_config_options(parser)
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="the run's folder")
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre plan`, which estimates a run's requests, cost and time without a model."""
    options = _parser().parse_args(arguments)
    print_plan(from_arguments(options.configfile, options.config), options.directory, options.json)


def print_plan(settings: Config, directory: Path, as_json: bool) -> None:
    """Print the work and cost that a run has left, with advice and whatever would stop it."""
    rows = list(plan(settings, directory, tell))
    print(json.dumps(rows, indent=2) if as_json else _table(rows))
    for name, model in settings.models.items():
        own = [row for row in rows if model_and_prompt(row["system"])[0] == name]
        own = [row for row in own if row["cached"] < row["pairs"]]
        if model.has_weights and own:
            tell(_propose(name, own))
        if any(row["requests"] for row in own):
            weights = directory / paths.fill(paths.WEIGHTS, model=name)
            site = Site(Path.cwd(), on_cluster=True, has_own_environments=True)
            for fault in faults_of(model, weights, site):
                tell(f"a run on a cluster would refuse '{name}': {fault}")
        if model.max_cost is not None:
            left = model.max_cost - spent(ledger(directory / paths.JOURNAL, name))
            cost = sum(row["cost"] for row in own)
            if cost > max(0, left):
                tell(
                    f"'{name}' will cost about {cost:.2f}, but its 'max_cost' leaves {left:.2f}; "
                    "raise it, or the run will stop there"
                )
    for system in systems_to_train(settings):
        try:
            tell(f"{system.dataset}: {_describe_training(plan_training(system, directory))}")
        except TempreError as error:
            tell(f"{system.dataset}: the training would fail: {error}")
    for record in open_records(directory / paths.JOURNAL):
        tell(f"{record.describe()}. The table counts its requests as not yet made")
    try:
        hosts.guard(Run.of(settings, Path.cwd()).config)
        for model in settings.models.values():
            check_batch(model)
    except TempreError as error:
        tell(f"a run would be refused: {error}")


def _propose(name: str, rows: Sequence[dict[str, Any]]) -> str:
    """Return advice on a model's `shards` and `runtime`, or on how to measure its speed first."""
    if any(row["seconds"] is None for row in rows):
        return f"to learn how long '{name}' will take, run `tempre check` with these settings first"
    shards, runtime = rows[0]["proposed_shards"], rows[0]["proposed_runtime"]
    return f"on a cluster, set 'shards: {shards}' and 'runtime: {runtime // 60}h' for '{name}'"


def _describe_training(row: TrainingRow) -> str:
    """Say in words which trainings a system still needs, and how long they will take."""
    name, folds = row.system.system, row.system.trainings[-1].fold
    left = {
        "tuning trial": row.trials,
        "final training": row.finals,
        "smaller training": row.points,
    }
    if not any(left.values()):
        return f"'{name}' is already trained"
    needed = " and ".join(counted(len(each), kind) for kind, each in left.items() if each)
    text = f"'{name}' needs {needed}" + " for its learning curve" * bool(row.points)
    if folds:
        text += f", in {folds} folds"
    text += f". A final model learns from {row.notes}"
    if sources := row.system.entry.train_on:
        text += f", from {' and '.join(sources)}"
    if not (row.checked and row.seconds):
        return f"{text}. To learn how long it will take, run `tempre check` first"
    text += f". That takes about {duration(sum(row.seconds))}"
    if row.checked.gpus:
        text += f" ({sum(row.seconds) / 3600:,.1f} GPU hours)"
    return f"{text}. On a cluster, give it 'runtime: {runtime_for(max(row.seconds)) // 60}h'"


def _table(rows: Sequence[dict[str, Any]]) -> str:
    """Format the plan's rows as an aligned table with a row of totals."""
    total: dict[str, Any] = {"dataset": "total", "system": ""}
    for key in [*COUNTS, *COSTS, "seconds", "longest_job_seconds", "gpu_hours"]:
        known = [row[key] for row in rows if row[key] is not None]
        total[key] = (max if key == "longest_job_seconds" else sum)(known) if known else None
    lines = [HEADER + TIME_HEADER, *map(_cells, rows), _cells(total)]
    if total["seconds"] is None:
        lines = [line[: len(HEADER)] for line in lines]
    return aligned(lines, names=2)


def _cells(row: dict[str, Any]) -> list[str]:
    """Format one row of the plan as its names, counts, costs and times."""
    counts = [f"{row[key] or 0:,}" for key in COUNTS]
    costs = ["–" if row[key] is None else f"{row[key]:,.2f}" for key in COSTS]
    times = ["–"] * len(TIME_HEADER)
    if row["seconds"] is not None:
        times = [*map(duration, (row["seconds"], row["longest_job_seconds"]))]
        times.append(f"{row['gpu_hours']:,.1f}")
    return [row["dataset"], row["system"], *counts, *costs, *times]
