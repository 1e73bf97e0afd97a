"""The lines of an `.ann` file, whatever their types mean."""

import re
from pathlib import Path

from tempre.core.documents import Span
from tempre.corpora.common.annotations import Standoff, TextBound, Tie
from tempre.corpora.common.document_drafts import read_text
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
            standoff.ties.append(_link(found) if letter == "R" else _group(found, place))
        elif (id := found[1].upper()) in standoff.bounds or id in standoff.triggers:
            raise TempreError(f"{place}: an earlier line has the same id")
        elif letter == "E":
            standoff.triggers[id] = found[2].upper()
        else:
            standoff.bounds[id] = TextBound(found[2], _spans(found[3]), found[4] or "", number)
    return standoff


def _spans(offsets: str) -> tuple[Span, ...]:
    """Parse brat's offsets, such as `0 5;9 12`, into spans."""
    return tuple((int(start), int(end)) for start, end in map(str.split, offsets.split(";")))


def _link(found: re.Match[str]) -> Tie:
    """Build a link from a brat relation line, swapping its ends if the target is named first."""
    type, first_role, first, second_role, second = map(str.upper, found.groups())
    is_turned = (first_role, second_role) in (("ARG2", "ARG1"), ("TARGET", "SOURCE"))
    return Tie(type, (second, first) if is_turned else (first, second), is_group=False)


def _group(found: re.Match[str], place: str) -> Tie:
    """Build an undirected group from a brat equivalence line, which begins with `*`."""
    members = tuple(found[2].upper().split())
    if len(members) > MOST_IN_A_GROUP:
        raise TempreError(f"{place}: over the limit of {MOST_IN_A_GROUP} ids in a group")
    return Tie(found[1].upper(), members, is_group=True)
