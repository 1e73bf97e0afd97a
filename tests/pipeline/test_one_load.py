"""One job asks a model all prompts about a shard of all datasets, and loads it once."""

import json
import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from runs import DEMO, configure, rules, tempre
from tiny import save_tiny

from tempre.util import bundle
from tempre.zeroshot.prompt_inputs import read_prompt_inputs
from tempre.zeroshot.replies import read_replies

pytestmark = pytest.mark.slow

PROMPTS = {name: {"strategy": name, "answers": "score"} for name in ("batchqa", "cot")}
DATASETS = {
    "a": DEMO | {"max_documents": 1},
    "b": DEMO | {"max_documents": 1, "split": "train"},
}
WATCHING = """
import os, process_setup, signal, sys

if sys.orig_argv[-1].endswith((".prompt.py", ".prompt_shard.py")):
    from tempre.errors import TemporaryError, TempreError
    from tempre.zeroshot import prompting_job

    def noting(event, function):
        def noted(first, *more):
            name = event(first)
            with open(os.environ["EVENTS"], "a") as events:
                print(name, file=events)
            if name == os.environ.get("FAULTY"):
                exec(os.environ["FAULT"])
            return function(first, *more)

        return noted

    prompting_job.open_backend = noting(lambda model: "load", prompting_job.open_backend)
    prompting_job.open_server = noting(lambda model: "load", prompting_job.open_server)
    Job = prompting_job.PromptingJob
    Job.transcripts = noting(lambda job: job.prompt.strategy, Job.transcripts)
"""


def watched(folder, *more, ok=True, **environment):
    """Run, and count the loads and how often each strategy was asked about a dataset."""
    (folder / "watching").mkdir(exist_ok=True)
    (folder / "watching/sitecustomize.py").write_text(WATCHING)
    (events := folder / "events").write_text("")
    path = f"{folder / 'watching'}{os.pathsep}{os.environ['PYTHONPATH']}"
    output = tempre(folder, *more, ok=ok, EVENTS=str(events), PYTHONPATH=path, **environment)
    return Counter(events.read_text().split()), output


def replies(*prompts, datasets="a"):
    return ["--", *(f"results/{d}/replies/m+{p}/1-of-1.jsonl" for d in datasets for p in prompts)]


def made(folder):
    files = folder.glob("out dir/results/*/replies/*/*")
    return {f"{file.parts[-4]}/{file.parent.name}" for file in files}


def planned(folder, *more):
    counts = re.findall(r"(?m)^(\w+) +(\d+)$", tempre(folder, "--dry-run", *more))
    return {rule: int(count) for rule, count in counts if rule != "total"}


@pytest.fixture(scope="module")
def config(tmp_path_factory, tokenizer):
    weights = save_tiny(tmp_path_factory.mktemp("weights"), tokenizer)
    models = {"m": {"id": str(weights), "threads": 1}}
    return {"datasets": DATASETS, "models": models, "prompts": PROMPTS, "enforce": {"methods": []}}


@pytest.fixture
def served(tmp_path, config):
    """The same with a server that the job starts, which is quicker to load."""
    script = Path(__file__).parents[1] / "support/stalling_server.py"
    (requests := tmp_path / "requests").touch()
    python = ["env", f"PYTHONPATH={bundle.ROOT / 'benchmarks'}", sys.executable]
    command = [*python, str(script), "{port}", str(requests), "0"]
    (tmp_path / "weights.gguf").touch()
    model = {"backend": "vllm", "id": "weights.gguf", "command": command, "retries": 0}
    configure(tmp_path, **config | {"models": {"m": model}})
    return config | {"models": {"m": model}}


EVERYTHING = replies(*PROMPTS, datasets="ab")


@pytest.fixture(scope="module")
def finished(tmp_path_factory, config):
    folder = tmp_path_factory.mktemp("run")
    configure(folder, **config)
    return folder, watched(folder, *EVERYTHING)[0]


@pytest.fixture
def rerun(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "copy")


def test_two_prompts_on_two_datasets_take_one_load_and_a_second_run_nothing(finished):
    folder, events = finished
    assert events == {"load": 1, "batchqa": 2, "cot": 2}
    assert made(folder) == {"a/m+batchqa", "a/m+cot", "b/m+batchqa", "b/m+cot"}
    assert "Nothing to be done" in tempre(folder, *EVERYTHING)
    assert "cot on b: Done: " in (folder / "out dir/logs/models/m/1-of-1.log").read_text()


