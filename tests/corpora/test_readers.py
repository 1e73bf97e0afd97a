"""i2b2, Anafora and TimeML, with the flaws of their releases and as users save them."""

import re

import pytest
from notes import (
    I2B2_LINKS,
    I2B2_TEXT,
    THYME_TEXT,
    TIMEML,
    anafora,
    command,
    gold_file,
    i2b2,
    on_windows,
    read,
    save,
    surfaces,
)

from tempre.config import Dataset
from tempre.corpora import digest_corpus, jsonl
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.util import bundle

TRAIN, MERGED = "2012-07-15.original-annotation.release", "ground_truth/merged_xml"
UNMERGED = "ground_truth/unmerged_xml"
FINE_LINKS = [("E0", "E1", "BEFORE_OVERLAP"), ("E2", "E3", "DURING"), ("E1", "T0", "BEGUN_BY")]
NOTE = "ID014_clinic_040"
THYME = {gold_file(NOTE): anafora(), f"{NOTE}/{NOTE}": THYME_TEXT}


def labels(document):
    return [
        (document.surface(pair.source), *pair.relations, document.surface(pair.target))
        for pair in gold_pairs(document)
    ]


FLAWED_LINKS = [("E0", "E2", ""), ("E0", "E99", "BEFORE"), ("a cough", "E3", "OVERLAP")]
PAST_THE_END = '<EVENT id="E4" start="900" end="904" text="rash"/>'
ELSEWHERE = '<EVENT id="E4" start="1" end="5" text="rash"/>'
NON_MENTION, OUTSIDE = "link to a non-mention", "mention with an empty span or one outside the text"


@pytest.mark.parametrize(
    ("files", "dropped"),
    [
        ({"1.xml": i2b2()}, []),
        ({"1.xml": i2b2().replace("&amp;", "&")}, []),
        ({"1.XML": on_windows(i2b2()), "._1.XML": "\0", "1.xml.txt": "text"}, []),
        ({"1.xml": i2b2(links=[(a.lower(), b, c.title()) for a, b, c in I2B2_LINKS])}, []),
        ({"1.xml": i2b2().replace("TLINK fromID", "Tlink fromid")}, []),
        ({"1.xml": i2b2(section_times=[])}, []),
        ({"1.xml": i2b2(links=[*I2B2_LINKS[:2], ("E1", "S0", "AFTER")])}, []),
        ({f"{UNMERGED}/1.xml": i2b2(links=FINE_LINKS)}, []),
        ({f"{MERGED}/1.xml": i2b2(), f"{UNMERGED}/1.xml": i2b2(links=[])}, []),
        (
            {"1.xml": i2b2(links=[*I2B2_LINKS, *FLAWED_LINKS, ("E1", "E0", "AFTER")])},
            [NON_MENTION, "link with a text in place of an id", "link without a known type"],
        ),
        (
            {"1.xml": i2b2(links=[*I2B2_LINKS, ("E4", "E0", "AFTER")], more=PAST_THE_END)},
            [NON_MENTION, OUTSIDE],
        ),
        ({"1.xml": i2b2(more=ELSEWHERE)}, ["mention whose text is not at its offsets"]),
    ],
)
def test_every_flaw_of_i2b2_leaves_the_same_note(tmp_path, files, dropped):
    corpus = read(save(tmp_path, files), "i2b2")
    (note,) = corpus.documents
    assert surfaces(note) == ["2011-08-09", "2011-08-15", "Cough", "I&D", "Oxygen", "the admission"]
    assert labels(note) == [
        ("2011-08-09", "before", "I&D"),
        ("Cough", "before", "I&D"),
        ("Oxygen", "overlap", "the admission"),
    ]
    assert corpus.tally.dropped == dict.fromkeys(dropped, 1)


def test_section_times_mark_a_time_or_become_one(tmp_path):
    without_timex = "\n".join(line for line in i2b2().split("\n") if 'id="T1"' not in line)
    corpus = read(
        save(tmp_path, {"1.xml": without_timex, "2.xml": i2b2(section_times=["T0"])}), "i2b2"
    )
    anchors = [[(m.id, m.anchor) for m in note.mentions if m.anchor] for note in corpus.documents]
    assert anchors == [[("T0", "admission"), ("S1", "discharge")], [("T0", "admission")]]
    assert corpus.tally.noticed["note without its discharge time"] == 1


