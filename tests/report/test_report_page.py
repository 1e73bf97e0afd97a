"""The page of a large simulated report, as a colleague's browser shows it."""

import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest
from chromium import SCREEN, chromium_tab, watched
from large_report import BARE, DEMO, LONG, NEWS, PLAIN, SETTINGS, T5, write_large_report

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(demo, tmp_path_factory):
    """The report, copied away from its results."""
    page = write_large_report(demo, tmp_path_factory.mktemp("run"))
    return shutil.move(page.parent, tmp_path_factory.mktemp("shared") / "a report #1")


@pytest.fixture(scope="module")
def opened(folder):
    """No test leaves the page, so it is loaded once."""
    with chromium_tab() as tab, watched(tab):
        tab.goto((folder / "index.html").as_uri())
        yield tab


def section(tab, anchor):
    return tab.locator(f'section[id="{anchor}"]')


def words(locator):
    return " ".join(locator.text_content().split())


def tables(locator):
    """Each table's rows, without those that only name a system."""
    return locator.locator("table").evaluate_all("""tables => tables.map((table) => {
        const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
        return [...table.querySelectorAll("tbody tr:not(.group)")].map((row) =>
            Object.fromEntries([...row.cells].map((cell, at) => [headings[at], cell.textContent])));
    })""")


def meanings(locator):
    terms, texts = (locator.locator(tag).all_text_contents() for tag in ("dt", "dd"))
    return {term: " ".join(text.split()) for term, text in zip(terms, texts, strict=True)}


def test_it_begins_with_a_verdict_for_each_corpus_pair_set_and_task(opened):
    answers = opened.locator("#results .verdict b").all_text_contents()
    expected = [
        r"On gold pairs, the best of 3 systems, bert \(.*\), beats the best baseline, majority",
        r"On candidate pairs, the best of 3 systems, bert \(.*\), beats the best baseline",
        r"\(CONTAINS links\), the only system, t5-.* does not beat the baseline, nearest-time",
        r"the only system, finder \(F1 0.700\), scores above the baseline, dictionary \(F1 0.500\)",
        r"On gold pairs, the only system, theirs .* is not clearly better than the best baseline",
        r"On gold pairs, only baselines were scored. The best is",
    ]
    for pattern, answer in zip(expected, answers, strict=True):
        assert re.search(pattern, answer)
    for verdict in opened.locator("#results .verdict").all():
        named = set(re.findall(r"(\S+) \(F1 ", words(verdict.locator("p"))))
        assert named <= {name for name, text in meanings(verdict).items() if text.endswith(".")}


def test_only_the_demo_is_said_to_be_invented(opened):
    notice = "invented and model-labelled"
    told = [name for name in (DEMO, NEWS, BARE) if notice in words(section(opened, f"{name}/top"))]
    assert told == [DEMO, BARE]
    assert words(opened.locator("#results")).count(notice) == 2


def test_only_a_corpus_that_may_be_quoted_shows_a_passage(opened):
    passage = 'img[alt^="The task, on a passage"]'
    shown = [
        name
        for name in (DEMO, NEWS, BARE)
        if section(opened, f"{name}/corpus").locator(passage).count()
    ]
    assert shown == [DEMO, BARE] and not SETTINGS.datasets[NEWS].is_public


def test_every_system_is_described_from_its_settings(opened):
    for dataset in (DEMO, NEWS, BARE):
        described = meanings(section(opened, f"{dataset}/systems"))
        ranked = tables(section(opened, f"{dataset}/ranking/gold"))[0]
        assert len(described) == len(ranked)
        assert "most frequent" in described["majority"]
    described = meanings(section(opened, f"{DEMO}/systems"))
    assert "chain of thought" in described[LONG] and "answers are scored" in described[LONG]
    assert "asked 3 times" in described[PLAIN] and "scored" not in described[PLAIN]
    assert "not zero-shot" in described["bert"]
    news = section(opened, f"{NEWS}/systems")
    assert "before, after and equal" in words(news) and "a file" in meanings(news)["theirs"]


