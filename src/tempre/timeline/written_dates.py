"""The dates that a note's time mentions write out.

dateparser guesses freely: it reads `2000 h` as a year, and takes what is missing from today. So it
gets only words that have the shape of a date with its year, and its answer must fit that shape.
"""

import re
from calendar import monthrange
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from itertools import dropwhile, pairwise, takewhile
from typing import Literal, NamedTuple

from dateparser.date import DateDataParser

from tempre.core.documents import Document, Mention
from tempre.core.languages import LANGUAGE_CODES
from tempre.timeline.date_words import DATE_WORDS, NEAR_DAYS, PERIODS, PRESENT, UNITS

Extent = Literal["whole", "part", "since", "until"]
Days = tuple[date, date]
"""The first and the last day of a period."""

TOKEN = re.compile(r"\d+(?:[-/.]\d+)*|[^\W\d_]+|[^\s,.'’()]")
"""A word, numbers that are joined as in `14/9/2005`, or a sign."""
YEAR = re.compile(r"(19|20)\d\d")
ORDINAL = re.compile(r"(?<=\d) ?(?:st|nd|rd|th|er|°|º)(?!\w)")
CLOCK = re.compile(r"(?:\b(?:at|à|alle|ore|a las) |t)?(?<![\d:])\d\d?[:h]\d\d(?::\d\d)?( ?[ap]m)?")
BASQUE_ENDING = re.compile(r"(\d|[a-z]{3,}?)-?(aren|e?an|e?ko|e?tik|e?ra|a)\b")
INVALID_PREFIX = re.compile(r"(\d[/.:,]?|(?<!\d{3})\d-|[~≈] ?)\Z")
INVALID_SUFFIX = re.compile(r"[/.:,]?\d|-\d(?!\d{3})|['’]?s\b")
"""The text around a mention that makes it approximate, or part of a number or of `1990s`."""
CLOCK_BEFORE = re.compile(r"(@|\btime:?|\b\d\d?/\d\d?,?) ?\Z")
PRECISIONS = {
    "Y": "year",
    **dict.fromkeys(["WY", "YW", "NY", "YN"], "month"),
    **dict.fromkeys(["NWY", "WNY", "YWN", "WNWY", "WWNY", "NNY", "YNN"], "day"),
}
"""The precision that each sequence of year (Y), words (W) and small numbers (N) must state.

A weekday may come first.
"""
CONTEXT = 40
"""The characters on each side of a mention in which a word such as `since` is looked for."""


class WrittenDate(NamedTuple):
    """The first and the last day of a date or a range that a note writes out."""

    first: date
    last: date
    extent: Extent = "whole"
    """Whether the mention is all these days or a part of them.

    `since` and `until` are a part too, but what overlaps them may go on later, or begin earlier.
    """


def read_dates(document: Document, language: str) -> dict[str, WrittenDate]:
    """Return the date of each time mention that states one, by its id."""
    times = (each for each in document.mentions if each.kind == "time" and not each.rest)
    dates = {each.id: _read_mention(document.text, each, language) for each in times}
    return {id: written for id, written in dates.items() if written}


def _read_mention(text: str, mention: Mention, language: str) -> WrittenDate | None:
    """Parse a time mention in its context, or return None if it states no definite date."""
    before = text[max(0, mention.start - CONTEXT) : mention.start].casefold()
    after = text[mention.end : mention.end + CONTEXT].casefold()
    words, clocks = CLOCK.subn(" ", " ".join(text[mention.start : mention.end].casefold().split()))
    if INVALID_PREFIX.search(before) or INVALID_SUFFIX.match(after):
        return None

    role = DATE_WORDS[language].role
    tokens = _tokens(words, language)
    core = _without_words_around(tokens, language)
    roles = {role(token) for token in tokens if token not in core}
    roles |= {_role_nearby(before, after, language), _role_in_range(before, after, language)}
    is_number = not any(token.isalpha() for token in core)
    if "approximate" in roles or _is_relative(tokens, language):
        return None
    if is_number and _is_an_amount(core, roles, before, after):
        return None
    if days := _read_range(core, language):
        return WrittenDate(*days, _extent(roles - {"since"}))  # A range starts with `from`.
    if not (readings := _read_days(core, language)):
        return None
    if clocks or len(readings) > 1:
        roles.add("part")
    return WrittenDate(readings[0][0], readings[-1][1], _extent(roles))


def _is_relative(tokens: Sequence[str], language: str) -> bool:
    """Tell whether a mention is relative to the date in it, as `the year before 2015` is."""
    role = DATE_WORDS[language].role
    return any(
        (role(word) == "part" or word in PERIODS.split()) and role(following) in ("since", "until")
        for word, following in pairwise(tokens)
    )


def _extent(roles: set[str | None]) -> Extent:
    """Return `since`, `until`, `part` or `whole`, from the roles of the words around a date."""
    extents: tuple[Extent, ...] = ("since", "until", "part")
    return next((each for each in extents if each in roles), "whole")


def _tokens(words: str, language: str) -> list[str]:
    """Split a date's text into tokens, without ordinal suffixes and Basque case endings."""
    words = ORDINAL.sub("", words)
    if language == "Basque":
        words = BASQUE_ENDING.sub(_without_ending, words)
    return TOKEN.findall(words)


def _without_ending(word: re.Match[str]) -> str:
    """Strip a Basque case ending for dateparser: `2021eko` to `2021`, `martxoaren` to `martxoa`."""
    if DATE_WORDS["Basque"].role(word[0]):
        return word[0]
    stem = word[1] if word[1].isdigit() else f"{word[1]}a"
    return stem + (" tik" if word[2].endswith("tik") else " arte" if word[2].endswith("ra") else "")


