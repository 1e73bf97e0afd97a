"""brat standoff: `X.txt` beside `X.ann`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tempre.core.documents import Span
from tempre.corpora.common.annotations import (
    RawLink,
    RawMention,
    Standoff,
    Vocabulary,
    add_annotations,
    is_shifted,
    vocabulary_of,
)
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.files import files_under, read_text, split_by_folder
from tempre.corpora.common.offsets import (
    Fit,
    OffsetConvention,
    are_same_words,
    best_fit,
    conventions_for_file,
    fit_under_each,
)
from tempre.corpora.common.tally import UNANNOTATED_TEXT, Tally
from tempre.corpora.common.type_names import COMMON_LINK_TYPES
from tempre.errors import TempreError

MOST_IN_A_GROUP = 500
"""The most ids in a group, which stands for a link between every two of its members."""

OFFSETS = r"\d{1,12} +\d{1,12}"
LINES = {
    "T": (
        re.compile(rf"(\S+)\s+(\S+) +({OFFSETS}(?: *; *{OFFSETS})*)(?:\s(.*))?"),
        "T1, then a type with a start and an end, then the span's text",
    ),
    "E": (re.compile(r"(\S+)\s+[^\s:]+:(\S+)(?:\s.*)?"), "E1, then Type:T1"),
    "R": (
        re.compile(r"\S+\s+(\S+) +([^\s:]+):(\S+) +([^\s:]+):(\S+)(?:\t.*)?"),
        "R1, then TYPE Arg1:T1 Arg2:T2",
    ),
    "*": (re.compile(r"\*\s+(\S+)((?: +\S+){2,})(?:\t.*)?"), "*, then a type and two or more ids"),
}
"""For each first letter, the line's pattern and how to describe it."""
LINE_END = re.compile(r"\r*\n|\r(?=[\r\ufeff]*(?:[TERAMN#]\S*\d|\*)\t)", re.IGNORECASE)
"""Matches a line end. A lone carriage return is one only before an id, since words can hold one."""
WITHOUT_LINKS = re.compile(r"#|[AMN]\S*\s", re.IGNORECASE)
"""Matches the lines that are skipped: comments, attributes and normalisations."""
LINK_TYPES: LinkTypes = COMMON_LINK_TYPES


def read_standoff(path: Path) -> Standoff:
    """Parse a brat `.ann` file into its spans, events and links, with all ids in capitals."""
    standoff = Standoff()
    content = read_text(path)
    lines = LINE_END.split(content) if "\n" in content else content.split("\r")
    for number, written in enumerate(lines, start=1):
        line, place = written.strip().lstrip("\ufeff"), f"{path}, line {number}"
        if not line or WITHOUT_LINKS.match(line):
            continue
        if (letter := line[0].upper()) not in LINES:
            raise TempreError(f"{place}: not brat, whose lines begin with T, E, R, *, A, M, N or #")
        pattern, expected = LINES[letter]
        if not (found := pattern.fullmatch(line)):
            raise TempreError(f"{place}: expected {expected}, with tabs between these parts")
        if letter in "R*":
            standoff.links.append(_link(found) if letter == "R" else _group(found, place))
        elif (id := found[1].upper()) in standoff.mentions or id in standoff.triggers:
            raise TempreError(
                f"{place}: an earlier line has the same id; give each span and event its own"
            )
        elif letter == "E":
            standoff.triggers[id] = found[2].upper()
        else:
            standoff.mentions[id] = RawMention(found[2], _spans(found[3]), found[4] or "", number)
    return standoff


def _spans(offsets: str) -> tuple[Span, ...]:
    """Parse brat's offsets, such as `0 5;9 12`, into spans."""
    return tuple((int(start), int(end)) for start, end in map(str.split, offsets.split(";")))


def _link(found: re.Match[str]) -> RawLink:
    """Build a link from a brat relation line, swapping its ends if the target is named first."""
    type, first_role, first, second_role, second = map(str.upper, found.groups())
    is_turned = (first_role, second_role) in (("ARG2", "ARG1"), ("TARGET", "SOURCE"))
    return RawLink(type, (second, first) if is_turned else (first, second), is_group=False)


def _group(found: re.Match[str], place: str) -> RawLink:
    """Build an undirected group from a brat equivalence line, which begins with `*`."""
    members = tuple(found[2].upper().split())
    if len(members) > MOST_IN_A_GROUP:
        raise TempreError(
            f"{place}: the group is over the limit of {MOST_IN_A_GROUP} ids; split it"
        )
    return RawLink(found[1].upper(), members, is_group=True)


def files(source: Source) -> list[Path]:
    """Return the `.ann` files and their texts."""
    return [file for note in _notes(source.path, Tally()) for file in note]


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each `.ann` file."""
    return read_project(source.path, tally, vocabulary_of(source))


def read_project(root: Path, tally: Tally, vocabulary: Vocabulary) -> Iterator[Entry]:
    """Yield a document for each `.ann` file of a brat project, with its text."""
    for annotations, text_file in _notes(root, tally):
        draft = Draft(annotations.stem, split_by_folder(annotations, root), str(annotations))
        standoff = read_standoff(annotations)
        fit = fit_text(text_file, standoff.mentions, draft.place)
        standoff.mentions |= fit.found
        add_annotations(draft, standoff, vocabulary, fit.misplaced)
        yield draft.finish(fit.text)


def _notes(root: Path, tally: Tally) -> Iterator[tuple[Path, Path]]:
    """Yield each `.ann` file with the `.txt` file beside it."""
    is_one = root.is_file()
    found = sorted(root.parent.iterdir()) if is_one else files_under(root)
    texts = {path.with_suffix(""): path for path in found if path.suffix.lower() == ".txt"}
    for path in [root] if is_one else found:
        if path.suffix.lower() != ".ann":
            continue
        if (text := texts.pop(path.with_suffix(""), None)) is None:
            raise TempreError(
                f"{path}: its text, {path.stem}.txt, is not beside it; put both in one folder"
            )
        yield path, text
    if texts and not is_one:
        tally.noticed[UNANNOTATED_TEXT] += len(texts)


def fit_text(path: Path, mentions: Mapping[str, RawMention], place: str) -> Fit[str, RawMention]:
    """Return the text as it was annotated, with the spans in its code points."""

    def locate(id: str, convention: OffsetConvention) -> RawMention | None:
        """Return a span in code points if this convention finds its words, and else None."""
        spans = tuple(map(convention.span, mentions[id].spans))
        words = " ".join(convention.text[start:end] for start, end in spans)
        return (
            mentions[id]._replace(spans=spans) if are_same_words(words, mentions[id].text) else None
        )

    fit = best_fit(
        fit_under_each(conventions_for_file(read_text(path)), mentions, locate, with_words=mentions)
    )
    if is_shifted(mentions, fit.misplaced):
        first = mentions[fit.misplaced[0]]
        raise TempreError(
            f"{place}, line {first.line}: {len(fit.misplaced)} of {len(mentions)} "
            f"spans do not have their text at their offsets in {path.name}; was the text changed "
            "after it was annotated?"
        )
    return fit
