"""One map from a lab's labels to ours, in every format."""

import json
import re
import shlex

import pytest
import yaml
from exports import FALL, FEVER, WRITERS, as_jsonl, as_table
from notes import THYME_TEXT, TIMEML, anafora, command, gold_file, i2b2, read, save
from test_corpora import CASE, e3c_folder

from tempre.cli import main
from tempre.config import Dataset
from tempre.corpora import corpus_files
from tempre.corpora.common.loss_warnings import count_links
from tempre.errors import TempreError
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.gold import gold_pairs

FORMATS = [*WRITERS, "anafora", "e3c", "i2b2", "maccrobat", "omnitemp", "timeml"]


def with_one_link(root, format, label):
    """From the earlier mention to the later one."""
    if format == "e3c":
        case = CASE.replace("7 8 9", "7").replace(' timexLink="6"', "")
        return e3c_folder(root, case.replace("BEGINS-ON", label), ids=["EN1"])
    tlink = f'<TLINK relType="{label}" eventInstanceID="ei7" relatedToTime="t1"/></TimeML>'
    news = {
        "tokens": ["came", "saw"],
        "allMentions": [{"m_id": n, "tokens_ids": [n]} for n in (0, 1)],
    }
    news["allPairs"] = [{"_firstId": 0, "_secondId": 1, "_relation": label}]
    others = {
        "anafora": {gold_file("n"): anafora(links=[("1", label, "2")])},
        "i2b2": {"1.xml": i2b2(links=[("E0", "E1", label)])},
        "omnitemp": {"a.json": json.dumps(news)},
        "timeml": {"a.tml": TIMEML.partition("<TLINK")[0] + tlink},
    }
    write = WRITERS.get(format, WRITERS["brat"])
    return save(root, others.get(format) or write([FALL._replace(links=[("e1", label, "e2")])]))


def said(corpus):
    (document,) = corpus.documents
    return [label for pair in gold_pairs(document) for label in pair.labels]


def told(path, format, **keys):
    return read(path, format, **keys).loss_warnings()[-1]


@pytest.mark.parametrize("format", FORMATS)
def test_four_labels_need_no_entry_and_others_are_named_until_mapped(tmp_path, format):
    meanings = {"Before": "before", "AFTER": "after", "overlap": "overlap", "CONTAINS": "overlap"}
    for label, meaning in meanings.items():
        assert said(read(with_one_link(tmp_path / label, format, label), format)) == [meaning]
    path = with_one_link(tmp_path / "own", format, "Comes-later")
    assert "\n  COMES_LATER: 1\n" in told(path, format)
    assert said(read(path, format)) == []
    assert said(read(path, format, link_types={"comes later": "after"})) == ["after"]
    assert said(read(tmp_path / "AFTER", format, link_types={"After": "before"})) == ["before"]
    ignoring = read(path, format, link_types={"COMES_LATER": "ignore"})
    assert (said(ignoring), ignoring.loss_warnings()) == ([], [])


@pytest.mark.parametrize("format", ["jsonl", "labelstudio", "table"])
def test_the_lines_that_are_shown_map_the_labels(tmp_path, capsys, format):
    labels = ["no", "<", "a: b", "it's", "déjà=vu"]
    links = [("e1", label, "e2") for label in ["BEFORE"] * 90 + ["Leads to", *labels]]
    path = save(tmp_path, WRITERS[format]([FEVER._replace(links=links)]))
    message = told(path, format, link_types={"Leads to": "before"}).replace("MEANING", "after")

    keys = yaml.safe_load(re.search("link_types: .*", message)[0])
    assert read(path, format, **keys).loss_warnings() == []
    options = shlex.split(re.search("--link-types .*", message)[0])
    assert command(capsys, "corpus", path, "--format", format, *options)["dropped"] == {}


def test_a_rare_label_is_named_also_in_another_split_and_by_each_command(tmp_path, capsys):
    rare = FEVER._replace(links=[("e1", "BEFORE", "e2")] * 20 + FEVER.links)
    save(tmp_path / "gold/train", as_table([rare]))
    save(tmp_path / "gold/test", as_table([FALL]))
    options = [str(tmp_path / "gold"), "--format", "table", "--split", "test"]
    for start in ["corpus"], ["score", str(tmp_path / "gold/test/pairs.csv"), "--corpus"]:
        main([*start, *options])
        assert "LEADS_TO: 1 in the split 'train'" in capsys.readouterr().err


@pytest.mark.parametrize("format", ["jsonl", "table", "uima"])
@pytest.mark.parametrize(
    "label",
    ["rash", "the RASH faded", "John Smith", "HIV positive since 09", "2031-04-05", "x" * 41],
)
def test_what_may_be_words_of_a_note_is_dropped_and_not_shown(tmp_path, format, label):
    links = [("e1", "BEFORE", "e2")] * 10 + [("e2", label, "e3")]
    corpus = read(save(tmp_path, WRITERS[format]([FEVER._replace(links=links)])), format)
    assert (said(corpus), corpus.tally.dropped.total()) == (["before"], 1)
    (warning,) = corpus.loss_warnings()
    assert re.search(r"is not shown, .* \(first: (.*, line \d+|document 007)\): 1\. Such", warning)
    shown = warning + json.dumps(summarise(corpus))
    assert label.lower() not in shown.lower().replace("_", " ")
    assert corpus.without_labels().loss_warnings() == [re.sub(r" \(first.*\)", "", warning)]


