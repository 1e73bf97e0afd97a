"""A folder that an earlier release wrote is run again with no request and no training."""

import io
import math
import os
import subprocess
import sys
import tarfile

import pandas as pd
import pytest
from fake_server import completion
from folders import copy_results, table
from runs import COT, DEMO, RUN, configure, tempre, with_tempre_from
from tiny import save_tiny

from tempre.util import bundle
from tempre.util.digests import fingerprint

pytestmark = pytest.mark.slow

LONG = pytest.mark.skipif(
    "TEMPRE_SLOW" not in os.environ, reason="too slow for CI; set TEMPRE_SLOW"
)


def run_release(commit, folder, tables=("scores", "containment"), others=()):
    archive = subprocess.run(["git", "archive", commit], cwd=bundle.ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs a git checkout that has the commit {commit}")
    source = folder.with_name("source")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(source, filter="data")
    command = [sys.executable, "-m", "snakemake", "--snakefile", source / "Snakefile", *RUN[1:]]
    targets = ["--", *others, *(f"results/report/{name}.csv" for name in tables)]
    environment = os.environ | {"PYTHONPATH": with_tempre_from(source / "src")}
    del environment["TEMPRE_TEST_BLANK_FIGURES"]  # It knows only today's modules.
    subprocess.run([*command, *targets], cwd=folder, env=environment, check=True)


def trainings(folder):
    return sum("Training on" in log.read_text() for log in folder.glob("out dir/logs/**/*.log"))


@pytest.mark.parametrize(
    ("commit", "is_copied"),
    [
        ("969d4ca", False),
        pytest.param("969d4ca", True, marks=LONG),
        pytest.param("e97d20c", False, marks=LONG),
        pytest.param("e97d20c", True, marks=LONG),
    ],
)
def test_its_replies_and_its_model_are_kept(tmp_path, server, standins, commit, is_copied):
    pointer = {"id": str(standins / "bert"), "kind": "pointer", "epochs": [1, 4], "rate": 0.001}
    config = {
        "datasets": {"demo": DEMO | {"max_documents": 1}},
        "models": {"api": {"backend": "openai", "id": "m", "base_url": server.url}},
        "prompts": COT,
        "supervised": {"pointer": pointer | {"threads": 1}},
        "enforce": {"methods": []},
    }
    (folder := tmp_path / "run").mkdir()
    configure(folder, **config)
    run_release(commit, folder)
    model = "out dir/results/demo/supervised/pointer/seed-0/model/model.safetensors"
    paid, weights, scores = len(server.requests), fingerprint(folder / model), table(folder)
    assert paid and trainings(folder) == 2

    if is_copied:
        folder = copy_results(folder, tmp_path / "copy", config)
    for log in folder.glob("out dir/logs/**/*.log"):
        log.unlink()
    tempre(folder)
    assert (len(server.requests), trainings(folder)) == (paid, 0)
    assert fingerprint(folder / model) == weights
    columns = ["system", "variant", "precision", "recall", "f1"]
    assert len(pd.merge(scores[columns], table(folder)[columns])) == len(scores)
    notes = folder.glob("out dir/results/journal/*/*/*.jsonl")
    assert {path.stat().st_mode & 0o007 for path in notes} == {0}

    config["supervised"]["pointer"]["batch_size"] = 2
    configure(folder, **config)
    tempre(folder, "--", "results/demo/supervised/pointer/chosen.json")
    assert trainings(folder) == 1


def test_replies_from_a_job_for_each_prompt_come_from_the_journal(tmp_path, tokenizer):
    (folder := tmp_path / "run").mkdir()
    models = {"m": {"id": str(save_tiny(tmp_path / "weights", tokenizer))}}
    configure(folder, datasets={"demo": DEMO | {"max_documents": 1}}, models=models, prompts=COT)
    replies = "results/demo/replies/m+cot/1-of-1.jsonl"
    run_release("fe460cb", folder, [], [replies])
    stored = (folder / "out dir" / replies).read_bytes()
    tempre(folder, "--", replies)
    assert (folder / "out dir" / replies).read_bytes() == stored
    log = (folder / "out dir/logs/models/m/1-of-1.log").read_text()
    assert "Done: 0 pairs asked, 16 from the journal" in log
    assert "Nothing to be done" in tempre(folder, "--", replies)
    assert "Done: 0 pairs asked" in tempre(folder, "--force", "--", replies)


def test_its_probabilities_from_one_listed_token_are_repaired_without_a_request(tmp_path, server):
    def probabilities():
        found = pd.read_parquet(folder / "out dir/results/demo/predictions/api+cot/raw.parquet")
        return set(found.filter(regex="^p_").to_numpy().round(4).flat)

    sure = {"token": "Yes", "logprob": math.log(0.99)}
    listed = {"content": [sure | {"top_logprobs": [sure]}]}
    server.fault = lambda number, request: completion(request, logprobs=listed)
    (folder := tmp_path / "run").mkdir()
    configure(
        folder,
        datasets={"demo": DEMO | {"max_documents": 1}},
        models={"api": {"backend": "openai", "id": "m", "base_url": server.url}},
        prompts=COT,
        enforce={"methods": []},
    )
    run_release("969d4ca", folder, ["scores"])
    paid = len(server.requests)
    assert probabilities() == {0.5}
    tempre(folder, "--", "results/report/scores.csv")
    assert (probabilities(), len(server.requests)) == ({0.99}, paid)
