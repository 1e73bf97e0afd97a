"""brat, MACCROBAT and its download, and the warning that many links were dropped."""

import hashlib
import threading
from bisect import bisect_right
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from unicodedata import normalize
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from conftest import outside_corpus
from notes import command, read, save, surfaces
from systems import stage_settings

from tempre.cli import main
from tempre.config import Config, Dataset
from tempre.core.sentences import sentences
from tempre.corpora import jsonl
from tempre.corpora.common.loss_warnings import loss, loss_warning
from tempre.corpora.downloads import maccrobat
from tempre.corpora.downloads.maccrobat import Release, download
from tempre.errors import TempreError
from tempre.evaluation.consistency import consistency
from tempre.evaluation.scores import has_five
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.published_counts import statistics
from tempre.pairs.tables import gold_table

TEXT = "Fever began on Monday. So he\nThen a café rash came, and was cleared up.\nRest.\nHe left.\n"
SPANS = (
    "T1\tSign 0 5\tFever\nE1\tSign:T1 \nT2\tDate 15 21\tMonday\nT3\tSign 41 45\trash\n"
    "T4\tCare 60 67;68 70\tcleared up\nT5\tCare 81 85\tleft\nT6\tPlace 36 40\tcafé\n"
    "R9\tMODIFY Arg1:T6 Arg2:T3\t\nA1\tPOLARITY E1 NEG\n#1\tAnnotatorNotes T1\tsure?\n"
)
LINKS = "R1\tBEFORE Arg1:T1 Arg2:T3\t\nR2\tAFTER Arg1:T5 Arg2:T3\t\n"
LINKS += "*\tOVERLAP E1 T2\n*\tOVERLAP T3 T4\n"
OWN = "R1\tPrecedes Arg1:E1 Arg2:T3\nR2\tHurts Arg1:T3 Arg2:T4\nR3\tContains Arg2:E1 Arg1:T2\n"


def project(root, links=LINKS, text=TEXT, name="10"):
    return save(root, {f"{name}.txt": text, f"{name}.ann": SPANS + links})


def links_of(corpus):
    (document,) = corpus.documents
    return [" ".join(link) for link in document.links]


def test_links_groups_and_spans(tmp_path):
    corpus = read(project(tmp_path), "brat")
    (document,) = corpus.documents
    assert surfaces(document) == ["Fever", "Monday", "rash", "cleared … up", "left"]
    assert [each.id for each in document.mentions if each.kind == "time"] == ["T2"]
    assert links_of(corpus) == ["E1 T3 before", "T5 T3 after", "E1 T2 overlap", "T3 T4 overlap"]
    assert (corpus.tally.dropped, corpus.tally.link_types.total()) == ({}, 4)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        partial(normalize, "NFD"),
    ],
)
def test_files_saved_another_way_give_the_same(tmp_path, saved):
    other = save(tmp_path / "b", {"10.TXT": saved(TEXT), "10.ANN": saved(SPANS + LINKS.lower())})
    found, clean = (read(each, "brat") for each in (other, project(tmp_path / "a")))
    assert links_of(found) == links_of(clean)
    assert surfaces(*found.documents) == surfaces(*clean.documents)


def test_offsets_can_count_carriage_returns(tmp_path):
    files = {"1.txt": "a\r\nb c", "1.ann": "T1\tEvent 3 4\tb\nT2\tEvent 5 6\tc"}
    assert surfaces(*read(save(tmp_path, files), "brat").documents) == ["b", "c"]


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"10.txt": TEXT.replace("came", "went on")}, r"10.ann, line 5: 2 of 6 spans"),
        ({"10.ann": "T1\tSign five 9\tsecret"}, "line 1: expected T1"),
        ({"10.ann": "A secret\nsecret"}, "line 2: not brat"),
        ({"10.ann": SPANS + "T1\tSign 0 5\tFever"}, "line 11: an earlier line has the same id"),
        ({"10.ann": "*\tOVERLAP" + " T1" * 501}, "limit of 500 ids"),
        ({"11.ann": ""}, "11.txt, is not beside it"),
    ],
)
def test_faults_name_their_place_and_quote_no_note(tmp_path, files, fault):
    with pytest.raises(TempreError, match=fault) as raised:
        read(save(project(tmp_path), files), "brat")
    assert "secret" not in str(raised.value).replace(str(tmp_path), "")


def test_one_misplaced_span_is_dropped_with_its_links(tmp_path):
    assert read(project(tmp_path, text=TEXT.replace("Monday", "Friday")), "brat").tally.dropped == {
        "mention whose text is not at its offsets": 1,
        "link to a non-mention": 1,
    }


