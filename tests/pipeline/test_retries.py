"""Which failed jobs get another attempt, and how a SLURM job's ending is told."""

import os
import shutil
import subprocess
import sys

import pytest
from cluster_runs import SNAKEMAKE
from fake_server import FakeServer, Handler, Response
from faults import Fault
from runs import COT, DEMO, TEMPRE, WHERE, configure, tempre

from tempre.cli import main
from tempre.errors import TemporaryError, TempreError
from tempre.pipeline.slurm_states import ending

DONE = "1 of 1 steps (100%) done\n"
FAILED = "Exiting because a job execution failed. Look above for error messages\n"
ENDED = "slurmstepd-a: error: *** JOB 7 ON a CANCELLED AT 2026-01-02T03:04:05{} ***\n"
PREEMPTED = ENDED.format(" DUE TO PREEMPTION")
KILLED = "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.\n"


@pytest.fixture
def folder(tmp_path, server):
    models = {"m": {"backend": "openai", "id": "fake", "base_url": server.url}}
    configure(tmp_path, datasets={"demo": DEMO}, models=models, prompts=COT)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statement", "starts"),
    [
        ("raise TemporaryError('down')", 3),
        ("signal.raise_signal(signal.SIGTERM)", 3),
        ("raise TempreError('broken')", 1),
        ("raise KeyError", 1),
        ("signal.raise_signal(signal.SIGKILL)", 1),
    ],
)
def test_only_a_passing_fault_or_an_interruption_is_retried(folder, statement, starts):
    fault = Fault(folder, statement, times=9, script="prompt")
    replies = "results/demo/replies/m+cot/1-of-1.jsonl"
    tempre(folder, "--retries", "2", "--", replies, ok=False, **fault.environment)
    assert fault.starts == starts


@pytest.mark.parametrize(
    ("queued", "accounted", "log", "expected"),
    [
        ("PENDING", "PREEMPTED", PREEMPTED, None),
        ("COMPLETING", None, DONE, None),
        ("PREEMPTED", None, FAILED, "PREEMPTED"),
        ("NODE_FAIL", None, "", "NODE_FAIL"),
        ("FAILED", None, KILLED + FAILED, "OUT_OF_MEMORY"),
        ("FAILED", None, "tempre: error: the GPU is out of memory\n" + FAILED, "FAILED"),
        ("FAILED", None, ENDED.format("") + FAILED, "CANCELLED"),
        ("CANCELLED", None, FAILED, "CANCELLED"),
        (None, "TIMEOUT", "", "TIMEOUT"),
        (None, "RUNNING", "", None),
        (None, "RUNNING", DONE, "COMPLETED"),
        (None, None, None, "LOST"),
        (None, None, "loading\n", "LOST"),
        (None, None, FAILED, "FAILED"),
        (None, None, DONE + FAILED, "FAILED"),
        (None, None, PREEMPTED + FAILED, "PREEMPTED"),
        (None, None, PREEMPTED + FAILED + DONE, "COMPLETED"),
        (None, None, ENDED.format(" DUE TO TIME LIMIT"), "TIMEOUT"),
        (None, None, ENDED.format(""), "CANCELLED"),
    ],
)
def test_the_queue_counts_before_the_accounts_and_the_log(
    tmp_path, queued, accounted, log, expected
):
    if log is not None:
        (tmp_path / "7.log").write_text(log)
    assert ending(queued, accounted, tmp_path / "7.log") == expected


def test_a_record_that_the_accounts_never_close_is_not_awaited_forever(tmp_path):
    found = [ending(None, "RUNNING", tmp_path / "7.log", seconds) for seconds in (60, 3600)]
    assert found == [None, "LOST"]
    assert ending("RUNNING", "RUNNING", tmp_path / "7.log", 3600) is None


@pytest.mark.parametrize(
    ("status", "expected"),
    [(503, TemporaryError), (429, TemporaryError), (None, TemporaryError), (403, TempreError)],
)
def test_a_download_is_retried_after_an_outage_of_the_hub(tmp_path, status, expected):
    class Hub(Handler):
        def do_GET(self):
            self.send(Response({}, status) if status else Response(None))

    program = """
from tempre.backends.weights import fetch_small_files, Model
import time
time.sleep = lambda seconds: None
fetch_small_files(Model(id="owner/name"))
"""
    with FakeServer(handler=Hub) as hub:
        environment = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": "0"}
        environment = os.environ | environment | {"HF_HOME": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, text=True
        )
        hub.shutdown()
    assert f"errors.{expected.__name__}: the model 'owner/name' is not a folder" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("command", [[TEMPRE, "run"], [TEMPRE, "check"], SNAKEMAKE])
def test_without_sbatch_a_run_stops_at_once_and_a_dry_run_works(folder, command):
    (programs := folder / "bin").mkdir()
    for name in ("bash", "sh", "which"):
        (programs / name).symlink_to(shutil.which(name))
    main(["init", str(folder)])
    words = [*command, *WHERE, "--profile", "slurm"]
    environment = os.environ | {"PATH": str(programs)}
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True}
    refused = subprocess.run(words, **options)
    assert refused.returncode == 1 and "Traceback" not in refused.stderr
    assert refused.stderr.count("tempre: error:") == 1
    assert "'sbatch' is not on the PATH" in refused.stderr
    assert not (folder / "out dir/logs").exists()
    if "check" not in command:
        assert subprocess.run([*words, "--dry-run"], **options).returncode == 0
