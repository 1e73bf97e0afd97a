"""Running `my.yaml` of a folder on the tests' SLURM, and preempting it on the way."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import pandas as pd
from runs import WHERE

from tempre.cli import main
from tempre.util import bundle

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", bundle.SNAKEFILE]
QUICK = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]
QUICK += ["--latency-wait", "2"]
SECONDS_UNTIL_IT_HANGS = 900


@contextmanager
def started(slurm, folder, *more, command=SNAKEMAKE):
    """Start a run with the folder's profile, or with the one that `tempre init` writes."""
    main(["init", str(folder)])
    words = [*command, *WHERE, "--profile", "slurm", *QUICK, *more]
    with (folder / "output").open("w") as out:
        run = subprocess.Popen(words, cwd=folder, env=slurm.environment, stdout=out, stderr=out)
        try:
            yield run
        finally:
            run.kill()


def finish(run, folder, ok=True):
    status, output = run.wait(SECONDS_UNTIL_IT_HANGS), (folder / "output").read_text()
    assert (status == 0) == ok, output
    return output


def stored_replies(folder):
    """Each whole line of the journal, with the folder of its model and note."""
    files = folder.glob("out dir/results/journal/*/*/*.jsonl")
    lines = ((file, line) for file in files for line in file.read_text().split("\n")[:-1])
    return [json.loads(line) | {"folder": file.parent} for file, line in lines]


def run_preempted(slurm, folder, *more, after_replies=20, command=SNAKEMAKE):
    """Preempt the run's one prompting job, and check that it resumes and is reported."""
    with started(slurm, folder, *more, command=command) as run:
        while run.poll() is None and len(stored_replies(folder)) < after_replies:
            time.sleep(0.05)
        early = stored_replies(folder)
        slurm.preempt()
        output = finish(run, folder)
    replies = stored_replies(folder)
    assert all(reply in replies for reply in early)
    assert len({(reply["folder"], reply["key"]) for reply in replies}) == len(replies)
    assert len({reply["id"].partition("/")[0] for reply in replies}) == 2, "two starts must reply"
    report = folder / "out dir/results/report"
    (system,) = pd.read_csv(report / "provenance.csv").system
    assert system in {*pd.read_csv(report / "scores.csv").system}
    assert "left out" not in (report / "index.html").read_text()
    return output
