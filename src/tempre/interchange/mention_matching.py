"""Matching predictions to the mentions of a corpus, with a count of what does not fit."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from unicodedata import normalize

import pandas as pd

from tempre.config import Dataset
from tempre.core.documents import Document, Link, Mention, TimemlLink
from tempre.core.name_lookup import by_name, find, find_document
from tempre.core.relations import READINGS, SCHEME_RELATIONS, VAGUE, Reading, meanings
from tempre.corpora.common.drafts import ScoredLink
from tempre.corpora.timeml import renamed
from tempre.errors import TempreError
from tempre.interchange.link_scores import LinkScores
from tempre.interchange.mention_alignment import Alignment, align_mentions, is_rewritten
from tempre.interchange.numeric_ids import NumericIds
from tempre.interchange.prediction_rows import PredictionRow, check_ids
from tempre.interchange.relation_names import RelationNames
from tempre.pairs.tables import gold_table

UNKNOWN = "\x01"
"""The prefix for the id of a mention that the corpus lacks. Its links are no gold pairs."""
START_POINTS = (*SCHEME_RELATIONS["start-points"], None)
AS_NUMBERS = "some ids were matched as numbers, such as 7 to 007"
UNKNOWN_ID = "prediction with an unknown id"
UNKNOWN_SPAN = "prediction with a mention at spans where gold has none"
UNKNOWN_DOCUMENT = "prediction for a document that is not in the dataset"
UNANSWERED_DOCUMENT = "document of the dataset without a prediction"
REWRITTEN = "document whose text differs from gold's in more than white space"
ONLY_OVERLAPS = "mention taken for one of gold's that it only overlaps"
SELF_LINK = "prediction of a mention with itself"
OTHER_WORDS = "row whose words are not those of the mentions that have its ids"
ADVICE = {
    UNKNOWN_ID: "These are not scored. `tempre pairs` writes the corpus's ids.",
    UNKNOWN_SPAN: "Precision, recall and F1 leave these out.",
    UNKNOWN_DOCUMENT: "These are not scored. Check the split and the documents' ids.",
    UNANSWERED_DOCUMENT: "Their gold pairs count against recall.",
    REWRITTEN: "Check that the system read the same notes.",
    SELF_LINK: "These are not scored.",
    OTHER_WORDS: "These are scored by their ids. Check that the ids are from this corpus.",
}
"""What each kind of mismatch means for the scores, or what to do about it."""
CHARACTERS_COMPARED = 40
"""Only this much of a mention is compared, since a sheet of pairs cuts a very long one."""


class Matching:
    """Collects predictions under the corpus's own ids, and counts those that do not fit."""

    def __init__(self, documents: Sequence[Document], dataset: Dataset) -> None:
        self._documents = by_name((document.id, document) for document in documents)
        self._mentions = {}
        for document in documents:
            self._mentions[document.id] = by_name(
                (mention.id, mention) for mention in document.mentions
            )
        self._numeric_documents = NumericIds(documents)
        self._numeric_mentions = {
            document.id: NumericIds(document.mentions) for document in documents
        }
        self._names = RelationNames(dataset.format, dataset.link_types)
        self._corpus = documents
        self._is_i2b2 = dataset.format == "i2b2"
        self._links: dict[str, list[Link]] = defaultdict(list)
        self._unmatched_mentions: dict[str, list[Mention]] = defaultdict(list)
        self._mismatches: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}
        self._warnings: dict[str, str] = {}
        """What was read, though perhaps not as it was meant, each with its first place."""
        self._relation_cells: set[str] = set()
        self._rows_with_words = 0
        self.scores: dict[str, LinkScores] = defaultdict(LinkScores)
        self.covered: set[str] = set()
        """The documents that the predictions answer, if only with `none`."""
        self._blank: set[str] = set()
        """The documents with a row whose relation is empty, as in a partly filled sheet."""
        self.has_matches = False
        self.has_own_mentions = False
        """Whether the predictions came in a corpus's format, whose ids need not be gold's."""
        self.by_overlap: list[Document] = []
        """For such predictions, the gold mentions that theirs overlap, with their links."""
        self.tlinks: dict[str, list[TimemlLink]] = {}
        """For TimeML files, each document's links as written, with gold's ids."""

    def add_row(self, row: PredictionRow) -> None:
        """Add one row of predictions, or count it as unmatched if the corpus lacks its ids."""
        check_ids(row)
        readings = self._names.read(row)
        if row.relation not in self._relation_cells:
            self._relation_cells.add(row.relation)
            self._check_meaning(row, readings)
        if document := self._document(row.document, row.place, 1):
            source = self._mention(row.source, document, row.place)
            target = self._mention(row.target, document, row.place)
            if source and target:
                self._compare_words(row, document, source, target)
                for link in self._add(document, source, target, readings, row.place):
                    (self.covered if row.relation or row.score else self._blank).add(document.id)
                    if row.score:
                        self.scores[document.id].add(link, row)
            else:
                self.count_mismatch(UNKNOWN_ID, row.place)

    def add_document(
        self,
        predicted: Document,
        tlinks: Sequence[TimemlLink] | None,
        place: str,
        scores: Sequence[ScoredLink] = (),
    ) -> None:
        """Add the links of a document that came in a corpus's format.

        A system numbers mentions as it likes, so they are found by their spans.
        """
        self.has_own_mentions = True
        if document := self._document(predicted.id, place, len(predicted.links)):
            alignment = align_mentions(predicted, document)
            found = self._gold_mentions(predicted, document, alignment, tlinks is not None, place)
            if scores:
                predicted = self._keep_scores(predicted, scores, document.id, found)
            self.by_overlap.append(_by_overlap(predicted, document, alignment))
            if tlinks is not None:
                ids = {id: mention.id for id, mention in found.items()}
                self.tlinks.setdefault(document.id, []).extend(renamed(tlinks, ids))
            self.covered.add(document.id)
            for link in predicted.links:
                source, target = found[link.source], found[link.target]
                if source.id.startswith(UNKNOWN) or target.id.startswith(UNKNOWN):
                    self.count_mismatch(UNKNOWN_SPAN, place)
                self._add(document, source, target, [link.relation], place)

    def conclude(self, name: str, notify: Callable[[str], None]) -> None:
        """Keep each pair's likeliest relations, and warn of mismatches. Fail if nothing fits.

        Call it once, after the last prediction was added.
        """
        if not self.has_matches:
            lines = [
                f"{name}: no prediction names a document of the dataset and two of its mentions; "
                "check the split, and that the ids, or the text and spans, are the corpus's",
                *self.messages(),
            ]
            raise TempreError("\n  ".join(lines))
        self.refuse_other_ids()
        self.covered = self.covered or self._blank
        for id, scores in self.scores.items():
            self._links[id] = scores.likeliest(self._links[id])
        for id in (each.id for each in self._corpus if each.links and each.id not in self.covered):
            self.count_mismatch(UNANSWERED_DOCUMENT, f"the document {id}")
        for message in self.messages():
            notify(message)

    def refuse_other_ids(self) -> None:
        """Raise an error if most rows name other words than the mentions with their ids have.

        A spreadsheet may change some words, such as dates. Other ids change most of them.
        """
        differing = self._mismatches[OTHER_WORDS]
        if 2 * differing > self._rows_with_words:
            raise TempreError(
                f"{self._first_places[OTHER_WORDS]}: in {differing:,} of {self._rows_with_words:,} "
                "rows, the words are not those of the corpus's mentions with these ids. A new "
                "export can change ids, so use the one from which the pairs were written"
            )

    def coverage(self, pairs: pd.DataFrame) -> str | None:
        """Return how many of these pairs' documents the predictions answer, unless it is all."""
        documents = {*pairs["document"].unique()}
        count = len(documents & self.covered)
        return None if count == len(documents) else f"{count:,} of {len(documents):,} notes"

    def keep_covered(self, pairs: pd.DataFrame, name: str) -> pd.DataFrame:
        """Return the pairs of the documents that the predictions answer."""
        kept = pairs[pairs["document"].isin(self.covered)].reset_index(drop=True)
        if kept.empty:
            raise TempreError(
                f"{name}: the documents that it answers have none of the scored pairs; check the "
                "split and the pair set"
            )
        return kept

    def count_mismatch(self, mismatch: str, place: str, count: int = 1) -> None:
        """Count a kind of mismatch, and remember where it first occurred."""
        self._mismatches[mismatch] += count
        self._first_places.setdefault(mismatch, place)

    @property
    def faults(self) -> dict[str, int]:
        """Return the count of each kind of mismatch that occurred."""
        return dict(+self._mismatches)

    def messages(self) -> list[str]:
        """Return a line for each mismatch, and for each sign that the file was misread."""
        messages = []
        for mismatch, count in self.faults.items():
            counted = f"{mismatch}: {count:,} (first: {self._first_places[mismatch]})"
            messages.append(f"{counted}. {ADVICE[mismatch]}" if mismatch in ADVICE else counted)
        messages += [f"{warning} (first: {place})" for warning, place in self._warnings.items()]
        if merged := self._merged_ids():
            messages.append(
                f"{merged} are the same as numbers, and the predictions name only the first; "
                "if they were read as numbers, read the ids as text"
            )
        has_relations = any(link.relation for links in self._links.values() for link in links)
        if self.has_matches and not has_relations:
            messages.append("no pair has a predicted relation; fill in the column 'relation'")
        return messages

    def documents(self) -> list[Document]:
        """Return the corpus's documents, with the predictions in place of their links."""
        return [
            replace(
                document,
                mentions=(*document.mentions, *self._unmatched_mentions[document.id]),
                links=tuple(self._links[document.id]),
            )
            for document in self._corpus
        ]

    def table(self) -> pd.DataFrame:
        """Return the predicted pairs in text order, with their `relations`."""
        return gold_table(self.documents()).drop(columns=["labels", "order", "is_coarse"])

    def _check_meaning(self, row: PredictionRow, readings: Sequence[Reading | None]) -> None:
        """Prepare a warning if `link_types` gives one of tempre's relations another meaning."""
        usual = READINGS.get(row.relation.lower())
        if usual and not _agrees(readings, usual):
            warning = f"'{usual}' is read as 'link_types' says, and not as tempre's own '{usual}'"
            self._warnings.setdefault(warning, row.place)

    def _keep_scores(
        self, predicted: Document, scores: Sequence[ScoredLink], id: str, found: dict[str, Mention]
    ) -> Document:
        """Store the scores under gold's ids, and return the document with its likeliest links."""
        own = LinkScores()
        for link, place, score in scores:
            source, target = found[link.source].id, found[link.target].id
            row = PredictionRow(place, id, source, target, link.relation or VAGUE, score)
            own.add(link, row)
            self.scores[id].add(Link(source, target, link.relation), row)
        return replace(predicted, links=tuple(own.likeliest(predicted.links)))

    def _document(self, id: str, place: str, links: int) -> Document | None:
        """Find a document by its id, or count its `links` as unmatched and return None."""
        if document := find_document(id, self._documents):
            return document
        if document := self._numeric_documents.find(id):
            self._warnings.setdefault(AS_NUMBERS, place)
            return document
        self.count_mismatch(UNKNOWN_DOCUMENT, place, links)
        return None

    def _mention(self, id: str, document: Document, place: str) -> Mention | None:
        """Find a mention of a document by its id, which may have been read as a number."""
        if mention := find(id, self._mentions[document.id]):
            return mention
        if mention := self._numeric_mentions[document.id].find(id):
            self._warnings.setdefault(AS_NUMBERS, place)
        return mention

    def _compare_words(
        self, row: PredictionRow, document: Document, source: Mention, target: Mention
    ) -> None:
        """Count a row whose quoted words are not those of the mentions that it names."""
        if document.text and (row.source_words or row.target_words):
            self._rows_with_words += 1
            for words, mention in ((row.source_words, source), (row.target_words, target)):
                if words and _comparable(words) != _comparable(document.surface(mention)):
                    self.count_mismatch(OTHER_WORDS, row.place)
                    return

    def _merged_ids(self) -> str | None:
        """Name the first two ids that may have become one by being read as numbers, if any."""
        named_documents = {id for id, links in self._links.items() if links}
        if ids := self._numeric_documents.merged(named_documents):
            return f"the documents {ids[0]} and {ids[1]}"
        for document, links in self._links.items():
            named = {link.source for link in links} | {link.target for link in links}
            if ids := self._numeric_mentions[document].merged(named):
                return f"the mentions {ids[0]} and {ids[1]} of the document {document}"
        return None

    def _gold_mentions(
        self, predicted: Document, gold: Document, alignment: Alignment, is_timeml: bool, place: str
    ) -> dict[str, Mention]:
        """Return the gold mention for each of a system's ids, or a new one where gold has none."""
        # Neither TempEval-3 nor i2b2 asks for exact spans, while Clinical TempEval does.
        exact, overlapping = alignment.exact, alignment.overlapping if is_timeml else {}
        if self._is_i2b2:
            overlapping = {id: match for id, match in alignment.nearest.items() if id not in exact}
        if is_rewritten(predicted, gold):
            self.count_mismatch(REWRITTEN, place)
        if overlapping:
            self.count_mismatch(ONLY_OVERLAPS, place, len(overlapping))
        found = exact | overlapping
        for number, mention in enumerate(predicted.mentions):
            if mention.id not in found:
                found[mention.id] = mention._replace(id=f"{UNKNOWN}{number}")
                self._unmatched_mentions[gold.id].append(found[mention.id])
        return found

    def _add(
        self,
        document: Document,
        source: Mention,
        target: Mention,
        readings: Sequence[Reading | None],
        place: str,
    ) -> list[Link]:
        """Store and return a link for each of these relations between two mentions."""
        if source is target:
            self.count_mismatch(SELF_LINK, place)
            return []
        if not (self.has_matches or source.id.startswith(UNKNOWN) or target.id.startswith(UNKNOWN)):
            self.has_matches = True
        links = []
        for reading in readings:
            if document.scheme == "start-points" and reading not in START_POINTS:
                raise TempreError(
                    f"{place}: {reading} is a relation of intervals, but this corpus compares "
                    "start points; use before, after or equal"
                )
            links.append(Link(source.id, target.id, reading))
        self._links[document.id] += links
        return links


def _by_overlap(predicted: Document, gold: Document, alignment: Alignment) -> Document:
    """Return the system's document as i2b2's scorer sees it, which drops the unmatched links."""
    links = (
        Link(alignment.nearest[source].id, alignment.nearest[target].id, relation)
        for source, target, relation in predicted.links
        if source in alignment.nearest and target in alignment.nearest
    )
    return replace(gold, mentions=tuple(sorted(alignment.overlapped)), links=tuple(links))


def _comparable(words: str) -> str:
    """Reduce words to what survives a spreadsheet's changes of encoding, spaces or quotes."""
    return re.sub(r"[^a-z0-9]", "", normalize("NFC", words).lower())[:CHARACTERS_COMPARED]


def _agrees(readings: Sequence[Reading | None], usual: Reading) -> bool:
    """Tell whether any of these readings can mean the same relation as the `usual` one.

    A lab may take `overlap` for one of its three relations, or the reverse.
    """
    return any(reading and {*meanings(reading)} & {*meanings(usual)} for reading in readings)
