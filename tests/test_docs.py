import re
import runpy
import tomllib
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "resources/demo/README.md", ROOT / "results/README.md"]
PAGES += [ROOT / "CHANGELOG.md", ROOT / "resources/reference/README.md"]
HAND_WRITTEN = [page for page in MANUAL if page.name not in ("commands.md", "config.md")]

WORD_BUDGET = 18_000
MARGIN = 1.05

# Each pattern, with the word that the field uses.
COINAGES = {
    r"floors?": "baseline",
    r"processors?": "CPU",
    r"(shared|common|distinct|one) beginnings?": "prefix",
    r"(authors'|paper's) way": "method",
    r"guessing|guessed tokens": "speculative decoding",
    r"mend(s|ed|ing)?": "repair",
    r"programmes?": "program",
    r"anew": "again",
}


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def without_code(page):
    return re.sub(r"`[^`]*`", "", prose(page))


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", without_code(page))
    assert [link for link in links if not resolves(link, page)] == []


def test_the_index_lists_every_page():
    listed = re.findall(r"(?m)^- \[.*?\]\((\w+\.md)\)", prose(ROOT / "docs/index.md"))
    assert sorted([*listed, "index.md"]) == sorted(page.name for page in ROOT.glob("docs/*.md"))


def test_the_manual_stays_short():
    words = {page.name: len(page.read_text(encoding="utf-8").split()) for page in HAND_WRITTEN}
    assert sum(words.values()) <= WORD_BUDGET * MARGIN, words


@pytest.mark.parametrize("page", HAND_WRITTEN, ids=lambda page: page.name)
def test_the_manual_uses_the_words_of_the_field(page):
    text = " ".join(without_code(page).split())
    found = {
        match[0]: better
        for pattern, better in COINAGES.items()
        if (match := re.search(rf"(?i)\b({pattern})\b", text))
    }
    assert found == {}


def test_the_command_reference_is_what_the_parsers_give():
    generator = runpy.run_path(str(ROOT / "docs/command_reference.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["page"](), "run `make docs`"


def test_the_citation_names_this_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    released = re.search(r"(?m)^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text())[1]
    assert (citation["version"], citation["license"]) == (released, project["license"])
