"""`tempre timeline`, with a tiny real model and a server that lists mentions."""

import pandas as pd
import pytest
from brute import read_back
from fake_server import Response, completion
from tiny import save_tiny

from tempre.cli import main
from tempre.errors import TempreError
from tempre.timeline.users_notes import read_notes
from tempre.util import bundle
from tempre.zeroshot.found_mentions import locate, read_listed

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

    monkeypatch.delattr("tempre.zeroshot.prompting_job.open_backend")
    main(command)
    assert pd.read_csv(tmp_path / "out/relations.csv").equals(table)


def test_every_note_and_mention_is_accounted_for(model, tmp_path, capsys, monkeypatch):
    notes = {
        "dated": "On <t>3 March 2021</t> a <e>=relapse</e>. <e>Surgery</e> in <t>2015</t>.",
        "=single": "Only <t>May 2020</t>.",
        "empty": "",
        "crowded": "<e>a</e> " * 5,
    }
    (tmp_path / "in").mkdir()
    for name, text in notes.items():
        (tmp_path / f"in/{name}.txt").write_text(text)
    monkeypatch.setattr("tempre.timeline.steps.MOST_PAIRS", 6)
    out = tmp_path / "out"
    main(["timeline", str(tmp_path / "in"), "--model", model, "-o", str(out), "--no-pictures"])
    assert sorted((out / "notes.csv").read_text().splitlines()) == [
        "'=single,1,1,0,fewer than two mentions",
        "crowded,5,0,0,over 6 pairs",
        "dated,4,2,6,",
        "document,mentions,dates,pairs,remark",
        "empty,0,0,0,fewer than two mentions",
    ]
    events = pd.read_csv(out / "events.csv")
    assert events["document"].value_counts().to_dict() == {"crowded": 5, "dated": 4, "'=single": 1}
    assert events.query("document == 'crowded'")["rank"].isna().all()
    dated = events.query("document == 'dated'").set_index("words")
    assert dated["rank"].is_monotonic_increasing and dated["confidence"].between(0, 1).all()
    assert dated.loc["2015", "rank"] < dated.loc["3 March 2021", "rank"]
    assert [*dated.loc["2015", ["earliest", "latest"]]] == ["2015-01-01", "2015-12-31"]
    assert [*dated.loc["'=relapse", ["start", "end", "kind", "is_date"]]] == [
        18,
        26,
        "event",
        False,
    ]
    assert not [*out.glob("*.png")]
    assert not [path for path in out.glob("*.csv") if path.stat().st_mode & 0o007]
    told = capsys.readouterr().err
    assert "no timeline for 3 notes" in told and "of 4 notes ordered" in told
    assert not [word for word in ("relapse", "Surgery", "March") if word in told]


