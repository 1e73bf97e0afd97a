"""A folder of results that was copied, cut short or run under another config."""

import os
import re
import shutil
import stat
import subprocess

import pandas as pd
import pytest
from fake_server import FakeServer, Response
from folders import (
    TEST_NOTES,
    TRAIN_NOTES,
    by_model,
    copy_results,
    small_config,
    table,
    with_other_ids,
    words_in_figures,
    write_notes,
)
from runs import TEMPRE, configure, rules, tempre

from tempre.cli import main
from tempre.report.from_results import write_report

pytestmark = pytest.mark.slow

NOTES = [*TEST_NOTES[:2], *TRAIN_NOTES[:1]]
RAW = "results/demo/predictions/m+cot/raw.parquet"


@pytest.fixture(scope="module")
def running():
    with FakeServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def server(running, finished):
    running.fault, running.requests = by_model, []
    return running


@pytest.fixture(scope="module")
def finished(tmp_path_factory, running):
    """A restricted corpus under the name of the demo, run under the usual umask."""
    folder, running.fault = tmp_path_factory.mktemp("folder"), by_model
    write_notes(folder / "notes.jsonl", NOTES)
    configure(folder, **small_config(running, enforce={"methods": "ilp", "seeds": 1}))
    umask = os.umask(0o022)
    try:
        tempre(folder, "all", "errors", "figures")
    finally:
        os.umask(umask)
    return folder


@pytest.fixture
def config(server):
    return small_config(server, enforce={"methods": "ilp", "seeds": 1})


@pytest.fixture
def copy(finished, tmp_path, config):
    return copy_results(finished, tmp_path / "copy", config)


def test_other_users_cannot_read_the_notes_but_the_group_can(finished):
    results = finished / "out dir/results"
    private = [*results.glob("journal/*/*/*.jsonl"), results / "demo/documents.jsonl"]
    private += [*results.glob("demo/replies/*/*"), *results.glob("demo/errors/**/*.js")]
    assert len(private) > 5
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o640}
    assert {stat.S_IMODE((results / name).stat().st_mode) for name in ("demo", "journal")} == {
        0o750
    }
    shared = [path for path in results.glob("report/**/*") if path.is_file()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in shared} == {0o644}


def test_figures_without_the_config_quote_no_note_and_claim_no_demo(
    copy, monkeypatch, drawn_figures
):
    subprocess.run([TEMPRE, "run", "figures"], cwd=copy / "out dir", check=True)
    report = copy / "out dir/results/report"
    assert not [*report.glob("figures/*/passage")]
    assert "real patient" not in (report / "index.html").read_text()

    written = words_in_figures(report.parent, monkeypatch)
    words = {note["id"] for note in NOTES}
    for note in NOTES:
        words |= {note["text"][each["start"] : each["end"]] for each in note["mentions"]}
    assert {"A", "B", "C", "m+cot"} <= {*written}
    assert not [word for word in words if len(word) > 5 and word in "\n".join(written)]


def test_a_copy_has_nothing_to_do_and_a_dry_run_changes_no_record(copy, config):
    other = config | {"models": {"m": config["models"]["m"] | {"id": "fb"}}}
    configure(copy, **other)
    assert {"fetch_model", "prompt_api", "report"} <= rules(tempre(copy, "--dry-run"))
    configure(copy, **config)
    assert "Nothing to be done" in tempre(copy, "all", "errors")


def test_a_copy_scores_a_new_split_and_asks_a_new_model(copy, config, server, finished):
    config["datasets"]["demo"]["split"] = "train"
    config["models"]["m"]["id"] = "fb"
    configure(copy, **config | {"enforce": {"methods": []}})
    tempre(copy)
    assert table(copy, "corpora").documents.item() == 1
    assert {request["model"] for request in server.requests} == {"fb"}
    assert table(copy, "provenance")[["model", "served_as"]].values.tolist() == [["fb", "fb"]]


def test_a_model_that_fails_on_a_grown_corpus_is_left_out(copy, config, server, capsys):
    write_notes(copy / "notes.jsonl", [*NOTES, *TEST_NOTES[2:4]])
    configure(copy, **config | {"enforce": {"methods": []}})
    server.fault = lambda number, request: Response({}, 401)
    assert "unfinished: demo/m+cot" in tempre(copy, ok=False)
    assert (copy / "out dir" / RAW).exists()
    main(["report", str(copy / "out dir/results")])
    assert "another corpus or config: demo/m+cot (" in capsys.readouterr().out
    assert table(copy, "corpora").documents.item() == 4
    assert "m+cot" not in {*table(copy).system}


