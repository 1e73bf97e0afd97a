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
Tlink = tuple[str, str, str]
"""Two ids and one of TimeML's names for a relation, such as BEGUN_BY."""


# Mentions, links and pairs are tuples, since millions of them are hashed and compared.
class Mention(NamedTuple):
    """An event or a time. Offsets count code points, and mentions sort in text order."""

    start: int
    end: int
    id: str
    kind: Kind
    anchor: Anchor | None = None
    """Set on a date of the whole note."""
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
    """None for a vague link, whose annotators found that no relation can be told."""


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
    """Empty where only the annotations are at hand."""
    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]
    sections: tuple[Section, ...] = ()
    scheme: Scheme = "intervals"
    """The same for all documents of a corpus, as are the next two."""
    is_coarse: bool = False
    """Whether `simultaneous` is the corpus's only name for any kind of overlap."""
    has_sentence_lines: bool = False
    """Whether each line is one sentence."""

    @property
    def lacks_text(self) -> bool:
        return bool(self.mentions) and not self.text

    def is_annotated(self, offset: int) -> bool:
        """Everywhere but in a section that the annotators left out."""
        return all(
            section.annotated for section in self.sections if section.start <= offset < section.end
        )

    def surface(self, mention: Mention) -> str:
        return " … ".join(self.text[start:end] for start, end in mention.spans)


class Pair(NamedTuple):
    """Two mentions in the order in which they are asked, and what gold says of them."""

    source: Mention
    target: Mention
    relations: frozenset[Reading] = frozenset()

    @property
    def labels(self) -> frozenset[Label]:
        """Conflicting gold gives several."""
        return _labels(self.relations)

    @property
    def width(self) -> int:
        """Characters in the two mentions."""
        return sum(end - start for start, end in self.source.spans + self.target.spans)

    @property
    def distance(self) -> int:
        """Characters between the two mentions."""
        return max(0, self.target.start - self.source.end, self.source.start - self.target.end)


def with_spans(document: Document, spans: Iterable[Tagged]) -> Document:
    """The note with only these mentions, as e1, t2 and so on in text order, and no links."""
    mentions = (
        Mention(start, end, f"{kind[0]}{number}", kind)
        for number, (start, end, kind) in enumerate(sorted(spans), start=1)
    )
    return replace(document, mentions=tuple(mentions), links=())


def scheme_of_corpus(documents: Sequence[Document]) -> Scheme:
    return documents[0].scheme if documents else "intervals"


@lru_cache(maxsize=8192)
def spell_spans(mention: Mention) -> str:
    """As Anafora does: `53,58;65,68`."""
    return ";".join(f"{start},{end}" for start, end in mention.spans)


@cache
def _labels(relations: frozenset[Reading]) -> frozenset[Label]:
    return frozenset(relation.coarse for relation in relations)
