"""`tempre check` tells of each model, and fails if one cannot be used."""

import json
import os
import re
import subprocess
from itertools import product

import pytest
import torch
from cluster_runs import QUICK
from fake_server import FakeServer, Response, completion
from runs import COT, DEMO, TEMPRE, WHERE, configure, tempre
from tiny import OPENS, save_tiny, train_adapter

from tempre import cli
from tempre.backends.openai.spending import ledger, spent
from tempre.backends.transformers import devices
from tempre.backends.weights import fetch, local_folder
from tempre.config import Model, Prompt
from tempre.zeroshot.check import speed
from tempre.zeroshot.check.model import PAIRS, Check

SCORED, WRITTEN = Prompt(strategy="cot", answers="score"), Prompt(strategy="batchqa")
SMOLLM = {"id": "HuggingFaceTB/SmolLM2-135M-Instruct", "dtype": "float32"}


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setattr(speed, "SECONDS", 0)

    def check(prompts, mem_mb=4000, **settings):
        model = Model(**settings)
        weights = fetch(model, local_folder(model, tmp_path), tmp_path)
        where = tmp_path, 1, tmp_path / "server.txt", tmp_path
        return Check("m", model, weights, prompts, *where, mem_mb).run()

    return check


@pytest.fixture
def api(server):
    return {"backend": "openai", "id": "fake", "base_url": server.url}


@pytest.mark.slow
def test_a_real_model_passes_and_a_long_note_agrees_with_a_plain_pass(check, monkeypatch):
    monkeypatch.setattr(speed, "LONG", speed.SHORT)  # Timing long notes would take longest.
    monkeypatch.setattr(speed, "FEW_PAIRS", 1)
    result = check({"choice": Prompt(strategy="choice", answers="score")}, **SMOLLM, gpus=0)
    assert not result.faults
    assert result.inspection.path.startswith("tree")
    assert result.inspection.disagreement < 1e-4
    assert result.inspection.checked_tokens > 1024
    (prompt,) = result.prompts
    assert (prompt.useful, len(prompt.read_as)) == (PAIRS, 5)
    assert prompt.prompt_tokens > PAIRS * 1024
    assert result.peak_memory_mb > 500


def test_a_local_model_is_timed_on_short_and_long_notes_with_few_and_many_pairs(
    check, tokenizer, tmp_path
):
    weights = save_tiny(tmp_path / "tiny", tokenizer, max_position_embeddings=8192)
    tiny = {"id": str(weights), "gpus": 0}
    (prompt,) = check({"choice": Prompt(strategy="choice", answers="score")}, **tiny).prompts
    assert [(each.parts, each.pairs) for each in prompt.timings] == [*product((1, 4), (4, 16))]


def test_a_missing_gpu_fails_only_on_a_cluster_and_a_small_context_warns(
    check, tokenizer, tmp_path, monkeypatch
):
    tiny = {"id": str(save_tiny(tmp_path / "tiny", tokenizer)), "stop_early": False}
    here = check({"cot": SCORED}, **tiny, context=2000, mem_mb=1, device_map="cpu")
    assert not here.faults
    assert here.note_characters < 2000
    for words in ("too long for the context", "its 'mem_mb' is 1", "torch finds none"):
        assert words in " ".join(here.warnings)
    assert [timing.parts for timing in here.prompts[0].timings] == [1, 1]
    if not torch.cuda.is_available():
        monkeypatch.setenv("SLURM_GPUS_ON_NODE", "1")
        devices.can_use_gpu.cache_clear()
        (fault,) = check({"cot": SCORED}, **tiny).faults
        assert "the job was given a GPU" in fault


def test_a_budget_an_adapter_and_a_vote_are_checked(check, tokenizer, tmp_path):
    pytest.importorskip("peft", reason="needs the extra 'lora'")
    base = save_tiny(tmp_path / "tiny", tokenizer)
    train_adapter(base, tmp_path / "lora")
    vote = {"vote": Prompt(strategy="choice", answers="constrained", temperature=1, samples=3)}
    settings = {"id": str(base), "chat_template": OPENS, "thinking_budget": 6, "gpus": 0}

    result = check(vote, **settings, adapter="lora")
    assert not result.faults
    (prompt,) = result.prompts
    assert prompt.useful == prompt.replies >= PAIRS
    assert prompt.thinking_tokens == 6 * prompt.replies


def test_a_model_that_cannot_load_fails(check, tokenizer, tmp_path):
    (save_tiny(tmp_path / "tiny", tokenizer) / "chat_template.jinja").unlink()
    (fault,) = check({"cot": SCORED}, id=str(tmp_path / "tiny")).faults
    assert "has no chat template" in fault


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda r: completion(r, message={}, finish_reason="length"), "4 cut off.*max_new_tokens"),
        (lambda r: completion(r, message={"refusal": "I cannot."}), "4 refused"),
        (lambda r: Response({}, 401), "refused access"),
        (lambda r: Response({"error": {"code": "context_length_exceeded"}}, 400), "too_long"),
        (lambda r: Response({}, 500), "http_500"),
    ],
)
def test_a_server_whose_replies_are_of_no_use_fails(check, server, api, fault, message):
    server.fault = lambda number, request: fault(request)
    (found,) = check({"batchqa": WRITTEN}, **api, retries=0).faults
    assert re.search(message, found)


