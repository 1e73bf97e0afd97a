"""One reader per format, all giving `Document`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from tempre.config import Dataset, Format
from tempre.corpora import e3c, jsonl
from tempre.corpora.corpus import Entry
from tempre.digests import digest_files
from tempre.documents import Document
from tempre.errors import TempreError


class Reader(Protocol):
    def files(self, path: Path, language: str, /) -> list[Path]: ...
    def read(self, path: Path, language: str, /) -> Iterator[Entry]: ...


READERS: dict[Format, Reader] = {"e3c": e3c, "jsonl": jsonl}


@dataclass(frozen=True)
class Corpus:
    documents: list[Document]
    dropped: Counter[str]


def read_corpus(dataset: Dataset, path: Path) -> Corpus:
    """The documents of the dataset's split, ordered by id."""
    entries: dict[str, Entry] = {}
    with _opening(path):
        for entry in READERS[dataset.format].read(path, dataset.language):
            if (first := entries.setdefault(entry.document.id, entry)) is not entry:
                raise TempreError(f"{entry.place}: the same document id as {first.place}")
    if not entries:
        raise TempreError(f"{path} holds no {dataset.format} documents")

    chosen = _in_split([entries[id] for id in sorted(entries)], dataset.split, path)
    chosen = chosen[: dataset.max_documents]
    dropped = sum((entry.dropped for entry in chosen), Counter[str]())
    return Corpus([entry.document for entry in chosen], dropped)


def digest_corpus(dataset: Dataset, path: Path) -> str:
    with _opening(path):
        return digest_files(READERS[dataset.format].files(path, dataset.language))


def _in_split(entries: list[Entry], split: str | None, path: Path) -> list[Entry]:
    if split is None:
        return entries
    if chosen := [entry for entry in entries if entry.split == split.strip().lower()]:
        return chosen
    known = ", ".join(sorted({entry.split for entry in entries if entry.split}))
    hint = f"it has {known}" if known else "it names no splits, so leave 'split' out"
    raise TempreError(f"{path} has no documents in the split '{split}'; {hint}")


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        path.stat()
        yield
    except OSError as error:
        raise TempreError(f"cannot read {error.filename or path}: {error.strerror}") from None
