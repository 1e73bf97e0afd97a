"""Only the results that have changed are scored again."""

import shutil
from pathlib import Path

import pytest

from tempre.core.tables import prediction_table, read_table, write_table
from tempre.evaluation import Scorer
from tempre.evaluation.baselines import predict_baseline
from tempre.pairs.gold import gold_pairs
from tempre.pairs.tables import asked_table, gold_table
from tempre.pipeline import paths
from tempre.report import scoring
from tempre.report.contents import Result

RESULTS = [Result("d", name, "raw", "gold") for name in ("majority", "word-order")]


def store(result, baseline):
    gold, asked = read_table(result.tables["gold"]), read_table(result.tables["asked"])
    write_table(prediction_table(predict_baseline(baseline, gold, asked)), result.predictions)


@pytest.fixture
def folder(tmp_path, monkeypatch, demo):
    monkeypatch.chdir(tmp_path)
    for each in RESULTS:
        for path in each.tables.values():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_table(gold_table(demo), RESULTS[0].tables["gold"])
    asked = {note.id: dict.fromkeys(gold_pairs(note), ("gold",)) for note in demo}
    write_table(asked_table(asked, "intervals"), RESULTS[0].tables["asked"])
    for each in RESULTS:
        store(each, each.system)
    return tmp_path / "results"


def test_stored_scores_serve_only_the_same_tables_and_code(folder, monkeypatch):
    calls, evaluate = [], Scorer.evaluate
    monkeypatch.setattr(Scorer, "evaluate", lambda *given: calls.append(1) or evaluate(*given))

    def score(code):
        calls.clear()
        monkeypatch.setattr(scoring, "digest_code", lambda module: code)
        scores = scoring.score_results(folder, RESULTS, threads=1)
        return len(calls), [each["scores"]["f1"] for each in scores]

    count, (majority, word_order) = score("a")
    assert count == 2 and majority != word_order
    assert score("a") == (0, [majority, word_order])
    store(RESULTS[0], "all-yes")
    assert score("a") == (1, [pytest.approx(0.5), word_order])
    assert score("b")[0] == 2
    Path(RESULTS[1].path(paths.SCORES)).write_text('{"key": ')
    assert score("b") == (1, [pytest.approx(0.5), word_order])


def test_several_processes_give_the_same_scores(folder, monkeypatch):
    monkeypatch.setattr(scoring, "BYTES_FOR_A_PROCESS", 1)
    found = []
    for threads in (1, 2):
        found.append(scoring.score_results(folder, RESULTS, threads))
        shutil.rmtree(folder / "d/scores")
    assert found[0] == found[1]


def test_a_fault_names_its_system(folder):
    write_table(read_table(RESULTS[1].predictions).drop(columns="source"), RESULTS[1].predictions)
    with pytest.raises(Exception, match=r"while scoring .*word-order"):
        scoring.score_results(folder, RESULTS, threads=1)
