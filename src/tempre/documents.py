"""The one document model that every corpus is read into."""

from dataclasses import dataclass
from typing import Literal

from tempre.relations import Label, Relation

Kind = Literal["event", "time"]


@dataclass(frozen=True, order=True)
class Mention:
    """An event or a time. Offsets count code points, and mentions sort in text order."""

    start: int
    end: int
    id: str
    kind: Kind


@dataclass(frozen=True)
class Link:
    """A gold annotation between two mention ids, as fine as the corpus gives it."""

    source: str
    target: str
    relation: Relation | Label

    @property
    def label(self) -> Label:
        return self.relation.coarse if isinstance(self.relation, Relation) else self.relation


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]

    def surface(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]


@dataclass(frozen=True)
class Pair:
    """Two mentions in the order in which they are asked. Conflicting gold gives several labels."""

    source: Mention
    target: Mention
    labels: frozenset[Label]

    @property
    def width(self) -> int:
        """Characters in the two mentions."""
        return sum(mention.end - mention.start for mention in (self.source, self.target))

    @property
    def distance(self) -> int:
        """Characters between the two mentions."""
        earlier, later = sorted((self.source, self.target))
        return max(0, later.start - earlier.end)
