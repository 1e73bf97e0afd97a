"""Preemption and faults on a real SLURM. It takes minutes, so it runs only from `.ci/slurm`."""

import os
import re
import shutil
import sys
import time
from pathlib import Path

import pytest
import yaml
from cluster import HAS_ACCOUNTING, cluster
from cluster_runs import finish, run_preempted, started, stored_replies
from faults import Fault
from runs import COT, DEMO, TEMPRE, configure

from tempre.pipeline.slurm_states import accounting_states
from tempre.util import bundle

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("TEMPRE_SLURM" not in os.environ, reason="run .ci/slurm"),
]

CONCURRENCY, REPLIES_BEFORE_STALLING = 4, 40
OWN_PROFILE = """
executor: slurm
jobs: 50
retries: 5
slurm-requeue: true
slurm-status-command: squeue
"""


@pytest.fixture
def requests(tmp_path):
    """Configure one prompting job, and return the file in which its server notes the requests."""
    file, script = tmp_path / "requests", Path(__file__).parents[1] / "support/stalling_server.py"
    python = ["env", f"PYTHONPATH={bundle.ROOT / 'benchmarks'}", sys.executable]
    command = [*python, str(script), "{port}", str(file), str(REPLIES_BEFORE_STALLING)]
    (tmp_path / "weights.gguf").touch()
    model = {"backend": "vllm", "id": "weights.gguf", "command": command, "mem_mb": 1500}
    models = {"m": model | {"concurrency": CONCURRENCY}}
    config = {"datasets": {"demo": DEMO}, "prompts": COT, "enforce": {"methods": []}}
    configure(tmp_path, models=models, **config)
    return file


def assert_only_open_requests_were_repeated(file):
    requests = file.read_text().splitlines()
    assert len({*requests}) > REPLIES_BEFORE_STALLING + CONCURRENCY
    assert len(requests) - len({*requests}) == CONCURRENCY


def wait_until(condition, run):
    while run.poll() is None and not condition():
        time.sleep(0.05)


def test_a_preempted_job_that_is_requeued_needs_no_retry(tmp_path, requests):
    with cluster(PreemptMode="REQUEUE") as slurm:
        run_preempted(slurm, tmp_path, "--retries", "0", after_replies=REPLIES_BEFORE_STALLING)
        assert len(slurm.submitted()) == 1 and "has been requeued" in slurm.log()
    assert_only_open_requests_were_repeated(requests)


@pytest.mark.parametrize("grace_seconds", [0, 20])
def test_a_preempted_job_that_is_cancelled_is_submitted_again(tmp_path, requests, grace_seconds):
    (tmp_path / "slurm").mkdir()
    (tmp_path / "slurm/config.yaml").write_text(OWN_PROFILE)
    with cluster(PreemptMode="CANCEL", grace_seconds=grace_seconds) as slurm:
        options = {"after_replies": REPLIES_BEFORE_STALLING, "command": [TEMPRE, "run"]}
        output = run_preempted(slurm, tmp_path, **options)
        assert len(slurm.submitted()) == 2
    cause = "cancelled" if grace_seconds else "preempted"  # SLURM does not say why it signals.
    assert f"(SLURM job 1 was {cause}, and is submitted again); see logs/" in output
    assert_only_open_requests_were_repeated(requests)


@pytest.mark.parametrize("accounting", [False, True])
def test_jobs_that_leave_the_queue_unseen_are_not_awaited(
    tmp_path, requests, accounting, monkeypatch
):
    if accounting and not HAS_ACCOUNTING:
        pytest.skip("install slurmdbd and mariadb-server")
    with cluster(accounting=accounting, MinJobAge=2) as slurm:
        # SLURM takes its time to drop a job after MinJobAge, so this hides it from its end on.
        squeue = slurm.folder / "bin/squeue"
        squeue.write_text(squeue.read_text().replace('"$@"', '"$@" --states=PD,R,CG'))
        output = run_preempted(slurm, tmp_path, after_replies=REPLIES_BEFORE_STALLING)
        assert len(slurm.submitted()) == 2
        assert "--jobs=1 " in (slurm.folder / "sacct.calls").read_text()
        monkeypatch.setenv("PATH", slurm.environment["PATH"])
        name = re.search(r"--job-name (\S+)", slurm.submitted()[0])[1]
        assert accounting_states(name, [], ["1"]) == ({"1": "PREEMPTED"} if accounting else {})
    assert "SLURM job 1 was preempted, and is submitted again" in output
    assert_only_open_requests_were_repeated(requests)


