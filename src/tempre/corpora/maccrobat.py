"""MACCROBAT: case reports in brat, whose links are the closure of a chain of groups.

The corpus's counts in the tests come from the copy in `kaushik-5/MedNer` at commit eadb3161. The
digest of the download is the one that other projects record.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from tempre.core.documents import Document, Link
from tempre.core.relations import Label, Relation
from tempre.core.sentences import lines
from tempre.corpora.brat import files, read_project
from tempre.corpora.common.annotations import NOT_TEMPORAL, Vocabulary
from tempre.corpora.common.closure import Reachability
from tempre.corpora.common.drafts import Entry, LinkTypes, Source
from tempre.corpora.common.tally import Tally
from tempre.corpora.common.type_names import TypeNames
from tempre.errors import TempreError

__all__ = ["LINK_TYPES", "files", "read"]

LINK_TYPES: LinkTypes = {
    "BEFORE": Relation.BEFORE,
    "AFTER": Relation.AFTER,
    "OVERLAP": Relation.SIMULTANEOUS,  # A group is a class of mentions at the same time.
}
MOST_LINES_APART = 2
"""The greatest distance of a gold pair in lines. Farther pairs are nearly all `before`."""
MOST_MENTIONS = 2_000
"""The most mentions in one note, since the closure takes quadratic time."""
SPLIT_BY_REMAINDER = ("test", "dev", "train", "train", "train")


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each case report, with the closure of its links."""
    names = TypeNames(LINK_TYPES, source.dataset.link_types, NOT_TEMPORAL)
    for entry in read_project(source.path, tally, Vocabulary(names, source.dataset.mention_types)):
        stated = tuple(map(_coarse, entry.document.links))
        document = replace(entry.document, links=stated, has_sentence_lines=True, is_coarse=True)
        if len(document.mentions) > MOST_MENTIONS:
            raise TempreError(
                f"{entry.place}: the note is over the limit of {MOST_MENTIONS:,} mentions; split it"
            )
        links = _closure(document)
        yield replace(
            entry,
            document=replace(document, links=stated if links is None else links),
            split=_split(entry),
            fault="whose links contradict each other" if links is None else None,
        )


def _coarse(link: Link) -> Link:
    """Turn any kind of overlap into `simultaneous`, since the corpus does not tell them apart."""
    is_overlap = link.relation and link.relation.coarse is Label.OVERLAP
    return link._replace(relation=Relation.SIMULTANEOUS) if is_overlap else link


def _split(entry: Entry) -> str | None:
    """Return a note's split by its PubMed id, or by its folder if it has another name."""
    id = entry.document.id
    return SPLIT_BY_REMAINDER[int(id) % len(SPLIT_BY_REMAINDER)] if id.isdecimal() else entry.split


def _closure(document: Document) -> tuple[Link, ...] | None:
    """Return the transitive closure of a note's links, or None if they contradict each other.

    Only pairs at most `MOST_LINES_APART` lines apart are kept, in text order.
    """
    mentions = document.mentions
    numbers = {mention.id: number for number, mention in enumerate(mentions)}
    no_later = Reachability(len(mentions))
    ordered = []
    for link in document.links:
        if link.relation is None:
            continue
        first, second = numbers[link.source], numbers[link.target]
        if link.relation is Relation.AFTER:
            first, second = second, first
        no_later.add(first, second)
        if link.relation is Relation.SIMULTANEOUS:
            no_later.add(second, first)
        else:
            ordered.append((first, second))
    if any(no_later.leads(later, earlier) for earlier, later in ordered):
        return None

    relations = {
        (True, False): Relation.BEFORE,
        (False, True): Relation.AFTER,
        (True, True): Relation.SIMULTANEOUS,
    }
    starts = [start for start, _ in lines(document.text)]
    line_of = [bisect_right(starts, mention.start) for mention in mentions]
    links = []
    for first, line in enumerate(line_of):
        first_too_far = bisect_right(line_of, line + MOST_LINES_APART)
        for second in range(first + 1, first_too_far):
            order = no_later.leads(first, second), no_later.leads(second, first)
            if relation := relations.get(order):
                links.append(Link(mentions[first].id, mentions[second].id, relation))
    return tuple(links)
