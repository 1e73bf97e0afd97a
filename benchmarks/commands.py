"""Time whole commands on invented notes of i2b2's shape, beside those of an earlier commit.

    python benchmarks/commands.py --against 969d4ca
    python benchmarks/commands.py score report

A note has 100 mentions and 600 gold pairs, which join two dates to all mentions and the others to
those up to 8 mentions away. Predictions are right 60% of the time, with 25% false alarms.

The CPU seconds include a command's child processes, and the memory is the peak of its largest
process. Both versions get the same files, and each runs once.
"""

import argparse
import random
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml
from earlier import REPOSITORY, checkout, environment
from invented import REACH, as_i2b2, invent_note

from tempre.core.relations import Relation
from tempre.core.tables import PAIR

RELATIONS = np.array([relation.value for relation in Relation])
FAMILIES = ["llama-3.3-70b-instruct", "qwen3-8b", "gemma_2-9b", "gpt", "mixtral-8x7b-instruct-v0.1"]
TEMPRE = [sys.executable, "-c", "from tempre.cli import main; main()"]
WATCH = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=open("output", "w"), check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
"""A small process starts the command, since Linux counts a parent's peak memory as its child's."""


def write_notes(
    folder: Path, notes: int, mentions: int = 100, pairs: int = 600, reach: int = REACH
) -> pd.DataFrame:
    """Write the notes and a config that names them, and return each pair's true relation."""
    (folder / "notes").mkdir()
    rows = []
    for number in range(notes):
        links = invent_note(rng := random.Random(number), mentions, pairs, reach)
        (folder / f"notes/{number}.xml").write_text(as_i2b2(rng, mentions, links))
        rows += [(str(number), *pair, relation.value) for pair, relation in links.items()]
    write_config(folder, {})
    return pd.DataFrame(rows, columns=[*PAIR, "relation"])


def write_config(folder: Path, keys: dict[str, object], **sections: object) -> None:
    config = {"datasets": {"invented": {"format": "i2b2", "path": "notes", **keys}}, **sections}
    (folder / "my.yaml").write_text(yaml.safe_dump(config))


def with_relations(truth: pd.DataFrame, is_said: np.ndarray) -> pd.DataFrame:
    return truth[PAIR].assign(relation=pd.Series([RELATIONS[row].tolist() for row in is_said]))


def with_predictions(folder: Path, notes: int) -> None:
    truth = write_notes(folder, notes)
    is_true = truth["relation"].to_numpy()[:, None] == RELATIONS
    is_said = np.random.default_rng(0).random(is_true.shape) < np.where(is_true, 0.6, 0.25)
    rows = with_relations(truth, is_said).explode("relation")
    rows.to_csv(folder / "predictions.csv", index=False)


def with_one_row(folder: Path) -> None:
    truth = write_notes(folder, 1, mentions=4900, pairs=6 * 4900)
    truth.head(1).to_csv(folder / "predictions.csv", index=False)


def with_a_chain(folder: Path, mentions: int = 4900) -> None:
    links = {(f"m{number}", f"m{number + 1}"): Relation.BEFORE for number in range(mentions - 1)}
    (folder / "notes").mkdir()
    (folder / "notes/0.xml").write_text(as_i2b2(random.Random(0), mentions, links))
    (folder / "predictions.csv").write_text("document,source,target,relation\n0,m0,m1,before\n")


def with_systems(folder: Path, systems: int = 30, notes: int = 140) -> None:
    """Write systems that differ in skill, in their bias toward Yes, and by document.

    They are enforced with `unique`, which needs no solver.
    """
    truth = write_notes(folder, notes, pairs=500)
    is_true = truth["relation"].to_numpy()[:, None] == RELATIONS
    documents, _ = pd.factorize(truth["document"])
    files = {}
    for seed in range(systems):
        rng, name = np.random.default_rng(seed), f"{FAMILIES[seed % len(FAMILIES)]}-{seed}"
        skill = rng.uniform(0.2, 3) * rng.uniform(0.5, 1.5, notes)
        noise = rng.normal(rng.uniform(-2, 0.5), 1, is_true.shape)
        files[name] = f"{name}.parquet"
        said = with_relations(truth, skill[documents, None] * is_true + noise > 0)
        said.to_parquet(folder / files[name])
    write_config(folder, {"predictions": files}, enforce={"methods": "unique", "seeds": 1})


