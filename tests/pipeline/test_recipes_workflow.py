"""Thinking, an adapter, a vote and a batch, from the config to the report, plan and check."""

import json
import subprocess
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from batch_server import BatchServer, problem
from fake_server import completion
from runs import DEMO, RUN, TEMPRE, WHERE, configure, tempre
from tiny import OPENS, save_tiny, train_adapter

from tempre import cli

pytestmark = pytest.mark.slow

PAIRS = 16
NOTE = DEMO | {"max_documents": 1}
CHOICE = {"strategy": "choice", "answers": "score"}
VOTE = {"strategy": "choice", "answers": "constrained", "temperature": 1, "samples": 3}


@pytest.fixture
def server():
    def answer(number, request):
        letter = "ABC"[request.get("seed", 0) % 3]
        return completion(request, message={"content": json.dumps({"answer": letter})})

    with BatchServer() as running:
        running.fault = answer
        yield running
        running.shutdown()


def plan(folder, capsys, monkeypatch, *more):
    monkeypatch.chdir(folder)
    cli.main(["plan", *WHERE, "--json", *more])
    printed = capsys.readouterr()
    return {row["system"]: row for row in json.loads(printed.out)}, printed.err


def kill_once_submitted(folder, server):
    run = psutil.Popen([TEMPRE, *RUN], cwd=folder, stderr=subprocess.DEVNULL)
    while "GET batches one" not in server.calls:
        assert run.poll() is None
        time.sleep(0.05)
    for process in [*run.children(recursive=True), run]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    run.wait()


@pytest.mark.usefixtures("drawn_figures")
def test_each_reaches_the_report(tmp_path, tokenizer, server, capsys, monkeypatch):
    pytest.importorskip("peft", reason="needs the extra 'lora'")
    train_adapter(save_tiny(tmp_path / "tiny", tokenizer), tmp_path / "lora")
    local = {"id": "tiny", "gpus": 0, "threads": 1, "prompts": ["choice"], "stop_early": False}
    api = {"backend": "openai", "id": "m", "base_url": server.url, "prompts": ["vote"]}
    models = {
        "local": local | {"adapter": "lora", "chat_template": OPENS, "thinking_budget": 5},
        "api": api | {"batch": True, "price": {"input": 2, "output": 8}},
    }
    prompts, enforce = {"choice": CHOICE, "vote": VOTE}, {"methods": ["ilp"], "seeds": 2}
    configure(tmp_path, datasets={"d": NOTE}, models=models, prompts=prompts, enforce=enforce)
    planned = plan(tmp_path, capsys, monkeypatch)[0]
    row = planned["api+vote"]
    assert (row["pairs"], row["requests"]) == (PAIRS, 3 * PAIRS)
    assert row["cost"] == pytest.approx((row["prompt_tokens"] + 4 * row["reply_tokens"]) / 1e6)
    assert planned["local+choice"]["reply_tokens"] == PAIRS * (5 + 1)

    server.is_paused = True
    kill_once_submitted(tmp_path, server)
    assert "a batch of 48 requests to 'api' is open" in plan(tmp_path, capsys, monkeypatch)[1]
    server.is_paused = False
    tempre(tmp_path)
    assert (len(server.batches), len(server.batched), server.files) == (1, 3 * PAIRS, {})

    report = tmp_path / "out dir/results/report"
    origins = pd.read_csv(report / "provenance.csv", index_col="system")
    assert origins.loc["local+choice", "adapter"].startswith("lora (")
    assert origins.loc["api+vote", ["samples", "batched"]].tolist() == [3, 3 * PAIRS]
    scores = pd.read_csv(report / "scores.csv", index_col=["system", "variant"]).sort_index()
    assert scores.loc[("local+choice", "raw"), "thinking_per_pair"] == 5
    assert scores.loc[("api+vote", "ilp-probabilities"), "f1"] > 0
    page = (report / "index.html").read_text()
    assert "<th>Thinking tokens</th>" in page
    assert 'local+choice <span class="trained">adapter</span>' in page
    assert str(tmp_path) not in page + (report / "provenance.csv").read_text()
    shares = pd.read_parquet(tmp_path / "out dir/results/d/predictions/api+vote/raw.parquet")
    assert {*(3 * shares.filter(like="p_").to_numpy()).round(6).ravel()} >= {0, 1, 2}

    after = plan(tmp_path, capsys, monkeypatch, "--config", "prompts={vote: {samples: 5}}")[0]
    assert (after["local+choice"]["cached"], after["api+vote"]["requests"]) == (PAIRS, 2 * PAIRS)


def test_a_check_asks_directly_and_finds_a_server_without_batches(tmp_path, server):
    api = {"backend": "openai", "id": "m", "base_url": server.url, "batch": True}
    configure(tmp_path, datasets={"d": NOTE}, models={"m": api}, prompts={"vote": VOTE})

    def check():
        command = [TEMPRE, "check", *WHERE]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert "m: passed" in check()
    assert (server.calls, len(server.requests)) == (["GET batches"], 4)
    server.before = lambda call: problem(404)
    assert "has no batch API" in check()


def test_a_batch_of_restricted_notes_goes_to_no_other_host(tmp_path):
    model = {"backend": "openai", "id": "m", "base_url": "https://llm.invalid/v1", "batch": True}
    configure(tmp_path, datasets={"d": NOTE | {"restricted": True}}, models={"m": model})
    assert "restricted dataset 'd' to llm.invalid" in tempre(tmp_path, ok=False)
