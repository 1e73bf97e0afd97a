"""A small run against a loopback server, and the things that happen to its folder."""

import json
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import pandas as pd
from fake_server import completion
from matplotlib.figure import Figure
from matplotlib.text import Text
from runs import COT, configure

from tempre.report.from_results import write_report
from tempre.util import bundle
from tempre.util.files import read_json, write_json

DEMO_NOTES = [json.loads(line) for line in bundle.DEMO_CORPUS.read_text().splitlines()]
TEST_NOTES = [note for note in DEMO_NOTES if note["split"] == "test"]
TRAIN_NOTES = [note for note in DEMO_NOTES if note["split"] == "train"]
TIMES = ["seconds", "train_seconds", "predict_seconds"]


def by_model(number, request):
    """Each model answers in its own way, and always the same."""
    salt = [{"role": "system", "content": request["model"]}]
    response = completion(request | {"messages": salt + request["messages"]})
    response.body["model"] = request["model"]
    return response


def write_notes(path, notes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(note) + "\n" for note in notes))


def small_config(server, **changes):
    return {
        "datasets": {"demo": {"format": "jsonl", "path": "notes.jsonl", "split": "test"}},
        "models": {"m": {"backend": "openai", "id": "fa", "base_url": server.url}},
        "prompts": COT,
        "enforce": {"methods": []},
    } | changes


def with_other_ids(note, salt=""):
    """As a new export from an annotation tool has it. The notes keep their order."""
    ids = {each["id"]: f"m{crc32((salt + each['id']).encode())}" for each in note["mentions"]}
    return note | {
        "id": f"{note['id']}x",
        "mentions": [each | {"id": ids[each["id"]]} for each in note["mentions"]],
        "links": [
            link | {"source": ids[link["source"]], "target": ids[link["target"]]}
            for link in note["links"]
        ],
    }


def copy_results(source, target, config, seed=0):
    """Copy a run from another machine: without `.snakemake/`, and with new times in any order."""
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".snakemake", "logs"))
    rng, now = random.Random(seed), target.stat().st_ctime
    for path in sorted((target / "out dir").rglob("*")):
        os.utime(path, (when := now - 60 * rng.random(), when))
    for path in target.glob("out dir/results/*/records/**/*.json"):  # Its clock was ahead.
        with suppress(ValueError):
            record = read_json(path)
            write_json(record | {"finished": record["finished"] + 900}, path)
    configure(target, **config)
    return target


def words_in_figures(results, monkeypatch):
    """Write the report again, and return every text that its figures hold."""
    written = []

    def read(figure, file, **options):
        written.extend(text.get_text() for text in figure.findobj(Text))
        Path(file).touch()

    monkeypatch.setattr(Figure, "savefig", read)
    write_report(results, threads=1)
    return written


def table(folder, name="scores"):
    """One of the report's tables, without the times that it holds."""
    found = pd.read_csv(folder / f"out dir/results/report/{name}.csv")
    return found.drop(columns=TIMES, errors="ignore")
