"""The whole workflow, through the installed command, with tiny real models."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile

import pandas as pd
import pytest
import yaml
from brute import check_intervals
from fake_server import Response
from runs import COT, DEMO, RUN, TEMPRE, configure, rules, tables, tempre, with_tempre_from
from snakemake.utils import available_cpu_count
from tiny import save_tiny

from tempre.config import BASELINES
from tempre.util import bundle

pytestmark = pytest.mark.slow

ENFORCE = {"methods": ["ilp"], "seeds": 2}


@pytest.fixture(scope="module")
def config(tmp_path_factory, tokenizer):
    weights = save_tiny(tmp_path_factory.mktemp("weights"), tokenizer)
    model = {"id": str(weights), "token_budget": 1200, "threads": 1}
    return {
        "datasets": {"demo": DEMO},
        "models": {"tiny": model},
        "prompts": COT,
        "enforce": ENFORCE,
    }


@pytest.fixture(scope="module")
def finished(tmp_path_factory, config):
    folder = tmp_path_factory.mktemp("run")
    configure(folder, **config)
    (folder / "output").write_text(tempre(folder, TEMPRE_PROGRESS="1"))
    return folder


@pytest.fixture
def rerun(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a checkout in which a user keeps notes, and unpacked as pip would."""
    folder = tmp_path_factory.mktemp("wheel")
    skipped = shutil.ignore_patterns(".*", "results", "logs", "e3c")
    checkout = shutil.copytree(bundle.ROOT, folder / "checkout", ignore=skipped)
    (checkout / "resources" / "private.jsonl").touch()
    subprocess.run([sys.executable, "-m", "build", "-o", folder, checkout], check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


def test_the_public_tables(finished):
    results = finished / "out dir" / "results"
    scores = pd.read_csv(results / "report/scores.csv")
    assert ",".join(scores).startswith(
        "dataset,pairs,system,variant,precision,recall,f1,macro_f1,strict_f1,f1_min,f1_max"
    )
    assert list(scores.system + " " + scores.variant) == [
        *(f"{baseline} {variant}" for baseline in BASELINES for variant in ("raw", "ilp")),
        *("tiny+cot raw", "tiny+cot fallback", "tiny+cot ilp"),
    ]
    consistency = pd.read_csv(results / "report/consistency.csv", index_col=["system", "variant"])
    all_yes = consistency.loc["all-yes", "raw"]
    assert (all_yes.several, all_yes.triangles, all_yes.transitivity) == (48, 12, 0)
    predictions = pd.read_parquet(results / "demo/predictions/tiny+cot/raw.parquet")
    assert len(predictions) == 48
    assert predictions.relations.map(lambda r: "after" in r).equals(predictions.p_after >= 0.5)
    page = (results / "report/index.html").read_text()
    assert f"<b>{scores.f1[8]:.3f}</b>" in page
    assert page.count("data:image/png") == page.count("<figcaption>") == 12


def test_every_method_and_weight(rerun, config):
    configure(rerun, **config | {"enforce": {"weights": ["probabilities", "debiased"], "seeds": 1}})
    results, system = rerun / "out dir/results", "tiny+cot"
    variants = ["timeline-probabilities", "unique-debiased"]
    tempre(rerun, "--", *(f"results/demo/predictions/{system}/{name}.parquet" for name in variants))
    timeline, unique = (
        pd.read_parquet(results / f"demo/predictions/{system}/{name}.parquet") for name in variants
    )
    check_intervals(timeline.assign(relation=timeline.relations.str[0]))
    likeliest = unique.filter(like="p_").idxmax(axis="columns")
    assert ("p_" + unique.relations.str[0]).tolist() == likeliest.tolist()
    assert (unique.p_after > 0.5).sum() == 10


def test_before_and_after_enforcement(finished):
    results = finished / "out dir/results"
    rows = pd.read_csv(results / "report/enforcement.csv", index_col="system")
    assert len(rows) == 5
    assert {*rows.uniqueness_after, *rows.transitivity_after} == {1}
    assert rows.f1_after.between(rows.f1_min, rows.f1_max).all()
    assert rows.changed[list(BASELINES[:3])].tolist() == [0, 48, 0]
    solves = pd.read_parquet(results / "demo/enforcement/all-yes/ilp/solves.parquet")
    assert (len(solves), {*solves.status}) == (2 * 3, {"optimal"})


def test_a_corpus_that_becomes_restricted_loses_its_figure_at_once(rerun, config):
    figures = rerun / "out dir/results/report/figures/demo"
    assert (figures / "passage/gold.pdf").exists()
    configure(rerun, **config | {"datasets": {"demo": DEMO | {"restricted": True}}})
    assert rules(tempre(rerun, "figures")) == {"figures"}
    assert not list(figures.glob("passage/*"))


def test_no_note_reaches_the_tables_or_the_logs(finished, demo):
    out = finished / "out dir"
    folders = [out / "results/report", out / "logs", out / ".snakemake/log"]
    written = b"".join(p.read_bytes() for f in folders for p in f.rglob("*") if p.is_file())
    words = {d.surface(m) for d in demo[:3] for m in d.mentions if m.kind == "event"}
    assert [word for word in words if len(word) > 6 and word.encode() in written] == []


def test_a_run_shows_each_model_and_ends_with_the_ranking(finished):
    output, out = (finished / "output").read_text(), finished / "out dir"
    assert re.search(r"(?m)^tiny +2 of 2 jobs done$", output)
    assert not rules(output) and "runs on the" not in output
    assert {"prompt", "report"} <= rules(min(out.glob(".snakemake/log/*")).read_text())
    assert "ETA" in (out / "logs/models/tiny/1-of-1.log").read_text()
    scores = pd.read_csv(out / "results/report/scores.csv").query("variant == 'raw'")
    ranked = scores.sort_values("f1", ascending=False, kind="stable")
    shown = re.findall(r"(?m)^(\S+) +(?:baseline)? +(\d\.\d{3}) ", output)
    assert shown == [(row.system, f"{row.f1:.3f}") for row in ranked.itertuples()]
    assert "! There are no 95% intervals, since they need 6 documents." in output
    assert output.endswith(f"\nReport: {out / 'results/report/index.html'}\n")


def test_a_second_run_does_nothing_but_show_the_ranking(finished):
    output = tempre(finished, TEMPRE_PROGRESS="1")
    assert "Nothing to be done" in output
    assert output.endswith((finished / "output").read_text().partition("\n\n")[2])


def test_a_failed_job_is_named_and_the_others_are_ranked(rerun, config, server):
    server.fault = lambda number, request: Response({"error": {"message": "No such key"}}, 401)
    broken = {"backend": "openai", "id": "m", "base_url": server.url}
    configure(rerun, **config | {"models": config["models"] | {"broken": broken}})
    output = tempre(rerun, ok=False, TEMPRE_PROGRESS="1")
    assert "tempre: error:" in output and "Error in rule" not in output
    failure = "the job 'prompt_api demo broken cot 1 1' failed; see logs/demo/prompt/broken+cot/"
    assert output.count(failure) == 1
    assert "broken  0 of 1 jobs done, 1 failed" in output
    assert re.search(r"(?s)unfinished: demo/broken\+cot.*\ntiny\+cot .*left out.*Report: ", output)


def test_the_file_of_one_system_waits_for_no_other(rerun, config, server):
    paid = {"backend": "openai", "id": "m", "base_url": server.url}
    configure(rerun, **config | {"models": {"paid": paid}})
    target = "results/demo/predictions/distance/ilp.parquet"
    before = (rerun / "out dir" / target).read_bytes()
    (rerun / "out dir" / target).unlink()
    assert rules(tempre(rerun, "--", target)) == {"enforce"}
    assert ((rerun / "out dir" / target).read_bytes(), server.requests) == (before, [])


def test_adding_a_model_runs_that_model_only(rerun, config, tokenizer):
    save_tiny(rerun / "other", tokenizer, seed=1)
    models = {"tiny": config["models"]["tiny"] | {"token_budget": 99}, "new": {"id": "other"}}
    configure(rerun, **config | {"models": models})
    output = tempre(rerun)
    assert re.findall(r"\[prompt (\w+) .* Done: (\d+) pairs asked", output) == [("new", "48")]
    assert "new+cot" in tables(rerun)["scores.csv"]


def test_a_removed_model_leaves_the_report_and_its_replies_follow_the_pairs(rerun, config):
    """The documents stay as they are, and the pairs change while the model is away."""
    fewer = config | {"datasets": {"demo": DEMO | {"pairs": "candidates", "scorable_only": True}}}
    configure(rerun, **fewer | {"models": {}})
    tempre(rerun)
    figures = rerun.glob("out dir/results/report/figures/*/*/*")
    assert {path.name for path in figures} == {
        f"{name}.{kind}" for name in ("word-order", "gold", "candidates") for kind in ("png", "pdf")
    }
    configure(rerun, **fewer)
    assert "prompt" in rules(tempre(rerun, "-n"))


def test_other_shards_are_served_by_the_journal(rerun, finished, config):
    configure(rerun, **config | {"models": {"tiny": config["models"]["tiny"] | {"shards": 4}}})
    output = tempre(rerun)
    assert output.count("Done: 0 pairs asked") == 4
    assert "runs on the" not in output
    assert tables(rerun) == tables(finished)


def test_reinstalling_or_changing_later_stages_calls_no_model(rerun, wheel, tmp_path):
    site = shutil.copytree(wheel, tmp_path / "site", copy_function=shutil.copy)
    command = (sys.executable, "-c", "import tempre.cli; tempre.cli.main()")

    def after_editing(name, *more):
        file = site / "tempre" / name
        file.write_text(file.read_text() + "\n# changed\n")
        return rules(tempre(rerun, *more, command=command, PYTHONPATH=with_tempre_from(site)))

    assert after_editing("_bundle/workflow/scripts/prompt.py", "-n") == set()
    assert after_editing("_bundle/workflow/scripts/prompt_shard.py", "-n") == set()
    assert after_editing("cli/score.py", "-n") == set()
    drawn = {"report", "all"}
    assert after_editing("report/figures/style.py", "-n") == drawn
    # Whether a sheet has scores decides which variants a run has.
    assert after_editing("interchange/prediction_sheets.py", "-n") == {"store_config"} | drawn
    later = {"parse", "provenance", "enforce", "store_config"}
    assert after_editing("zeroshot/yes_no_answers.py", "-n") == later | drawn
    assert "prompt" in after_editing("_bundle/config/prompts/cot.jinja", "-n")
    assert not list(site.rglob("private.jsonl"))


def test_an_archive_without_git_builds_a_version_with_its_commit(tmp_path):
    git = {"cwd": bundle.ROOT, "capture_output": True}
    if subprocess.run(["git", "archive", "-o", tmp_path / "a.zip", "HEAD"], **git).returncode:
        pytest.skip("needs a git checkout")
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "a")
    subprocess.run(
        [sys.executable, "-m", "build", "-w", "-o", tmp_path, tmp_path / "a"], check=True
    )
    commit = subprocess.run(["git", "rev-parse", "HEAD"], **git).stdout[:7].decode()
    assert f"+g{commit}" in next(tmp_path.glob("*.whl")).name