def test_an_entity_that_the_note_spells_out_matches_its_attribute(tmp_path):
    note = i2b2(I2B2_TEXT.replace("Cough", "Pott &apos;s\ndisease")).replace("&amp;apos;", "&apos;")
    corpus = read(save(tmp_path, {"1.xml": note}), "i2b2")
    assert (len(corpus.documents[0].mentions), corpus.tally.dropped) == (6, {})


def test_the_i2b2_release_as_it_unpacks(tmp_path, capsys):
    names = [f"{TRAIN}/1.xml", f"{TRAIN}/2.xml", f"{MERGED}/3.xml", f"{UNMERGED}/3.xml"]
    save(tmp_path, dict.fromkeys([*names, "2012-08-08.test-data/xml/3.xml"], i2b2()))
    for split, ids in {"train": ["1", "2"], "Test": ["3"], None: ["1", "2", "3"]}.items():
        assert [note.id for note in read(tmp_path, "i2b2", split=split).documents] == ids
    assert len(read(tmp_path / MERGED, "i2b2", split="test").documents) == 1
    found = command(capsys, "corpus", tmp_path, "--format", "i2b2", "--split", "train")
    assert found["dropped"] == {"XML file outside the folders of the release": 1}
    assert [(r["ours"], r["published"], r["differs"]) for r in found["published"]] == [
        (2, 190, True)
    ]


def test_the_release_keeps_its_splits_in_a_folder_named_test(tmp_path):
    names = [f"{TRAIN}/1.xml", f"{MERGED}/3.xml", "2012-08-08.test-data/xml/3.xml"]
    root = save(tmp_path / "test", dict.fromkeys(names, i2b2()))
    assert [note.id for note in read(root, "i2b2", split="test").documents] == ["3"]


def test_timeml_without_a_text_element(tmp_path):
    bare = re.sub(r"</?(TEXT|DCT|TITLE)>", "", TIMEML)
    (story,) = read(save(tmp_path, {"a.tml": bare}), "timeml").documents
    assert surfaces(story) == ["Jan 5", "closes", "closed", "on Monday", "strike"]
    assert (story.mentions[0].anchor, len(story.links)) == ("creation", 3)


def test_one_mention_inside_a_word_is_only_noticed(tmp_path):
    files = {gold_file("n"): anafora(mentions={"1": "ultra"}, links=[]), "n/n": THYME_TEXT}
    noticed = read(save(tmp_path, files), "anafora").tally.noticed
    assert noticed == {"mention that does not lie on whole words": 1}


def test_moving_a_note_to_another_split_changes_the_digest(tmp_path):
    dataset = Dataset(format="i2b2", path="-")
    before = digest_corpus(dataset, save(tmp_path, {"train/1.xml": i2b2()}))
    (tmp_path / "train").rename(tmp_path / "test")
    assert digest_corpus(dataset, tmp_path) != before


def test_the_demo_has_the_same_notes_in_both_forms(demo):
    def plain(note):
        return note.id, note.text, note.mentions, [(p[:2], p.labels) for p in gold_pairs(note)]

    assert [*map(plain, read(bundle.DEMO_FORMS["i2b2"], "i2b2").documents)] == [*map(plain, demo)]


@pytest.mark.parametrize(
    "files",
    [
        THYME,
        {name: on_windows(text) for name, text in THYME.items()},
        {gold_file(NOTE).upper(): anafora(), f"texts/{NOTE.lower()}.TXT": THYME_TEXT},
        {gold_file(NOTE): anafora(text := THYME_TEXT.replace("\n", "\r\n")), f"{NOTE}.txt": text},
        THYME | {gold_file(NOTE).replace("Relation", "Entity"): anafora(links=[])},
        THYME | {gold_file(NOTE).replace("gold", "ann1"): "", f"{NOTE}/{NOTE}.Coreference.xml": ""},
    ],
)
def test_thyme_as_users_keep_it(tmp_path, files):
    (note,) = read(save(tmp_path, files), "anafora", split="test").documents
    assert surfaces(note) == ["June", "stent", "pulled … out", "ultrasound"]
    assert labels(note) == [
        ("June", "includes", "pulled … out"),
        ("pulled … out", "before", "ultrasound"),
    ]
    sections = [(note.text[s.start : s.end].split()[0], s.annotated) for s in note.sections]
    assert sections == [("In", True), ("Aspirin", False)]


