"""Reading a reply that has a line for each pair or mention.

Lines may be numbered, stand in a table or in JSON, repeat a mention's words, end in a remark, or
name a pair in the other direction. If a reply has the heading `Relations:`, only what follows it is
read. A later reply overrules an earlier one, and a correction overrules the line that it takes
back. On start points, `vague` counts as uncertain.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from tempre.backends.interface import Reply
from tempre.core.relations import SCHEME_RELATIONS, Relation, Scheme, relate
from tempre.zeroshot.self_corrections import AMENDMENT, FILLER, RETRACTION
from tempre.zeroshot.yes_no_answers import Answer

Kind = Literal["graph", "axis"]
Place = tuple[float, float]
Verdict = Relation | Literal[Answer.UNCERTAIN]
Lines = dict[str, Verdict | Place]
"""What a reply's lines say: a relation by two tags such as `e1 e2`, or a start and end by one."""


@dataclass(frozen=True)
class Listing:
    """What a turn asks for, with all that is needed to read its reply without the note."""

    kind: Kind
    scheme: Scheme
    tags: dict[str, str]
    """The tag of each mention that the conversation is about, by the mention's id."""
    words: dict[str, str]
    """The words of each of those mentions, by its tag."""
    asked: list[str]
    """The pairs or mentions that the turn asks about, as keys of `Lines`."""

    @property
    def lines(self) -> list[str]:
        """Return the asked pairs or mentions as the message lists them."""
        if self.kind == "graph":
            return self.asked
        return [f"{tag} ({self.words[tag]})" for tag in self.asked]


# All patterns work on lower-case text.
_TAG = re.compile(r"(?<![a-z\d])([et]\d+)(?![a-z\d])")
_MARKED_MENTION = re.compile(r"<([et]\d+)>[^<\n]*</\1>")
_HEADING = re.compile(r"^[^\w\n]*relations[^\w\n]*$", re.MULTILINE)
_LINE_END = re.compile(r"\n|;(?=\W{0,9}(?:\d+[.)] )?[et]\d)|(?<=[\]}]),")
_NUMBERING = r"(?:[^\w]*\d+ ?[.):|])?"
_REMARK = r"(?:\((?!or\b)|#|//| [-–—] (?!or\b)(?=[a-z]{2})|\b(?:because|since)\b).*"

_VERDICTS: dict[str, Verdict] = {
    "before": Relation.BEFORE,
    "after": Relation.AFTER,
    "includes|contains": Relation.INCLUDES,
    "is[ _-]?included|included[ _]in|during": Relation.IS_INCLUDED,
    "simultaneous|equal": Relation.SIMULTANEOUS,
    "vague|unknown|unclear|uncertain": Answer.UNCERTAIN,
}
_VERDICT = f"(?P<verdict>{'|'.join(_VERDICTS)})"
_FILLER = "is|was|and|to|in|with|happened|source|target|first|second|pair|label|relation|rel"
_GAP = rf"(?:[^a-z\d?]|\b(?:{_FILLER})\b)*"
_FIRST, _SECOND = r"(?P<first>[et]\d+)", r"(?P<second>[et]\d+)"
_NAMES_THE_SECOND = re.compile(r"\b(?:target|second)\b")
_RELATION_LINES = [
    re.compile(rf"{_NUMBERING}{_GAP}{_FIRST}{_GAP}{rest}[^a-z\d?]*?(?:{_REMARK})?")
    for rest in (f"{_SECOND}{_GAP}{_VERDICT}", f"{_VERDICT}{_GAP}{_SECOND}")
]

_NUMBER = r"[-+]?\d{1,15}(?:\.\d{1,15})?"
_BEFORE_A_NUMBER = r"""(?:[\s:=|*`"'(\[{>]|\b(?:start|end|from)\b)*"""
_PLACE_LINE = re.compile(
    rf"{_NUMBERING}(?:\W|\b(?:id|tag|mention)\b)*(?P<tag>[et]\d+)(?!\d)"
    rf"""[)*`"'>]*(?:,| - | ?->| ?→)?{_BEFORE_A_NUMBER}(?P<start>{_NUMBER})"""
    rf"(?:(?: ?[,;|–→]| to | - |-| ){_BEFORE_A_NUMBER}(?P<end>{_NUMBER}))?"
    rf"""[\s.,;|*`"')\]}}]*?(?:{_REMARK})?"""
)
_MOMENT = re.compile(rf"[^a-z\d\[(]*{_NUMBER}[^a-z\d]*")
"""What follows a tag. With more around the number, an end may have been missed."""

_NEW_ANSWER = rf"(?:[et]\d|(?:{'|'.join(_VERDICTS)}|{_NUMBER}(?:\W{{1,3}}{_NUMBER})?)\W*$)"
_CORRECTION = re.compile(
    rf"(?:(?P<retraction>{RETRACTION})|(?:{AMENDMENT}|\bno(?=,))(?={FILLER}{_NEW_ANSWER}))"
    rf"(?:{FILLER}\bno\b)?{FILLER}"
)


