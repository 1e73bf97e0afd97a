"""The one document model that every corpus is read into."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from tempre.core.relations import Label, Reading, Scheme

Kind = Literal["event", "time"]
Anchor = Literal["admission", "discharge", "creation"]
Span = tuple[int, int]
Tagged = tuple[int, int, Kind]
"""The start, end and kind of a mention that has no id yet."""
TimemlLink = tuple[str, str, str]
"""A TimeML link: two ids and the name of a relation, such as BEGUN_BY."""


# Mentions, links and pairs are tuples, since millions of them are hashed and compared.
class Mention(NamedTuple):
    """An event or a time. Offsets count code points, and mentions sort in text order."""

    start: int
    end: int
    id: str
    kind: Kind
    anchor: Anchor | None = None
    """Which date of the whole note this time is, if it is one."""
    rest: tuple[Span, ...] = ()
    """The later parts of a discontinuous mention, such as `out` in `taken fully out`."""

    @property
    def spans(self) -> tuple[Span, ...]:
        return ((self.start, self.end), *self.rest)


class Link(NamedTuple):
    """An annotation between two mention ids, as fine as the corpus gives it."""

    source: str
    target: str
    relation: Reading | None
    """The relation, or None for a vague link, whose annotators could not tell the order."""


@dataclass(frozen=True)
class Section:
    start: int
    end: int
    id: str
    annotated: bool = True


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    """The note's text, which is empty where only the annotations are available."""
    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]
    sections: tuple[Section, ...] = ()
    scheme: Scheme = "intervals"
    """What the labels compare. This and the next two fields are the same in a whole corpus."""
    is_coarse: bool = False
    """Whether `simultaneous` is the corpus's only name for any kind of overlap."""
    has_sentence_lines: bool = False
    """Whether each line is one sentence."""

    @property
    def lacks_text(self) -> bool:
        """Tell whether the note has mentions but was read without its text."""
        return bool(self.mentions) and not self.text

    def is_annotated(self, offset: int) -> bool:
        """Tell whether an offset lies outside all the sections that the annotators left out."""
        return all(
            section.annotated for section in self.sections if section.start <= offset < section.end
        )

    def surface(self, mention: Mention) -> str:
        """Return the words of a mention, with an ellipsis between discontinuous parts."""
        return " … ".join(self.text[start:end] for start, end in mention.spans)


class Pair(NamedTuple):
    """Two mentions in the order in which they are asked, with their gold relations."""

    source: Mention
    target: Mention
    relations: frozenset[Reading] = frozenset()

    @property
    def labels(self) -> frozenset[Label]:
        """Return the coarse labels of the gold relations. Conflicting gold gives several."""
        return _labels(self.relations)

    @property
    def width(self) -> int:
        """Return the number of characters in the two mentions together."""
        return sum(end - start for start, end in self.source.spans + self.target.spans)

    @property
    def distance(self) -> int:
        """Return the number of characters between the two mentions."""
        return max(0, self.target.start - self.source.end, self.source.start - self.target.end)


def with_spans(document: Document, spans: Iterable[Tagged]) -> Document:
    """Return the note with only these mentions, named e1, t2 etc. in text order, and no links."""
    mentions = (
        Mention(start, end, f"{kind[0]}{number}", kind)
        for number, (start, end, kind) in enumerate(sorted(spans), start=1)
    )
    return replace(document, mentions=tuple(mentions), links=())


def scheme_of_corpus(documents: Sequence[Document]) -> Scheme:
    """Return whether the corpus's labels compare whole intervals or start points."""
    return documents[0].scheme if documents else "intervals"


@lru_cache(maxsize=8192)
def spell_spans(mention: Mention) -> str:
    """Write a mention's offsets as Anafora does, such as `53,58;65,68`."""
    return ";".join(f"{start},{end}" for start, end in mention.spans)


@cache
def _labels(relations: frozenset[Reading]) -> frozenset[Label]:
    """Return the coarse labels of these relations."""
    return frozenset(relation.coarse for relation in relations)
