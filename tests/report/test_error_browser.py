"""The error browser in a real browser, on invented notes."""

import re
from urllib.parse import unquote

import pytest
from chromium import SCREEN, chromium_tab, watched

from tempre.core.documents import Document, Link, Mention
from tempre.core.relations import Relation
from tempre.core.tables import prediction_table
from tempre.pairs.tables import gold_table
from tempre.report.browser.cases import Cases
from tempre.report.browser.pages import write_page, write_system

pytestmark = pytest.mark.slow

FILLER = "Nothing happened on this line.\n" * 40
SCRIPT = "</script><script>document.title='ran'</script> 😀 "
TEXT = f"{SCRIPT}{FILLER}fever and cough\nrash\n{FILLER}biopsy\n{FILLER}"
GOLD = {
    ("fever", "cough"): Relation.IS_INCLUDED,
    ("fever", "rash"): Relation.BEFORE,
    ("cough", "rash"): Relation.BEFORE,
    ("rash", "biopsy"): Relation.BEFORE,
}
SAID = {
    "m+poor": ["includes", "after", "after", "after"],
    "m+good": ["is_included", "after", "before", "after"],
}


def note(name):
    """Its id and those of its mentions are words, as in some corpora."""
    words = ("fever", "cough", "rash", "biopsy")
    mentions = [Mention(TEXT.index(w), TEXT.index(w) + len(w), w, "event") for w in words]
    links = [Link(*pair, relation) for pair, relation in GOLD.items()]
    return Document(name, TEXT, tuple(mentions), tuple(links))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("errors")
    notes = [note("Ann Lee"), note("Bo Smith"), note("Cy Jones")]
    for system, said in SAID.items():
        rows = []
        for each in notes:
            for (source, target), relation in zip(GOLD, said, strict=True):
                # Only the last note has pairs of the kind "none".
                is_silent = each is notes[-1] and target == "biopsy"
                pair = {"document": each.id, "source": source, "target": target}
                rows.append(pair | {"relations": [] if is_silent else [relation]})
        cases = Cases(gold_table(notes), prediction_table(rows))
        write_system(cases, notes, folder / "systems" / system)
    write_page("d", [*SAID], folder / "index.html")
    return folder


@pytest.fixture(scope="module")
def shared_tab():
    with chromium_tab() as tab:
        yield tab


@pytest.fixture
def tab(shared_tab):
    with watched(shared_tab):
        yield shared_tab


@pytest.fixture
def browser(tab, folder):
    tab.goto((folder / "index.html").as_uri())
    settle(tab)
    return tab


def settle(tab):
    tab.wait_for_selector("main[aria-busy=false]")


def choose(tab, **choices):
    """By the beginning of an option's text."""
    for name, text in choices.items():
        option = tab.locator(f"#{name} option", has_text=re.compile(f"^{re.escape(text)}"))
        tab.select_option(f"#{name}", option.evaluate("option => option.value"))
        settle(tab)


def chosen(tab):
    """The system, kind, note and pair, without their counts."""
    texts = tab.locator("select option:checked").all_text_contents()
    return [re.sub(r" \(\d+\)$", "", text) for text in texts]


def test_a_filter_that_passes_through_an_empty_result_keeps_the_note_and_the_pair(browser):
    choose(browser, document="Bo Smith", pair="cough → rash")
    choose(browser, kind="A failed request")
    assert "No pair of this system is of that kind." in browser.inner_text("#mismatch")
    choose(browser, kind="Any error")
    assert chosen(browser) == ["m+poor", "Any error", "Bo Smith", "cough → rash"]
    assert not browser.locator("#mismatch").count()


def test_a_note_without_such_a_pair_leads_to_one_that_has_it(browser):
    choose(browser, kind="No relation")
    assert chosen(browser)[2] == "Ann Lee"
    browser.get_by_role("button", name="Go to a note that has one").click()
    settle(browser)
    assert chosen(browser)[2:] == ["Cy Jones", "rash → biopsy"]


def test_a_note_without_such_a_pair_can_be_chosen_and_read(browser):
    choose(browser, kind="No relation", document="Bo Smith")
    assert chosen(browser)[2] == "Bo Smith" and browser.locator("#pair option").count() == 4
    assert browser.locator(".note").first.text_content() == TEXT


def test_a_resize_keeps_the_place_and_a_zoom_leaves_room_to_read(browser):
    place = "document.querySelector('main').scrollTop"
    try:
        browser.set_viewport_size({"width": 640, "height": 360})  # As at 200%.
        assert browser.locator("main").bounding_box()["height"] == 360
        assert browser.evaluate("document.documentElement.scrollWidth") <= 640
        browser.evaluate(f"{place} = 60")
        browser.set_viewport_size({"width": 640, "height": 340})
        browser.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        assert browser.evaluate(place) > 40
    finally:
        browser.set_viewport_size(SCREEN)


def test_another_system_is_shown_on_the_same_pair(browser):
    choose(browser, document="Bo Smith", pair="rash → biopsy", system="m+good")
    assert chosen(browser) == ["m+good", "Any error", "Bo Smith", "rash → biopsy"]
    choose(browser, system="m+poor", pair="cough → rash")
    choose(browser, system="m+good")
    assert chosen(browser)[3] == "(Another kind) cough → rash"
    assert browser.inner_text("#verdict").strip() == "This counts as right."


def test_a_reload_keeps_all_filters_and_the_url_has_no_word_of_a_note(browser):
    choose(browser, system="m+good", kind="Right", document="Cy Jones", pair="cough → rash")
    browser.reload()
    settle(browser)
    assert chosen(browser) == ["m+good", "Right", "Cy Jones", "cough → rash"]
    state = unquote(browser.url.partition("#")[2])
    assert re.fullmatch(r"system=m\+good&kind=right&note=2&pair=\d+-\d+", state)


def test_a_url_that_fits_nothing_opens_the_first_error(browser, folder):
    browser.goto("about:blank")
    browser.goto((folder / "index.html").as_uri() + "#system=gone&kind=x&note=../7&pair=9-9")
    settle(browser)
    assert chosen(browser) == ["m+poor", "Any error", "Ann Lee", "fever → rash"]


@pytest.mark.parametrize("pair", ["fever → rash", "rash → biopsy"])
def test_both_mentions_are_in_view(browser, pair):
    browser.evaluate("document.querySelector('main').scrollTop = 1000")
    choose(browser, pair=pair)
    in_view = browser.locator(".note mark").evaluate_all("""marks => marks.filter((mark) => {
        const {left, top, bottom} = mark.getBoundingClientRect();
        return [top + 2, bottom - 2].every((y) => document.elementFromPoint(left + 2, y) === mark);
    }).map((mark) => mark.textContent)""")
    assert " → ".join(in_view) == pair


def test_it_says_why_two_different_relations_count_as_right(browser):
    choose(browser, kind="Right")
    verdict = browser.inner_text("#verdict")
    assert verdict.startswith("This counts as right.")
    assert "is_included and includes both count as overlap" in verdict
    choose(browser, system="m+good")
    assert "overlap" not in browser.inner_text("#verdict")


def test_a_note_stays_text(browser):
    assert browser.title() == "tempre errors: d"
    assert browser.locator(".note").first.text_content() == TEXT


def test_the_demo_is_said_to_be_invented_and_no_system_is_no_error(tab, tmp_path):
    write_page("d", [], tmp_path / "index.html", is_demo=True)
    tab.goto((tmp_path / "index.html").as_uri())
    assert "invented and model-labelled" in tab.inner_text("header")
    assert "has no model" in tab.inner_text("main")
