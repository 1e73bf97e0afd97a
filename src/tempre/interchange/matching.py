"""Predictions put onto the mentions of a corpus, with a count of what does not fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import pandas as pd

from tempre.corpora.corpus import LinkTypes
from tempre.documents import Document, Link, Mention
from tempre.errors import TempreError
from tempre.interchange.rows import Row, check_ids, plain_name
from tempre.lookup import by_name, find, find_document
from tempre.pairs.table import gold_table
from tempre.relations import READINGS, Reading, Relation

COMMON_NAMES: dict[str, Reading | None] = {
    **READINGS,
    "contains": Relation.INCLUDES,
    "contained_by": Relation.IS_INCLUDED,
    **dict.fromkeys(["", "none", "vague"]),
}
UNKNOWN = "\x01"
"""Begins the id of a mention that the corpus lacks. Its links lower the official precision."""


class Matching:
    def __init__(self, documents: Sequence[Document], types: LinkTypes) -> None:
        self._documents = by_name((document.id, document) for document in documents)
        self._mentions = {d.id: by_name((m.id, m) for m in d.mentions) for d in documents}
        self._names = {plain_name(name): reading for name, reading in types.items()} | COMMON_NAMES
        self._readings = cache(self._read)
        self._corpus = documents
        self._links: dict[str, list[Link]] = defaultdict(list)
        self._strangers: dict[str, list[Mention]] = defaultdict(list)
        self._faults: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}
        self.has_matches = self.has_scores = False

    def add_row(self, row: Row) -> None:
        check_ids(row)
        if (readings := self._readings(row.relation)) is None:
            # The cell is not quoted, since a shifted column can hold words of a note.
            choices = ", ".join(filter(None, self._names))
            raise TempreError(f"{row.place}: unknown relation; choose from {choices}")
        self.has_scores |= bool(row.score)
        if document := self._document(row.document, row.place, 1):
            known = self._mentions[document.id]
            source, target = find(row.source, known), find(row.target, known)
            if source and target:
                self._add(document, source, target, readings, row.place)
            else:
                self.note("prediction with an unknown id", row.place)

    def add_document(self, predicted: Document, place: str) -> None:
        """A system numbers mentions as it likes, so they are found by their spans."""
        if document := self._document(predicted.id, place, len(predicted.links)):
            found = self._find(predicted, document)
            self._links.setdefault(document.id, [])
            for link in predicted.links:
                source, target = found[link.source], found[link.target]
                if source.id.startswith(UNKNOWN) or target.id.startswith(UNKNOWN):
                    self.note("prediction with a mention at spans where gold has none", place)
                self._add(document, source, target, [link.relation], place)

    def unanswered(self) -> list[str]:
        """The documents with gold links that the predictions never name."""
        return [each.id for each in self._corpus if each.links and each.id not in self._links]

    def note(self, fault: str, place: str, count: int = 1) -> None:
        self._faults[fault] += count
        self._first_places.setdefault(fault, place)

    @property
    def faults(self) -> dict[str, int]:
        return dict(+self._faults)

    def messages(self) -> list[str]:
        places = self._first_places
        return [
            f"{fault}: {count:,} (first: {places[fault]})" for fault, count in self.faults.items()
        ]

    def documents(self) -> list[Document]:
        """The corpus's documents, with the predictions for links."""
        return [
            replace(
                document,
                mentions=(*document.mentions, *self._strangers[document.id]),
                links=tuple(self._links[document.id]),
            )
            for document in self._corpus
        ]

    def table(self) -> pd.DataFrame:
        """A pair table in text order, with the predicted `relations`."""
        return gold_table(self.documents()).drop(columns=["labels", "order"])

    def _read(self, cell: str) -> list[Reading | None] | None:
        """One name, or several, also as Python prints a list."""
        names = [plain_name(cell)]
        if names[0] not in self._names:
            names = [plain_name(word) for word in re.findall(r"[^][\s,;|'\"]+", cell)] or [""]
        return [self._names[name] for name in names] if self._names.keys() >= {*names} else None

    def _document(self, id: str, place: str, links: int) -> Document | None:
        if document := find_document(id, self._documents):
            return document
        self.note("prediction for a document that is not in the dataset", place, links)
        return None

    def _find(self, predicted: Document, gold: Document) -> dict[str, Mention]:
        by_spans, found = {mention.spans: mention for mention in gold.mentions}, {}
        # A TimeML writer may change white space, and with it every offset.
        is_respaced = predicted.text != gold.text and predicted.text.split() == gold.text.split()
        for number, own in enumerate(predicted.mentions):
            namesake = self._mentions[gold.id].get(own.id)
            if namesake and is_respaced:
                is_same = gold.surface(namesake).split() == predicted.surface(own).split()
            else:
                is_same = namesake is not None and namesake.spans == own.spans
            twin = namesake if is_same else None if is_respaced else by_spans.get(own.spans)
            found[own.id] = twin or own._replace(id=f"{UNKNOWN}{number}")
            if not twin:
                self._strangers[gold.id].append(found[own.id])
        return found

    def _add(
        self,
        document: Document,
        source: Mention,
        target: Mention,
        readings: Iterable[Reading | None],
        place: str,
    ) -> None:
        if source is target:
            self.note("prediction of a mention with itself", place)
            return
        self.has_matches |= not (source.id.startswith(UNKNOWN) or target.id.startswith(UNKNOWN))
        for reading in readings:
            self._links[document.id].append(Link(source.id, target.id, reading))