def finished_lines(reply: Reply) -> str:
    """Return a reply's text, without its last line if the reply was cut off.

    That line may lack a digit, and would then be misread.
    """
    return reply.text.rpartition("\n")[0] if reply.is_cut_off else reply.text


def read_lines(answer: str, listing: Listing) -> Lines:
    """Read the relation of each pair, or the start and end of each mention, from a reply.

    Lines that contradict each other are left out, like those that cannot be read.
    """
    text = _MARKED_MENTION.sub(r"\1", answer.lower().replace("\N{MINUS SIGN}", "-"))
    text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    text = _HEADING.split(text)[-1]
    for tag in listing.words.keys() & _TAG.findall(text):
        # As it was listed. Its words may hold a number, a relation or the end of a line.
        text = text.replace(f"{tag} ({listing.words[tag].lower()})", tag)
    stated: dict[str, set[Verdict | Place]] = defaultdict(set)
    last: Lines = {}
    for line in _LINE_END.split(text):
        first, *_ = _CORRECTION.split(line)
        if found := _read(first, listing):
            last = found
        for key, value in found.items():
            stated[key].add(value)
        if corrections := list(_CORRECTION.finditer(line)):
            is_retraction = any(each["retraction"] for each in corrections)
            new = line[corrections[-1].end() :]
            taken_back, corrected = _correction(new, is_retraction, last, stated, listing)
            stated |= {key: set() for key in taken_back} | {k: {v} for k, v in corrected.items()}
    return {key: values.pop() for key, values in stated.items() if len(values) == 1}


def _correction(
    text: str, is_retraction: bool, last: Lines, stated: Iterable[str], listing: Listing
) -> tuple[list[str], Lines]:
    """Return the keys that a correction takes back, and what it says in their place.

    Its `text` follows words such as "wait". If it names no mention, it is about the `last` line,
    unless it counts lines, which leaves them all in doubt.
    """
    if whole_line := _read(text, listing):
        return [], whole_line
    if named := set(_TAG.findall(text)):
        is_about_them = is_retraction or re.search(_VERDICT, text)
        keys = [key for key in stated if named >= set(key.split())] or list(last)
        return keys if is_about_them else [], {}
    if re.search(r"\b(?:first|second|third|earlier|previous) (?:one|line|pair)\b", text):
        return list(stated), {}
    if listing.kind == "graph" and last:
        return list(last), _read(f"{next(iter(last))} {text}", listing)
    return list(last), {}


def _read(line: str, listing: Listing) -> Lines:
    """Read one line of a reply, if need be without the mentions' own words."""
    read = _relations_in if listing.kind == "graph" else _place_in
    return read(line, listing.scheme) or read(_without_words(line, listing), listing.scheme)


def verdict_on(
    source: str, target: str, lines: Mapping[str, Verdict | Place], listing: Listing
) -> Verdict | None:
    """Return the relation that the lines give two mention ids, or None if they give none."""
    first, second = listing.tags[source], listing.tags[target]
    if isinstance(verdict := lines.get(f"{first} {second}"), str):
        return verdict
    one, other = lines.get(first), lines.get(second)
    return relate(one, other) if isinstance(one, tuple) and isinstance(other, tuple) else None


def _relations_in(line: str, scheme: Scheme) -> Lines:
    """Return the relation that a line states between two tags, for both directions."""
    if not (found := next(filter(None, _matches(line)), None)):
        return {}
    if _NAMES_THE_SECOND.search(line[: found.start("first")]):
        return {}
    first, second = found["first"], found["second"]
    verdict = next(v for words, v in _VERDICTS.items() if re.fullmatch(words, found["verdict"]))
    if not isinstance(verdict, Relation):
        return {f"{first} {second}": verdict, f"{second} {first}": verdict}
    if verdict not in SCHEME_RELATIONS[scheme]:
        return {}
    return {f"{first} {second}": verdict, f"{second} {first}": verdict.inverse}


def _matches(line: str) -> Iterator[re.Match[str] | None]:
    """Try a line against each pattern for a relation, and yield the results."""
    return (pattern.fullmatch(line) for pattern in _RELATION_LINES)


def _place_in(line: str, scheme: Scheme) -> Lines:
    """Return the start and the end that a line gives a tag.

    One number is a moment. Start points are compared as moments.
    """
    if not (found := _PLACE_LINE.fullmatch(line)):
        return {}
    lacks_its_end = not found["end"] and not _MOMENT.fullmatch(line, found.end("tag"))
    if lacks_its_end and scheme != "start-points":
        return {}
    start, end = float(found["start"]), float(found["end"] or found["start"])
    if end < start:
        return {}
    return {found["tag"]: (start, start if scheme == "start-points" else end)}


def _without_words(line: str, listing: Listing) -> str:
    """Remove each mention's own words from a line, where they stand beside its tag."""
    for tag in listing.words.keys() & _TAG.findall(line):
        words = re.escape(listing.words[tag].lower())
        beside = rf"\b{tag}\W{{1,4}}{words}(?!\w)[)\"']?|(?<!\w){words}\W{{1,4}}{tag}\b\)?"
        line = re.sub(beside, tag, line, count=1)
    return line
