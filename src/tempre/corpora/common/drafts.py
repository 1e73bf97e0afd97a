"""What a reader is given, the draft of a document that it fills, and the entry that it yields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tempre.config.dataset import Dataset, absolute
from tempre.core.documents import Document, Link, Mention, Section, TimemlLink
from tempre.core.relations import Reading
from tempre.corpora.common.tally import NON_MENTION, OUTSIDE, Tally
from tempre.errors import TempreError

LinkTypes = Mapping[str, Reading | None]
"""A format's names for relations, in capitals."""


@dataclass(frozen=True)
class Source:
    """Where a corpus lies, with all keys of its dataset."""

    path: Path
    dataset: Dataset
    base: Path = Path()

    def locate(self, path: str | None) -> Path | None:
        """Resolve a path from the dataset's config against `base`, or return None for none."""
        return absolute(path, self.base) if path else None

    @property
    def text_path(self) -> Path | None:
        """Return the folder of the notes' texts, if the dataset names one."""
        return self.locate(self.dataset.text_path)

    @property
    def link_list(self) -> Path | None:
        """Return the separate file of links, if the dataset names one."""
        return self.locate(self.dataset.link_list)


@dataclass
class Unmapped:
    """Counts the spans of unknown types, which are mentions only if they have a temporal link."""

    linked: int = 0
    unlinked: int = 0


class ScoredLink(NamedTuple):
    """A row of a table that holds a system's predictions, with the text in its column `score`."""

    link: Link
    place: str
    score: str


@dataclass
class Entry:
    """A document as it was read, with its split, its location in the corpus and its counts."""

    document: Document
    split: str | None
    place: str
    tally: Tally
    tlinks: list[TimemlLink] | None = None
    """TimeML's own links, none dropped or merged, as its official scorer takes them."""
    fault: str | None = None
    """Why the document is left out, worded to follow `document`."""
    unmapped: Unmapped = field(default_factory=Unmapped)
    scores: Sequence[ScoredLink] = ()


@dataclass
class Draft:
    """Collects a document's mentions and links while it is read. `finish` checks them."""

    id: str
    split: str | None
    place: str
    mentions: list[Mention] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    unmapped: Unmapped = field(default_factory=Unmapped)

    def add_mention(self, mention: Mention, type: str) -> None:
        """Add a mention to the document, and count it under the format's name for its type."""
        self.tally.mention_types[type] += 1
        self.mentions.append(mention)

    def finish(self, text: str | None, sections: Sequence[Section] = ()) -> Entry:
        """Build the document, dropping mentions outside the text, their links, and self-links."""
        seen: set[str] = set()
        kept: dict[str, Mention] = {}
        for mention in self.mentions:
            if mention.id in seen:
                raise TempreError(
                    f"{self.place}: two mentions have the id '{mention.id}'; give each its own"
                )
            seen.add(mention.id)
            if all(0 <= a < b and (text is None or b <= len(text)) for a, b in mention.spans):
                kept[mention.id] = mention
            else:
                self.tally.dropped[OUTSIDE] += 1

        joined = []
        for link in self.links:
            if link.source not in kept or link.target not in kept:
                self.tally.dropped[NON_MENTION] += 1
            elif link.source == link.target:
                self.tally.dropped["link to itself"] += 1
            else:
                joined.append(link)
        mentions = tuple(sorted(kept.values()))
        document = Document(self.id, text or "", mentions, tuple(joined), tuple(sections))
        return Entry(document, self.split, self.place, self.tally, unmapped=self.unmapped)
