"""TimeML as NarrativeTime, TimeBank-Dense, TempEval-1 and tieval write it."""

import re

import pytest
from conftest import outside_corpus
from notes import command, read, save, surfaces

from tempre.pairs.corpus_counts import summarise

DOCUMENT = """<TimeML><EVENT eid="0">Sales</EVENT>then <EVENT eid="1">rose</EVENT>on
<TIMEX3 tid="t0">Monday</TIMEX3>.
<MAKEINSTANCE eiid="ei1" eventID="0"/><MAKEINSTANCE eiid="ei2" eventID="1"/>
<FACT_VALUE eiid="ei1" value="CT+"/><FACT_VALUE eiid="ei2" eid="0" value="CT+"/>
<TLINK eventInstanceID="ei1" relatedToEventInstance="ei2" relType="OVERLAP"/>
<TLINK eventInstanceID="ei2" relatedToTime="t0" relType="NONE"/></TimeML>"""


def test_other_tags_with_an_instance_and_other_relations(tmp_path):
    corpus = read(save(tmp_path, {"a.tml": DOCUMENT}), "timeml")
    (document,) = corpus.documents
    assert document.links == (("0", "1", "overlap"), ("1", "t0", None))
    assert (document.text, corpus.tally.dropped) == ("Sales then rose on\nMonday.", {})


TEMPEVAL = """<TempEval>
<s><TIMEX3 tid="t0" value="1990-01-02" functionInDocument="CREATION_TIME">2 Jan</TIMEX3></s>
<s>Prices <EVENT eid="e1">fell</EVENT> <TIMEX3 tid="t1">today</TIMEX3>, as banks
<EVENT eid="e2">closed</EVENT>.</s>
<TLINK relType="OVERLAP" eventID="e1" relatedToTime="t1" task="A"/>
<TLINK relType="BEFORE-OR-OVERLAP" eventID="e1" relatedToTime="t0" task="B"/>
<TLINK relType="OVERLAP-OR-AFTER" eventID="e2" relatedToTime="t0" task="B"/>
<TLINK relType="AFTER" eventID="e1" relatedToEvent="e2" task="C"/></TempEval>"""


@pytest.mark.parametrize(
    ("content", "date"),
    [
        (TEMPEVAL, "2 Jan"),
        (TEMPEVAL.replace(">2 Jan</TIMEX3>", "/>"), "1990-01-02"),
        (re.sub(r"relatedTo\w+", "to", TEMPEVAL.replace("eventID", "from")), "2 Jan"),
    ],
)
def test_links_that_name_events_and_not_instances(tmp_path, capsys, content, date):
    corpus = read(save(tmp_path, {"a.tml": content}), "timeml")
    (document,) = corpus.documents
    assert surfaces(document) == [date, "fell", "today", "closed"]
    assert (document.mentions[0].anchor, corpus.tally.dropped) == ("creation", {})
    assert document.links == (
        *[("e1", "t1", "overlap"), ("e1", "t0", None)],
        *[("e2", "t0", None), ("e1", "e2", "after")],
    )
    found = command(capsys, "score", tmp_path, "--corpus", tmp_path, "--format", "timeml")
    assert found["systems"]["predictions"]["f1"] == 1


def test_narrativetimes_counts():
    found = summarise(read(outside_corpus("narrativetime", "nine of its documents"), "timeml"))
    assert (found["pairs"], found["conflicting_pairs"], found["dropped"]) == (10_679, 0, {})
