"""The workflow on a real SLURM. It takes minutes, so it runs only from `.ci/slurm`."""

import os
import re
import socket
import subprocess
import sys
import time

import pandas as pd
import pytest
from checkpoints import describe
from cluster import GPU_MODEL, cluster
from cluster_runs import QUICK, finish, started
from runs import COT, DEMO, TEMPRE, WHERE, configure, tables, tempre
from tiny import save_tiny

from tempre.cli import main
from tempre.util import bundle

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("TEMPRE_SLURM" not in os.environ, reason="run .ci/slurm"),
]


def run_with_cancellation(slurm, command, cwd, out):
    """Cancel the running prompting jobs once a second note has replies, and count them."""
    with (out.parent / "output").open("w") as output:
        run = subprocess.Popen(
            [*command, *QUICK], cwd=cwd, env=slurm.environment, stdout=output, stderr=output
        )
        try:
            while run.poll() is None and len(list(out.glob("results/journal/*/*/*.jsonl"))) < 2:
                time.sleep(0.01)
            prompting = {id for id, rule in slurm.jobs("running").items() if "rule_prompt" in rule}
            slurm.call("scancel", *prompting)
            assert run.wait() == 0, (out.parent / "output").read_text()
        finally:
            run.kill()
    assert slurm.jobs("cancelled").keys() == prompting
    logs = "".join(path.read_text() for path in out.glob("logs/models/*/*.log"))
    assert re.search(r"Done: [1-9]\d* pairs asked, [1-9]\d* from the journal", logs)
    return len(prompting)


def write_profile_with_partitions(folder):
    main(["init", str(folder)])
    profile = folder / "slurm/config.yaml"
    examples = r"^# (?=default-res|set-res|  (?!slurm_account))"
    profile.write_text(re.sub(examples, "", profile.read_text(), flags=re.MULTILINE))


def test_a_cancelled_shard_resumes_and_each_job_asks_for_what_it_needs(
    tmp_path, tokenizer, standins
):
    there, here = tmp_path / "on the cluster", tmp_path / "local"
    save_tiny(there / "weights", tokenizer)
    (there / "notes.jsonl").write_bytes(bundle.DEMO_CORPUS.read_bytes())
    model = {"id": "weights", "token_budget": 500, "gpus": 2, "threads": 2, "mem_mb": 3000}
    config = {
        "datasets": {"demo": DEMO | {"path": "notes.jsonl", "max_documents": 6}},
        "models": {"tiny": model | {"runtime": "1.5h", "shards": 2, "gpu_model": GPU_MODEL}},
        "prompts": COT,
        "enforce": {"methods": ["unique", "ilp"], "seeds": 1},
        "supervised": {
            "pointer": {"id": str(standins / "bert"), "kind": "pointer", "epochs": [1, 2]}
            | {"threads": 1, "mem_mb": 2500, "runtime": "2h"}
        },
    }
    configure(there, **config)
    write_profile_with_partitions(there)

    with cluster() as slurm:
        command = [TEMPRE, "run", *WHERE, "--profile", "slurm"]
        run_with_cancellation(slurm, command, there, there / "out dir")
        submitted = slurm.submitted()

    prompting = [line for line in submitted if "rule_prompt_" in line]
    training = [line for line in submitted if re.search("rule_(tune|train|predict)_", line)]
    cutting = [line for line in submitted if re.search("rule_(examples|oracle)_", line)]
    others = [line for line in submitted if line not in prompting + training + cutting]
    assert list(map(len, [prompting, training, cutting])) == [2 + 1, 3, 2]
    # The fixed baselines are enforced together, and each other system alone.
    assert len(others) == 3
    for line in training:
        assert " -p gpu -t 120 --mem 2500 --nodes=1 " in line and " --gpus=1 " in line
    assert all(" -p cpu " in line and "--gpus" not in line for line in cutting)
    for line in prompting:
        assert " -p gpu -t 90 --mem 3000 --nodes=1 --requeue --cpus-per-task=2 " in line
        assert f" --gpus={GPU_MODEL}:2 " in line
    for line in others:
        assert re.search(
            " -p cpu -t (130|390) --mem 2000 --requeue --ntasks=1 --cpus-per-task=1 ", line
        )
        assert "--gpus" not in line

    tempre(there, "--directory", here / "out dir")
    assert tables(there) == tables(here) != {}


def test_a_check_is_a_job_like_the_models_prompting(tmp_path, tokenizer):
    save_tiny(tmp_path / "weights", tokenizer)
    model = {"id": "weights", "stop_early": False}
    models = {"on-gpu": model | {"gpu_model": GPU_MODEL}, "on-cpu": model | {"gpus": 0}}
    configure(tmp_path, datasets={"demo": DEMO}, models=models, prompts=COT)
    write_profile_with_partitions(tmp_path)
    with cluster({"TEMPRE_TEST_INSISTS_ON_GPUS": "1"}) as slurm:
        command = [TEMPRE, "check", *WHERE, "--profile", "slurm", *QUICK]
        done = subprocess.run(
            command, cwd=tmp_path, env=slurm.environment, capture_output=True, text=True
        )
        on_cpu, on_gpu = sorted(slurm.submitted(), key=lambda line: "--gpus" in line)
    assert " -p gpu -t 90 " in on_gpu and f" --gpus={GPU_MODEL}:1 " in on_gpu
    assert " -p cpu -t 90 " in on_cpu
    # The declared GPUs do not exist, which is just what a check is there to find.
    assert re.search("(?s)on-cpu: passed.*on-gpu: FAILED.*job was given a GPU", done.stdout)
    assert done.returncode == 1


