"""The logger plugin, given the events that Snakemake's logger interface defines."""

import logging
from collections import Counter

import pytest
from snakemake.settings.types import OutputSettings
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry


@pytest.fixture
def shown(capsys):
    def show(*events):
        handler = LoggerPluginRegistry().get_plugin("tempre").log_handler(OutputSettings(), None)
        for facts in events:
            handler.emit(logging.makeLogRecord({"levelno": logging.INFO} | facts))
        handler.close()
        return capsys.readouterr().err.splitlines()

    return show


def begun(total, **jobs):
    return [
        {"event": LogEvent.WORKFLOW_STARTED},
        {"event": LogEvent.RUN_INFO, "stats": {"total": total}},
        {"tempre_jobs": Counter(jobs), "msg": "any words"},
    ]


def started(id, rule, log, **wildcards):
    facts = {"jobid": id, "rule_name": rule, "log": [str(log)]}
    return {"event": LogEvent.JOB_INFO, "wildcards": {"dataset": "d"} | wildcards, **facts}


def failed(id):
    return {"event": LogEvent.JOB_ERROR, "jobid": id, "rule_msg": None, "log": ["own.log"]}


def test_a_line_counts_a_models_jobs_and_tells_the_news_of_a_running_one(tmp_path, shown):
    log, names = tmp_path / "job.log", {"model": "small", "prompt": "cot"}
    events = [
        *begun(9, small=3, encoder=1),
        started(1, "prompt", log, **names),
        {"event": LogEvent.JOB_FINISHED, "job_id": 1},
        started(2, "prompt_api", log, **names),
        started(3, "train_cpu", log, system="encoder"),
        failed(3),
        failed(3),
    ]
    assert shown(*events) == [
        "tempre: the job 'train_cpu d encoder' failed; see own.log",
        "encoder  0 of 1 jobs done, 1 failed",
        "small    1 of 3 jobs done; cot on d: starting",
        "In all, 1 of 9 jobs done, 1 failed",
    ]
    log.write_text(
        "2026-01-02 03:04:05,678 Loaded\n2026-01-02 03:04:06,000 8 of 96 pairs\n  more\n"
    )
    assert shown(*events)[2] == "small    1 of 3 jobs done; cot on d: 8 of 96 pairs"


def test_the_job_of_a_whole_shard_names_its_prompt_and_dataset_in_its_log(tmp_path, shown):
    (log := tmp_path / "job.log").write_text("2026-01-02 03:04:05,678 cot on d: 8 of 96 pairs\n")
    job = started(1, "prompt", log) | {"wildcards": {"model": "small", "shard": "1"}}
    assert shown(*begun(2, small=2), job)[0] == "small  0 of 2 jobs done; cot on d: 8 of 96 pairs"


def test_a_failed_group_names_the_clusters_log(shown):
    group = {
        "event": LogEvent.GROUP_ERROR,
        "aux_logs": ["slurm.log"],
        "job_error_info": [failed(7)],
    }
    lines = shown(*begun(1), started(7, "enforce", "own.log"), group, failed(7))
    assert lines[0] == "tempre: the job 'enforce d' failed; see own.log and slurm.log"


def test_what_snakemake_says_without_starting_a_run_is_shown(shown):
    assert shown({"msg": "all"}, {"msg": "figures"}) == ["all", "figures"]
    warning = {"msg": "look out", "levelno": logging.WARNING}
    assert shown({"msg": "routine"}, *begun(0), warning) == ["look out"]
