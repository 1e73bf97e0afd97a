"""The jobs that the bundled configs plan. None of them is run."""

import re
import shutil
import subprocess
import sys
from itertools import product

from libraries import MODELS_AND_SOLVERS, TABLES_AND_FIGURES
from runs import configure, rules, tempre

from tempre.config.files import from_arguments
from tempre.util import bundle

DLIGACH = bundle.ROOT / "config/dligach2022.yaml"


def test_plain_snakemake_plans_the_demo_without_any_heavy_library(tmp_path):
    """Snakemake loads some of them for itself, so they are taken away once it has."""
    program = f"""
import sys, snakemake.cli, snakemake.scheduling.job_scheduler, snakemake_executor_plugin_slurm
sys.modules.update(dict.fromkeys({MODELS_AND_SOLVERS | TABLES_AND_FIGURES}))
snakemake.cli.main()
"""
    command = [sys.executable, "-c", program, "--dry-run", "--directory", tmp_path]
    done = subprocess.run(command, cwd=bundle.ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert {"prompt", "train", "report"} <= rules(done.stdout + done.stderr)
    assert int(re.findall(r"(?m)^total +(\d+)", done.stdout + done.stderr)[-1]) <= 40


def test_only_models_with_weights_ask_for_gpus_and_a_dry_run_loads_no_client(tmp_path):
    config = bundle.ROOT / "config/kougia2024.yaml"
    options = ["-n", "--directory", tmp_path, "--configfile", config]
    command = [sys.executable, "-X", "importtime", "-m", "snakemake", *options]
    done = subprocess.run(command, cwd=bundle.ROOT, capture_output=True, text=True, check=True)
    jobs = re.findall(r"wildcards: model=([\w.-]+), shard=1,.*\n.*?(gpu=\d|$)", done.stdout, re.M)
    gpus = {"gemma-7b": 1, "mixtral-8x7b": 2, "llama-2-70b": 2, "pmc-llama-13b": 1}
    assert sorted(jobs) == sorted((name, f"gpu={count}") for name, count in gpus.items())
    assert set(re.findall(r"model=([\w.-]+), prompt=(\w+), shard=1,", done.stdout)) == {
        *product([*gpus, "gpt-3.5"], ["batchqa", "cot"])
    } - {("pmc-llama-13b", "batchqa")}
    assert done.stdout.count("gpu=") == 2 + 4 + 4 + 2
    assert not re.search(r"\| +(torch|openai)$", done.stderr, re.MULTILINE)


def test_a_file_given_as_config_values(tmp_path):
    configure(tmp_path, models={})
    assert "write --configfile my.yaml" in tempre(tmp_path, "--config", "my.yaml", ok=False)


def test_dligachs_config_plans_its_15_rows_on_gpus(tmp_path):
    shutil.copy(DLIGACH, tmp_path / "my.yaml")
    systems = from_arguments([DLIGACH], []).supervised.values()
    assert [system.paper_row for system in systems] == list(range(1, 16))
    output = tempre(tmp_path, "-n")
    assert "prompt" not in rules(output)
    assert output.count("rule tune:") == 3 * 4 + 12 * 6
    assert output.count("gpu=1") == output.count("rule tune:") + 2 * 15 * 3