def test_every_column_and_variant_is_explained_where_it_stands(opened):
    unexplained = opened.locator("section:not(#relations) .table").evaluate_all("""boxes =>
        boxes.flatMap((box) => {
            const terms = [...box.querySelectorAll("dt")].map((term) => term.textContent);
            const headings = [...box.querySelectorAll("thead th")].map((cell) => cell.textContent);
            return headings.filter((heading) => !terms.includes(heading));
        })""")
    assert unexplained == []
    enforcement = section(opened, f"{DEMO}/enforcement/gold")
    variants = {row["Variant"] for row in tables(enforcement)[0]}
    assert set("-".join(variants).split("-")) <= meanings(enforcement).keys()
    for name in ("consistency", "enforcement"):
        assert "triangle is three mentions" in words(section(opened, f"{DEMO}/{name}/gold"))
    assert not re.search(r"(?i)\b(floors?|nan)\b", words(opened.locator("body")))


def test_no_two_sentences_run_together(opened):
    texts = opened.locator("p, dd, figcaption").all_text_contents()
    assert [text for text in texts if re.search(r"[a-z][.,][A-Z]", text)] == []


def test_every_link_resolves_in_a_copy_of_the_folder(opened, folder):
    anchors = opened.locator("[id]").evaluate_all("all => all.map((each) => each.id)")
    assert len(anchors) == len({*anchors})
    addresses = opened.locator(":not(.if-made) > a").evaluate_all(
        "links => links.map((link) => link.href)"
    )
    linked = set()
    for address in map(urlsplit, addresses):
        linked.add(Path(url2pathname(address.path)))
        assert address.scheme == "file" and address.fragment in ["", *anchors]
    assert [path for path in linked if not path.is_file() or folder not in path.parents] == []
    assert [path for path in linked if path.suffix == ".csv" and pd.read_csv(path).empty] == []
    assert {*folder.glob(f"paper/{DEMO}/*"), *folder.glob("paper/main.*")} <= linked
    figures = [path.name for path in linked if path.suffix == ".pdf"]
    assert len(figures) == len({*figures}) > 30


def test_every_table_and_figure_can_be_downloaded(opened):
    def endings(selector):
        return opened.locator(selector).evaluate_all("""boxes => boxes.map((box) =>
            [...box.querySelectorAll(".downloads a")].map((a) => a.href.split(".").at(-1)))""")

    assert all("csv" in each for each in endings(".table"))
    assert all({"pdf", "png"} <= {*each} for each in endings(":has(> img)"))
    for name in ("ranking/gold", "consistency/gold", "enforcement/candidates", "containment"):
        assert "tex" in endings(f'section[id="{DEMO}/{name}"] .table')[0]


def test_away_from_its_run_it_tells_how_to_make_the_error_browser(opened):
    told = section(opened, f"{DEMO}/browser")
    assert "tempre run errors" in words(told) and f"results/{DEMO}/errors/index.html" in words(told)
    assert not told.locator("a[href*=errors]").is_visible()


def test_every_section_is_in_the_navigation(opened):
    links = opened.locator("nav a").evaluate_all("all => all.map((a) => [a.hash.slice(1), a.text])")
    headings = opened.locator("body > :not(nav) :is(h2, h3), body > :is(h2, h3)").evaluate_all(
        "all => all.map((heading) => [heading.parentElement.id, heading.textContent])"
    )
    assert sorted(links) == sorted(headings)
    titles = {title for _, title in links}
    assert {"Distance on candidate pairs", "The prompts", "The relations"} <= titles


def test_the_enforcement_table_is_open_with_its_consistency_columns(opened):
    table = section(opened, f"{DEMO}/enforcement/gold").locator("table").first
    assert not table.evaluate("table => table.closest('details')")
    for heading in ("Uniqueness", "Transitivity", "Timelines"):
        assert table.get_by_text(heading, exact=True).is_visible()


def test_no_table_reaches_over_the_edge(opened):
    too_wide = opened.locator("table").evaluate_all("""tables => {
        document.querySelectorAll("details").forEach((each) => (each.open = true));
        const edge = document.body.getBoundingClientRect().right;
        return tables.filter((table) => table.getBoundingClientRect().right > edge)
            .map((table) => table.closest("section").id);
    }""")
    assert too_wide == []
    assert opened.evaluate("document.documentElement.scrollWidth") <= 1280