def _without_words_around(tokens: Sequence[str], language: str) -> list[str]:
    """Strip dashes and words such as `in` or `since` from both ends of a date's tokens."""

    def is_around(token: str) -> bool:
        return token == "-" or DATE_WORDS[language].role(token) is not None

    return [*dropwhile(is_around, [*dropwhile(is_around, tokens)][::-1])][::-1]


def _role_nearby(before: str, after: str, language: str) -> str | None:
    """Return the role of the words next to a date, such as `since` for `since the end of`.

    Basque has these words after the date, and the other languages before it.
    """
    role = DATE_WORDS[language].role
    if language == "Basque":
        near = re.findall(r"\w+|\S|\n", after)
    else:
        near = re.findall(r"\w+|[^\s'’]|\n", before)[::-1]
    roles = takewhile(lambda each: each not in (None, "joining"), map(role, near))
    # In `the end of 2015`, a mention of `2015` alone still stands for the whole year.
    return next((each for each in roles if each not in ("neutral", "part")), None)


def _role_in_range(before: str, after: str, language: str) -> str | None:
    """Return `since` if a date starts a range such as `2011 to 2013`, or `until` if it ends one."""
    joining = "|".join(["-", "–", *DATE_WORDS[language].joining.split()])
    if other := re.search(rf"(\w+) ?(?:[-–]|\b(?:{joining})) ?\Z", before):
        is_a_month = _read_days([other[1], "2000"], language)
        if is_a_month or _shape(other[1]) in "YN":
            return "until"
    end = rf"(\d\d? )?(\w+ )?{YEAR.pattern}|{PRESENT}"
    return "since" if re.match(rf" ?(({joining}) ?({end})|onwards?)\b", after) else None


def _is_an_amount(core: Sequence[str], roles: set[str | None], before: str, after: str) -> bool:
    """Tell whether numbers such as `2000` or `1/2000` are a dose, a count or a time of day."""
    if len(re.findall(r"\d+", " ".join(core))) > 2:
        return False
    if "clock" in roles or CLOCK_BEFORE.search(before):
        return True
    if end := re.match(r" ?(?:[-–]|to|and) ?(\d{4})\b", after):  # It starts a range.
        if not YEAR.fullmatch(end[1]):
            return True
        after = after[end.end() :]
    unit = re.match(r"[^\S\n]*(?:[/%×]|(\w+)(?![-'’\w]))", after)
    return bool(unit and unit[1] in (None, *UNITS.split(), *NEAR_DAYS.split()))


def _read_range(core: Sequence[str], language: str) -> Days | None:
    """Parse a range such as `2010-2012` or `May 2010 to June 2012`, if each end has a year."""
    joining = ["-", "–", *DATE_WORDS[language].joining.split()]
    tokens = re.sub(r"\b(\d{4})-(?=\d{4}\b)", r"\1 - ", " ".join(core)).split()
    for place in (place for place, token in enumerate(tokens) if token in joining):
        begins, ends = (
            _read_days(each, language) for each in (tokens[:place], tokens[place + 1 :])
        )
        if len(begins) == len(ends) == 1 and begins[0] < ends[0]:
            return begins[0][0], max(begins[0][1], ends[0][1])
    return None


def _read_days(tokens: Sequence[str], language: str) -> list[Days]:
    """Return the first and last day of each reading of a date. `03/04/2021` has two readings."""
    kept = [each for each in tokens if each != "-" and DATE_WORDS[language].role(each) != "neutral"]
    parts = [part for token in kept for part in re.split(r"[-/.]", token) if part]
    shape = "".join(map(_shape, parts))
    if shape not in PRECISIONS or ("W" not in shape and len(kept) > 1):
        return []
    if shape == "YN" and int(parts[1]) > int(parts[0]) % 100:
        return []  # `2010-12` may be a month, or three years.
    orders = ["YMD"] if shape[0] == "Y" else ["DMY", "MDY"]
    readings = {_parse(parts, PRECISIONS[shape], language, order) for order in orders}
    return sorted(filter(None, readings))


def _shape(part: str) -> str:
    """Classify a part of a date as a year (Y), a word (W), a small number (N) or other (?)."""
    if part.isalpha():
        return "W" if len(part) > 2 else "?"
    return "Y" if YEAR.fullmatch(part) else "N" if re.fullmatch(r"0?[1-9]|[1-3]\d", part) else "?"


def _parse(parts: Sequence[str], precision: str, language: str, order: str) -> Days | None:
    """Parse a date with dateparser, and return its first and last day if it has this precision."""
    found = _parser(language, order, precision).get_date_data(" ".join(parts))
    if found.date_obj is None or found.period != precision:
        return None
    day = found.date_obj.date()
    if not {int(part) for part in parts if part.isdigit()} <= {day.year, day.month, day.day}:
        return None
    if precision == "year":
        return date(day.year, 1, 1), date(day.year, 12, 31)
    if precision == "month":
        return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
    return day, day


@cache
def _parser(language: str, order: str, precision: str) -> DateDataParser:
    """Return a parser of absolute dates for a language, an order such as DMY, and a precision."""
    return DateDataParser(
        languages=[LANGUAGE_CODES[language]],
        settings={
            "PARSERS": ["absolute-time"],
            "DATE_ORDER": order,
            "REQUIRE_PARTS": ["year"] if precision == "year" else ["year", "month"],
            "RELATIVE_BASE": datetime(1800, 1, 1),
        },
    )
