"""One run with the newer prompts on a restricted corpus, and all that is made from its results."""

import html
import json
import re
import shutil
import zipfile
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from chromium import chromium_tab, watched
from runs import DEMO, configure, tempre
from tiny import save_tiny

from tempre.cli import main
from tempre.config.files import resolve
from tempre.errors import TempreError
from tempre.interchange.exports import KEY, NOT_ASKED, TURNED, misfits, record_of
from tempre.util import bundle
from tempre.util.digests import digest
from tempre.util.version import tempre_version

pytestmark = pytest.mark.slow

ODD = "</script><script>document.title='ran'</script> =1+1 $x_^$ {x} 😀 "
MODEL = "=1+1 <script>$x_^$ {x}"
NOTES = {"format": "jsonl", "path": "notes.jsonl", "split": "test", "max_documents": 2}
CHOICE = {"strategy": "choice", "answers": "score", "mentions": "marked", "template": "my.jinja"}
CONFIG = {
    "datasets": {"d": NOTES},
    "models": {"tiny": {"id": MODEL, "gpus": 0, "threads": 1}},
    "prompts": {"p": CHOICE | {"examples": 1, "symmetry": True}},
    "enforce": {"methods": []},
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, tokenizer):
    folder = tmp_path_factory.mktemp("report")
    notes = list(map(json.loads, bundle.DEMO_CORPUS.read_text().splitlines()))
    for note in notes:
        note["text"] = ODD + note["text"]
        for mention in note["mentions"]:
            mention |= {end: mention[end] + len(ODD) for end in ("start", "end")}
    (folder / "notes.jsonl").write_text("\n".join(map(json.dumps, notes)))
    (folder / "my.jinja").write_text(
        "{{ document }}\n{x} {{ question }} {{ options | map('join', ' ') | join }}"
    )
    save_tiny(folder / MODEL, tokenizer)
    configure(folder, **CONFIG)
    tempre(folder, "all", "errors", "exports")
    return folder


def loaded(path):
    return json.loads(json.loads(re.search(r"parse\((.*)\)\);", path.read_text())[1]))


def test_no_note_is_in_what_can_be_shared(finished, demo):
    tempre(finished, "--report", "../bundle.zip")
    out = finished / "out dir"
    files = [
        *out.glob("results/report/**/*"),
        *out.glob("logs/**/*"),
        *out.glob(".snakemake/log/*"),
    ]
    written = [path.read_text(errors="ignore") for path in files if path.is_file()]
    export = pq.read_table(out / "results/d/exports/tiny+p.parquet")
    written += [str(export.to_pylist()), str(export.schema.metadata)]
    with zipfile.ZipFile(finished / "bundle.zip") as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
        assert {"index.html", "kougia-table-1.tex", "kougia-table-4.csv", "p.png"} <= names
        written += [archive.read(name).decode(errors="ignore") for name in archive.namelist()]
    parts, everything = [p for n in demo for p in re.findall(r".{24}", n.text)], "".join(written)
    assert not [part for part in [*parts, "document.title='ran'"] if part in everything]
    assert not [*out.glob("results/report/figures/*/passage")]
    assert any(part in (out / "results/d/errors/systems/tiny+p/0.js").read_text() for part in parts)


def test_the_report_has_its_statistics_and_keeps_names_as_text(finished):
    folder = finished / "out dir/results/report"
    consistency = pd.read_csv(folder / "consistency.csv").set_index(["system", "variant"])
    own = consistency.loc["tiny+p", "raw"]
    pairs = len(pd.read_parquet(folder.parent / "d/pairs/gold.parquet"))
    assert (own["uniqueness"], own["symmetry_pairs"]) == (1, pairs)
    assert len(pd.read_parquet(folder.parent / "d/predictions/tiny+p/raw.parquet")) == pairs
    assert pd.read_csv(folder / "comparisons.csv")["family"].value_counts().to_dict() == {
        "baselines": 4,
        "variants": 2,
    }
    joined = pd.read_parquet(folder.parent / "d/predictions/tiny+p/both-directions.parquet")
    assert joined["relations"].map(len).tolist() == [1] * pairs
    assert "With both-directions, the answers" in (folder / "index.html").read_text()
    assert pd.read_csv(folder / "provenance.csv")["model"][0] == f"'{MODEL}"
    page = (folder / "index.html").read_text()
    assert (
        html.escape(MODEL) in page
        and "<script" not in page
        and "http" not in re.sub('base64,[^"]*', "", page)
    )
    assert page.count("<figure>") == page.count("<figcaption>") == 9


def test_the_browser_has_the_very_prompts_that_were_answered(finished):
    results = finished / "out dir/results"
    note = loaded(results / "d/errors/systems/tiny+p/0.js")
    lines = "".join(path.read_text() for path in results.glob("journal/*/*/*.jsonl")).splitlines()
    journal = {reply["key"]: reply["text"] for reply in map(json.loads, lines)}
    assert len(note["conversations"]) == len(note["pairs"])
    for (turn,) in note["conversations"]:
        assert journal[digest([note["opening"] + turn["message"]])] == turn["reply"]
    assert ODD.replace("<", "< ") in note["opening"] and "\n{x} Given" in note["opening"]
    counts = loaded(results / "d/errors/systems/tiny+p/index.js")[0]["counts"]
    assert counts["error"] + counts.get("right", 0) == len(note["pairs"])