def test_unknown_types_are_named_until_they_are_mapped(tmp_path, capsys):
    corpus = ["--format", "brat"]
    main(["corpus", str(project(tmp_path / "gold", OWN)), *corpus])
    warning = capsys.readouterr().err
    assert "WARNING: 2 of the corpus's 3 temporal links (66.7%)" in warning
    assert "unknown type PRECEDES: 1" in warning

    path = save(tmp_path, {"p.csv": "document,source,target,relation\n10,T2,E1,contains"}) / "p.csv"
    main(["score", str(path), "--corpus", str(tmp_path / "gold"), *corpus])
    assert "WARNING" in capsys.readouterr().err

    corpus += ["--link-types", "precedes=Before", "Hurts=ignore", "--mention-types", "care=event"]
    found = command(capsys, "corpus", tmp_path / "gold", *corpus)
    assert (found["mentions"], found["pairs"], found["dropped"]) == (5, 2, {})
    found = command(
        capsys, "score", tmp_path / "gold/10.ann", "--corpus", tmp_path / "gold", *corpus
    )
    assert found["systems"]["predictions"]["five_f1"] == 1


def test_a_tenth_is_not_yet_a_warning():
    assert (loss(0, 0), loss(1, 10), bool(loss(2, 19))) == (None, None, True)


def test_new_keys_enter_the_record_only_when_they_are_set():
    def keys(**more):
        settings = Config(datasets={"ours": {"format": "brat", "path": "notes", **more}})
        return stage_settings("read_training", settings, dataset="ours").keys()

    assert keys() == {"format"}
    assert keys(link_types={"a": "before"}, scheme="intervals") - keys() == {"link_types", "scheme"}


def test_maccrobat_is_the_closure_within_two_lines(tmp_path):
    project(tmp_path, LINKS + "R3\tBEFORE Arg1:T5 Arg2:T2\n", name="15")
    corpus = read(project(tmp_path), "maccrobat", split="test")
    assert links_of(corpus) == [
        *["E1 T2 simultaneous", "E1 T3 before", "E1 T4 before", "T2 T3 before", "T2 T4 before"],
        *["T3 T4 simultaneous", "T3 T5 before", "T4 T5 before"],
    ]
    assert corpus.tally.dropped["document whose links contradict each other"] == 1
    assert "5 of the corpus's 9" in loss_warning(corpus.tally)

    jsonl.write(corpus.documents, path := tmp_path / "notes.jsonl")
    (document,) = jsonl.load(path)
    assert [document] == corpus.documents == read(path, "jsonl").documents
    assert [TEXT[a:b] for a, b in sentences(document, "English")] == TEXT.splitlines()
    assert not has_five(gold_table([document]))
    with pytest.raises(TempreError, match=r"15\.ann: a document whose links contradict"):
        read(tmp_path, "maccrobat", documents=["15"])


def test_maccrobats_counts():
    path, by_lines = outside_corpus("maccrobat", "MACCROBAT2020"), Counter()
    corpus = read(path, "maccrobat", split="test")
    rows = statistics(Dataset(format="maccrobat", split="test"), summarise(corpus), [])
    assert [row["differs"] for row in rows if row["published"]] == [False] * 5
    assert consistency(gold_table(corpus.documents))["triangles"] == 42_640
    assert loss_warning(corpus.tally) is None
    for document in corpus.documents:
        starts = [start for start, _ in sentences(document, "English")]
        line = {each.id: bisect_right(starts, each.start) for each in document.mentions}
        by_lines.update((line[b] - line[a], relation) for a, b, relation in document.links)
    right = by_lines[0, "simultaneous"] + by_lines[1, "before"] + by_lines[2, "before"]
    assert round(right / by_lines.total(), 4) == 0.6147


@pytest.fixture
def publish(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=str(tmp_path))
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

        def serve(files):
            with ZipFile(tmp_path / "a.zip", "w", ZIP_DEFLATED) as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
            digest = hashlib.sha256((tmp_path / "a.zip").read_bytes()).hexdigest()
            return Release(f"http://127.0.0.1:{server.server_port}/a.zip", digest)

        yield serve
        server.shutdown()


def test_the_download_keeps_the_notes_inside_its_folder(tmp_path, publish):
    files = {"M/10.txt": TEXT, "../10.ann": SPANS + LINKS, "__MACOSX/._10.ann": "", "a.conf": ""}
    download(target := tmp_path / "resources/maccrobat", publish(files))
    assert sorted(p.name for p in target.parent.rglob("*")) == ["10.ann", "10.txt", "maccrobat"]
    assert len(links_of(read(target, "maccrobat"))) == 8


def test_a_failed_download_leaves_nothing(tmp_path, publish, monkeypatch):
    def refused(release, fault):
        with pytest.raises(TempreError, match=f"{fault}.*'path' to a copy"):
            download(tmp_path / "resources/maccrobat", release)
        assert not (tmp_path / "resources").exists()

    refused(publish({"read.me": ""}), "no .ann files")
    refused(publish({"a/1.ann": "a", "b/1.ann": "b"}), "two different files")
    release = publish({"1.ann": " " * 2000})
    refused(Release(release.url, "0" * 64), f"SHA-256 is {release.digest}")
    refused(Release(release.url + "x", release.digest), "404")
    monkeypatch.setattr(maccrobat, "MAX_UNPACKED_BYTES", 1000)
    refused(release, "unpacks to over")
    monkeypatch.setattr(maccrobat, "MAX_ARCHIVE_BYTES", 10)
    refused(release, "over the limit")
