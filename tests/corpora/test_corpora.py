import json
import subprocess
import sys
from dataclasses import replace

import pytest

from tempre.cli import main
from tempre.config import Dataset
from tempre.corpora import e3c as reader
from tempre.corpora import read_corpus
from tempre.corpora.common import drafts, files
from tempre.corpora.common.safe_xml import parse_xml
from tempre.corpora.downloads.e3c import RELEASE, Release, download
from tempre.errors import TempreError
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.gold import gold_pairs
from tempre.util import bundle
from tempre.util.digests import digest_files

CASE = """<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="urn:cas" xmlns:c="urn:custom">
<c:EVENT xmi:id="1" begin="5" end="10" TLINK="7 8 9"/>
<c:TIMEX3 xmi:id="2" begin="19" end="25" timexLink="6"/>
<c:EVENT xmi:id="3" begin="30" end="99"/>
<c:TIMEX3TimexLinkLink xmi:id="6" role="BEFORE" target="1"/>
<c:EVENTTLINKLink xmi:id="7" role="BEGINS-ON" target="2"/>
<c:EVENTTLINKLink xmi:id="8" role="CONTAINS" target="3"/>
<c:EVENTTLINKLink xmi:id="9" target="2"/>
<cas:Sofa xmi:id="4" sofaString="🤒🤒 Fever 🙂 from Monday&#13;&#10;on."/>
</xmi:XMI>
"""
NOTE = {
    "id": "007",
    "text": "Fièvre\u2028then surgery",
    "split": "test",
    "mentions": [
        {"id": "a", "start": 0, "end": 6, "text": "Fièvre"},
        {"id": "b", "start": 12, "end": 19},
    ],
    "links": [{"source": "b", "target": "a", "relation": "after"}],
}
LINE = json.dumps(NOTE, ensure_ascii=False)


def e3c_folder(root, case=CASE, language="English", ids=("EN1", "EN2"), suffix=".xml"):
    folder = root / reader.layer(language)
    folder.mkdir(parents=True)
    for id in ids:
        (folder / f"{id}{suffix}").write_text(case, encoding="utf-8", newline="")
    (root / "documentation").mkdir(exist_ok=True)
    (root / reader.SPLIT_FILE).write_text("ENGLISH\n'EN1'\n\n'EU1', 'FR1', 'IT1', 'ES1'")
    return root


def read(path, format="jsonl", **keys):
    return read_corpus(Dataset(format=format, path=str(path), **keys), path)


def jsonl(tmp_path, text):
    path = tmp_path / "notes.jsonl"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    ("split", "counts", "dropped"),
    [
        ("test", [48, 3046, 2717, 2718], {"link to a non-mention": 29}),
        ("train", [36, 2219, 2051, 2054], {"link to a non-mention": 47, "link to itself": 1}),
    ],
)
def test_e3c_counts(e3c, capsys, split, counts, dropped):
    main(["corpus", str(e3c), "--format", "e3c", "--split", split, "--json"])
    found = json.loads(capsys.readouterr().out)
    assert [found[key] for key in ("documents", "mentions", "pairs", "triples")] == counts
    assert found["dropped"] == dropped


def test_the_pinned_digest_is_that_of_the_real_files(e3c):
    assert (
        digest_files(reader.files(drafts.Source(e3c, Dataset(format="e3c"))))
        == RELEASE.digests["English"]
    )


@pytest.mark.parametrize(
    ("case", "suffix"), [(CASE, ".xml"), ("\ufeff" + CASE.replace("\n", "\r\n"), ".XML")]
)
def test_e3c_offsets_count_utf16_units(tmp_path, case, suffix):
    found = read(e3c_folder(tmp_path, case, suffix=suffix), "e3c", split="test")
    (document,) = found.documents
    assert [document.surface(mention) for mention in document.mentions] == ["Fever", "Monday"]
    assert summarise(found) == {
        **{"documents": 1, "mentions": 2, "pairs": 1, "triples": 1},
        "scheme": "intervals",
        "labels": {"before": 0, "after": 1, "overlap": 0},
        **{"duplicate_links": 1, "conflicting_pairs": 0, "vague_pairs": 0, "contains_links": 0},
        "mention_types": {"EVENT": 2, "TIMEX3": 1},
        "link_types": {"BEFORE": 1, "BEGINS-ON": 1, "CONTAINS": 1, "other": 1},
        "noticed": {},
        "dropped": {
            "link to a non-mention": 1,
            "link without a known type": 1,
            "mention with an empty span or one outside the text": 1,
        },
    }


@pytest.mark.parametrize(
    ("language", "code"), [("French", "FR"), ("Italian", "IT"), ("Spanish", "ES"), ("Basque", "EU")]
)
def test_e3c_languages_have_their_own_splits(tmp_path, language, code):
    root = e3c_folder(tmp_path, language=language, ids=(f"{code}1", f"{code}2"))
    (document,) = read(root, "e3c", language=language.lower(), split="Train").documents
    assert document.id == f"{code}1"
    with pytest.raises(TempreError, match=f"it has {language}"):
        read(root, "e3c")


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (CASE[:300], r"EN1\.xml: not well-formed XML: .*line 6"),
        ("", r"EN1\.xml: not well-formed"),
        ("<a/>", "no Sofa"),
        (CASE.replace('end="10"', 'end="ten"'), "mention 1 needs"),
        ('<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>', "entity declarations"),
    ],
)
def test_a_broken_e3c_file_is_named(tmp_path, case, message):
    with pytest.raises(TempreError, match=message):
        read(e3c_folder(tmp_path, case), "e3c")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "latin-1"])
