"""Temporal awareness, the official score of TempEval-3 and of i2b2 2012.

The counts were compared with a transcription of TempEval-3's `temporal_evaluation.py` under Python
2.7: on 20,000 pairs of random documents with up to 30 mentions, on 30 simulated systems for nine
TimeBank documents, and on the links of TimeBank-Dense and TDDMan. All were the same. The links are
first turned as TempEval-3's normaliser turns them. Those scripts and i2b2's are neither included
nor run, and no licence of theirs is known.

Contradictory links are slow. With random relations, on one AMD EPYC core, 3,000 links among 300
mentions on each side took 0.04 seconds, 10,000 among 1,000 took 5 seconds, and 25,000 among 5,000
were stopped after more than a minute.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.core.documents import Document, TimemlLink
from tempre.core.relations import READINGS, Label, Reading, Relation
from tempre.evaluation.f1 import ClosureCounts
from tempre.evaluation.link_arrays import SETS, masks_of
from tempre.evaluation.timegraph import INVERSE, Timegraph
from tempre.util.on_demand import OnDemand

MOST_REMEMBERED = 250_000
"""The most links for which it is cached whether they follow from gold, over all documents."""

Tlinks = Mapping[str, Sequence[TimemlLink]]
"""Each document's links, in the order in which they are read. The score depends on that order."""


class StatedLinks(NamedTuple):
    """A system's or gold's links in the order of their file, with their repeats."""

    documents: Sequence[Document]
    as_written: Tlinks | None = None
    """A TimeML file's own links, before they are merged into the five relations."""
    by_overlap: Sequence[Document] | None = None
    """The notes of a system that finds its own mentions, as i2b2's scorer sees them.

    They have the gold mentions that any found one overlaps, and the links between those.
    """

    def tlinks(self, fine: bool) -> Tlinks:
        """Return the links as TempEval-3's scorer gets them if `fine`, and else as i2b2's does."""
        if not fine:
            notes = {note.id: note for note in self.by_overlap or self.documents}
            return OnDemand(notes, lambda id: _links_of(notes[id], fine))
        written = self.as_written or {note.id: _links_of(note, fine) for note in self.documents}
        return {
            note.id: [*_normalised(written[note.id], note)]
            for note in self.documents
            if note.id in written
        }


def _links_of(document: Document, fine: bool) -> list[TimemlLink]:
    """Return a document's links with TimeML's types, and without the vague ones."""
    types = {each: _type(each, fine) for each in READINGS.values()}
    return [(source, target, types[each]) for source, target, each in document.links if each]


def _normalised(tlinks: Iterable[TimemlLink], document: Document) -> Iterator[TimemlLink]:
    """Yield the links as TempEval-3's normaliser writes them, before its scorer reads them.

    Each leads from an event to a time, or else from the earlier mention in the text. A later
    instance of an event comes after all first ones. The direction matters for a link that
    contradicts others: written both ways, it would count twice.
    """
    mentions = {mention.id: mention for mention in document.mentions}

    def place(end: str) -> tuple[object, ...]:
        id, _, instance = end.rpartition(" ") if end not in mentions else (end, "", "")
        if mention := mentions.get(id):
            return False, mention.kind == "time", bool(instance), mention.start, end
        return True, end

    for source, target, written in tlinks:
        type = "SIMULTANEOUS" if written in ("DURING", "DURING_INV", "IDENTITY") else written
        is_turned = place(target) < place(source)
        yield (target, source, INVERSE.get(type, type)) if is_turned else (source, target, type)


class AwarenessScorer:
    """Counts right and found links for temporal awareness, against one set of gold links.

    Precision is against the closure of gold, and recall against the closure of the system.
    """

    def __init__(self, gold: Tlinks) -> None:
        self._gold = {document: Timegraph(links) for document, links in gold.items()}
        # Systems mostly differ in the types of their links, so the same few are asked about again.
        remembering = lru_cache(MOST_REMEMBERED // max(1, len(gold)))
        self._in_gold = {name: remembering(graph.holds) for name, graph in self._gold.items()}

    def counts(self, said: Tlinks) -> Iterator[ClosureCounts]:
        """Yield each document's counts of right and predicted links, and of found and gold ones."""
        for document in sorted(self._gold.keys() | said.keys()):
            gold = self._gold.get(document) or Timegraph([])
            system = Timegraph(said.get(document, []))
            right = sum(map(self._in_gold.get(document, gold.holds), system.counted))
            found = sum(map(system.holds, gold.counted))
            yield right, len(system.counted), found, len(gold.counted)


def tlinks_of(table: pd.DataFrame, fine: bool, order: str, by_ids: bool = False) -> Tlinks:
    """Return the links, sorted by the column `order` and then, if `by_ids`, by their two ids.

    Unless `fine`, every overlap is simultaneous, as in i2b2.
    """
    documents, names = pd.factorize(table["document"])
    numbers, distinct = pd.factorize(pd.concat([table["source"], table["target"]]), sort=True)
    ends, ids, masks = numbers.reshape(2, -1), distinct.to_numpy(object), masks_of(table)
    ties = [ends[0] * len(ids) + ends[1]] if by_ids else []
    keys = [*ties, table[order].to_numpy()]
    types, has_type = _types(fine)
    groups = np.split(np.argsort(documents, kind="stable"), np.bincount(documents).cumsum())
    rows_of = dict(zip(names, groups, strict=False))

    def links(document: str) -> list[TimemlLink]:
        rows = rows_of[document][np.lexsort([key[rows_of[document]] for key in keys])]
        row, place = np.nonzero(has_type[masks[rows]])
        sources, targets = ids[ends[:, rows[row]]].tolist()
        return [*zip(sources, targets, types[place].tolist(), strict=True)]

    return OnDemand(rows_of, links)


@cache
def _types(fine: bool) -> tuple[NDArray[np.object_], NDArray[np.bool_]]:
    """Return the types of link, and for each set of readings which of them it has."""
    types = [*dict.fromkeys(_type(reading, fine) for reading in READINGS.values())]
    of_sets = [{_type(reading, fine) for reading in readings} for readings in SETS]
    return np.array(types, object), np.array([[each in own for each in types] for own in of_sets])


@cache
def _type(reading: Reading, fine: bool) -> str:
    """Return a relation's name in TimeML. Unless `fine`, every overlap is SIMULTANEOUS."""
    kept = reading if fine else reading.coarse
    return (Relation.SIMULTANEOUS if kept is Label.OVERLAP else kept).upper()
