import json
import re
from itertools import pairwise
from unicodedata import normalize

import pandas as pd
import pytest
from notes import I2B2_TEXT, TIMEML, command, i2b2, on_windows, save, unmark

from tempre.cli import main
from tempre.config import BASELINES

COLUMNS = ["document", "source", "target", "relation"]
ROWS = [
    ["1", "E0", "E1", "before"],
    ["1", "E3", "E2", "overlap"],
    ["1", "T0", "E1", "after"],
    ["1", "T0", "E0", "before"],
]
CSV = "".join(",".join(row) + "\n" for row in [COLUMNS, *ROWS])
REWRITTEN = "document whose text differs from gold's in more than white space"
OVERLAPPING = "mention taken for one of gold's that it only overlaps"
TURNED = [
    ("E1", "E0", "AFTER"),
    ("E2", "E3", "DURING"),
    ("E1", "T0", "BEFORE"),
    ("E0", "T0", "AFTER"),
]


@pytest.fixture
def score(tmp_path, capsys):
    def run(files, *more, corpus=None, format="i2b2"):
        save(tmp_path / "gold", corpus or {"1.xml": i2b2()})
        path = save(tmp_path, files) / next(iter(files)).split("/")[0]
        return command(
            capsys, "score", path, "--corpus", tmp_path / "gold", "--format", format, *more
        )

    return run


def test_a_worked_example(score):
    found = score({"p.csv": CSV})
    own = found["systems"]["predictions"]
    assert list(found["systems"]) == ["predictions", *BASELINES, "gold"]
    assert [own[key] for key in ("precision", "recall", "triangles", "transitivity")] == [
        2 / 3,
        2 / 3,
        1,
        0,
    ]
    assert (own["awareness_precision"], own["awareness_recall"]) == (2 / 4, 2 / 3)
    assert found["systems"]["all-yes"]["f1"] == 0.5
    on_gold = score({"p.csv": CSV}, "--pairs", "gold")["systems"]["predictions"]
    assert (on_gold["f1"], on_gold["awareness_precision"], on_gold["triangles"]) == (
        2 / 3,
        2 / 3,
        0,
    )


def test_on_candidates_a_gold_pair_outside_them_costs_recall(score):
    systems = score({"p.csv": CSV}, "--pairs", "candidates", "--candidate-rules", "consecutive")[
        "systems"
    ]
    assert (systems["predictions"]["precision"], systems["predictions"]["recall"]) == (1, 2 / 3)
    assert systems["all-yes"]["recall"] == 2 / 3
    assert score({"p.csv": CSV}, "--candidate-rules", "consecutive")["systems"] == systems


@pytest.mark.parametrize(
    "files",
    [
        {"p.TSV": on_windows("My run\n\n" + CSV.upper().replace(",", "\t"))},
        {"p.csv": CSV.replace("1,E0,E1,before", "1.xml,e1,e0,after") + "1.0,E2,E3,Overlap\n"},
        {
            "p.jsonl": "\n".join(
                json.dumps(dict(zip(COLUMNS, [1, *r[1:]], strict=True))) for r in ROWS
            )
        },
        {"p.parquet": pd.DataFrame(ROWS, columns=COLUMNS).to_parquet()},
        {
            "p.parquet": pd.DataFrame(
                [[*r[:3], r[3:]] for r in ROWS], columns=[*COLUMNS[:3], "relations"]
            ).to_parquet()
        },
        {"p.csv": CSV.replace("overlap", "['overlap' 'Overlap']") + "1,E0,E1,[]\n"},
        {"own/1.xml": i2b2(links=TURNED)},
        {"own/1.xml": i2b2(links=TURNED).replace('"E', '"E10')},
    ],
)
def test_every_form_of_the_same_predictions_scores_the_same(score, files):
    assert score(files) == score({"clean.csv": CSV})


def test_what_does_not_fit_is_reported_with_its_place(score, tmp_path, capsys):
    found = score({"p.csv": CSV + "2,E0,E1,before\n1,E0,Cough,after\n1,E0,E0,after\n"})
    assert list(found["unmatched"].values()) == [1, 1, 1]
    own = found["systems"]["predictions"]
    assert (own["precision"], own["awareness_precision"]) == (2 / 3, 2 / 4)
    main(["score", str(tmp_path / "p.csv"), "--corpus", str(tmp_path / "gold"), "--format", "i2b2"])
    printed = capsys.readouterr()
    assert f"unknown id: 1 (first: {tmp_path}/p.csv, line 7)" in printed.err
    assert "Cough" not in printed.err
    assert printed.out.splitlines()[3].split() == [
        "f1",
        *["0.667"] * 2,
        "0.500",
        *["0.667"] * 2,
        "–",
    ]


