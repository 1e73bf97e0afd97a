"""One job scores all results, and scores again only what has changed."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from joblib.externals.loky import get_reusable_executor
from runs import DEMO
from snakemake.checkpoints import Checkpoints
from snakemake.modules import WorkflowModifier
from snakemake.pathvars import Pathvars

from tempre.config import Config
from tempre.core.tables import prediction_table, read_table, write_table
from tempre.evaluation import Scorer
from tempre.evaluation.fixed_baselines import predict_baseline
from tempre.pairs.gold_pairs import gold_pairs
from tempre.pairs.pair_tables import asked_table, gold_table
from tempre.pipeline import scoring_job
from tempre.pipeline.report_params import ReportParams
from tempre.pipeline.result_files import Result
from tempre.pipeline.targets import from_command_line
from tempre.pipeline.wiring import Run
from tempre.util.files import read_json
from tempre.util.validation import validate

RESULTS = [Result("d", name, "raw", "gold") for name in ("majority", "word-order")]


def store(result, baseline):
    gold, asked = read_table(result.gold), read_table(result.asked)
    write_table(prediction_table(predict_baseline(baseline, gold, asked)), result.predictions)


@pytest.fixture
def folder(tmp_path, monkeypatch, demo):
    monkeypatch.chdir(tmp_path)
    for each in RESULTS:
        for path in (each.gold, each.predictions, each.scores):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_table(gold_table(demo), RESULTS[0].gold)
    asked = {note.id: dict.fromkeys(gold_pairs(note), ("gold",)) for note in demo}
    write_table(asked_table(asked, "intervals"), RESULTS[0].asked)
    for each in RESULTS:
        store(each, each.system)
    return tmp_path


def test_stored_scores_serve_only_the_same_tables_and_code(folder, monkeypatch):
    calls, evaluate = [], Scorer.evaluate
    monkeypatch.setattr(Scorer, "evaluate", lambda *given: calls.append(1) or evaluate(*given))

    def score(code):
        calls.clear()
        scoring_job.score_results(RESULTS, folder / "known", code, threads=1)
        return len(calls), [read_json(each.scores)["scores"]["f1"] for each in RESULTS]

    count, (majority, word_order) = score("a")
    assert count == 2 and majority != word_order
    assert score("a") == (0, [majority, word_order])
    store(RESULTS[0], "all-yes")
    assert score("a") == (1, [pytest.approx(0.5), word_order])
    assert score("b")[0] == 2


def test_several_processes_give_the_same_scores(folder, monkeypatch):
    monkeypatch.setattr(scoring_job, "BYTES_FOR_A_PROCESS", 1)
    get_reusable_executor().shutdown()  # An earlier test's workers would be in another folder.
    found = []
    for threads in (1, 2):
        scoring_job.score_results(RESULTS, folder / str(threads), "code", threads)
        found.append([read_json(each.scores) for each in RESULTS])
    assert found[0] == found[1]


def test_a_fault_names_its_system(folder):
    write_table(read_table(RESULTS[1].predictions).drop(columns="source"), RESULTS[1].predictions)
    with pytest.raises(Exception, match=r"while scoring .*word-order"):
        scoring_job.score_results(RESULTS, folder / "known", "code", threads=1)


@pytest.mark.parametrize(
    ("targets", "scored"),
    [
        (["results/d/scores/a+p/raw.json"], {"d/a+p"}),
        (["results/d/scores/a+p/raw.json", "results/d/answers/a+p.json"], {"d/a+p"}),
        (["results/e/scores/b+p/timeline-debiased.json"], {"e/b+p"}),
        (["results/d/analysis.json"], {"d/a+p", "d/b+p"}),
        (["results/d/scores/a+p/raw.json", "all"], {"d/a+p", "d/b+p", "e/a+p", "e/b+p"}),
        (
            ["results/d/analysis.json", "results/report/scores.csv"],
            {"d/a+p", "d/b+p", "e/a+p", "e/b+p"},
        ),
    ],
)
def test_only_the_models_that_the_targets_need_are_scored(targets, scored):
    config = {
        "datasets": dict.fromkeys("de", DEMO),
        "models": {name: {"id": "some/model"} for name in "ab"},
        "prompts": {"p": {"strategy": "cot"}},
    }
    found = ReportParams(validate(Config, config, "config"), [], targets).scoring.results
    assert {f"{dataset}/{system}" for dataset, system, *_ in found if "+" in system} == scored


def test_a_cluster_job_makes_the_files_of_the_variant_that_the_run_named(tmp_path, monkeypatch):
    """Its own command line lacks the run's targets."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def wired(is_main_process, *arguments):
        monkeypatch.setattr(sys, "argv", ["snakemake", *arguments])
        workflow = SimpleNamespace(
            is_main_process=is_main_process, remote_exec=False, rundir=tmp_path, configfiles=[]
        )
        workflow.current_basedir, workflow.default_target, workflow.globals = tmp_path, None, {}
        workflow.modifier = WorkflowModifier(
            workflow, globals={"checkpoints": Checkpoints()}, pathvars=Pathvars.with_defaults()
        )
        run = Run(
            workflow, {"datasets": {"d": DEMO}, "enforce": {"methods": "ilp"}}, from_command_line()
        )
        return run.enforcing.variants({}), run.reporting.scoring.scores

    scores = "results/d/scores/majority/timeline.json"
    first = wired(True, f"./{scores}")
    assert first == (["ilp", "timeline"], [scores, "results/d/scores/majority/raw.json"])
    assert wired(False) == first
