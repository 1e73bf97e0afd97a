import sys
from dataclasses import replace
from importlib.util import find_spec

import pytest
from notes import THYME_TEXT, anafora, command, gold_file, i2b2, on_windows, read, save, unmark

from tempre.config import Dataset
from tempre.core.documents import Document, Link, Mention
from tempre.core.relations import Relation
from tempre.core.sentences import sentences
from tempre.errors import TempreError
from tempre.pairs import candidates
from tempre.pairs.choice import choose

MARKED = """Seen on [3 May](T0), [Monday](T1).

Dr. Roe noted [chest pain](a), [fever](b) and a [rash](c) on [4 May](T2). All was calm.
[Aspirin](d) helped. The [pain in the arm](e) outlasted the [scan](f) and the [stay](g)."""


def note(marked=MARKED, links=()):
    text, spans = unmark(marked)
    mentions = tuple(
        Mention(*span, id, "time" if id[0] == "T" else "event", "admission" if id == "T0" else None)
        for id, span in spans.items()
    )
    return Document("n", text, mentions, tuple(Link(*ends, Relation.BEFORE) for ends in links))


def chosen(document, **keys):
    return choose([document], Dataset(format="e3c", **{"pairs": "candidates"} | keys))


def names(choice):
    return " ".join(pair.source.id + pair.target.id for pair in choice.asked["n"])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("anchors", "T0a T0b T0c T0d T0e T0f T0g"),
        ("consecutive", "ab bc cT2 ef fg"),
        ("adjacent", "T0a T1a de dg"),
        ("head", "ae"),
    ],
)
def test_each_rule_alone(rule, expected):
    assert names(chosen(note(), candidate_rules=rule)) == expected


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="install spaCy's en_core_web_sm")
def test_the_dependency_rule_pairs_a_word_with_those_it_governs():
    document = note("The [scan](a) [showed](b) a [mass](c) in the liver. She [slept](d).")
    choice = chosen(document, candidate_rules="dependency")
    assert names(choice) == "ab bc"
    assert choice.reach[0]["remark"].startswith("en_core_web_sm 3.")
    with pytest.raises(TempreError, match="python -m spacy download fr_core_news_sm"):
        chosen(document, candidate_rules="dependency", language="French")


def test_without_spacy_only_its_rule_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    assert names(chosen(note()))
    with pytest.raises(TempreError, match=r"pip install 'spacy.*spacy-model-en_core_web_sm"):
        chosen(note(), candidate_rules="dependency")


def test_what_each_rule_adds_and_the_ceiling():
    reach = chosen(note(links=[("a", "T0"), ("a", "b"), ("b", "c"), ("b", "g")])).reach
    assert [
        [row[key] for key in ("rule", "found", "added", "gold", "ceiling")] for row in reach
    ] == [
        ["anchors", 7, 7, 1, 0.25],
        ["consecutive", 5, 5, 2, 0.75],
        ["adjacent", 4, 3, 0, 0.75],
        ["head", 1, 1, 0, 0.75],
        ["all", 16, 16, 3, 0.75],
    ]


def test_a_pair_of_both_sets_is_asked_once_and_in_golds_direction():
    document = note(links=[("b", "a"), ("g", "b")])
    keys = {"pairs": ["candidates", "gold"], "candidate_rules": "consecutive"}
    choice = chosen(document, **keys, orientation="annotated")
    assert names(choice) == "ba bc cT2 ef fg gb"
    assert [*choice.asked["n"].values()][::5] == [("gold", "candidates"), ("gold",)]
    scorable = chosen(document, **keys, scorable_only=True)
    assert (names(scorable), scorable.reach) == ("ab bg", chosen(document, **keys).reach)


def test_candidates_do_not_depend_on_gold(demo):
    dataset = Dataset(format="e3c", pairs="candidates")
    found = [choose([replace(d, links=d.links * n) for d in demo], dataset).asked for n in (0, 1)]
    unlabelled, labelled = ([pair[:2] for own in each.values() for pair in own] for each in found)
    assert unlabelled == labelled != []


