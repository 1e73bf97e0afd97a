"""`tempre timeline`, with a tiny real model and a server that lists mentions."""

import random
from itertools import combinations

import pandas as pd
import pytest
from brute import read_back
from fake_server import Response, completion
from tiny import save_tiny

from tempre.cli import main
from tempre.core.relations import Relation, relate
from tempre.core.tables import INTERVALS
from tempre.enforce.endpoint_orders import realise
from tempre.errors import TempreError
from tempre.timeline.timeline_picture import draw_timeline
from tempre.timeline.users_notes import read_notes, with_timelines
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
    assert "a.png has boxes" in told and "not of these notes, such as old.png" in told


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<e>a</e>\n<e>b", "line 2: <e> is never closed"),
        ("<e>a</t>", "line 1: </t> closes nothing, or a tag of the other kind"),
        ("<e> </e>", "closes an empty mention"),
        ("No marks.", "has no note with two mentions"),
        ("<e>a</e>" * 1001, "over the limit of 1000 mentions"),
        ("a " * 50_001, "over the limit of 100,000 characters without tags"),
        ("<e1>a</e1>\n<E1>b</e1>", "line 2: <E1> marks a second mention"),
        ("<e1>a <e2>b</e1></e2>", "</e1> comes while <e2> is open"),
    ],
    ids=range(8),
)
def test_faulty_marks_are_told(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(TempreError, match=message):
        with_timelines(read_notes(tmp_path / "a.txt"), tmp_path)


@pytest.mark.parametrize(
    ("note", "options"), [(NOTE, []), ("A fever.", ["--model", "a/b", "--tagger", "m"])]
)
def test_notes_go_to_no_host_that_is_not_named(tmp_path, monkeypatch, note, options):
    monkeypatch.delattr("tempre.timeline.language_model.Asking")
    (tmp_path / "a.txt").write_text(note)
    config = "models={m: {backend: openai, id: x, base_url: 'https://llm.invalid/v1'}}"
    with pytest.raises(SystemExit, match=r"add --allow-host llm\.invalid"):
        main(["timeline", str(tmp_path / "a.txt"), *options, "--config", config])


def test_what_precedes_only_a_late_mention_is_not_drawn_at_the_start():
    chain = dict.fromkeys(["ab", "bc", "cd", "xy", "yd"], Relation.BEFORE)
    ends = realise({tuple(pair): each for pair, each in chain.items()}, close_gaps=True)
    assert (ends["a"], ends["x"], ends["y"]) == ((0, 1), ends["b"], ends["c"])


@pytest.mark.parametrize("seed", range(20))
def test_closing_gaps_changes_no_relation(seed):
    rng = random.Random(seed)
    true = [tuple(sorted(rng.sample(range(8), 2))) for _ in range(8)]
    pairs = rng.sample(list(combinations(range(8), 2)), 12)
    labelling = {(i, j): relate(true[i], true[j]) for i, j in pairs}
    ends = realise(labelling, close_gaps=True)
    assert {(i, j): relate(ends[i], ends[j]) for i, j in pairs} == labelling
    assert all(begin < finish for begin, finish in ends.values())


def test_the_picture_says_that_it_is_no_medical_record(tmp_path):
    (tmp_path / "a.txt").write_text("<e>Fever</e>, then <e>rash</e>.")
    row = {"source": "e1", "target": "e2", "source_begin": 0, "source_finish": 1}
    table = pd.DataFrame([row | {"target_begin": 2, "target_finish": 3, "relation": "before"}])
    (axes,) = draw_timeline(*read_notes(tmp_path), table).axes
    assert "research result and not a medical record" in axes.get_title("left")


def test_a_mention_whose_pairs_are_all_vague_gets_no_bar(tmp_path):
    (tmp_path / "a.txt").write_text("<e>Gout</e>. <e>Fever</e>, then <e>rash</e>.")
    rows = [("e1", "e2", "vague", 0, 1, 0, 1), ("e2", "e3", "before", 0, 1, 1, 2)]
    table = pd.DataFrame(rows, columns=["source", "target", "relation", *INTERVALS])
    (axes,) = draw_timeline(*read_notes(tmp_path), table).axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert (names, len(axes.patches)) == (["Fever (e2)", "rash (e3)", "Gout (e1), time unknown"], 2)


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
        ([], "--dataset takes one that 'pairs' is trained on: a, b"),
        (
            ["--dataset", "b"],
            r"'pairs' has not been trained: there is no results/b/supervised/pairs",
        ),
        (["--model", "one"], "--model takes one of the config's: pairs"),
        (
            ["--model", "x/y"],
            "for notes without tags, --tagger takes one of the config's: one, two",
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
