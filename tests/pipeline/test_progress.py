"""The line for each model, as the terminal shows it."""

import logging
from types import SimpleNamespace

from snakemake_interface_logger_plugins.common import LogEvent

from tempre.pipeline.console import Console
from tempre.pipeline.run_progress import Task, model_lines


def test_a_line_counts_a_models_jobs_and_tells_the_news_of_a_running_one(tmp_path):
    log = tmp_path / "job.log"
    names = {"dataset": "d", "model": "small", "prompt": "cot"}
    tasks = [
        Task("prompt", names, None, "done"),
        Task("prompt_api", names, log, "running"),
        Task("parse", names, None),
        Task("train_cpu", {"dataset": "d", "system": "encoder"}, None, "failed"),
    ]
    assert model_lines(tasks) == [
        "encoder  0 of 1 jobs done, 1 failed",
        "small    1 of 2 jobs done; cot on d: starting",
    ]
    log.write_text(
        "2026-01-02 03:04:05,678 Loaded\n2026-01-02 03:04:06,000 8 of 96 pairs\n  more\n"
    )
    assert model_lines(tasks)[1] == "small    1 of 2 jobs done; cot on d: 8 of 96 pairs"


def test_a_failed_group_names_the_clusters_log(capsys):
    output = SimpleNamespace(dryrun=False, verbose=False, quiet=False)
    manager = SimpleNamespace(logger=logging.Logger("snakemake"))
    workflow = SimpleNamespace(output_settings=output, is_main_process=True, logger_manager=manager)
    console = Console(workflow, print)
    console._tasks = {7: Task("enforce", {"dataset": "d"}, None)}
    job = {"event": LogEvent.JOB_ERROR, "jobid": 7, "rule_msg": None, "log": ["own.log"]}
    group = {"event": LogEvent.GROUP_ERROR, "aux_logs": ["slurm.log"], "job_error_info": [job]}
    assert not any(console.filter(logging.makeLogRecord(facts)) for facts in (group, job))
    assert "the job 'enforce d' failed; see own.log and slurm.log" in capsys.readouterr().err
