"""Running the installed command in a folder, and reading what it did."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

TEMPRE = Path(sys.executable).with_name("tempre")
DEMO = {"format": "jsonl", "path": "builtin:demo", "split": "test", "max_documents": 3}
COT = {"cot": {"strategy": "cot", "answers": "score"}}
WHERE = ["--configfile", "my.yaml", "--directory", "out dir"]
RUN = ["run", *WHERE, "--cores", "2"]


def with_tempre_from(folder):
    """Return a PYTHONPATH on which this folder's `tempre` comes before the installed one."""
    return f"{folder}{os.pathsep}{os.environ['PYTHONPATH']}"


def configure(folder, **config):
    (folder / "my.yaml").write_text(yaml.safe_dump(config))


def tempre(folder, *more, command=(TEMPRE,), ok=True, **environment):
    """With Snakemake's own output, which names the rules that ran, unless that is turned off."""
    done = subprocess.run(
        [*command, *RUN, *more],
        cwd=folder,
        env=os.environ | {"TEMPRE_PROGRESS": "0"} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == ok, done.stdout
    return done.stdout


def rules(output):
    return set(re.findall(r"^ *(?:local)?rule (\w+):", output, re.MULTILINE))


def tables(folder):
    """Without the times that they hold."""
    paths, timed = folder.glob("out dir/results/report/*.csv"), ("provenance", "training")
    found = {path.name: path.read_text() for path in paths if path.stem not in timed}
    assert found["enforcement.csv"].splitlines()[0].endswith(",seconds,covers")
    return found | {
        "enforcement.csv": re.sub(r"(?m),[^,]*(,[^,]*)$", r"\1", found["enforcement.csv"])
    }
