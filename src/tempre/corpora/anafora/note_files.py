"""Which files hold a note's annotations and its text.

THYME 2's layout is the one that public programs which read it expect.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tempre.corpora.common.drafts import Source
from tempre.corpora.common.files import files_under, read_text, split_by_folder
from tempre.corpora.common.tally import BOTH_THYMES, Tally
from tempre.errors import TempreError

ANNOTATIONS = re.compile(r"(.+?)\.((?:temporal|thyme2(?!.*coref)).*)\.xml", re.IGNORECASE)
PATIENT = re.compile(r"ID\d+", re.IGNORECASE)
"""Matches a patient's id.

THYME 2 has one file for all notes of a patient, such as ID052.Thyme2v1-PostProc.gold….xml.
"""
NOTE_IN_ID = re.compile(r"@e@([^@<]+)@")
"""Matches the note's name within an entity's id, as in 7@e@ID052_clinic_151@gold."""
THYME_NAME = re.compile(r"(?:ID(?P<patient>\d{1,9})|doc\d+)_(?P<type>[a-z]+)(?:_\w+)?", re.I)
"""Matches a note's name, such as ID052_path_152a (colon cancer) or doc0002_CLIN (brain cancer)."""
PREFERRED = ("postproc", "relation|thyme2", "gold", "completed", "thyme2")
"""The words that rank a note's annotation files, the weightiest first.

PostProc is the last pass.
"""
OTHER_FILE = "other annotation file of a note, not read"


@dataclass(frozen=True)
class Note:
    """A note's id and split, with the files of its annotations and its text."""

    id: str
    split: str | None
    annotations: Path
    text: Path | None
    is_of_patient: bool
    """Whether its annotations share their file with the patient's other notes."""


def find_notes(source: Source, tally: Tally) -> list[Note]:
    """Return each note of an Anafora corpus with its split, annotation file and text file."""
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
    for id, path, is_of_patient in _annotated(versions, source.dataset.note_type, tally):
        split = _split(id) or split_by_folder(path, source.path)
        notes.append(Note(id, split, path, _text(texts[id.lower()], path), is_of_patient))
    if versions and not notes and not source.dataset.note_type:
        raise TempreError(
            f"{source.path}: no entity's id names a note; in a file for a whole patient, ids must "
            "look like 7@e@ID052_clinic_151@gold"
        )
    if versions and not notes:
        raise TempreError(
            f"{source.path}: no note has '{source.dataset.note_type}' as a part of its name; "
            "correct 'note_type', or leave it out"
        )
    if source.text_path and notes and not any(note.text for note in notes):
        raise TempreError(
            f"{source.text_path}: no file is named like a note, such as {notes[0].id}; check "
            "'text_path'"
        )
    return notes


def is_in_clinical_tempeval(id: str) -> bool:
    """Tell whether Clinical TempEval's scorer takes this note: of THYME's, only clinic notes."""
    named = THYME_NAME.fullmatch(id)
    return not named or "clin" in named["type"].lower()


def _annotated(
    versions: Mapping[tuple[Path, str], list[Path]], note_type: str | None, tally: Tally
) -> Iterator[tuple[str, Path, bool]]:
    """Yield each note's id, its best annotation file, and whether that covers a whole patient.

    A patient's file is preferred to a note's own.
    """

    def is_wanted(id: str) -> bool:
        """Tell whether a note's name has the dataset's `note_type`, if that is set."""
        return not note_type or note_type.strip().lower() in id.lower().split("_")

    patients = [key for key, paths in versions.items() if _are_of_patient(key[1], paths)]
    covered = set()
    for key in patients:
        best = _best(versions[key], tally)
        for id in filter(is_wanted, sorted({*NOTE_IN_ID.findall(read_text(best))})):
            covered.add(id)
            yield id, best, True
    for (_, id), paths in versions.items():
        if id in covered:
            tally.noticed[OTHER_FILE] += len(paths)
            if not all(map(_is_thyme_2, paths)):
                tally.noticed[BOTH_THYMES] += 1
        elif is_wanted(id) and not _are_of_patient(id, paths):
            best = _best(paths, tally)
            if _is_thyme_2(best) and not all(map(_is_thyme_2, paths)):
                tally.noticed[BOTH_THYMES] += 1
            yield id, best, False


def _is_thyme_2(path: Path) -> bool:
    return ".thyme2" in path.name.lower()


def _are_of_patient(id: str, paths: list[Path]) -> bool:
    """Tell whether these are THYME 2 files that each cover all notes of one patient."""
    return bool(PATIENT.fullmatch(id)) and any(map(_is_thyme_2, paths))


def _text_files(root: Path) -> list[Path]:
    """Return all files under the folder of texts, and fail if it does not exist."""
    root.stat()
    return files_under(root)


def _best(paths: list[Path], tally: Tally) -> Path:
    """Return the preferred one of a note's annotation files, and refuse a tie."""

    def preference(path: Path) -> list[bool]:
        """Return a sort key that says which of the `PREFERRED` words a file's name has."""
        kind = ANNOTATIONS.sub(r"\2", path.name).lower()
        return [bool(re.search(word, kind)) for word in PREFERRED]

    best, *others = sorted(paths, key=preference, reverse=True)
    if others and preference(others[0]) == preference(best):
        raise TempreError(f"{best} and {others[0].name} annotate the same note; keep one")
    if others:
        tally.noticed[OTHER_FILE] += len(others)
    return best


def _text(paths: list[Path], annotations: Path) -> Path | None:
    """Return a note's text file, preferring one beside its annotations. Refuse differing copies."""
    paths = [path for path in paths if path.parent == annotations.parent] or paths
    if len(paths) > 1 and len({path.read_bytes() for path in paths}) > 1:
        raise TempreError(f"{paths[0]} and {paths[1]} are different texts of one note; keep one")
    return paths[0] if paths else None


def _split(id: str) -> str | None:
    """Return a THYME note's split, from its patient number modulo 8, or None if it has none."""
    named = THYME_NAME.fullmatch(id)
    if not (named and named["patient"]):
        return None
    return (["train"] * 4 + ["dev"] * 2 + ["test"] * 2)[int(named["patient"]) % 8]
