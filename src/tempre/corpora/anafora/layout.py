"""Which files hold a note's annotations and its text."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tempre.corpora.corpus import Source, Tally, files_under, split_by_folder
from tempre.errors import TempreError

ANNOTATIONS = re.compile(r"(.+?)\.(temporal.*)\.xml", re.IGNORECASE)
THYME_NAME = re.compile(r"(?:ID(?P<patient>\d{1,9})|doc\d+)_(?P<type>[a-z]+)(?:_\w+)?", re.I)
"""Such as ID052_path_152a for colon cancer, and doc0002_CLIN for brain cancer."""
PREFERRED = ("relation", "gold", "completed")
"""Where a note has several annotation files, in falling importance."""


@dataclass(frozen=True)
class Note:
    id: str
    split: str | None
    annotations: Path
    text: Path | None


def find_notes(source: Source, tally: Tally) -> list[Note]:
    own = files_under(source.path)
    versions = defaultdict(list)
    for path in own:
        if named := ANNOTATIONS.fullmatch(path.name):
            versions[path.parent, named[1]].append(path)
        elif path.suffix.lower() == ".xml":
            tally.noticed["XML file of another schema, not read"] += 1

    texts = defaultdict(list)
    for path in _text_files(source.text_path) if source.text_path else own:
        texts[path.name.lower().removesuffix(".txt")].append(path)
    notes = []
    for (_, id), paths in versions.items():
        if not source.note_type or source.note_type.strip().lower() in id.lower().split("_"):
            best = _best(paths, tally)
            text = _text(texts[id.lower()], best)
            notes.append(Note(id, _split(id) or split_by_folder(best, source.path), best, text))
    if versions and not notes:
        raise TempreError(f"{source.path}: no note has '{source.note_type}' as a part of its name")
    if source.text_path and notes and not any(note.text for note in notes):
        raise TempreError(
            f"{source.text_path}: no file is named like a note, such as {notes[0].id}"
        )
    return notes


def is_in_clinical_tempeval(id: str) -> bool:
    """Of THYME's notes, the official command takes those from the clinic."""
    named = THYME_NAME.fullmatch(id)
    return not named or "clin" in named["type"].lower()


def _text_files(root: Path) -> list[Path]:
    root.stat()
    return files_under(root)


def _best(paths: list[Path], tally: Tally) -> Path:
    def merit(path: Path) -> list[bool]:
        return [word in ANNOTATIONS.sub(r"\2", path.name).lower() for word in PREFERRED]

    best, *others = sorted(paths, key=merit, reverse=True)
    if others and merit(others[0]) == merit(best):
        raise TempreError(f"{best} and {others[0].name} annotate the same note; keep one")
    if others:
        tally.noticed["other annotation file of a note, not read"] += len(others)
    return best


def _text(paths: list[Path], annotations: Path) -> Path | None:
    paths = [path for path in paths if path.parent == annotations.parent] or paths
    if len(paths) > 1 and len({path.read_bytes() for path in paths}) > 1:
        raise TempreError(f"{paths[0]} and {paths[1]} are different texts of one note; keep one")
    return paths[0] if paths else None


def _split(id: str) -> str | None:
    named = THYME_NAME.fullmatch(id)
    if not (named and named["patient"]):
        return None
    return (["train"] * 4 + ["dev"] * 2 + ["test"] * 2)[int(named["patient"]) % 8]