def test_a_real_browser_shows_a_case_and_follows_every_link(finished, demo):
    results = finished / "out dir/results"
    with chromium_tab() as tab, watched(tab):
        tab.goto((results / "d/errors/index.html").as_uri())
        tab.wait_for_selector("pre.reply")
        assert tab.title() == "tempre errors: d"
        assert tab.locator(".note").first.text_content().startswith(ODD)
        marks = tab.locator("mark").all_text_contents()
        assert marks and set(marks) <= {*map(demo[0].surface, demo[0].mentions)}

        tab.goto((results / "report/index.html").as_uri())
        links = tab.locator(".downloads a").evaluate_all("all => all.map((a) => a.pathname)")
        linked = {Path(unquote(link)) for link in links}
        assert all(path.is_file() for path in linked)
        figures = [path.name for path in linked if path.suffix in (".pdf", ".png")]
        assert len({*figures}) == len([*results.glob("report/figures/**/*.p??")])

        tab.get_by_role("link", name="Open the error browser").click()
        tab.wait_for_selector("pre.reply")
        assert tab.locator("h4").all_text_contents() == ["Prompt", "Reply"]
        folded, question = tab.locator("pre.prompt").all()
        assert demo[0].text.strip()[-40:] in folded.text_content() and not folded.is_visible()
        assert question.is_visible() and demo[0].text[:40] not in question.text_content()


def test_the_report_needs_no_config_model_corpus_or_reply(finished, tmp_path, capsys):
    results = shutil.copytree(finished / "out dir/results", tmp_path / "any name")
    for gone in ("journal", "d/replies", "d/prompts", "d/scores/tiny+p", "report"):
        shutil.rmtree(results / gone)
    main(["report", str(results)])
    assert f"Report: {results}/report/index.html" in capsys.readouterr().out
    before = finished / "out dir/results/report"
    files = [path.relative_to(before) for path in before.rglob("[!.]*.*")]
    assert len(files) > 40
    for name in files:
        assert (results / "report" / name).read_bytes() == (before / name).read_bytes(), name


def test_the_report_holds_its_config_and_version_but_no_local_path(finished):
    text = (finished / "out dir/results/report/config.yaml").read_text()
    assert f"tempre {tempre_version()} " in text and str(finished) not in text
    assert resolve(yaml.safe_load(text)).prompts == resolve(CONFIG).prompts


def test_a_failed_system_does_not_hold_up_the_report_beside_the_browser(tmp_path):
    (tmp_path / "bad.csv").write_text("document,source,target,relation\nnone,a,b,before\n")
    datasets = {"d": DEMO | {"max_documents": 1, "predictions": {"bad": "bad.csv"}}}
    configure(tmp_path, datasets=datasets, enforce={"methods": []})
    output = tempre(tmp_path, "all", "errors", ok=False)
    assert "unfinished: d/bad; results/report has all other systems" in output
    assert (tmp_path / "out dir/results/report/index.html").exists()


def test_an_export_is_a_system_for_another_user(finished, tmp_path):
    export = finished / "out dir/results/d/exports/tiny+p.parquet"
    theirs = NOTES | {"path": str(finished / "notes.jsonl"), "predictions": {"theirs": str(export)}}
    datasets = {"d": theirs, "more": theirs | {"max_documents": 3}}
    configure(tmp_path, datasets=datasets, enforce={"methods": []})
    tempre(tmp_path, "results/report/scores.csv")

    def row(folder, name, system):
        table = pd.read_csv(folder / f"out dir/results/report/{name}.csv")
        return table[table["system"] == system].drop(columns="system").iloc[0]

    for name in ("scores", "provenance", "answers"):
        pd.testing.assert_series_equal(
            row(tmp_path, name, "theirs"), row(finished, name, "tiny+p"), check_names=False
        )
    both = (
        pd.read_parquet(folder / f"out dir/results/d/predictions/{name}/both-directions.parquet")
        for folder, name in ((tmp_path, "theirs"), (finished, "tiny+p"))
    )
    pd.testing.assert_frame_equal(*both)
    same, other = pd.read_csv(tmp_path / "out dir/results/report/imports.csv")["unmatched"]
    assert (
        same == "nothing"
        and "exported from other notes" in other
        and "without a prediction" in other
    )

    asked = pd.read_parquet(export)
    asked.loc[:1, ["source", "target"]] = asked.loc[:1, ["target", "source"]].to_numpy()
    asked.loc[2, "target"] = "a candidate"
    found = misfits(pd.read_parquet(export), asked)
    assert found == {TURNED: 2, NOT_ASKED: 1}

    for stored, message in ((b'{"format": 3}', "export format 3; upgrade"), (b"[", "damaged")):
        pq.write_table(pq.read_table(export).replace_schema_metadata({KEY: stored}), tmp_path / "x")
        with pytest.raises(TempreError, match=message):
            record_of(tmp_path / "x")