def test_a_corpus_without_dates_says_so(tmp_path, capsys):
    save(tmp_path, {"1.xml": i2b2(section_times=[])})
    first, *_, total = command(
        capsys, "corpus", tmp_path, "--format", "i2b2", "--pairs", "candidates"
    )["reach"]
    assert first["remark"] == "no admission, discharge or creation time in 1 of 1 notes"
    assert (first["added"], total["added"]) == (0, 7)


def test_candidates_need_the_text():
    with pytest.raises(TempreError, match="the text is missing for 1 of 1 notes"):
        chosen(replace(note(), text=""))


def test_a_rule_that_explodes_is_stopped(monkeypatch):
    monkeypatch.setattr(candidates, "MOST_CANDIDATES", 6)
    with pytest.raises(TempreError, match="'anchors' finds over 6 pairs in the document 'n'"):
        chosen(note())


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_sentences_keep_their_offsets(end):
    expected = ["Plan 🙂", "Dr. Roe gave 2.5 mg\ni.v. today.", "Took vitamin D .", "she left"]
    text = " {}\n \n{} {}\n{}\n".format(*expected).replace("\n", end)
    found = [text[slice(*span)] for span in sentences(Document("n", text, (), ()), "English")]
    assert found == [sentence.replace("\n", end) for sentence in expected]


def test_no_sentence_runs_over_the_edge_of_a_section(tmp_path):
    text = THYME_TEXT.replace("\n", " ").replace("daily.", "daily")
    save(tmp_path, {gold_file("n"): anafora(text), "n/n": text})
    (document,) = read(tmp_path, "anafora").documents
    found = {text[slice(*span)] for span in sentences(document, "English")}
    assert {"In June the stent was pulled right out.", "Aspirin daily"} <= found


PAIR_LIST = """<Pairs><Report filename="N.xml">
<Pair fromID="b" fromText="Fever" toID="a" toText="chest pain"/><Pair fromID="a" toID="b"/>
<Pair fromID="d" fromText="Aspirin" toID="T0" toText="3 May"/>
<Pair fromID="d" fromText="Heparin" toID="e" toText="pain in the arm"/><Pair fromID="d" toID="z"/>
</Report><Report filename="other.xml"><Pair fromID="a" toID="b"/></Report></Pairs>"""


def test_the_authors_pair_list(tmp_path):
    save(tmp_path, {"pairs.xml": on_windows(PAIR_LIST)})
    keys = {"pairs": "listed", "pair_list": str(tmp_path / "pairs.xml")}
    choice = chosen(note(links=[("a", "b"), ("f", "g")]), **keys)
    (row,) = choice.reach
    assert (names(choice), row["ceiling"], row["gold_share"]) == ("T0d ab", 0.5, 0.5)
    assert [part.rpartition(": ")[2] for part in row["remark"].split("; ")] == ["1", "2", "1"]
    with pytest.raises(TempreError, match=r"pairs\.xml: no pair fits"):
        chosen(replace(note(), id="m"), **keys)


def test_a_pair_list_tells_apart_notes_whose_ids_differ_in_case(tmp_path):
    reports = [("N.xml", "a", "b"), ("n.XML", "c", "d")]
    report = '<Report filename="{}"><Pair fromID="{}" toID="{}"/></Report>'
    save(tmp_path, {"p.xml": f"<Pairs>{''.join(report.format(*r) for r in reports)}</Pairs>"})
    dataset = Dataset(format="e3c", pairs="listed", pair_list=str(tmp_path / "p.xml"))
    asked = choose([replace(note(), id=id) for id in "Nn"], dataset).asked
    assert {id: [p.source.id for p in pairs] for id, pairs in asked.items()} == {
        "N": ["a"],
        "n": ["c"],
    }