def test_many_notes_give_the_same_files_in_several_processes(model, tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    for year in range(2010, 2014):
        (tmp_path / f"in/{year}.txt").write_text(NOTE.replace("Monday", str(year)))
    command = ["timeline", str(tmp_path / "in"), "--model", model, "-o", str(tmp_path / "out")]

    def written():
        main(command)
        return {path.name: path.read_bytes() for path in tmp_path.glob("out/*.*")}

    alone = written()
    monkeypatch.setattr("tempre.timeline.steps.NOTES_A_PROCESS", 1)
    assert len(alone) == 3 + 2 * 4 and written() == alone


def test_notes_of_which_none_has_two_mentions_are_listed_before_the_error(model, tmp_path):
    (tmp_path / "a.txt").write_text("A <e>fever</e>.")
    with pytest.raises(SystemExit, match="has no note with two mentions"):
        main(["timeline", str(tmp_path / "a.txt"), "--model", model, "-o", str(tmp_path / "out")])
    assert [*pd.read_csv(tmp_path / "out/events.csv")["words"]] == ["fever"]
    assert pd.read_csv(tmp_path / "out/relations.csv").empty


def test_a_file_as_it_is_typed_gives_the_same_mentions(tmp_path):
    (tmp_path / "a.txt").write_text(NOTE)
    typed = NOTE.replace("<e>", "<EVENT>").replace("</t>", "</ T >").replace("\n", "\r\n")
    (tmp_path / "b.TXT").write_text(typed.replace(" <t>", "<t> "), encoding="utf-8-sig")
    clean, other = read_notes(tmp_path)
    assert (other.text, other.mentions) == (clean.text, clean.mentions)
    assert [*map(clean.surface, clean.mentions)] == ["Monday", "=1+1 $x_^$ {x}", "fever", "fever"]


def test_the_placeholders_of_a_deidentified_note_are_no_tags(tmp_path):
    (tmp_path / "a.txt").write_text(text := "Admitted on <DATE> at <TIME>.")
    assert [(note.text, note.mentions) for note in read_notes(tmp_path)] == [(text, ())]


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
    assert "a.png has boxes" in told and "not of this run, such as old.png" in told


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<e>a</e>\n<e>b", "line 2: the tag <e> is never closed"),
        ("<e>a</t>", "line 1: the tag </t> has no opening tag of its kind"),
        ("<e> </e>", "closes an empty mention"),
        ("<e>a</e>" * 1001, "over the limit of 1000 mentions"),
        ("a " * 50_001, "over the limit of 100,000 characters without tags"),
        ("<e1>a</e1>\n<E1>b</e1>", "line 2: the tag <E1> marks a second mention"),
        ("<e1>a <e2>b</e1></e2>", "</e1> comes while <e2> is open"),
    ],
    ids=range(7),
)
def test_faulty_marks_are_told(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(TempreError, match=message):
        read_notes(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("note", "options"), [(NOTE, []), ("A fever.", ["--model", "a/b", "--tagger", "m"])]
)
def test_notes_go_to_no_host_that_is_not_named(tmp_path, monkeypatch, note, options):
    monkeypatch.delattr("tempre.timeline.language_model.PromptingJob")
    (tmp_path / "a.txt").write_text(note)
    config = "models={m: {backend: openai, id: x, base_url: 'https://llm.invalid/v1'}}"
    with pytest.raises(SystemExit, match=r"add --allow-host llm\.invalid"):
        main(["timeline", str(tmp_path / "a.txt"), *options, "--config", config])


@pytest.mark.parametrize(
    "answer",
    [
        "time: 3 May\nevent: Fever\nevent: chest film\nevent: fever",
        'Here they are:\n\n1. **Time:** "3 may"\r\n2) **Event**: fever.\n'
        "- EVENT : `chest  film`\n* Event 3: fever\nevent: cough\ntime: none",
        "event: fever\nevent: fever\nevent: fever\nevent: chest film\ntime: 3 May",
    ],
)
def test_listed_mentions_find_their_places(answer):
    passage = "On 3 May, Fever. A chest\nfilm. Feverish, none, then fever."
    found = sorted(locate(read_listed(answer), passage))
    assert [(passage[start:end], kind) for start, end, kind in found] == [
        *[("3 May", "time"), ("Fever", "event"), ("chest\nfilm", "event"), ("fever", "event")]
    ]


def with_server(server, folder, list_mentions):
    """The command for a note of two passages, whose model lists mentions in this way."""

    def reply(number, request):
        asked = request["messages"][0]["content"]
        if "List the clinical events" in asked:
            return list_mentions(request, asked)
        return completion(request, message={"content": "A"})

    server.fault = reply
    (folder / "a.txt").write_text(f"Fever on Monday. {'All was well. ' * 80}Then a rash.")
    config = [f"models={{m: {{backend: openai, id: x, base_url: '{server.url}', retries: 0}}}}"]
    config += ["prompts={p: {strategy: choice}}"]
    where = ["--prompt", "p", "-o", str(folder / "out")]
    return ["timeline", str(folder / "a.txt"), *where, "--config", *config]


def test_a_language_model_finds_the_mentions_once(server, tmp_path, capsys):
    def list_mentions(request, asked):
        if "Monday" in asked:
            lines = "<think>event: well</think>event: fever\ntime: Monday\nevent: sepsis"
            return completion(request, message={"content": lines})
        return completion(
            request, message={"content": "event: rash\nevent: a"}, finish_reason="length"
        )

    main(command := with_server(server, tmp_path, list_mentions))
    tagged = (tmp_path / "out/tagged/a.txt").read_text()
    assert (
        tagged == f"<e1>Fever</e1> on <t2>Monday</t2>. {'All was well. ' * 80}Then a <e3>rash</e3>."
    )
    assert len(pd.read_csv(tmp_path / "out/relations.csv")) == 3
    told = capsys.readouterr().err
    assert "not in the text: 1" in told and "list was cut off: 1" in told and "sepsis" not in told
    main(command)
    assert len(server.requests) == 2 + 3

    (tmp_path / "out/tagged/a.txt").write_text("<e>Corrected</e>")
    main(command)
    assert [path.read_text() for path in tmp_path.glob("out/tagged/*.old")] == ["<e>Corrected</e>"]


def test_a_passage_without_a_reply_stops_the_command(server, tmp_path):
    def list_mentions(request, asked):
        if "Monday" in asked:
            return completion(request, message={"content": "event: fever\ntime: Monday"})
        return Response({"error": {"message": "down"}}, 500)

    with pytest.raises(SystemExit, match="a passage of the note 'a' got no reply"):
        main(with_server(server, tmp_path, list_mentions))


def test_replies_that_list_nothing_are_told(server, tmp_path, capsys):
    with pytest.raises(SystemExit, match="has no note with two mentions"):
        main(with_server(server, tmp_path, lambda request, asked: completion(request)))
    assert "without a list of mentions in the reply: 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "'pairs' was trained on several datasets; choose --dataset from: a, b"),
        (
            ["--dataset", "b"],
            r"'pairs' has not been trained: there is no results/b/supervised/pairs",
        ),
        (
            ["--model", "one"],
            "no system named 'one' can order the mentions; choose --model from: pairs",
        ),
        (
            ["--model", "x/y"],
            "several systems can find .* without tags; choose --tagger from: one, two",
        ),
    ],
)
def test_an_unclear_choice_of_systems_is_told(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text("A fever.")
    dataset, tagger = "{format: maccrobat, split: test}", "{id: x, kind: tagger}"
    config = [f"datasets={{a: {dataset}, b: {dataset}}}"]
    config += [f"supervised={{one: {tagger}, two: {tagger}, pairs: {{id: x, kind: relation}}}}"]
    with pytest.raises(SystemExit, match=message):
        main(["timeline", "a.txt", *options, "--config", *config])