def with_demo(folder: Path) -> None:
    write_config(folder, {"format": "jsonl", "path": "builtin:demo", "max_documents": 3})


class Work(NamedTuple):
    title: str
    write: Callable[[Path], object]
    command: str
    first: str | None = None
    """A command that comes before it, and is not timed."""


SCORE = "score predictions.csv --corpus notes --format i2b2"
RUN = "run --configfile my.yaml --cores 2"
WORKS = {
    "score": Work("`tempre score`, 120 notes", partial(with_predictions, notes=120), SCORE),
    "large": Work("`tempre score`, 1,200 notes", partial(with_predictions, notes=1200), SCORE),
    "baselines": Work("A run of the baselines, 12 notes", partial(write_notes, notes=12), RUN),
    "far": Work(
        "The same, with links up to 20 mentions apart",
        partial(write_notes, notes=12, reach=20),
        RUN,
    ),
    "chain": Work("One predicted row, a chain of 4,900 mentions", with_a_chain, SCORE),
    "long": Work("One predicted row, 4,900 mentions in 29,400 pairs", with_one_row, SCORE),
    "report": Work(
        "The report on 30 systems with 70,000 pairs",
        with_systems,
        "run figures --configfile my.yaml --cores 2",
        first=f"{RUN} --omit-from report score analyse",
    ),
    "few": Work("A run of the baselines, 3 notes of the demo", with_demo, RUN),
    "corpus": Work(
        "`tempre corpus` with four candidate rules, 1,200 notes",
        partial(write_notes, notes=1200),
        "corpus notes --format i2b2 --candidate-rules anchors consecutive adjacent head",
    ),
    "enforce": Work(
        "`tempre enforce` with `ilp`, 12 notes",
        partial(with_predictions, notes=12),
        "enforce predictions.csv --method ilp -o enforced.csv",
    ),
}


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    gigabytes: float


def run(command: str, folder: Path, code: Path) -> Cost:
    """Run one of tempre's commands in the folder, with the package that lies under `code`."""
    began = time.perf_counter()
    arguments = [sys.executable, "-c", WATCH, *TEMPRE, *shlex.split(command)]
    done = subprocess.run(
        arguments, cwd=folder, env=environment(code), capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    cpu_seconds, kibibytes = map(float, done.stdout.split())
    return Cost(cpu_seconds, time.perf_counter() - began, kibibytes * 1024 / 1e9)


def measure(work: Work, folder: Path, code: Path) -> Cost:
    if work.first:
        run(work.first, folder, code)
    return run(work.command, folder, code)


def compared(values: tuple[float, ...]) -> str:
    """Write the earlier version's value, this one's and their ratio, or else this one's alone."""
    cell = " → ".join(f"{value:.2f}" if value < 10 else f"{value:.1f}" for value in values)
    return f"{cell} ({values[0] / values[1]:.1f}×)" if len(values) > 1 else cell


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(WORKS)} (default: all)")
    parser.add_argument("--against", metavar="REV", help="the commit to compare with")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new one, to look at")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in WORKS]:
        parser.error(f"there is no row '{unknown[0]}'")
    with ExitStack() as stack:
        top = options.keep or Path(stack.enter_context(TemporaryDirectory()))
        versions = {"now": REPOSITORY}
        if options.against:
            versions = {"earlier": stack.enter_context(checkout(options.against))} | versions
        for code in versions.values():  # Or the first row would pay for compiling.
            subprocess.run([sys.executable, "-m", "compileall", "-q", code / "src"], check=True)
        print("| Work | CPU seconds | Wall seconds | Peak GB |\n|---|---|---|---|")
        for name in options.rows or WORKS:
            work, inputs = WORKS[name], top / name / "inputs"
            inputs.mkdir(parents=True)
            work.write(inputs)
            costs = [
                measure(work, shutil.copytree(inputs, top / name / version), code)
                for version, code in versions.items()
            ]
            cells = " | ".join(map(compared, zip(*costs, strict=True)))
            print(f"| {work.title} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