def test_a_server_starts_once_for_each_shard_and_its_output_is_closed(tmp_path, served):
    two_notes = {name: each | {"max_documents": 2} for name, each in DATASETS.items()}
    models = {"m": served["models"]["m"] | {"shards": 2}}
    configure(tmp_path, **served | {"datasets": two_notes, "models": models})
    targets = [each.replace("1-of-1", f"{n}-of-2") for each in EVERYTHING[1:] for n in (1, 2)]
    assert watched(tmp_path, "--", *targets)[0] == {"load": 2, "batchqa": 4, "cot": 4}
    results = tmp_path / "out dir/results"
    found = read_replies(results.glob("*/replies/*/*"))
    assert {each.reply.stop for one in found for each in one.exchanges} == {"end"}
    private = [results / "models/prompting", *results.glob("models/prompting/**/server.txt")]
    private += results.glob("*/replies/*/*")
    assert [path.stat().st_mode & 0o007 for path in private] == [0] * (1 + 2 + 8)


def test_the_journal_makes_a_load_needless(rerun):
    file = rerun / "out dir" / EVERYTHING[1]
    before = file.read_bytes()
    file.unlink()
    assert watched(rerun, *EVERYTHING)[0] == {"batchqa": 1}
    assert file.read_bytes() == before


def test_a_new_prompt_runs_only_its_own_jobs(rerun, config):
    configure(rerun, **config | {"prompts": PROMPTS | {"new": {"strategy": "compact"}}})
    targets = replies(*PROMPTS, "new", datasets="ab")
    assert planned(rerun, *targets) == {"due_prompts": 1, "prompt": 1, "replies": 2}
    assert watched(rerun, *targets)[0] == {"load": 1, "compact": 2}


def test_other_notes_are_asked_in_the_same_run(rerun, config):
    configure(
        rerun, **config | {"datasets": DATASETS | {"b": DATASETS["b"] | {"max_documents": 2}}}
    )
    assert watched(rerun, *EVERYTHING)[0] == {"load": 1, "batchqa": 1, "cot": 1}


@pytest.mark.parametrize(
    ("forced", "count"),
    [("prompt", 4), ("choose_pairs", 4), ("results/a/documents.jsonl", 2), ("prompt_api", 0)],
)
def test_a_forced_job_has_the_model_asked_again(rerun, forced, count):
    jobs = planned(rerun, "--forcerun", forced, *EVERYTHING)
    assert (jobs.get("prompt", 0), jobs.get("replies", 0)) == (bool(count), count)


def test_replies_that_are_only_older_than_their_script_come_from_the_journal(rerun):
    def after_an_upgrade(ok):
        (record,) = rerun.glob("out dir/results/a/records/prompt/*cot*")
        record.write_text(re.sub(r'"finished": [\d.]+', '"finished": 1', record.read_text()))
        return watched(rerun, "--rerun-triggers", "mtime", "code", *replies("cot"), ok=ok)

    events, output = after_an_upgrade(ok=True)
    assert (events, rules(output)) == ({"cot": 1}, {"replies"})
    shutil.rmtree(rerun / "out dir/results/journal")
    events, output = after_an_upgrade(ok=False)
    assert events == {"cot": 1} and "run again to ask for them" in output
    assert watched(rerun, *replies("cot"))[0] == {"load": 1, "cot": 1}


def test_what_a_killed_run_left_is_not_taken_for_new_replies(rerun):
    before = (file := rerun / "out dir" / replies("cot")[1]).read_bytes()
    file.unlink()
    for name in ("done", "a+cot.jsonl"):
        (left := rerun / "out dir/results/models/prompting/shards/m/1-of-1" / name).touch()
        os.utime(left, (2**32, 2**32))
    tempre(rerun, *replies("cot"))
    assert file.read_bytes() == before


def test_the_file_of_one_system_asks_and_reads_nothing_else(tmp_path, served):
    assert watched(tmp_path, *replies("cot"))[0] == {"load": 1, "cot": 1}
    assert not (tmp_path / "out dir/results/b").exists()
    assert "Nothing to be done" in tempre(tmp_path, *replies("cot"))


def test_the_model_sees_the_examples_that_the_results_name(tmp_path, served):
    prompts = {"cot": PROMPTS["cot"] | {"examples": 2}}
    configure(tmp_path, **served | {"datasets": {"a": DATASETS["a"]}, "prompts": prompts})
    tempre(tmp_path, *replies("cot"))
    stored = read_prompt_inputs([tmp_path / "out dir/results/a/prompts/cot.json"])
    request = (tmp_path / "requests").read_text().splitlines()[0]
    shown = re.sub(r"</?\w+>", "", json.loads(request)[0]["content"])
    assert [example.text in shown for example in stored.examples] == [True, True]


def test_replies_that_the_journal_leaves_out_are_handed_over(tmp_path, config):
    configure(tmp_path, **config | {"models": {"m": config["models"]["m"] | {"context": 50}}})
    tempre(tmp_path, *replies("cot"))
    found = read_replies([tmp_path / "out dir" / replies("cot")[1]])
    assert {each.exchanges[-1].reply.stop for each in found} == {"failed"}


