"""Whatever has happened to a folder, a run in it gives the tables of a fresh run.

CI tries one short history. TEMPRE_SLOW adds longer ones, with a trained system.
"""

import copy
import os
import random
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pandas as pd
import pytest
from fake_server import Response
from folders import (
    TEST_NOTES,
    TRAIN_NOTES,
    by_model,
    copy_results,
    small_config,
    table,
    with_other_ids,
    write_notes,
)
from runs import RUN, TEMPRE, configure, tempre
from startup.blank_figures import Drawing, save_blank

from tempre.errors import TempreError
from tempre.report.from_results import write_report

pytestmark = pytest.mark.slow

COMPARED = ["scores", "comparisons", "consistency", "enforcement", "answers", "corpora", "tuning"]
COMPARED += ["containment"]
LONG = pytest.mark.skipif(
    "TEMPRE_SLOW" not in os.environ, reason="too slow for CI; set TEMPRE_SLOW"
)


class History:
    """A folder with its corpus and config. Each method with a verb for a name is an event."""

    def __init__(self, root, server, seed, trained):
        self.root, self.server, self.rng = root, server, random.Random(seed)
        self.folder, self.events = root / "0", []
        self.notes = copy.deepcopy([*TEST_NOTES[:2], *TRAIN_NOTES[:3]])
        self.config = copy.deepcopy(small_config(server, supervised=trained))
        self.config["models"]["m"] |= {"retries": 0}
        self.save(self.folder)

    def save(self, folder):
        write_notes(folder / self.config["datasets"]["demo"]["path"], self.notes)
        configure(folder, **self.config)

    def happen(self, *kinds):
        event = self.rng.choice(kinds)
        self.events.append((event.__name__, event()))
        self.save(self.folder)

    def edit_corpus(self):
        note = self.rng.choice(self.notes)
        match what := self.rng.choice(["add", "label", "text", "ids", "path"]):
            case "add":
                known = {each["text"][:200] for each in self.notes}
                new = [each for each in TEST_NOTES if each["text"][:200] not in known]
                self.notes += copy.deepcopy(new[:1])
            case "label":
                self.rng.choice(note["links"])["relation"] = self.rng.choice(["before", "after"])
            case "text":
                note["text"] += " Discharged."
            case "ids":
                self.notes = [with_other_ids(each, str(len(self.events))) for each in self.notes]
            case "path":
                self.config["datasets"]["demo"]["path"] = f"copy {len(self.events)}/notes.jsonl"
        return what

    def edit_config(self):
        config, model = self.config, self.config["models"]["m"]
        choices = [
            (model, "id", ["fa", "fb"]),
            (model, "shards", [1, 2]),
            (config["models"], "other", [False, model | {"id": "fc"}]),
            (config["prompts"]["cot"], "seed", [0, 1]),
            (config["datasets"]["demo"], "max_documents", [None, 1]),
            (config["datasets"]["demo"], "orientation", ["text", "annotated"]),
            (config["datasets"]["demo"], "restricted", [True, False]),
            (config["enforce"], "methods", [[], ["unique"]]),
        ]
        for system in config["supervised"].values():
            choices += [(system, "threshold", [0.1, [0.05, 0.1]]), (system, "batch_size", [4, 2])]
        entry, key, values = self.rng.choice(choices)
        entry[key] = self.rng.choice([each for each in values if each != entry.get(key, values[0])])
        return key, entry[key]

    def copy_folder(self):
        target = self.root / str(len(self.events) + 1)
        self.folder = copy_results(self.folder, target, self.config, self.rng.random())

    def damage_files(self):
        files = [path for path in self._results.rglob("[!.]*") if path.is_file()]
        files = [path for path in files if "report" not in path.parts[-4:-1]] or files
        chosen = self.rng.sample(sorted(files), min(4, len(files)))
        for path in chosen:
            status, lines = path.stat(), path.read_bytes().splitlines(keepends=True)
            path.write_bytes(b"".join(lines[: len(lines) // 2]))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        return [str(path.relative_to(self._results)) for path in chosen]

    def delete_files(self):
        paths = sorted(self._results.rglob("[!.]*"))
        chosen = self.rng.sample(paths, min(3, len(paths)))
        for path in chosen:
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(True)
        return [str(path.relative_to(self._results)) for path in chosen]

    def fail_a_run(self):
        last = len(self.server.requests) + self.rng.randrange(20)
        self.server.fault = lambda n, request: (
            Response({}, 401) if n > last else by_model(n, request)
        )
        subprocess.run([TEMPRE, *RUN], cwd=self.folder, capture_output=True)
        self.server.fault = by_model

    def kill_a_run(self):
        options = {"cwd": self.folder, "stderr": subprocess.DEVNULL, "start_new_session": True}
        with subprocess.Popen([TEMPRE, *RUN], **options) as run:
            time.sleep(seconds := self.rng.uniform(2, 12))
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
        return seconds

    def run_another_config(self):
        """Only as far as the model's answers, and then back to the usual config."""
        other = copy.deepcopy(self.config)
        other["models"]["m"]["id"] = "fz"
        other["datasets"]["demo"]["max_documents"] = self.rng.choice([None, 1])
        configure(self.folder, **other)
        target = "results/demo/predictions/m+cot/raw.parquet"
        subprocess.run([TEMPRE, *RUN, "--", target], cwd=self.folder, capture_output=True)

    def run_to_the_end(self):
        """A damaged file that cannot be made again is named, and the user then deletes it."""
        for _ in range(10):
            done = subprocess.run([TEMPRE, *RUN], cwd=self.folder, capture_output=True, text=True)
            named = re.findall(r"(results/\S+) is damaged", done.stderr)
            assert "Traceback" not in done.stderr and (named or not done.returncode), done.stderr
            if not done.returncode:
                return
            for name in named:
                (self.folder / "out dir" / name).unlink(missing_ok=True)
        raise AssertionError(self.events)

    @property
    def _results(self):
        return self.folder / "out dir/results"


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 2), *(pytest.param(seed, 5, marks=LONG) for seed in range(1, 9))]
)
def test_a_run_gives_the_tables_of_a_fresh_one(
    tmp_path, server, standins, seed, steps, monkeypatch
):
    monkeypatch.setattr(Drawing, "save_all", save_blank)
    server.fault = by_model
    pointer = {"id": str(standins / "bert"), "kind": "pointer", "epochs": 3, "rate": 0.001}
    trained = {"t": pointer | {"gpus": 0, "threads": 1}} if seed % 2 else {}
    history = History(tmp_path, server, seed, trained)
    history.run_to_the_end()
    for step in range(steps):
        history.happen(history.edit_corpus, history.edit_config)
        history.happen(history.fail_a_run, history.kill_a_run, history.run_another_config)
        history.happen(history.edit_config, history.copy_folder)
        history.happen(history.damage_files, history.delete_files)
        with suppress(TempreError):  # In any state, the report shows only what belongs together.
            write_report(history.folder / "out dir/results", threads=1)
            assert_that_each_system_answered_the_stored_pairs(history.folder)
        history.run_to_the_end()

        history.save(fresh := tmp_path / f"fresh {step}")
        tempre(fresh)
        for name in COMPARED:
            found, expected = table(history.folder, name), table(fresh, name)
            pd.testing.assert_frame_equal(found, expected, obj=f"{name} after {history.events}")


def assert_that_each_system_answered_the_stored_pairs(folder):
    pairs = table(folder, "corpora").pairs.item()
    for row in table(folder, "answers").itertuples():
        assert row.yes + row.no == 5 * pairs
    assert "fz" not in {*table(folder, "provenance").model}