@pytest.mark.skipif(not shutil.which("vllm"), reason="put vllm on the PATH")
@pytest.mark.parametrize("mode", ["REQUEUE", "CANCEL"])
def test_smollm2_on_a_real_vllm_repeats_only_the_requests_under_way(tmp_path, mode):
    model = {"backend": "vllm", "id": "HuggingFaceTB/SmolLM2-135M-Instruct", "dtype": "float32"}
    model |= {"gpus": 0, "concurrency": CONCURRENCY}
    model["tuning"] = "--enforce-eager --middleware noting_requests.note"
    config = {"prompts": COT, "enforce": {"methods": []}}
    configure(tmp_path, datasets={"demo": DEMO}, models={"smollm2": model}, **config)
    file = tmp_path / "requests"
    with cluster({"TEMPRE_TEST_REQUESTS": str(file)}, PreemptMode=mode) as slurm:
        run_preempted(slurm, tmp_path, after_replies=REPLIES_BEFORE_STALLING)
        assert len(slurm.submitted("prompt")) == (1 if mode == "REQUEUE" else 2)
    requests = file.read_text().splitlines()
    repeated, replies = len(requests) - len({*requests}), len(stored_replies(tmp_path))
    print(f"vLLM got {len(requests)} requests for {replies} replies, and {repeated} twice.")
    assert repeated <= CONCURRENCY and len(requests) - repeated == replies


@pytest.mark.parametrize(
    ("statement", "message"),
    [("raise TempreError('a bad prompt')", "a bad prompt"), ("sys.exit(1)", "job 1 failed. ")],
)
def test_a_permanent_fault_is_submitted_once_in_each_run(tmp_path, requests, statement, message):
    requests.touch()
    fault = Fault(tmp_path, statement, times=1)
    with cluster(fault.environment) as slurm:
        with started(slurm, tmp_path) as run:
            assert message in finish(run, tmp_path, ok=False)
        assert len(slurm.submitted()) == fault.starts == 1
        with started(slurm, tmp_path) as run:
            finish(run, tmp_path)
        assert len(slurm.submitted()) == fault.starts == 2


def test_a_passing_fault_is_submitted_again(tmp_path, requests):
    requests.touch()
    fault = Fault(tmp_path, "raise TemporaryError('the server is down')", times=2)
    with cluster(fault.environment) as slurm, started(slurm, tmp_path) as run:
        finish(run, tmp_path)
        assert len(slurm.submitted()) == fault.starts == 3


def test_a_job_that_exceeds_its_memory_is_submitted_once(tmp_path, requests):
    fault = Fault(tmp_path, "held = b'x' * 2 * 10**9; time.sleep(600)", times=9)
    watching = {"JobAcctGatherType": "jobacct_gather/linux", "JobAcctGatherFrequency": 1}
    with (
        cluster(fault.environment, JobAcctGatherParams="OverMemoryKill", **watching) as slurm,
        started(slurm, tmp_path) as run,
    ):
        assert "ran out of memory, so raise its 'mem_mb'. " in finish(run, tmp_path, ok=False)
        assert len(slurm.submitted()) == 1


def test_a_job_is_submitted_again_after_its_time_limit_and_after_its_nodes_failure(
    tmp_path, requests
):
    requests.touch()
    fault = Fault(tmp_path, "time.sleep(600)", times=2)
    with cluster(fault.environment) as slurm, started(slurm, tmp_path) as run:
        wait_until(lambda: fault.starts == 1, run)
        slurm.call("scontrol", "update", "JobId=1", "EndTime=now+1")
        wait_until(lambda: fault.starts == 2, run)
        slurm.call("scontrol", "update", "JobId=2", "Requeue=0")
        slurm.call("scontrol", "update", "NodeName=node", "State=DOWN", "Reason=test")
        slurm.call("scontrol", "update", "NodeName=node", "State=RESUME")
        output = finish(run, tmp_path)
        assert len(slurm.submitted()) == 3
    assert "job 1 reached its time limit, and" in output and "job 2 lost its node, and" in output


def test_a_job_gets_a_time_limit_for_each_prompt_and_keeps_those_that_it_finished(
    tmp_path, requests
):
    requests.touch()
    config = yaml.safe_load((tmp_path / "my.yaml").read_text())
    prompts = {"a": {"strategy": "batchqa", "answers": "score"}} | COT
    configure(tmp_path, **config | {"prompts": prompts})
    replies = [f"results/demo/replies/m+{name}/1-of-1.jsonl" for name in prompts]
    stalled = tmp_path / "stalled"
    stall = f"open({str(stalled)!r}, 'a').write('.'); time.sleep(600)"
    fault = Fault(tmp_path, stall, times=9)
    with (
        cluster(fault.environment) as slurm,
        started(slurm, tmp_path, "--retries", "0", "--", *replies) as run,
    ):
        for id in (1, 2):
            wait_until(lambda id=id: stalled.exists() and stalled.stat().st_size == id, run)
            slurm.call("scontrol", "update", f"JobId={id}", "EndTime=now+1")
        output = finish(run, tmp_path, ok=False)
        assert [" -t 1440 " in line for line in slurm.submitted()] == [True, True]
    assert "job 1 reached its time limit, and" in output
    assert "job 2 reached its time limit. " in output
    assert [(tmp_path / "out dir" / file).exists() for file in replies] == [True, False]
