"""Replies for the fake server that follow from the gold labels of the note in the request."""

import re

from fake_server import completion

from tempre.core.relations import spell
from tempre.core.timelines import realise
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.shown_notes import ShownNote
from tempre.zeroshot.strategies.interface import one_relation


def gold_relations(document):
    """Of the pairs that have one label."""
    return {
        (pair.source, pair.target): one_relation(*pair.relations)
        for pair in gold_pairs(document)
        if len(pair.relations) == 1
    }


def has_a_timeline(document):
    relations = gold_relations(document)
    return len(relations) == len(gold_pairs(document)) and realise(relations) is not None


class FromGold:
    """Reads the request as a model would: the tagged note, and the lines of the last message."""

    def __init__(self, documents, scheme="intervals", edit=lambda lines, request: lines):
        self._notes = [ShownNote(document, "marked") for document in documents]
        self._scheme, self._edit = scheme, edit

    def __call__(self, number, request):
        first, last = (request["messages"][place]["content"] for place in (0, -1))
        (note,) = (each for each in self._notes if each.text in first)
        asked = last.replace(note.text, "")
        lines = self._edit([*self._graph(note, asked), *self._axis(note, asked)], request)
        return completion(request, message={"content": "\n".join(lines)})

    def _graph(self, note, asked):
        known = {}
        for (source, target), relation in gold_relations(note.document).items():
            known[note.tag(source), note.tag(target)] = relation
            known[note.tag(target), note.tag(source)] = relation.inverse
        for tags in re.findall(r"(?m)^([et]\d+) ([et]\d+)$", asked):
            if tags in known:
                yield " ".join([*tags, spell(known[tags], self._scheme)])

    def _axis(self, note, asked):
        if not (tags := re.findall(r"(?m)^([et]\d+) \(", asked)):
            return
        intervals = realise(gold_relations(note.document))
        places = {note.tag(mention): interval for mention, interval in intervals.items()}
        for tag in tags:
            start, end = places.get(tag, (0, 1))
            yield f"{tag}: {start}" if self._scheme == "start-points" else f"{tag}: {start}, {end}"