def test_the_report_names_a_damaged_file_and_a_run_makes_it_again(copy, server, finished, capsys):
    results = copy / "out dir/results"
    (replies,) = results.glob("demo/replies/m+cot/*.jsonl")
    replies.write_text("".join(replies.read_text().splitlines(keepends=True)[:9]))
    (results / "demo/predictions/distance/ilp.parquet").write_bytes(b"")
    assert write_report(results, threads=1) == {
        "demo/distance": "results/demo/predictions/distance/ilp.parquet"
    }
    tempre(copy)
    assert (replies.read_bytes(), server.requests) == (
        (finished / replies.relative_to(copy)).read_bytes(),
        [],
    )
    assert table(copy).equals(table(finished))


def test_new_ids_a_new_path_and_a_new_port_cost_no_request(copy, config, server, finished):
    config["models"]["m"]["server"] = "lab"
    config["datasets"]["demo"]["path"] = "export 2/all.jsonl"
    write_notes(copy / "export 2/all.jsonl", NOTES)
    configure(copy, **config)
    assert "read_corpus" not in rules(tempre(copy, "--", RAW))

    write_notes(copy / "export 2/all.jsonl", map(with_other_ids, NOTES))
    config["models"]["m"]["base_url"] = "http://127.0.0.1:1/v1"
    configure(copy, **config | {"enforce": {"methods": []}})
    tempre(copy)
    assert server.requests == []
    before, after = (table(each).query("variant == 'raw'").f1 for each in (finished, copy))
    assert before.tolist() == after.tolist()


def test_a_server_that_changes_its_model_stops_the_run_with_both_names(copy, server):
    write_notes(copy / "notes.jsonl", [*NOTES, TEST_NOTES[2]])
    server.fault = lambda number, request: by_model(number, request | {"model": "weights-2027"})
    assert "changed its model from 'fa' to 'weights-2027'" in tempre(copy, "--", RAW, ok=False)


def test_a_folder_of_exports_gives_the_same_scores_and_corrected_p_values(copy, config, tmp_path):
    (copy / "mine.csv").write_text("document,source,target,relation\ntest-01,cbc,sprain,after\n")
    dataset = config["datasets"]["demo"]
    enforce = {"methods": "unique", "weights": "debiased"}
    with_file = {"demo": dataset | {"predictions": {"mine": "mine.csv"}}}
    configure(copy, **config | {"datasets": with_file, "enforce": enforce})
    tempre(copy, "all", "exports")

    exports = str(copy / "out dir/results/demo/exports")
    write_notes(tmp_path / "notes.jsonl", NOTES)
    reviewers = {"demo": dataset | {"predictions": exports}}
    configure(tmp_path, datasets=reviewers, enforce=enforce)
    assert "Traceback" not in tempre(tmp_path)
    unmatched = table(tmp_path, "imports").set_index("system").unmatched
    assert unmatched.pop("mine") == "document of the dataset without a prediction: 1"
    assert set(unmatched) == {"nothing"}
    for name in ("comparisons", "scores", "consistency", "enforcement", "answers"):
        pd.testing.assert_frame_equal(table(tmp_path, name), table(copy, name), obj=name)
    assert {"mine", "m+cot"} < {*table(tmp_path).system}
    assert "unique-debiased" in {*table(tmp_path).variant}
    page = " ".join((tmp_path / "out dir/results/report/index.html").read_text().split())
    assert "a conversation (chain of thought)" in page and "that its export gives" in page

    write_notes(tmp_path / "notes.jsonl", map(with_other_ids, NOTES))
    tempre(tmp_path)
    assert set(table(tmp_path, "imports").query("system != 'mine'").unmatched) == {"nothing"}
    theirs, ours = (table(each).query("variant == 'raw'") for each in (tmp_path, copy))
    assert len(ours) > 2
    pd.testing.assert_frame_equal(theirs, ours)

    configure(copy, datasets=reviewers, enforce=enforce)
    assert "export" not in rules(tempre(copy, "exports", "--dry-run"))


def test_a_full_disk_is_told_in_one_line(copy):
    shutil.rmtree(copy / "out dir/results/report")
    (copy / "out dir/results/report").mkdir()
    (copy / "out dir/results/report/kinds.csv").symlink_to("/dev/full")
    done = subprocess.run([TEMPRE, "report", "out dir/results"], cwd=copy, capture_output=True)
    assert re.fullmatch("tempre: error: the disk is full[^\n]*\n", done.stderr.decode())
    output = tempre(copy, "figures", ok=False, TEMPRE_PROGRESS="1")
    assert output.count("the disk is full") == 1 and "Traceback" not in output


def test_a_folder_without_results_is_named(tmp_path):
    with pytest.raises(SystemExit, match=r"there is no .*config\.json.*`tempre run` first"):
        main(["report", str(tmp_path)])
