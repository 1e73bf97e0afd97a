"""TimeML as NarrativeTime and TimeBank-Dense write it."""

from conftest import outside_corpus
from notes import read, save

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


def test_narrativetimes_counts():
    found = summarise(read(outside_corpus("narrativetime", "nine of its documents"), "timeml"))
    assert (found["pairs"], found["conflicting_pairs"], found["dropped"]) == (10_679, 0, {})
