"""A user's notes: text files, with or without tags around the mentions, or JSON Lines.

A numbered tag such as `<e7>` gives its mention that id. In JSON Lines, `"mentions": []` has them
found. A tagged file that differs from a later run's is kept with the ending `.old`.
"""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NoReturn

from tempre.config import Dataset
from tempre.core.documents import Document, Kind, Mention
from tempre.core.mention_tags import tagged
from tempre.corpora import read_corpus
from tempre.corpora.common.files import files_under, read_text
from tempre.errors import TempreError
from tempre.interchange.prediction_formats import JSON_LINES
from tempre.util.digests import digest, digest_files
from tempre.util.files import opening, writing

TAG = re.compile(r"<\s*(/?)\s*(e|t|event|time)(\d{0,9})\s*>", re.IGNORECASE)
KINDS: dict[str, Kind] = {"e": "event", "t": "time"}
MOST_MENTIONS = 1000
"""The most mentions that a note may have, since each gets a line in the picture."""
LONGEST_UNTAGGED = 100_000
"""The most characters in a note without tags.

A case report of that length would have twice the mentions that a note may have.
"""
TAGGED = "tagged"
"""The folder for the notes whose mentions were found."""

log = logging.getLogger(__name__)


def read_notes(path: Path) -> list[Document]:
    """Read the notes in a file or a folder, and refuse repeated ids and oversized notes."""
    documents: dict[str, Document] = {}
    with opening(path):
        for file in files_under(path):
            for document in _read(file, file.relative_to(path) if path.is_dir() else None):
                if documents.setdefault(document.id, document) is not document:
                    raise TempreError(
                        f"{file}: another note also has the id '{document.id}'; rename one of them"
                    )
    for document in documents.values():
        _check_size(document)
    return list(documents.values())


def write_tagged(documents: Iterable[Document], folder: Path) -> None:
    """Write each note as text with tags, which a user can correct and `read_notes` can read."""
    for document in documents:
        tags = [(m.start, m.end, f"<{m.id}>", f"</{m.id}>") for m in document.mentions]
        content = tagged(document.text, tags).encode()
        with writing(path := folder / f"{file_name(document.id)}.txt"):
            if path.exists() and path.read_bytes() != content:
                kept = path.replace(f"{path}.{digest_files([path])[:8]}.old")
                log.warning(
                    f"{path} had other tags, which may be yours; they are now in {kept.name}"
                )
            path.write_bytes(content)


def file_name(id: str) -> str:
    """Return a safe file name for a note's id, with a hash if the id had to be changed.

    An id may hold anything, and two may differ only in what a file's name cannot hold.
    """
    name = re.sub(r"[^A-Za-z0-9_-]", "_", id)[:80]
    return name if name == id else f"{name}-{digest(id)[:8]}"


def _check_size(document: Document) -> None:
    """Raise an error if a note has too many mentions, or too much text without tags."""
    over = f"the note '{document.id}' is over the limit of"
    if len(document.mentions) > MOST_MENTIONS:
        raise TempreError(f"{over} {MOST_MENTIONS} mentions; split it")
    if not document.mentions and len(document.text) > LONGEST_UNTAGGED:
        raise TempreError(f"{over} {LONGEST_UNTAGGED:,} characters without tags; split it")


def _read(file: Path, within: Path | None) -> list[Document]:
    """Read the notes in one text or JSON Lines file. `within` is its path in a folder of notes."""
    suffix = file.suffix.lower()
    if suffix in JSON_LINES and not (within and suffix == ".json"):  # A folder's may be anything.
        corpus = read_corpus(Dataset(format="jsonl", path=str(file)), file)
        for reason, number in corpus.tally.dropped.items():
            log.warning(f"{file}: dropped on reading: {reason}: {number}")
        return [replace(each, scheme="intervals") for each in corpus.documents]
    if within and suffix != ".txt":
        log.warning(f"{file} is not read, as it is neither .txt nor .jsonl")
        return []
    return [_from_text(file, within.with_suffix("").as_posix() if within else file.stem)]


def _from_text(file: Path, id: str) -> Document:
    """Read a text file as a note, turning its `<e>` and `<t>` tags into mentions."""
    written = re.sub(r"\r\n?", "\n", read_text(file))

    # De-identified notes have <TIME> in place of a time.
    if all(len(name) > 1 and not closing for closing, name, _ in TAG.findall(written)):
        return Document(id, written, (), ())

    def refuse(tag: re.Match[str], fault: str) -> NoReturn:
        line = written.count("\n", 0, tag.start()) + 1
        raise TempreError(f"{file}, line {line}: the tag {tag[0]} {fault}")

    text, removed = TAG.sub("", written), 0
    spans: list[tuple[int, int, str, str]] = []
    taken: set[str] = set()
    opened: list[tuple[re.Match[str], int]] = []
    for tag in TAG.finditer(written):
        at, kind = tag.start() - removed, tag[2][0].lower()
        removed += len(tag[0])
        if not tag[1]:
            if tag[3] and kind + tag[3] in taken:
                refuse(tag, "marks a second mention; give each mention its own number")
            taken.add(kind + tag[3])
            opened.append((tag, at))
        elif not opened or opened[-1][0][2][0].lower() != kind:
            refuse(tag, "has no opening tag of its kind")
        elif tag[3] not in ("", number := opened[-1][0][3]):
            refuse(tag, f"comes while {opened[-1][0][0]} is open; close that tag first")
        elif words := text[opened.pop()[1] : at].lstrip():
            spans.append((at - len(words), at - len(words) + len(words.rstrip()), kind, number))
        else:
            refuse(tag, "closes an empty mention")
    if opened:
        refuse(opened[0][0], "is never closed")
    free = count(1 + max((int(number) for *_, number in spans if number), default=0))
    mentions = (
        Mention(start, end, f"{kind}{number or next(free)}", KINDS[kind])
        for start, end, kind, number in sorted(spans)
    )
    return Document(id, text, tuple(sorted(mentions)), ())