def test_thyme_in_separate_trees_with_splits_and_types(tmp_path):
    notes = ["ID003_clinic_1", "ID012_clinic_2", "ID012_path_3a", "ID007_clinic_4"]
    save(tmp_path, {gold_file(note, "labels/"): anafora() for note in notes})
    save(tmp_path, {f"text/{note}": THYME_TEXT for note in notes[:3]})
    labelled, texts = tmp_path / "labels", str(tmp_path / "text")

    def ids(**keys):
        return [note.id for note in read(labelled, "anafora", **keys).documents]

    assert [ids(split=split) for split in ("train", "dev", "test")] == [
        notes[:1],
        notes[1:3],
        notes[3:],
    ]
    assert ids(split="dev", note_type="Clinic") == notes[1:2]
    corpus = read(labelled, "anafora", text_path=texts)
    assert [note.id for note in corpus.documents if note.lacks_text] == notes[3:]
    assert corpus.tally.noticed["note whose text is missing"] == 1
    jsonl.write(corpus.documents, tmp_path / "stored")
    assert jsonl.load(tmp_path / "stored") == corpus.documents


@pytest.mark.parametrize("shift", [-30, -3, -2, -1, 1, 2, 3, 30])
def test_a_thyme_text_that_slips_halfway_is_refused(tmp_path, shift):
    words = [f"{a}{b}{'x' * (n % 5)}z" for n, a in enumerate("abcdefgh") for b in "klmnopqr"]
    text = " ".join(words)
    annotations = anafora(text, dict(enumerate(words[::2])), [])
    half = text.index(words[40])
    slipped = text[: half + min(0, shift)] + " " * max(0, shift) + text[half:]
    assert read(save(tmp_path, {gold_file("n"): annotations, "n/n": text}), "anafora").documents
    with pytest.raises(TempreError, match=r"n/n: from offset \d+ on, the mentions do not lie on"):
        read(save(tmp_path, {"n/n": slipped}), "anafora")


@pytest.mark.parametrize("files", [{"a.tml": TIMEML}, {"a.TML.xml": on_windows(TIMEML)}])
def test_timeml_with_its_own_links(tmp_path, files):
    corpus = read(save(tmp_path, files), "timeml")
    (story,) = corpus.documents
    assert story.text == "Jan 5\n\nSmith & Co closed its mill on Monday\nafter a strike."
    assert (story.id, story.mentions[0].anchor) == ("a", "creation")
    assert labels(story) == [
        ("Jan 5", "after", "strike"),
        ("closed", "is_included", "on Monday"),
        ("closed", "after", "strike"),
    ]
    assert corpus.tally.dropped == {"mention outside the TEXT element": 1}


@pytest.mark.parametrize(
    "rows",
    [
        "a\te2\te1\tb\na\te1\tt0\tv\na\te1\te5\ts\nb\te1\te2\ta\n",
        on_windows(
            'Dense links\ndoc;from;to;label\n\n"A";E2;E1;B\na;e1;t0;V\na;e1;e5;s\nb;e1;e2;a'
        ),
    ],
)
def test_timeml_with_a_link_list(tmp_path, rows):
    save(tmp_path, {"a.tml": TIMEML, "c.tml": TIMEML, "links.txt": rows})
    corpus = read(tmp_path, "timeml", link_list=str(tmp_path / "links.txt"))
    (story,) = corpus.documents
    assert labels(story) == [("Jan 5", "closed"), ("closed", "after", "strike")]
    assert corpus.tally.dropped == {
        "mention outside the TEXT element": 1,
        NON_MENTION: 1,
        "link of a document that is not there": 1,
        "document that the link list does not name": 1,
    }


