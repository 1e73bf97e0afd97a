"""API models in the whole workflow, with `tempre plan` and `tempre init`."""

import json
import re

import pandas as pd
import pytest
from fake_server import FakeServer, Response
from runs import COT, DEMO, WHERE, configure, rules, tables, tempre
from tiny import job, save_tiny

from tempre import cli
from tempre.cli import run
from tempre.config import Model, Prompt
from tempre.config.files import from_arguments
from tempre.pairs.gold import gold_pairs
from tempre.util import bundle
from tempre.zeroshot.provenance import account

KEY = "sk-not-a-real-key"


def plan(folder, capsys, monkeypatch, *more):
    monkeypatch.chdir(folder)
    cli.main(["plan", *WHERE, "--json", *more])
    printed = capsys.readouterr()
    return {row["system"]: row for row in json.loads(printed.out)}, printed.err


@pytest.mark.slow
def test_one_models_failure_leaves_the_other_reported(tmp_path, server, capsys, monkeypatch):
    server.latency = 0.02
    with FakeServer() as other:
        other.fault = lambda number, request: Response({}, 401) if number >= 30 else None
        api = {"backend": "openai", "id": "fake", "api_key_env": "MY_KEY", "concurrency": 1}
        good = {"base_url": server.url, "shards": 2, "price": {"input": 2, "output": 8}}
        models = {"good": api | good | {"concurrency": 3}, "bad": api | {"base_url": other.url}}
        config = {"datasets": {"demo": DEMO}, "prompts": COT, "enforce": {"methods": []}}
        configure(tmp_path, models=models, **config)
        report = tmp_path / "out dir/results/report"

        output = tempre(tmp_path, "--retries", "2", ok=False, MY_KEY=KEY)
        assert "unfinished: demo/bad+cot; results/report has all other systems" in output
        assert (server.most_busy, server.keys, len(other.requests)) == (3, {f"Bearer {KEY}"}, 31)
        assert re.findall(r"\w+\+cot", tables(tmp_path)["scores.csv"]) == ["good+cot"] * 2
        assert "corpus or config: demo/bad+cot (" in (report / "index.html").read_text()

        rows, warnings = plan(tmp_path, capsys, monkeypatch)
        assert (rows["good+cot"]["cached"], rows["good+cot"]["cost"]) == (48, 0)
        assert (rows["bad+cot"]["cached"], rows["bad+cot"]["jobs"]) == (5, 1)
        assert "the tokens of 'bad' are a rough guess" in warnings

        other.fault, other.requests, asked = lambda number, request: None, [], len(server.requests)
        tempre(tmp_path, MY_KEY=KEY)
        assert (len(server.requests), len(other.requests)) == (asked, rows["bad+cot"]["requests"])
        other.shutdown()

    assert "left out" not in (report / "index.html").read_text()
    row = pd.read_csv(report / "provenance.csv", index_col="system").loc["good+cot"]
    assert (row.replies, row.reply_tokens, row.host) == (asked, asked, "127.0.0.1")
    assert row.cost == pytest.approx((2 * row.prompt_tokens + 8 * asked) / 1e6)
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("restricted", "message"),
    [(True, "restricted dataset 'd' to llm.invalid"), (False, "environment variable NO_SUCH_KEY")],
)
def test_a_run_that_must_not_or_cannot_send_starts_no_job(tmp_path, restricted, message):
    model = {"backend": "openai", "id": "m", "api_key_env": "NO_SUCH_KEY"}
    configure(tmp_path, datasets={"d": DEMO | {"restricted": restricted}}, models={"m": model})
    output = tempre(tmp_path, ok=False, OPENAI_BASE_URL="https://llm.invalid/v1")
    assert message in output
    assert not rules(output)


