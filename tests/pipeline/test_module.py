"""Another Snakemake workflow imports this one, as the manual shows."""

import re
import subprocess
import sys

import pytest
import yaml
from cluster_runs import QUICK
from runs import COT, DEMO
from tiny import save_tiny

from tempre.util import bundle

(SNAKEFILE,) = re.findall(
    r"(?s)```python\n(# Snakefile\n.*?)```", (bundle.ROOT / "docs/module.md").read_text()
)
BASELINES = {"datasets": {"demo": DEMO | {"max_documents": 1}}, "enforce": {"methods": []}}


def snakemake(folder, config, *arguments, snakefile=SNAKEFILE, ok=True):
    (folder / "Snakefile").write_text(snakefile)
    (folder / "config.yaml").write_text(yaml.safe_dump({"runtime": "1:00:00", "tempre": config}))
    command = [sys.executable, "-m", "snakemake", "--cores", "2", *arguments]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert (done.returncode == 0) == ok, done.stdout.decode()
    return done.stdout.decode()


@pytest.mark.slow
def test_its_own_rule_gets_the_scores(tmp_path):
    output = snakemake(tmp_path, BASELINES)
    assert (tmp_path / "best.txt").read_text().strip() in ("majority", "distance", "all-yes")
    assert "rule tempre_report:" in output
    assert "Nothing to be done" in snakemake(tmp_path, BASELINES)


@pytest.mark.slow
def test_a_faulty_dataset_stops_the_run_before_any_job(tmp_path):
    dataset = DEMO | {"train_split": "training"}
    config = {"datasets": {"demo": dataset}, "supervised": {"t": {"id": "x", "kind": "tagger"}}}
    output = snakemake(tmp_path, config, ok=False)
    assert "no documents in the split 'training'" in output and "rule tempre_" not in output


@pytest.mark.slow
def test_renamed_rules_submit_only_the_models_jobs(tmp_path, sbatch, server, tokenizer, standins):
    config = BASELINES | {"prompts": COT}
    config["supervised"] = {"t": {"id": str(standins / "bert"), "kind": "tagger"}}
    config["models"] = {
        "own": {"id": str(save_tiny(tmp_path / "tiny", tokenizer))},
        "api": {"backend": "openai", "id": "m", "base_url": server.url},
    }
    targets = [f"results/demo/replies/{name}+cot/1-of-1.jsonl" for name in config["models"]]
    targets.append("results/demo/supervised/t/seed-0/model")
    changed = "use rule train from benchmark as tempre_train with:\n    threads: 1\n"
    arguments = ["--executor", "slurm", "--jobs", "2", "--keep-going", *QUICK, "--", *targets]
    snakemake(tmp_path, config, *arguments, snakefile=SNAKEFILE + changed, ok=False)
    submitted = re.findall(r"/rule_tempre_(\w+)/", sbatch.read_text())
    assert sorted(submitted) == ["prompt", "train"]
    assert (tmp_path / targets[1]).exists()


def test_renamed_rules_keep_their_resources(tmp_path):
    config = BASELINES | {"supervised": {"t": {"id": "x", "kind": "tagger"}}}
    changed = "use rule train from benchmark as tempre_train with:\n    threads: 1\n"
    cluster = ["--executor", "slurm", "--jobs", "2", "--dry-run"]
    partition = ["--set-resources", "tempre_predict:slurm_partition=large"]
    output = snakemake(tmp_path, config, *cluster, *partition, snakefile=SNAKEFILE + changed)
    assert (
        "slurm_partition=large" in re.search(r"(?s)rule tempre_tag:.*?resources:[^\n]*", output)[0]
    )


@pytest.mark.parametrize("line", ['prefix: "a"', 'replace_prefix: {"results/": "a/"}'])
def test_a_prefix_is_refused(tmp_path, line):
    snakefile = SNAKEFILE.replace("module benchmark:\n", f"module benchmark:\n    {line}\n")
    assert "takes no 'prefix'" in snakemake(tmp_path, BASELINES, snakefile=snakefile, ok=False)
