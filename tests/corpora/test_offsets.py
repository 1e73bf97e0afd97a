"""Offsets in any unit, and across any line ends, give the mentions that were annotated."""

import json
import random
from itertools import product

import pytest
from exports import Note, as_brat, as_table, note, task
from notes import read, save, surfaces

from tempre.errors import TempreError

UNITS = {"code points": len, "UTF-16": lambda text: len(text.encode("utf-16-le")) // 2}
FORMATS = ["brat", "labelstudio", "table"]


class Miscounted(Note):
    """A note whose spans are written as another program counts them."""

    def words(self, id):
        return self.true_words[id]


def miscounted(each, offset, stored=None, only=None):
    spans = {
        id: tuple(map(offset, span)) if only is None or id in only else span
        for id, span in each.spans.items()
    }
    written = Miscounted(each.id, stored or each.text, spans, each.links)
    written.true_words = {id: each.words(id) for id in spans}
    return written


def saved(root, notes, format):
    if format == "brat":
        return save(root, as_brat(notes))
    if format == "table":
        return save(root, as_table(notes, ("", "_start", "_end")))
    tasks = [task(each) for each in notes]
    for own, each in zip(tasks, notes, strict=True):
        regions = own["annotations"][0]["result"]
        for region, (start, end) in zip(regions, each.spans.values(), strict=False):
            region["value"] |= {"start": start, "end": end}
    return save(root, {"export.json": json.dumps(tasks)})


def random_note(id, chance):
    """Its words repeat, so that a shifted span often meets them elsewhere. The last is unique."""
    text, spans = "", {}
    for number in range(count := chance.randint(2, 6)):
        text += "".join(chance.choices([" ", "\n", "\n\n", " 🙂 ", " 🙂🙂 "], k=2))
        words = "final" if number == count - 1 else chance.choice(["a", "a", "né", "𠮷x", "b\nc"])
        spans[f"e{number}"] = len(text), len(text) + len(words)
        text += words
    return Note(id, text, spans, [("e0", "BEFORE", id) for id in list(spans)[1:]])


def places(text, spans):
    """What lies before and within each span, apart from white space."""
    return [(text[:start].split(), text[start:end].split()) for start, end in spans]


@pytest.mark.parametrize("format", FORMATS)
def test_random_notes_in_every_counting(tmp_path, format):
    chance = random.Random(31)
    notes, written = [], []
    for _, unit, counted, stored in product(range(15), UNITS.values(), *[["\n", "\r\n"]] * 2):
        notes.append(each := random_note(f"n{len(notes):03}", chance))

        def offset(at, text=each.text, unit=unit, counted=counted):
            return unit(text[:at].replace("\n", counted))

        written.append(miscounted(each, offset, each.text.replace("\n", stored)))
    corpus = read(saved(tmp_path, written, format), format)
    assert corpus.tally.dropped == {}
    for each, document in zip(notes, corpus.documents, strict=True):
        found = places(document.text, [mention[:2] for mention in document.mentions])
        assert found == places(each.text, each.spans.values())


MARKED = "A [chill](e1) 🙂 then [pain](e2), [nausea](e3), [thirst](e4) and [sleep](e5)."
NOTE = note("n", MARKED, [("e1", "BEFORE", id) for id in ("e2", "e3", "e4", "e5")])


@pytest.mark.parametrize("format", FORMATS)
def test_a_span_whose_words_match_stays_while_the_others_move(tmp_path, format):
    written = miscounted(NOTE, lambda at: at + 1, only=["e3", "e4", "e5"])
    (document,) = read(saved(tmp_path, [written], format), format).documents
    assert document.text == NOTE.text
    assert [mention[:2] for mention in document.mentions] == list(NOTE.spans.values())


def test_a_span_whose_words_match_is_not_given_up_for_a_guess(tmp_path):
    plain = NOTE._replace(text=NOTE.text.replace("🙂", "-"))
    written = miscounted(plain, lambda at: at + 1, only=["e2", "e3", "e4", "e5"])
    with pytest.raises(TempreError, match="line 2: 4 of 5 spans do not have their text"):
        read(saved(tmp_path, [written], "brat"), "brat")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_carriage_return_in_a_spans_words_does_not_end_its_line(tmp_path, line_end):
    lines = [
        "T1\tEvent 0 5;6 10\tback\r ache",
        "T2\tEvent 16 20\trest",
        "R1\tAFTER Arg1:T2 Arg2:T1",
    ]
    files = {"n.txt": "back\r\nache, and rest", "n.ann": line_end.join(lines) + "\n"}
    (document,) = read(save(tmp_path, files), "brat").documents
    assert [words.split() for words in surfaces(document)] == [["back", "…", "ache"], ["rest"]]
    assert document.links == (("T2", "T1", "after"),)
