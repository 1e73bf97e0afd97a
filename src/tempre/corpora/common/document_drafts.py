"""What every reader shares: the limits, the checks on a document, and the counts."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from tempre.config.dataset_config import Dataset, absolute
from tempre.core.documents import Document, Link, Mention, Section, Tlink
from tempre.core.relations import Reading
from tempre.corpora.common.typed_labels import is_harmless
from tempre.errors import TempreError

MAX_DOCUMENT_BYTES = 32 * 2**20
"""The size limit of one XML file or JSON line. The largest English E3C file has under 1 MiB."""
MAX_FILE_BYTES = 256 * 2**20
"""The size limit of a sheet or an export, which holds many documents."""
MAX_ROWS = 2_000_000
"""The most rows in a sheet or a file of predictions. Each takes up to 1.5 kB until it is scored."""

SPLITS = ("train", "dev", "test")
OUTSIDE = "mention with an empty span or one outside the text"
NON_MENTION = "link to a non-mention"
OTHER_SPAN = "span that is not a mention"
ABSENT_DOCUMENT = "link of a document that is not there"
UNKNOWN_TYPE = "link of the unknown type"
"""The beginning of a reason, which the type's name completes."""
UNNAMED_TYPE = "link of an unknown type, which `tempre corpus` names"
WITHHELD_TYPE = "link whose unknown label is not shown, since it may be words of the note"
UNKNOWN_KIND = "mention of a kind that is not in 'mention_types', read as an event"
UNDIRECTED = "link without a direction, though its type has one"
UNFINISHED = "note whose annotation is not marked as finished"
OF_OTHERS = "document that none of the 'annotators' annotated"
ONLY_DRAFTS = (
    "task that is not read, whose imported annotation no person submitted; if people made the "
    "imports, add 'imported' to the 'annotators'"
)
EARLY_TRUTH = (
    "note whose ground truth, which may be an import, is read in place of a later annotation"
)
OTHER_WORKSHEET = "worksheet without the columns of a sheet of pairs, not read"
BOTH_THYMES = "note with files of THYME 1 and of THYME 2, of which THYME 2's is read"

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


class QuotingReason(str):
    """A reason in a `Tally` that quotes a label of the corpus, which may be words of a note."""

    shareable: str
    """The same reason, without the label unless that is made of harmless words."""

    def __new__(cls, wording: str, label: str = "", without_label: str = "") -> Self:
        reason = super().__new__(cls, wording)
        reason.shareable = wording if is_harmless(label) else without_label
        return reason


def non_mention(type: str) -> QuotingReason:
    """Return the reason that is counted when a span of this type is skipped as no mention."""
    wording = f"span of the type {type} that is not a mention"
    return QuotingReason(wording, type, OTHER_SPAN)


@dataclass
class Tally:
    """Counts of what a reader found, dropped and noticed."""

    mention_types: Counter[str] = field(default_factory=Counter)
    link_types: Counter[str] = field(default_factory=Counter)
    """The mentions and links are counted by the format's own names, before any is dropped."""
    dropped: Counter[str] = field(default_factory=Counter)
    """What was dropped, by reason. The reason for dropping a link begins with `link`."""
    noticed: Counter[str] = field(default_factory=Counter)
    """What is odd but kept, and what has nothing to do with time."""

    def add(self, other: "Tally") -> None:
        """Add another tally's counts to this one."""
        for name, counts in vars(self).items():
            counts.update(+getattr(other, name))

    def without_labels(self) -> "Tally":
        """Return the same counts without any text that comes from the corpus."""
        return Tally(
            Counter(all=self.mention_types.total()),
            Counter(all=self.link_types.total()),
            _shareable(self.dropped),
            _shareable(self.noticed),
        )


def _shareable(reasons: Counter[str]) -> Counter[str]:
    """Return the counts by reason, without the quoted labels that may be words of a note."""
    counts = Counter[str]()
    for reason, count in reasons.items():
        counts[reason.shareable if isinstance(reason, QuotingReason) else reason] += count
    return counts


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
    tlinks: list[Tlink] | None = None
    """TimeML's own links, none dropped or merged, as its official scorer takes them."""
    fault: str | None = None
    """Why the document is left out, worded to follow `document`."""
    unmapped: Unmapped = field(default_factory=Unmapped)
    scores: Sequence[ScoredLink] = ()


@dataclass
class Draft:
    """A document that is being read."""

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
                raise TempreError(f"{self.place}: two mentions have the id '{mention.id}'")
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


def check_size(size: int, place: Path | str) -> None:
    """Raise an error if a document has more bytes than the limit."""
    if size > MAX_DOCUMENT_BYTES:
        raise TempreError(f"{place}: over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB a document")


def check_rows(count: int, place: Path | str) -> None:
    """Raise an error if a file has more rows than the limit."""
    if count > MAX_ROWS:
        raise TempreError(f"{place}: over the limit of {MAX_ROWS:,} rows; split the file")


def read_text(path: Path) -> str:
    """Read one document's UTF-8 file within the size limit, keeping its line ends as they are."""
    check_size(path.stat().st_size, path)
    return decode(path.read_bytes(), path)


def read_bytes(path: Path, most: int) -> bytes:
    """Read a file or a pipe, and raise an error if it has more than `most` bytes."""
    with path.open("rb") as file:
        content = file.read(most + 1)
    if len(content) > most:
        raise TempreError(f"{path}: over the limit of {most >> 20} MiB; split it")
    return content


def decode(content: bytes, place: Path | str, cure: str = "save the file as UTF-8") -> str:
    """Decode UTF-8, or raise an error that names the faulty line and gives `cure` as advice."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].splitlines())
        raise TempreError(f"{place}, line {line}: not UTF-8; {cure}") from None


def files_under(root: Path) -> list[Path]:
    """Return all files under a folder in sorted order, or the path itself if it is no folder.

    Hidden files, such as the `._name` that macOS leaves, are skipped.
    """
    return sorted(walk(root)) if root.is_dir() else [root]


def split_by_folder(path: Path, root: Path) -> str | None:
    """Return train, dev or test if a corpus folder above the file is so named, nearest first."""
    return nearest_split((root.resolve().name, *path.relative_to(root).parts[:-1]))


def nearest_split(folders: Sequence[str]) -> str | None:
    """Return the last of these folder names that is train, dev or test, if any is."""
    return next((name for name in map(str.lower, reversed(folders)) if name in SPLITS), None)


def split_by_name(path: Path, root: Path) -> str | None:
    """Return a file's split by its own name, as in `test.json`, or else by its folder."""
    return path.stem.lower() if path.stem.lower() in SPLITS else split_by_folder(path, root)


def walk(root: Path) -> Iterator[Path]:
    """Yield a folder tree's files that are not hidden, following symbolic links without loops."""
    visited: set[Path] = set()
    for folder, folders, names in os.walk(root, onerror=_refuse, followlinks=True):
        is_new = (real := Path(folder).resolve()) not in visited
        visited.add(real)
        if not is_new:  # A symbolic link has led back to it.
            folders.clear()
            continue
        folders[:] = sorted(_shown(folders))
        yield from (Path(folder, name) for name in _shown(names))


def _shown(names: Iterable[str]) -> Iterator[str]:
    """Yield the names that do not begin with a dot."""
    return (name for name in names if not name.startswith("."))


def _refuse(error: OSError) -> NoReturn:
    """Raise an error of `os.walk`, which would otherwise skip an unreadable folder silently."""
    raise error