def test_no_column_is_lost_on_a_printed_a4_page(opened):
    """Chromium's margins leave 718 pixels of the page's width."""
    opened.emulate_media(media="print")
    opened.set_viewport_size({"width": 718, "height": 1000})
    try:
        too_wide = opened.locator("table, img").evaluate_all("""all => {
            document.querySelectorAll("details").forEach((each) => (each.open = true));
            return all.filter((each) => each.getBoundingClientRect().right > 718)
                .map((each) => each.closest("section").id);
        }""")
    finally:
        opened.emulate_media(media="screen")
        opened.set_viewport_size(SCREEN)
    assert too_wide == []


def test_planned_comparisons_and_display_names_are_shown(opened):
    ranking = section(opened, f"{DEMO}/ranking/gold")
    rows = tables(ranking)[1]
    assert [(row["First"], row["Second"]) for row in rows] == [
        ("bert", LONG),
        ("bert/timeline-probabilities", "bert"),
    ]
    (row,) = tables(section(opened, f"{DEMO}/containment"))[1]
    assert (row["First"], row["Second"], row["F1 of the first"]) == (
        T5,
        "nearest-time",
        row["F1 of the second"],
    )
    assert "Planned" not in words(section(opened, f"{NEWS}/ranking/gold"))
    assert "bert as BERT <base>." in words(section(opened, f"{DEMO}/systems"))


def test_every_change_is_the_difference_of_the_two_numbers_beside_it(opened):
    checked = set()
    for rows in tables(opened.locator("body")):
        for row in [row for row in rows if "Change" in row]:
            cells = [*row.values()]
            place = [*row].index("Change")
            before, after, change = cells[place - 2 : place + 1]
            change = float(change.replace("\N{MINUS SIGN}", "-"))
            assert change == pytest.approx(float(after) - float(before))
            checked.add(row["Variant"])
    assert {"fallback", "debiased", "timeline", "timeline-debiased"} <= checked


def test_an_enforced_variant_is_compared_with_the_answers_that_its_test_uses(opened):
    ranked = tables(section(opened, f"{DEMO}/ranking/gold"))[0]
    (raw,) = [row["F1"] for row in ranked if LONG in row["System"]]
    enforced = tables(section(opened, f"{DEMO}/enforcement/gold"))[0]
    assert {row["F1 before"] for row in enforced if "debiased" in row["Variant"]} == {raw}


def test_it_points_to_scores_on_dev_only_for_systems_that_have_some(opened):
    assert "tuning.csv" in words(section(opened, f"{DEMO}/classifiers"))
    for name in ("containment", "mentions"):
        text = words(section(opened, f"{DEMO}/{name}"))
        assert not re.search(r"tuning\.csv|\bdev\b", text.replace("training and dev notes", ""))


def test_no_column_is_without_values(opened):
    for rows in tables(opened.locator("body")):
        for heading in rows[0]:
            assert {row[heading] for row in rows} != {"–"}, heading


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex with booktabs")
def test_every_table_compiles(folder, tmp_path):
    paper = shutil.copytree(folder / "paper", tmp_path / "paper")
    files = sorted(paper.rglob("*.tex"))
    inputs = "".join(rf"\input{{{path.relative_to(paper)}}}\clearpage" for path in files)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (paper / "all.tex").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=paper, capture_output=True, text=True)
    assert done.returncode == 0 and f"({len(files)} pages" in done.stdout, done.stdout
    assert len(files) == 19


def test_the_latex_says_that_it_is_on_the_demo_and_stacks_wide_pair_sets(folder):
    ranking = (folder / f"paper/{DEMO}/kougia-table-1.tex").read_text()
    assert "model-labelled" in ranking and "{llrrrrrrrr}" in ranking
    assert ranking.count("Strict F1 &") == 1 and r"\textit{candidates}" in ranking
    assert "model-labelled" not in (folder / f"paper/{NEWS}/kougia-table-1.tex").read_text()
    columns = pd.read_csv(folder / f"paper/{DEMO}/kougia-table-1.csv").columns
    assert {"gold F1", "candidates F1", "candidates p (baseline)"} <= {*columns}