def test_kill_9_then_a_rerun_gives_the_same_tables(tmp_path, finished, config):
    configure(tmp_path, **config)
    first = subprocess.Popen([TEMPRE, *RUN], cwd=tmp_path, start_new_session=True)
    try:
        while len(list(tmp_path.glob("out dir/results/journal/*/*/*"))) < 2:
            assert first.poll() is None
            time.sleep(0.01)
        os.killpg(first.pid, signal.SIGSTOP)
        assert "another run is at work" in tempre(tmp_path, ok=False)
    finally:
        os.killpg(first.pid, signal.SIGKILL)
        first.wait()

    output = tempre(tmp_path)
    asked, replayed = re.search(r"Done: (\d+) pairs asked, (\d+)", output).groups()
    assert int(asked) > 0
    assert int(replayed) >= 16
    assert tables(tmp_path) == tables(finished)


def test_the_e3c_config_without_models_gives_the_baselines(tmp_path, e3c, drawn_figures):
    shipped = yaml.safe_load((bundle.ROOT / "config/e3c.yaml").read_text())
    configure(tmp_path, **shipped | {"models": {}, "enforce": {"methods": []}})
    assert "download_e3c" in rules(tempre(tmp_path, "-n"))
    tempre(tmp_path, "--config", f"datasets={{e3c-en: {{path: {e3c}}}}}")
    scores = pd.read_csv(tmp_path / "out dir/results/report/scores.csv")
    assert scores.f1.round(4).tolist() == [0.2811, 0.5001, 0.6521, 0.7242]