def test_hopeless_replies_and_missing_examples_leave_the_report_of_the_rest(tmp_path, config):
    prompts = {
        "babble": {"strategy": "batchqa", "answers": "generate", "max_new_tokens": 2},
        "cot": PROMPTS["cot"],
        "shown": PROMPTS["cot"] | {"examples": 50},
    }
    notes = bundle.DEMO_CORPUS.read_text().splitlines()
    tested = [note for note in notes if '"test-' in note]
    (tmp_path / "notes.jsonl").write_text("\n".join([*tested, min({*notes} - {*tested})]))
    dataset = DEMO | {"path": "notes.jsonl"}
    models = {"m": config["models"]["m"] | {"token_budget": 1200}}  # It takes several batches.
    configure(
        tmp_path, **config | {"datasets": {"a": dataset}, "models": models, "prompts": prompts}
    )
    events, output = watched(tmp_path, ok=False)
    assert events == {"load": 1, "batchqa": 1, "cot": 1}
    assert "lower 'examples'" in output and "unfinished: a/m+babble, a/m+shown;" in output
    log = tmp_path / "out dir/logs/a/prompt/m+babble/1-of-1.log"
    assert "set 'stop_early: false'" in log.read_text()
    assert "m+cot" in {*pd.read_csv(tmp_path / "out dir/results/report/scores.csv").system}
    assert watched(tmp_path, *replies(*prompts), ok=False)[0] == {"batchqa": 1}


@pytest.mark.parametrize(
    ("fault", "attempts", "message"),
    [
        ("raise TempreError('broken')", 1, "broken"),
        ("raise KeyError", 1, "unexpected error; see logs/models/m/1-of-1.log"),
        ("raise TemporaryError('down')", 2, "down"),
        ("signal.raise_signal(signal.SIGTERM)", 2, "did not finish it"),
        ("signal.raise_signal(signal.SIGKILL)", 1, "did not finish it"),
    ],
)
def test_a_failed_prompt_is_retried_alone_and_only_if_that_can_help(
    tmp_path, served, fault, attempts, message
):
    options = ["--retries", "1", *replies(*PROMPTS)]
    events, _ = watched(tmp_path, *options, ok=False, FAULTY="cot", FAULT=fault)
    assert events == {"load": 1, "batchqa": 1, "cot": attempts}
    assert made(tmp_path) == {"a/m+batchqa"}
    assert message in (tmp_path / "out dir/logs/a/prompt/m+cot/1-of-1.log").read_text()
    assert watched(tmp_path, *options)[0] == {"load": 1, "cot": 1}


def test_without_keep_going_the_prompts_after_a_failed_one_are_paid_for_once(tmp_path, served):
    options = ["--workflow-profile", "none", *replies(*PROMPTS)]
    fault = {"FAULTY": "batchqa", "FAULT": "raise KeyError"}
    assert watched(tmp_path, *options, ok=False, **fault)[0] == {"load": 1, "batchqa": 1, "cot": 1}
    tempre(tmp_path, *options)
    assert made(tmp_path) == {"a/m+batchqa", "a/m+cot"}
    assert max(Counter((tmp_path / "requests").read_text().splitlines()).values()) == 1


def test_a_prompt_that_killed_its_job_comes_last_in_the_next_run(tmp_path, served):
    fault = {"FAULTY": "batchqa", "FAULT": "signal.raise_signal(signal.SIGKILL)"}
    for expected in (set(), {"a/m+cot"}):
        watched(tmp_path, *replies(*PROMPTS), ok=False, **fault)
        assert made(tmp_path) == expected


def test_a_server_that_ends_is_started_again_for_the_next_prompt(tmp_path, served):
    configure(tmp_path, **served | {"prompts": PROMPTS | {"last": {"strategy": "compact"}}})
    kill = "import psutil; [child.kill() for child in psutil.Process().children()]"
    targets = replies(*PROMPTS, "last")
    events, output = watched(tmp_path, *targets, ok=False, FAULTY="cot", FAULT=kill)
    assert "the server ended" in output
    assert (events["load"], made(tmp_path)) == (2, {"a/m+batchqa", "a/m+last"})


def test_a_model_that_cannot_load_fails_once(tmp_path, served):
    fault = {"FAULTY": "load", "FAULT": "raise TempreError('it is damaged')"}
    events, output = watched(tmp_path, "--retries", "1", *EVERYTHING, ok=False, **fault)
    assert events["load"] == output.count("tempre: error:") == output.count("it is damaged") == 1
    assert "replies" not in rules(output)