def test_each_prompt_is_judged_by_itself_and_the_cost_counts(check, server, api, tmp_path):
    server.fault = lambda number, request: completion(request, logprobs=None)
    prompts = {"scored": SCORED, "written": WRITTEN.model_copy(update={"examples": 50})}
    result = check(prompts, **api, price={"input": 1, "output": 1})
    assert result.faults == [
        "scored: 127.0.0.1 gives no log probabilities; use 'answers: generate'"
    ]
    assert result.warnings == ["written: 16 of 20 answers are unparsed, which lowers recall"]
    assert spent(ledger(tmp_path, "m")) > result.prompts[0].prompt_tokens / 1e6
    assert not [*tmp_path.rglob("*.jsonl")]


@pytest.mark.slow
def test_the_command_tells_of_every_model_and_sends_no_real_note(tmp_path, server, api):
    note = {"id": "n", "text": "Zyzzyva came.", "mentions": [], "links": []}
    (tmp_path / "notes.jsonl").write_text(json.dumps(note))

    def tempre_check(*more):
        command = [TEMPRE, "check", *WHERE, *more]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    with FakeServer() as other:
        other.fault = lambda number, request: completion(request, message={}, logprobs=None)
        models = {"good": api, "mute": api | {"base_url": other.url}, "gone": {"id": "./nowhere"}}
        dataset = {"format": "jsonl", "path": "notes.jsonl"}
        configure(tmp_path, datasets={"ours": dataset}, models=models, prompts=COT)
        done = tempre_check()
        other.shutdown()
    assert done.returncode == 1
    assert "the check failed for mute;" in done.stderr
    assert "the check of gone did not finish" in done.stderr
    assert "'./nowhere' is neither a folder" in done.stderr
    for words in ("good: passed", "mute: FAILED", "24 empty", "tokens a second", "read as"):
        assert words in done.stdout

    done = tempre_check("--model", "good", "--json")
    assert (done.returncode, json.loads(done.stdout)[0]["served_as"]) == (0, "fake-1")
    assert len(server.requests) == 2 * 6 * PAIRS
    assert "Zyzzyva" not in str(server.requests)


@pytest.mark.slow
def test_trained_systems_are_checked_and_the_plan_then_knows_their_time(
    tmp_path, standins, tokenizer
):
    def command(*words):
        return subprocess.run(
            [TEMPRE, *words, *WHERE], cwd=tmp_path, capture_output=True, text=True
        )

    on_cpu = {"gpus": 0, "threads": 1, "kind": "relation"}
    systems = {
        "good": on_cpu | {"id": str(standins / "bert"), "epochs": [1, 2]},
        "decoder": on_cpu | {"id": str(save_tiny(tmp_path / "tiny", tokenizer))},
    }
    configure(tmp_path, datasets={"demo": DEMO}, supervised=systems)
    done = command("check")
    assert done.returncode == 1
    assert "the check failed for decoder;" in done.stderr
    assert re.search(r"good on demo: passed.*one prediction; an epoch takes", done.stdout, re.S)
    assert re.search(r"decoder on demo: FAILED\n.*needs an encoder like BERT", done.stdout)
    assert not (tmp_path / "out dir/results/models/trained").exists()

    decoder, good = command("plan").stderr.splitlines()
    assert re.search("'good' needs 1 tuning trial and 1 final.*takes about.*runtime: 1h", good)
    assert "run `tempre check` first" in decoder
    configure(tmp_path, datasets={"demo": DEMO}, supervised={"good": systems["good"]})
    tempre(tmp_path, "--until", "train_cpu")
    assert command("plan").stderr == "tempre: demo: 'good' is already trained\n"
    more = command("plan", "--config", "supervised={good: {seeds: 3}}")
    assert "'good' needs 2 final trainings" in more.stderr


def test_a_check_gets_the_partition_of_prompting(tmp_path):
    model = {"id": "some/model", "gpus": 2, "runtime": "2d"}
    configure(tmp_path, datasets={"demo": DEMO}, models={"m": model})
    cluster = ["--profile", "slurm", "--set-resources", "prompt:slurm_partition=large"]
    output = tempre(tmp_path, *cluster, "--dry-run", "--", "results/checks/m.json")
    (resources,) = re.findall(r"resources: (.*gpu=.*)", output)
    expected = {"slurm_partition=large", "gpu=2", "runtime=90"}
    assert expected <= {*resources.split(", ")}


@pytest.mark.slow
def test_sbatch_gets_any_gpu_model_as_one_argument(tmp_path, tokenizer, sbatch):
    names = ["h100", "a100-80gb", "a100_1g.5gb", "odd name; true"]
    tiny = {"id": str(save_tiny(tmp_path / "tiny", tokenizer)), "gpus": 2}
    models = {f"m{number}": tiny | {"gpu_model": name} for number, name in enumerate(names)}
    configure(tmp_path, datasets={"demo": DEMO}, models=models)

    command = [TEMPRE, "check", *WHERE, "--profile", "slurm", *QUICK]
    subprocess.run(command, cwd=tmp_path, timeout=300)
    asked = re.findall("(?m)^--gpus=(.*)", sbatch.read_text())
    assert sorted(asked) == sorted(f"{name}:2" for name in names)


def test_an_unknown_model_is_named(tmp_path, monkeypatch, api):
    configure(tmp_path, datasets={"demo": DEMO}, models={"good": api})
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="model 'god'; did you mean 'good'"):
        cli.main(["check", *WHERE, "--model", "god"])


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_a_command_quietly(unbuffered):
    reading, writing = os.pipe()
    os.close(reading)
    command = [TEMPRE, "corpus", "builtin:demo", "--format", "jsonl"]
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, env=environment)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