@pytest.mark.parametrize("format", ["jsonl", "table"])
def test_a_type_of_span_that_may_be_words_of_a_note_is_not_shown(tmp_path, format):
    files = WRITERS[format]([FALL])
    files = {name: each.replace("Event", "Mrs Olsen") for name, each in files.items()}
    corpus = read(save(tmp_path, files), format)
    assert (said(corpus), corpus.tally.mention_types) == (["before"], {"(not shown)": 2})


@pytest.mark.parametrize("format", FORMATS)
def test_a_link_without_a_label_is_dropped(tmp_path, format):
    label = "_" if format in ("brat", "maccrobat") else ""  # Their lines have no empty fields.
    corpus = read(with_one_link(tmp_path, format, label), format)
    assert (said(corpus), count_links(corpus.tally.link_types, corpus.tally.dropped)) == (
        [],
        (1, 1),
    )


def test_a_label_that_is_also_a_word_is_shown_once_a_note_lacks_it(tmp_path):
    notes = [each._replace(links=[("e1", "faded", "e2")]) for each in (FEVER, FALL)]
    assert "FADED: 2" in told(save(tmp_path, as_table(notes)), "table")


def test_kinds_of_mentions_are_mapped_in_json_lines(tmp_path):
    path = save(tmp_path, {"a.jsonl": as_jsonl([FALL])["notes.jsonl"].replace("Event", "Visit", 1)})
    assert "not in 'mention_types', read as an event: 1" in told(path, "jsonl")
    assert [each.kind for each in read(path, "jsonl").documents[0].mentions] == ["event"] * 2
    (document,) = read(path, "jsonl", mention_types={"visit": "time"}).documents
    assert [each.kind for each in document.mentions] == ["time", "event"]


def test_the_official_score_of_timeml_gets_the_meaning(tmp_path):
    path = with_one_link(tmp_path, "timeml", "Spans")
    assert read(path, "timeml", link_types={"spans": "includes"}).tlinks == {
        "a": [("e1", "t1", "INCLUDES")]
    }
    assert read(path, "timeml", link_types={"spans": "ignore"}).tlinks == {"a": []}


def test_thyme_2_has_a_file_for_each_patient(tmp_path):
    def annotations(note, links):
        xml = anafora(links=links).replace("@e<", f"@e@{note}@gold<")
        return xml.removeprefix("<data><annotations>").removesuffix("</annotations></data>")

    first, second = "ID006_clinic_016", "ID006_path_017"
    body = annotations(first, [("2", "CONTAINS-SUBEVENT", "3"), ("2", "BEFORE", "9")])
    body = body.replace(f"9@e@{first}", f"4@e@{second}")
    body += annotations(second, [("2", "NOTED-ON", "4")])
    files = {f"ID006/{note}/{note}": THYME_TEXT for note in (first, second)}
    files["ID006/ID006.Thyme2v1-PostProc.abcd.completed.xml"] = (
        f"<data><annotations>{body}</annotations></data>"
    )
    files["ID006/ID006.Thyme2v1-Correction.gold.completed.xml"] = ""
    files[gold_file(first, "ID006/")] = anafora()
    corpus = read(save(tmp_path, files), "anafora", split="test")
    assert [[link.relation for link in each.links] for each in corpus.documents] == [
        ["includes"],
        ["overlap"],
    ]
    assert [each.surface(each.mentions[0]) for each in corpus.documents] == ["June"] * 2
    assert corpus.tally.noticed["link to another note, not read"] == 1
    assert corpus.tally.noticed["other annotation file of a note, not read"] == 2
    assert [each.id for each in read(tmp_path, "anafora", note_type="path").documents] == [second]


@pytest.mark.parametrize(
    "kind", ["Thyme2v1-withindoc", "Temporal-THYME2ReGold", "Temporal_Relation"]
)
def test_thyme_2s_files_of_one_note(tmp_path, kind):
    files = {f"n/n.{kind}.gold.completed.xml": anafora(links=[("1", "NOTED-ON", "2")])}
    files["n/n.Temporal-Entity.gold.completed.xml"] = anafora(links=[])
    files["n/n.Thyme2v1-Coreference.gold.completed.xml"] = anafora(links=[])
    corpus = read(save(tmp_path, files), "anafora")
    assert said(corpus) == ["overlap"]
    assert ("of THYME 1 and of THYME 2" in str(corpus.loss_warnings())) == ("withindoc" in kind)


def test_a_corpus_in_the_wrong_format_gets_the_name_of_the_likely_one(tmp_path):
    formats = [each for each in FORMATS if each != "maccrobat"]
    for real in formats:
        path = with_one_link(tmp_path / real, real, "BEFORE")
        for named in {*formats} - {real}:
            with pytest.raises(TempreError, match=f"looks like the format {real}: give"):
                read(path, named)
    with pytest.raises(TempreError, match="looks like the format labelstudio"):
        read(tmp_path / "labelstudio/project-1.json", "jsonl")
    with pytest.raises(TempreError, match="looks like the format brat"):
        corpus_files(Dataset(format="e3c"), tmp_path / "brat")
    with pytest.raises(TempreError, match=r"leave 'split' out$"):
        read(tmp_path / "brat", "brat", split="test")


def test_a_sheet_with_scores_may_have_a_label_that_is_ignored(tmp_path):
    files = as_table([FALL._replace(links=[("e1", "cause", "e2"), ("e1", "before", "e2")])])
    header, *rows = files["pairs.csv"].splitlines()
    files["pairs.csv"] = "\n".join([f"{header},score", *(f"{row},0.9" for row in rows)])
    assert said(read(save(tmp_path, files), "table", link_types={"cause": "ignore"})) == ["before"]
