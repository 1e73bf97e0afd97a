"""Guessing a corpus's format, only to give a hint in the error for a wrongly named one."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

from tempre.corpora.common.files import walk

XML, JSON = (".xml", ".xmi", ".tml"), (".json", ".jsonl", ".ndjson")
SIGNATURES = [
    ("brat", (".ann",), rb""),
    ("i2b2", XML, rb"<ClinicalNarrativeTemporalAnnotation|<TAGS>"),
    ("timeml", XML, rb"<TimeML|<TempEval"),
    ("anafora", XML, rb"<annotations\s*/?>"),
    ("uima", XML, rb"<xmi:XMI"),
    ("uima", JSON, rb'"%(TYPES|FEATURE_STRUCTURES)"'),
    ("uima", (".zip",), rb"TypeSystem\.xml|exportedproject|CURATION_USER"),
    ("uima", (".tsv",), rb"#FORMAT=WebAnno"),
    ("omnitemp", JSON, rb'"(allMentions|allPairs)"'),
    ("jsonl", JSON, rb'"mentions"\s*:'),
    ("labelstudio", JSON, rb'"(annotations|completions|annotation_id|from_name)"\s*:'),
    ("table", (".csv", ".tsv"), rb"(?i)\bdocument\b.{0,300}\bsource"),
    ("table", (".xlsx",), rb""),
]
"""Each format with its file extensions, and a pattern near the start or end of such files."""
SAME_FILES = {"maccrobat": "brat"}
SEARCHED_BYTES = 2**16
MOST_FILES, MOST_OF_AN_ENDING = 5_000, 20


def likely_formats(path: Path) -> list[str]:
    """Guess the corpus formats of a file or of a folder's first files, the commonest first."""
    found: Counter[str] = Counter()
    opened: Counter[str] = Counter()
    with suppress(OSError):
        for file in islice(walk(path), MOST_FILES) if path.is_dir() else [path]:
            opened[ending := file.suffix.lower()] += 1
            if opened[ending] <= MOST_OF_AN_ENDING and (format := _format_of(file)):
                found[format] += 1
    return [format for format, _ in found.most_common()]


def other_format(path: Path, format: str) -> str | None:
    """Return the format that the files look like, or None if any looks like the named `format`."""
    likely = likely_formats(path)
    return likely[0] if likely and SAME_FILES.get(format, format) not in likely else None


def _format_of(path: Path) -> str | None:
    """Guess one file's corpus format from its extension and its first and last bytes."""
    signatures = [each for each in SIGNATURES if path.suffix.lower() in each[1]]
    if not (signatures and path.is_file()):
        return None
    with path.open("rb") as file:
        content = file.read(SEARCHED_BYTES)
        file.seek(max(file.tell(), path.stat().st_size - SEARCHED_BYTES))
        content += file.read(SEARCHED_BYTES)
    format = next((name for name, _, pattern in signatures if re.search(pattern, content)), None)
    return "e3c" if format == "uima" and "data_annotation" in path.resolve().parts else format