LAUGHS = '<!DOCTYPE a [<!ENTITY x "ha"><!ENTITY y "&x;&x;">]><a>&y;</a>'
EXTERNAL = '<!DOCTYPE a [<!ENTITY x SYSTEM "secret.txt">]><a>&x;</a>'
NAMES = {"i2b2": "1.xml", "anafora": gold_file(NOTE), "timeml": "1.tml"}


@pytest.mark.parametrize(
    ("format", "files", "message"),
    [
        *(
            (format, {name: content}, f"{name}: {message}")
            for format, name in NAMES.items()
            for content, message in [
                (LAUGHS, "XML entity declarations"),
                (EXTERNAL, "XML entity declarations"),
                (i2b2()[:300], "not well-formed XML: .*line"),
                ("<a/>", "not (an i2b2 note|Anafora|TimeML)"),
            ]
        ),
        ("i2b2", {"1.xml": i2b2().encode("utf-16")}, "1.xml, line 1: the text is not UTF-8"),
        ("i2b2", {"1.xml": i2b2().replace("CDATA[\n", "CDATA[")}, "6 of 6 mentions are not at"),
        ("i2b2", {"1.xml": i2b2().replace('start="12"', 'start="x"')}, "the TIMEX3 T0 needs"),
        (
            "i2b2",
            {"a/1.xml": i2b2(), "b/1.xml": i2b2()},
            "b/1.xml: this note has the same document id as",
        ),
        ("i2b2", {"release.tar.gz": ""}, "unpack its archives"),
        ("anafora", THYME | {f"{NOTE}/{NOTE}": THYME_TEXT[1:]}, "do not lie on words"),
        ("anafora", THYME | {f"{NOTE}/{NOTE}": THYME_TEXT.encode("utf-16")}, "not UTF-8"),
        ("anafora", {gold_file(NOTE): anafora().replace(";", "-")}, "entity 3@e needs"),
        ("anafora", {f"n.Temporal.{who}.xml": anafora() for who in "ab"}, "annotate the same note"),
        ("timeml", {"1.tml": f"<a><TEXT>{'<s>' * 200}{'</s>' * 200}</TEXT></a>"}, "100 levels"),
    ],
)
def test_a_broken_corpus_is_named_without_quoting_it(tmp_path, format, files, message):
    with pytest.raises(TempreError, match=message) as error:
        read(save(tmp_path, files), format)
    assert not any(word in str(error.value) for word in ("Cough", "stent"))


def test_the_counts_of_thyme(thyme, capsys):
    found = command(capsys, "corpus", thyme, "--format", "anafora", "--note-type", "clinic")
    assert (found["documents"], found["contains_links"], found["dropped"]) == (12, 785, {})
    assert found["mention_types"] == {
        "EVENT": 1778,
        "TIMEX3": 181,
        "SECTIONTIME": 17,
        "DOCTIME": 14,
    }
    assert found["link_types"] == {
        "CONTAINS": 785,
        "BEFORE": 77,
        "OVERLAP": 71,
        "BEGINS-ON": 13,
        "ENDS-ON": 6,
    }
    assert found["noticed"] == {"discontinuous mention": 5, "note whose text is missing": 12}
    assert len(read(thyme, "anafora", split="dev").documents) == 18


@pytest.mark.parametrize(
    ("name", "types", "unknown"),
    [
        (
            "TimebankDense.test.txt",
            {"V": 1147, "B": 661, "A": 506, "II": 191, "I": 147, "S": 47},
            468,
        ),
        ("TDDManTest.tsv", {"I": 572, "B": 401, "II": 293, "A": 188, "S": 46}, 0),
    ],
)
def test_the_counts_of_timebank(timeml, capsys, name, types, unknown):
    own = command(capsys, "corpus", timeml, "--format", "timeml")
    assert own["mention_types"] == {"EVENT": 311, "TIMEX3": 48, "creation time": 9}
    assert (own["documents"], own["pairs"], own["dropped"]) == (9, 232, {})
    listed = command(capsys, "corpus", timeml, "--format", "timeml", "--link-list", timeml / name)
    assert (listed["link_types"], listed["dropped"].get(NON_MENTION, 0)) == (types, unknown)