def test_a_real_model_on_e3c_while_no_job_can_reach_the_hub(tmp_path, e3c):
    dataset = {"format": "e3c", "path": str(e3c), "split": "test", "max_documents": 2}
    model = {"id": "HuggingFaceTB/SmolLM2-135M-Instruct", "dtype": "float32"}
    prompts = {"batchqa": {"strategy": "batchqa", "answers": "score"}}
    config = {"prompts": prompts, "enforce": {"methods": []}}
    configure(tmp_path, datasets={"e3c": dataset}, models={"smollm2": model}, **config)
    with socket.create_server(("127.0.0.1", 0)) as mute_hub:
        address = f"http://127.0.0.1:{mute_hub.getsockname()[1]}"
        with cluster({"HF_ENDPOINT": address}) as slurm:
            command = [TEMPRE, "run", *WHERE, "--profile", "slurm", *QUICK]
            subprocess.run(command, cwd=tmp_path, env=slurm.environment, check=True)
            assert any("rule_prompt_" in line for line in slurm.submitted())
        mute_hub.setblocking(False)
        with pytest.raises(BlockingIOError):
            mute_hub.accept()
    report = tmp_path / "out dir/results/report"
    (answers,) = pd.read_csv(report / "answers.csv").to_dict("records")
    assert answers["yes"] + answers["no"] == 5 * answers["replies"] > 0
    assert "smollm2+batchqa" in (report / "index.html").read_text()


def test_a_real_model_and_a_trained_system_on_maccrobat_from_the_checkout(tmp_path, maccrobat):
    dataset = {"format": "maccrobat", "path": str(maccrobat), "split": "test", "max_documents": 2}
    classifier = {"id": "sentence-transformers/all-MiniLM-L6-v2", "kind": "relation", "epochs": 1}
    configure(
        tmp_path,
        datasets={"maccrobat": dataset | {"max_train_documents": 4}},
        models={"smollm2": {"id": "HuggingFaceTB/SmolLM2-135M-Instruct", "dtype": "float32"}},
        prompts={"compact": {"strategy": "compact"}},
        supervised={"minilm": classifier},
        enforce={"methods": "ilp", "seeds": 1, "time_limit": 5},
    )
    where = ["--configfile", tmp_path / "my.yaml", "--directory", tmp_path / "out dir"]
    command = [sys.executable, "-m", "snakemake", *where, "--profile", "slurm", *QUICK]
    with cluster() as slurm:
        options = {"cwd": bundle.ROOT, "env": slurm.environment, "check": True}
        subprocess.run(command, **options)
        submitted = slurm.submitted()
        subprocess.run(command, **options)
        assert slurm.submitted() == submitted
    on_gpus = [re.search(r"rule_([a-z]+)", line)[1] for line in submitted if "--gpus=1" in line]
    assert sorted(on_gpus) == ["classify", "prompt", "train"]
    scores = pd.read_csv(tmp_path / "out dir/results/report/scores.csv").query("not floor")
    assert {*scores.system} == {"smollm2+compact", "minilm"} and (scores.f1 > 0).all()


def test_the_demo_from_the_checkout(tmp_path):
    there, here = tmp_path / "cluster", tmp_path / "local"
    there.mkdir()
    snakemake = [sys.executable, "-m", "snakemake", "--directory"]
    with cluster() as slurm:
        command = [*snakemake, there / "out dir", "--profile", "slurm"]
        cancelled = run_with_cancellation(slurm, command, bundle.ROOT, there / "out dir")
        asks_for_a_gpu = ["--gpus=1" in line for line in slurm.submitted()]
    assert asks_for_a_gpu.count(True) == 1 + cancelled + 2
    # Two jobs cut chunks. One enforces each prompt, whatever its weights, and two the baselines.
    assert asks_for_a_gpu.count(False) == 2 + 3 + 2
    subprocess.run([*snakemake, here / "out dir", "--cores", "2"], cwd=bundle.ROOT, check=True)
    assert tables(there) == tables(here) != {}


def test_a_jobs_size_is_derived_and_weights_that_cannot_fit_are_never_submitted(tmp_path):
    describe(tmp_path / "large")
    small = {"id": "HuggingFaceTB/SmolLM2-135M-Instruct", "command": "false {port}"}
    large = {"id": "large", "gpu_model": GPU_MODEL}
    with cluster() as slurm:
        for model, submitted in ((large, 0), (small, 1)):
            models = {"m": model | {"backend": "vllm"}}
            configure(tmp_path, datasets={"demo": DEMO}, models=models, prompts=COT)
            with started(slurm, tmp_path, "--", "results/demo/replies/m+cot/1-of-1.jsonl") as run:
                output = finish(run, tmp_path, ok=False)
            assert ("can hold at most 80" in output) == (model is large)
            assert len(slurm.submitted()) == submitted
        assert " --mem 11000 --nodes=1 --requeue --cpus-per-task=6 " in slurm.submitted()[0]
    assert "server did not start" in (tmp_path / "out dir/logs/models/m/1-of-1.log").read_text()
