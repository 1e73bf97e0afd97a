"""`tempre timeline`, with a tiny real model."""

import pandas as pd
import pytest
from brute import read_back
from tiny import save_tiny

from tempre import bundle
from tempre.cli import main
from tempre.errors import TempreError
from tempre.timeline.notes import read_notes

NOTE = "On <t>Monday</t> a <e>=1+1 $x_^$ {x}</e> began.\nThen <e>fever</e>, and <e>fever</e>.\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory, tokenizer):
    return str(save_tiny(tmp_path_factory.mktemp("model"), tokenizer))


def test_notes_become_consistent_relations_and_pictures(model, tmp_path, monkeypatch):
    (tmp_path / "in/ward").mkdir(parents=True)
    (tmp_path / "in/short.txt").write_text(NOTE)
    (tmp_path / "in/ward/long.txt").write_text(
        "".join(f"A <e>sign{'s' * n}</e>. " for n in range(15))
    )
    command = ["timeline", str(tmp_path / "in"), "--model", model, "-o", str(tmp_path / "out")]
    main(command)
    table = pd.read_csv(tmp_path / "out/relations.csv")
    assert table["document"].value_counts().to_dict() == {"ward/long": 14, "short": 6}
    assert "'=1+1 $x_^$ {x}" in set(table["target_text"])
    ends = table[["source_begin", "source_finish", "target_begin", "target_finish"]].to_numpy()
    assert [read_back(*each) for each in ends] == list(table["relation"])
    assert len([*tmp_path.glob("out/*.png")]) == len([*tmp_path.glob("out/*.pdf")]) == 2

    monkeypatch.delattr("tempre.zeroshot.asking.open_backend")
    main(command)
    assert pd.read_csv(tmp_path / "out/relations.csv").equals(table)


def test_a_file_as_it_is_typed_gives_the_same_mentions(tmp_path):
    (tmp_path / "a.txt").write_text(NOTE)
    typed = NOTE.replace("<e>", "<EVENT>").replace("</t>", "</ T >").replace("\n", "\r\n")
    (tmp_path / "b.TXT").write_text(typed.replace(" <t>", "<t> "), encoding="utf-8-sig")
    clean, other = read_notes(tmp_path)
    assert (other.text, other.mentions) == (clean.text, clean.mentions)
    assert [*map(clean.surface, clean.mentions)] == ["Monday", "=1+1 $x_^$ {x}", "fever", "fever"]


def test_numbered_tags_keep_their_ids(tmp_path):
    (tmp_path / "a.txt").write_text("A <e>rash</e> on <t1>Monday</t1>, then <e7>fever</e>.")
    (note,) = read_notes(tmp_path)
    named = {mention.id: note.surface(mention) for mention in note.mentions}
    assert named == {"e8": "rash", "t1": "Monday", "e7": "fever"}


@pytest.mark.parametrize("name", ["a.ndjson", "a.JSON"])
def test_json_lines_under_another_suffix(tmp_path, name):
    (tmp_path / name).write_bytes(bundle.DEMO_CORPUS.read_bytes())
    assert read_notes(tmp_path / name) == read_notes(bundle.DEMO_CORPUS)


def test_what_is_amiss_with_the_pictures_is_told(model, tmp_path, capsys):
    (tmp_path / "a.txt").write_text("<e>発熱</e> and <e>rash</e>")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old.png").touch()
    main(["timeline", str(tmp_path / "a.txt"), "--model", model, "-o", str(tmp_path / "out")])
    told = capsys.readouterr().err
    assert "a.png has boxes" in told and "not of these notes, such as old.png" in told


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<e>a</e>\n<e>b", "line 2: <e> is never closed"),
        ("<e>a</t>", "line 1: </t> closes nothing, or a tag of the other kind"),
        ("<e> </e>", "closes an empty mention"),
        ("No marks.", "has no note with two mentions"),
        ("<e>a</e>" * 1001, "over the limit of 1000 mentions"),
        ("<e1>a</e1>\n<E1>b</e1>", "line 2: <E1> marks a second mention"),
        ("<e1>a <e2>b</e1></e2>", "</e1> comes while <e2> is open"),
    ],
    ids=range(7),
)
def test_faulty_marks_are_told(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(TempreError, match=message):
        read_notes(tmp_path / "a.txt")


def test_notes_go_to_no_host_that_is_not_named(tmp_path, monkeypatch):
    monkeypatch.delattr("tempre.timeline.command.Asking")
    (tmp_path / "a.txt").write_text(NOTE)
    config = "models={m: {backend: openai, id: x, base_url: 'https://llm.invalid/v1'}}"
    with pytest.raises(SystemExit, match=r"add --allow-host llm\.invalid"):
        main(["timeline", str(tmp_path / "a.txt"), "--config", config])