@pytest.mark.parametrize(
    ("dataset", "model", "message"),
    [
        ({"path": "nowhere"}, None, "nowhere: No such file"),
        ({"path": "~nobody-here/x"}, None, "~nobody-here/x: No such file"),
        ({"splt": "test"}, None, "my.yaml: datasets.d: unknown key 'splt'; did you mean 'split'?"),
        ({"split": "dev"}, None, "no documents in the split 'dev'; choose from test, train"),
        ({"path": "broken.jsonl"}, None, "broken.jsonl, line 1, column 2: not JSON"),
        ({}, "nobody/nothing", "'nobody/nothing' is not a folder and could not be fetched"),
        ({}, "./no/such/folder", "is neither a folder nor an id"),
    ],
)
def test_each_mistake_gives_one_message_before_any_job(tmp_path, dataset, model, message):
    (tmp_path / "broken.jsonl").write_text("{oops")
    configure(tmp_path, datasets={"d": DEMO | dataset}, models=model and {"m": {"id": model}})
    output = tempre(tmp_path, ok=False, HF_HUB_OFFLINE="1")
    assert output.count("tempre: error:") == output.count(message) == 1
    assert "Traceback" not in output
    assert not rules(output)


@pytest.mark.parametrize(
    ("options", "cores"),
    [([], available_cpu_count()), (["-j7"], 7), (["--profile", "five"], 5)],
)
def test_all_cores_are_used_unless_the_user_decides(tmp_path, options, cores):
    configure(tmp_path, models={})
    (tmp_path / "five").mkdir()
    (tmp_path / "five/config.yaml").write_text("cores: 5")
    command = [TEMPRE, "run", "results/demo/documents.jsonl", "--configfile", "my.yaml", *options]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    (log,) = tmp_path.glob(".snakemake/log/*")
    assert f"Provided cores: {cores}" in log.read_text()
