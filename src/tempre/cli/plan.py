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
from tempre.config.config_files import from_arguments
from tempre.core.system_names import model_and_prompt
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.plan.plan_rows import COSTS, COUNTS, plan, training_notes
from tempre.util.terminal import aligned, tell

HEADER = ["dataset", "system", "pairs", "cached", "jobs", "requests", "tokens in", "if shared"]
HEADER += ["tokens out", "cost", "at least", "at most"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tempre plan")
    add_config_options(parser)
    parser.add_argument("--directory", "-d", type=Path, default=Path(), help="the run's folder")
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    return parser


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    print_plan(from_arguments(options.configfile, options.config), options.directory, options.json)


def print_plan(settings: Config, directory: Path, as_json: bool) -> None:
    rows = list(plan(settings, directory, tell))
    print(json.dumps(rows, indent=2) if as_json else _table(rows))
    for name, model in settings.models.items():
        if model.max_cost is not None:
            left = model.max_cost - spent(ledger(directory / paths.JOURNAL, name))
            cost = sum(row["cost"] for row in rows if model_and_prompt(row["system"])[0] == name)
            if cost > max(0, left):
                tell(f"'{name}' needs about {cost:.2f}, but its 'max_cost' leaves {left:.2f}")
    for name in settings.datasets:
        if systems := settings.trained_on(name).values():
            trials = sum(len(each.trials) for each in systems if each.has_choices)
            finals = sum(each.seeds for each in systems)
            tell(f"{name}: not counted above are {trials} trainings to tune, and {finals} to score")
            try:
                notes = training_notes(settings, name, directory)
                tell(f"{name}: each final model learns from {notes}")
            except TempreError as error:
                tell(f"{name}: the training would fail: {error}")
    for record in open_records(directory / paths.JOURNAL):
        tell(f"{record.describe()}. Above, they count as still to ask")
    try:
        hosts.guard(settings)
        for model in settings.models.values():
            check_batch(model)
    except TempreError as error:
        tell(f"a run would be refused: {error}")


def _table(rows: Sequence[dict[str, Any]]) -> str:
    total: dict[str, Any] = {"dataset": "total", "system": ""}
    for key in COUNTS + COSTS:
        known = [row[key] for row in rows if row[key] is not None]
        total[key] = sum(known) if known else None
    return aligned([HEADER, *map(_cells, rows), _cells(total)], names=2)


def _cells(row: dict[str, Any]) -> list[str]:
    counts = [f"{row[key] or 0:,}" for key in COUNTS]
    costs = ["–" if row[key] is None else f"{row[key]:,.2f}" for key in COSTS]
    return [row["dataset"], row["system"], *counts, *costs]