def test_a_document_without_predictions_is_reported(score):
    found = score({"p.csv": CSV}, corpus={"1.xml": i2b2(), "2.xml": i2b2()})
    assert found["unmatched"] == {"document of the dataset without a prediction": 1}


@pytest.mark.parametrize("name", ["A", "A.xml", "A.XML"])
def test_a_prediction_never_goes_to_a_namesake_in_another_case(score, name):
    corpus = {"upper/A.xml": i2b2(), "lower/a.xml": i2b2(links=[])}
    assert score({"p.csv": CSV.replace("\n1,", f"\n{name},")}, corpus=corpus)["unmatched"] == {}


def test_a_mention_is_known_by_its_place_and_not_by_its_words(score):
    gold, own = (
        "[pain](E0) , [fever](E1) , [rash](E2) , pain",
        "pain , [fever](E1) , [rash](E2) , [pain](E0)",
    )
    notes = [
        i2b2(text, [("E0", "E1", "BEFORE"), ("E1", "E2", "AFTER")], []) for text in (gold, own)
    ]
    found = score({"own/1.xml": notes[1]}, corpus={"1.xml": notes[0]})
    assert found["unmatched"] == {"prediction with a mention at spans where gold has none": 1}
    own = found["systems"]["predictions"]
    assert (own["recall"], own["awareness_recall"], own["awareness_precision"]) == (0.5, 0.5, 1)


def test_own_mentions_are_matched_and_dropped_as_by_the_i2b2_scorer(score):
    """Any overlap matches, also twice. A link of an unmatched mention costs no precision."""
    gold = i2b2(
        "[chest pain](E0) , then [a high fever](E1) and [rash](E2) with a cough",
        [("E0", "E1", "BEFORE"), ("E1", "E2", "OVERLAP")],
        [],
    )
    own = i2b2(
        "[chest](E5) [pain](E6) , then a high [fever](E7) and rash with [a cough](E8)",
        [("E5", "E7", "BEFORE"), ("E7", "E6", "AFTER"), ("E7", "E8", "BEFORE")],
        [],
    )
    found = score({"own/1.xml": own}, corpus={"1.xml": gold})["systems"]["predictions"]
    assert (found["precision"], found["recall"]) == (1, 0.5)
    assert (found["awareness_precision"], found["awareness_recall"]) == (1, 0.5)
    assert (found["matched_awareness_precision"], found["matched_awareness_recall"]) == (1, 1)
    complete = score({"own/1.xml": gold}, corpus={"1.xml": gold})["systems"]["predictions"]
    assert "matched_awareness_f1" not in complete


def test_a_contradicting_link_that_is_written_both_ways_counts_once(score):
    """TempEval-3 turns the links of a pair the same way before it scores them."""
    link = '<TLINK relType="{}" eventInstanceID="{}" relatedToEventInstance="{}"/>'
    both_ways = link.format("BEFORE", "ei7", "ei8") + link.format("AFTER", "ei8", "ei7")
    own = TIMEML.replace("</TimeML>", f"{both_ways}</TimeML>")
    found = score({"own/1.tml": own}, corpus={"1.tml": TIMEML}, format="timeml")
    assert found["systems"]["predictions"]["five_awareness_precision"] == 3 / 4


def with_own_ids(timeml):
    return re.sub(r'"(e|ei|t)(\d)"', r'"\g<1>5\2"', timeml)


@pytest.mark.parametrize("name", [str, with_own_ids])
@pytest.mark.parametrize(
    ("old", "new", "remarks"),
    [
        ("<TEXT>", "<TEXT>\n", []),
        (" its ", "\r\n\t its\xa0", []),
        ("its mill", "itsmill", []),
        ("Smith", "Smi th", []),
        (' <EVENT eid="e2">', '<EVENT eid="e2">  ', []),
        ("Smith &amp; Co", "Smith &amp;amp; Co", [REWRITTEN]),
        ("<TEXT>", "<TEXT>Mill closed on Monday. ", [REWRITTEN]),
        ("Smith &amp; Co ", "", [REWRITTEN]),
        (">closed<", ">Closed<", [REWRITTEN]),
        (">Jan 5<", ">1999-01-05<", [REWRITTEN]),
        (">Jan 5<", ">Jan 5, 1999<", [REWRITTEN]),
        ('<TIMEX3 tid="t1">on ', 'on <TIMEX3 tid="t1">', [OVERLAPPING]),
    ],
)
def test_timeml_predictions_may_rewrite_the_text(score, name, old, new, remarks):
    gold = re.sub("<TITLE>.*", "", TIMEML)
    assert old in gold
    own = name(gold.replace(old, new))
    found = score({"own/a.tml": own}, corpus={"a.tml": gold}, format="timeml")
    assert {v for key, v in found["systems"]["predictions"].items() if "f1" in key} == {1}
    assert list(found["unmatched"]) == remarks


