"""Users' own notes as JSON Lines, one note a line. `docs/corpora.md` gives the format."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from tempre.corpora.corpus import MAX_DOCUMENT_BYTES, Entry, assemble, check_size
from tempre.documents import Document, Kind, Link, Mention
from tempre.errors import TempreError
from tempre.files import write_json_lines
from tempre.relations import Label, Relation
from tempre.validation import Strict, one_of, validate

# With a constraint, pydantic also refuses half of a surrogate pair, which no tokenizer takes.
Text = Annotated[str, Field(min_length=0)]
Id = Annotated[str, Field(min_length=1)]
Name = Literal["before", "after", "includes", "is_included", "simultaneous", "overlap"]


class _Mention(Strict):
    id: Id
    start: int
    end: int
    kind: Annotated[Kind, one_of(Kind)] = "event"
    text: str | None = None


class _Link(Strict):
    source: Id
    target: Id
    relation: Annotated[Name, one_of(Name)]


class _Note(Strict):
    id: Id
    text: Text
    mentions: list[_Mention]
    links: list[_Link] = []
    split: str | None = None
    meta: Any = None


def files(path: Path, language: str = "") -> list[Path]:
    """The file itself, or the `.jsonl` files of a folder."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.glob("[!.]*") if file.suffix.lower() == ".jsonl")


def read(path: Path, language: str = "") -> Iterator[Entry]:
    for file in files(path, language):
        # Latin-1 keeps each byte as it is, while text mode knows every kind of line end.
        with file.open(encoding="latin-1") as stream:
            lines = iter(partial(stream.readline, MAX_DOCUMENT_BYTES + 1), "")
            for number, line in enumerate(lines, start=1):
                place = f"{file}, line {number}"
                check_size(len(line), place)
                if text := _decode(line.encode("latin-1"), place).strip():
                    yield _entry(validate(_Note, _parse(text, place), place, private=True), place)


def write(documents: Iterable[Document], path: Path) -> None:
    write_json_lines(map(asdict, documents), path)


def load(path: Path | str) -> list[Document]:
    """The documents of a file that `write` made."""
    return [entry.document for entry in read(Path(path))]


def _decode(line: bytes, place: str) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise TempreError(f"{place}: not UTF-8; save the file as UTF-8") from None


def _parse(line: str, place: str) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise TempreError(
            f"{place}, column {error.colno}: not JSON ({error.msg}); "
            "each line must hold one whole note"
        ) from None
    except (RecursionError, ValueError):
        raise TempreError(f"{place}: nested too deeply, or a number is too long") from None


def _entry(note: _Note, place: str) -> Entry:
    for mention in note.mentions:
        # One misaligned span means that the others cannot be trusted either.
        if mention.text not in (None, note.text[mention.start : mention.end]):
            raise TempreError(
                f"{place}: the text of mention '{mention.id}' is not what the note has at "
                f"{mention.start}:{mention.end}; offsets count characters from 0, end excluded"
            )
    mentions = [Mention(each.start, each.end, each.id, each.kind) for each in note.mentions]
    links = [Link(each.source, each.target, _relation(each.relation)) for each in note.links]
    split = note.split.strip().lower() if note.split else None
    return assemble(note.id, note.text, mentions, links, split, place)


def _relation(name: Name) -> Relation | Label:
    return Label.OVERLAP if name == "overlap" else Relation(name)