def test_an_entity_is_refused_in_every_encoding(encoding):
    with pytest.raises(TempreError, match="entity declarations"):
        parse_xml('<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>'.encode(encoding), "note.xml")


def test_download_takes_the_pinned_commit_and_checks_it(tmp_path):
    origin = e3c_folder(e3c_folder(tmp_path / "origin"), language="French", ids=["FR1"])

    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
        return subprocess.check_output(command, cwd=origin, text=True).strip()

    git("init", "-q"), git("add", "."), git("commit", "-qm", "pinned")
    git("config", "uploadpack.allowFilter", "true")
    expected = digest_files(reader.files(drafts.Source(origin, Dataset(format="e3c"))))
    release = Release(origin.as_uri(), git("rev-parse", "HEAD"), {"English": expected})
    git("rm", "-q", f"{reader.layer('English')}/EN2.xml"), git("commit", "-qm", "later")

    download("English", tmp_path / "good", release)
    assert len(read(tmp_path / "good", "e3c").documents) == 2
    assert not (tmp_path / "good" / reader.layer("French")).exists()
    with pytest.raises(TempreError, match=f"digest {expected}, not 0"):
        download("English", tmp_path / "bad", replace(release, digests={"English": "0"}))
    with pytest.raises(TempreError, match="cannot download E3C"):
        download("English", tmp_path / "bad", replace(release, commit="0" * 40))
    assert not (tmp_path / "bad").exists()


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{LINE}\r\n",
        f"\n  \n{LINE}\n\n",
        LINE.replace('"after"', '"AFTER"').replace('"test"', '"Test"'),
        json.dumps(NOTE | {"meta": {"ward": 3}}),
    ],
)
def test_jsonl_as_users_save_it(tmp_path, text):
    expected = read(jsonl(tmp_path, LINE), split="test")
    assert read(jsonl(tmp_path, text), split="test") == expected
    assert expected.documents[0].id == "007"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_jsonl_lines_end_at_line_ends_only(tmp_path, end):
    text = NOTE["text"] + " Å\x85\u2028"
    notes = [json.dumps(NOTE | {"id": id, "text": text}, ensure_ascii=False) for id in "ab"]
    assert [each.text for each in read(jsonl(tmp_path, end.join(notes))).documents] == [text] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{LINE}\n{LINE[:50]}", r"line 2, column \d+: not JSON"),
        (f"{LINE}\n{LINE}", "line 2: .* the same document id as .*line 1"),
        (LINE.replace('"end": 6', '"end": 5'), "line 1: the text of mention 'a'"),
        (LINE.replace('"links"', '"link"'), "unknown key 'link'; did you mean 'links'"),
        (LINE.replace('"id": "b"', '"id": "a"'), "two mentions have the id 'a'"),
        (json.dumps({"id": "1", "text": NOTE["text"]}), "mentions: this key is required"),
        (json.dumps(NOTE | {"text": NOTE["text"] + "\ud83d"}), "text: holds half of a surrogate"),
        (json.dumps(NOTE | {"mentions": [{NOTE["text"]: [0, 5]}]}), r"s\.0: unknown key; choose"),
        (f"[{LINE}]", "expected keys with values"),
        (LINE.encode("utf-16"), "not UTF-8"),
        ("[" * 100_000, "nested too deeply"),
        ("\n", "holds no jsonl documents"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_jsonl_is_named_without_quoting_the_note(tmp_path, text, message):
    with pytest.raises(TempreError, match=message) as error:
        read(jsonl(tmp_path, text))
    assert "notes.jsonl" in str(error.value)
    assert "Fièvre" not in str(error.value)


def test_a_document_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_DOCUMENT_BYTES", 100)
    with pytest.raises(TempreError, match="line 1: the document is over the limit"):
        read(jsonl(tmp_path, LINE))


def test_pairs_are_asked_in_text_order_unless_annotated(tmp_path):
    links = [*NOTE["links"], {"source": "a", "target": "b", "relation": "includes"}]
    (document,) = read(jsonl(tmp_path, json.dumps(NOTE | {"links": links}))).documents
    (text,), (annotated,) = gold_pairs(document), gold_pairs(document, "annotated")
    assert (text.source.id, text.labels, text.distance) == ("a", {"before", "overlap"}, 6)
    assert (annotated.source.id, annotated.labels) == ("b", {"after", "overlap"})


def test_the_demo_follows_from_its_timelines(tmp_path, demo):
    script = bundle.DEMO_CORPUS.with_name("build.py")
    subprocess.run([sys.executable, script, tmp_path], check=True)
    built = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(built) == 13
    for path in built:
        assert path.read_bytes() == (script.parent / path.relative_to(tmp_path)).read_bytes()
    assert len(demo) == 12
    first_two = read(bundle.DEMO_CORPUS, split="train", max_documents=2)
    assert [document.id for document in first_two.documents] == ["train-01", "train-02"]


def test_documents_are_chosen_by_id_within_the_split():
    chosen = read(bundle.DEMO_CORPUS, split="train", documents=["train-03", "train-01"])
    assert [document.id for document in chosen.documents] == ["train-01", "train-03"]
    with pytest.raises(TempreError, match="1 of the 'documents' are not in the split, such as 't"):
        read(bundle.DEMO_CORPUS, split="test", documents="train-01")
    sample = Dataset(format="e3c", split="test", documents=["EN100017"])
    assert sample.part("train").documents is None