@pytest.mark.parametrize(
    ("old", "new", "remarks"),
    [(" .\n", ".\n\n", []), ("Admitted", "Admission date", [REWRITTEN])],
)
def test_so_may_those_of_other_formats(score, old, new, remarks):
    found = score({"own/1.xml": i2b2(I2B2_TEXT.replace(old, new)).replace('"E', '"E10')})
    assert (found["systems"]["predictions"]["f1"], list(found["unmatched"])) == (1, remarks)


def notes(marked, mask=str):
    text, spans = unmark(marked)
    mentions = [{"id": id, "start": start, "end": end} for id, (start, end) in spans.items()]
    links = [{"source": a, "target": b, "relation": "before"} for a, b in pairwise(spans)]
    return json.dumps({"id": "n", "text": mask(text), "mentions": mentions, "links": links})


@pytest.mark.parametrize(
    "own",
    [
        notes("A\r\n[fièvre](x) ,\r\nthen [pain](y)\r\nand [pain](z)."),
        notes(normalize("NFD", "A\n[fièvre](x), then [pain](y)\nand [pain](z).")),
        notes("A\n[fièvre](x), then [pain](y)\nand [pain](z).", lambda text: "X" * len(text)),
    ],
)
def test_line_ends_accents_and_a_masked_text(score, own):
    gold = {"n.jsonl": notes("A\n[fièvre](a), then [pain](b)\nand [pain](c).")}
    found = score({"own.jsonl": own}, corpus=gold, format="jsonl")
    assert found["systems"]["predictions"]["f1"] == 1


def test_another_text_is_an_error_that_says_so(score):
    gold = {"n.jsonl": notes("A [fever](a), then [pain](b) at night.")}
    with pytest.raises(SystemExit, match=f"(?s)no prediction names.*{REWRITTEN}: 1 .*document n"):
        score({"own.jsonl": notes("Oil [rose](a) as gas [fell](b)")}, corpus=gold, format="jsonl")


def test_five_relations_and_vague_pairs(score, tmp_path):
    corpus = {"a.tml": TIMEML, "links.txt": "a e1 t1 ii\na e2 e1 b\na e2 t0 v\na t0 t1 v"}
    said = {"p.tsv": "a\te1\tt1\ts\na\te1\te2\ta\na\te2\tt0\tb\na\tt0\tt1\tv"}
    found = score(said, "--link-list", tmp_path / "gold/links.txt", corpus=corpus, format="timeml")
    own = found["systems"]["predictions"]
    assert (own["precision"], own["recall"], own["strict_f1"]) == (2 / 3, 1, 4 / 5)
    assert (own["five_precision"], own["five_recall"]) == (1 / 3, 1 / 2)
    assert "five_f1" not in score({"p.csv": CSV}, corpus={"1.xml": i2b2()})["systems"]["majority"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"p.csv": CSV + "1,E0,E2,Cough\n"}, r"p\.csv, line 6: unknown relation; choose from"),
        ({"p.csv": CSV + "1,,E2,after\n"}, "line 6: the source is empty"),
        ({"p.csv": CSV.replace("\n1,", "\n9,")}, "no prediction names a document of the dataset"),
        ({"p.csv": CSV.replace("target", "to")}, "no column 'target'"),
        ({"p.jsonl": "[1]"}, "line 1: expected one object"),
        ({"p.jsonl": "{"}, "line 1, column 2: not JSON"),
        ({"p.jsonl": '{"relation": "after", "relation": ""}'}, "line 1: the key 'relation' is"),
        ({"p.jsonl": '{"relation": "", "Relations": []}'}, "line 1: two keys stand for 'relation'"),
        ({"p.jsonl": '{"mentions": [], "links": [], "links": []}'}, "the key 'links' is there"),
        ({"p.jsonl": '{"mentions": [{"Cough": 1, "Cough": 2}]}'}, "line 1: a key is there twice"),
        ({"p.xml": i2b2().replace("<TLINK", "</TAGS><TAGS><TLINK", 1)}, "more than one TEXT or"),
        ({"p.jsonl": ""}, "no column"),
        ({"p.parquet": CSV}, "not a Parquet file"),
    ],
)
def test_bad_predictions_are_named(score, files, message):
    with pytest.raises(SystemExit, match=message) as error:
        score(files)
    assert "Cough" not in str(error.value)
