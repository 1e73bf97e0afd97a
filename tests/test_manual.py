"""The tutorial, followed step by step in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

TUTORIAL = (Path(__file__).parents[1] / "docs" / "tutorial.md").read_text(encoding="utf-8")


def squeezed(text):
    """Its lines, without the padding of columns."""
    return [" ".join(line.split()) for line in text.splitlines()]


def run(commands, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-e", "-c", commands],
        cwd=folder,
        env=os.environ | {"PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    return squeezed(done.stdout)


def test_the_tutorial_runs_as_printed(tmp_path):
    printed = []
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", TUTORIAL):
        if language == "yaml":
            name = block.splitlines()[0].removeprefix("# ")
            (tmp_path / name).write_text(block, encoding="utf-8")
        elif language == "sh":
            printed = run(block, tmp_path)
        elif language == "text":
            assert [line for line in squeezed(block) if line not in printed] == [], printed
        else:
            assert block.startswith("$ pip install ")

    named = re.findall(r"`(results/\S+)`", TUTORIAL)
    assert named and all((tmp_path / path).is_file() for path in named)

    # The last command prints a row for each score, with the predictions in the first column.
    enforced = {words[0]: words[1] for words in map(str.split, reversed(printed)) if len(words) > 1}
    assert [enforced[name] for name in ("uniqueness", "transitivity", "timelines")] == ["1.000"] * 3
    scores = pd.read_csv(tmp_path / "results/report/scores.csv", index_col=["system", "variant"])
    assert float(enforced["f1"]) < scores["f1"]["smollm2+batchqa", "raw"]