@pytest.mark.parametrize("strategy", ["batchqa", "cot"])
def test_the_plan_is_close_to_a_scored_run(
    tmp_path, tokenizer, demo, capsys, monkeypatch, strategy
):
    model, prompt = {"id": "tiny"}, {"strategy": strategy, "answers": "score"}
    save_tiny(tmp_path / "tiny", tokenizer)
    dataset = DEMO | {"split": None}
    configure(tmp_path, datasets={"d": dataset}, models={"m": model}, prompts={"p": prompt})
    planned = plan(tmp_path, capsys, monkeypatch)[0]["m+p"]

    journal, shard = tmp_path / "out dir/results/journal", [(d, gold_pairs(d)) for d in demo[:3]]
    settings = Model(id=str(tmp_path / "tiny"))
    used = account(job(settings, Prompt(**prompt), journal, shard).transcripts(), settings, journal)
    assert planned["requests"] == pytest.approx(used["replies"], rel=0.01)
    for name in ("prompt_tokens", "reply_tokens"):
        assert planned[name] == pytest.approx(used[name], rel=0.05)
    after = plan(tmp_path, capsys, monkeypatch)[0]["m+p"]
    assert (after["cached"], after["requests"], after["jobs"]) == (planned["pairs"], 0, 0)


@pytest.mark.parametrize("prefill", [False, True])
@pytest.mark.parametrize("strategy", ["batchqa", "choice"])
def test_the_plan_counts_the_requests_that_a_server_gets(
    tmp_path, server, demo, capsys, monkeypatch, strategy, prefill
):
    model = {"backend": "openai", "id": "m", "base_url": server.url, "prefill": prefill}
    prompt, dataset = {"strategy": strategy, "answers": "score"}, DEMO | {"max_documents": 1}
    configure(tmp_path, datasets={"d": dataset}, models={"m": model}, prompts={"p": prompt})
    planned = plan(tmp_path, capsys, monkeypatch)[0]["m+p"]
    shard = [(demo[0], gold_pairs(demo[0]))]
    job(Model(**model), Prompt(**prompt), tmp_path / "journal", shard).transcripts()
    assert planned["requests"] == len(server.requests)


def test_the_plan_prices_and_warns(tmp_path, capsys, monkeypatch):
    price = {"input": 10, "cached_input": 1, "output": 30}
    model = {"backend": "openai", "id": "m", "price": price, "max_cost": 0.01}
    configure(tmp_path, datasets={"d": DEMO | {"restricted": True}}, models={"m": model})
    monkeypatch.setenv("OPENAI_BASE_URL", "https://llm.invalid/v1")
    rows, warnings = plan(tmp_path, capsys, monkeypatch, "--config", "models={m: {shards: 2}}")
    row = rows["m+cot"]
    assert row["cost"] == pytest.approx(
        (10 * row["prompt_tokens"] + 30 * row["reply_tokens"]) / 1e6
    )
    assert row["least_cost"] < row["cost"] / 2 < row["cost"] < row["most_cost"]
    assert row["jobs"] == 2
    assert "but its 'max_cost' leaves 0.01" in warnings
    assert "a run would be refused" in warnings
    longer = "models={m: {request_options: {max_completion_tokens: 8000}}}"
    row = plan(tmp_path, capsys, monkeypatch, "--config", longer)[0]["m+batchqa"]
    assert row["most_cost"] == pytest.approx((12.5 * row["prompt_tokens"] + 30 * 48 * 8000) / 1e6)


def test_init_writes_a_config_whose_examples_work_and_overwrites_nothing(tmp_path, capsys):
    cli.main(["init", str(tmp_path)])
    config = tmp_path / "tempre.yaml"
    config.write_text(edited := re.sub(r"(?m)^  # ", "  ", config.read_text()))
    settings = from_arguments([config], [])
    assert (len(settings.datasets), len(settings.models)) == (4, 3)
    cli.main(["init", str(tmp_path)])
    assert config.read_text() == edited
    assert "kept" in capsys.readouterr().out


def test_the_slurm_profile_is_the_bundled_one_until_the_user_has_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bundled = ["--profile", str(bundle.SLURM_PROFILE)]
    assert run._with_slurm_profile(["--profile=slurm"]) == bundled
    cli.main(["init"])
    assert run._with_slurm_profile(["--profile", "slurm"]) == ["--profile", "slurm"]
