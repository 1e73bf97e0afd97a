"""Gold links never decide which mentions a generated pair set is made of."""

import re

import pytest
from exports import TOKEN, WRITERS, cas_of, note, type_system
from notes import command, read, save, surfaces

import tempre
from tempre.errors import TempreError

MARKED = "[Ache](e1) then [chills](e2) then [surgery](e3) then [sleep](e4)."
NOTE = note("n", MARKED, [("e1", "BEFORE", "e4")])
TOOLS = ["brat", "labelstudio", "maccrobat", "uima"]


def with_own_types(root, format, each=NOTE):
    if format == "uima":
        files = {"n.json": cas_of(each).to_json()}
    else:
        files = WRITERS.get(format, WRITERS["brat"])([each])
    return save(root, {name: text.replace("Event", "Sign") for name, text in files.items()})


@pytest.mark.parametrize("format", TOOLS)
def test_unmapped_types_give_gold_pairs_and_no_others_until_they_are_mapped(
    tmp_path, capsys, format
):
    path = with_own_types(tmp_path, format)
    assert surfaces(*read(path, format).documents) == ["Ache", "sleep"]
    for keys in {"pairs": ["gold", "candidates"]}, {"pairs": "listed", "pair_list": "p.csv"}:
        with pytest.raises(
            TempreError, match=r"only the 2 .* other 2. Map .*mention_types"
        ) as error:
            read(path, format, **keys)
        assert not re.search(r"(?i)\bsign\b", str(error.value))
    with pytest.raises(
        TempreError, match=r"the pair set 'candidates' .*cannot be used, since gold links"
    ):
        tempre.read_corpus(path, format=format).pairs("candidates")
    options = ["--format", format, "--pairs", "candidates", "--mention-types", "Sign=event"]
    found = command(capsys, "corpus", path, *options)
    assert (found["mentions"], found["pairs_to_ask"], found["reach"][-1]["ceiling"]) == (4, 3, 0)


def test_a_table_has_only_linked_mentions(tmp_path):
    with pytest.raises(TempreError, match="A table has only the mentions that its rows link"):
        read(save(tmp_path, WRITERS["table"]([NOTE])), "table", pairs="candidates")


def test_no_mapping_is_needed_where_the_links_change_nothing(tmp_path):
    def mentions(path, format):
        return len(read(path, format, pairs="candidates").documents[0].mentions)

    assert mentions(with_own_types(tmp_path / "a", "jsonl"), "jsonl") == 4
    all_linked = NOTE._replace(links=[*NOTE.links, ("e2", "BEFORE", "e3")])
    assert mentions(with_own_types(tmp_path / "b", "brat", all_linked), "brat") == 4
    files = WRITERS["brat"]([NOTE])
    files["n.ann"] += "\nT9\tCue 5 9\tthen"
    assert mentions(save(tmp_path / "c", files), "brat") == 4


def test_each_event_of_a_shared_span_is_a_mention_with_or_without_links(tmp_path):
    spans = "T1\tEvent 0 4\tAche\nT2\tEvent 10 16\tchills\nE1\tEvent:T1\nE2\tEvent:T1\n"
    for links in "", "R1\tBEFORE Arg1:E2 Arg2:T2":
        path = save(tmp_path, {"n.txt": NOTE.text, "n.ann": spans + links})
        assert [each.id for each in read(path, "brat").documents[0].mentions] == ["E1", "E2", "T2"]


def test_links_do_not_choose_among_the_spans_of_a_built_in_layer(tmp_path):
    cas = cas_of(NOTE._replace(spans={}, links=[]))
    spans = NOTE.spans.values()
    tokens = [type_system().get_type(TOKEN)(begin=start, end=end) for start, end in spans]
    cas.remove(*cas.select(TOKEN))
    cas.add_all(tokens)
    link = type_system().get_type("webanno.custom.TLink")
    cas.add(link(begin=0, end=4, Governor=tokens[0], Dependent=tokens[3], label="before"))
    path = save(tmp_path, {"n.json": cas.to_json()})
    assert surfaces(*read(path, "uima").documents) == ["Ache", "sleep"]
    with pytest.raises(TempreError, match="mention_types"):
        read(path, "uima", pairs="candidates")
    mapped = read(path, "uima", pairs="candidates", mention_types={"Token": "event"})
    assert surfaces(*mapped.documents) == ["Ache", "chills", "surgery", "sleep"]
