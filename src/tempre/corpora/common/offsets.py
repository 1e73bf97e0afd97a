"""Finding out how a file's offsets count its text: in which units, and with which line ends."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar
from unicodedata import normalize

from tempre.core.documents import Span

BEYOND_16_BITS = "[\U00010000-\U0010ffff]"

Key = TypeVar("Key")
Found = TypeVar("Found")


class OffsetConvention(NamedTuple):
    """One way to read offsets: a form of the text, and a map from offsets to its code points."""

    text: str
    code_point: Callable[[int], int] = int

    def span(self, written: Span) -> Span:
        """Convert a span from the file's offsets to code points of the text."""
        return self.code_point(written[0]), self.code_point(written[1])


@dataclass(frozen=True)
class Fit(Generic[Key, Found]):
    """The spans that were found in the text under one convention, and those that were not."""

    text: str
    found: dict[Key, Found]
    misplaced: list[Key]


def fit_under_each(
    conventions: Iterable[OffsetConvention],
    keys: Collection[Key],
    locate: Callable[[Key, OffsetConvention], Found | None],
    with_words: Collection[Key],
) -> Iterator[Fit[Key, Found]]:
    """Yield which spans fit the text under each way of counting offsets.

    The first convention takes the offsets as written. `locate` returns None for a span that does
    not fit. A span whose words match as written is never given up for the sake of others. It moves
    only if another convention finds the words of all such spans too, which shows that they matched
    by chance.
    """
    first = None
    for convention in conventions:
        found = {key: at for key in keys if (at := locate(key, convention)) is not None}
        first = first or Fit(convention.text, found, [])
        matching = {key: first.found[key] for key in with_words if key in first.found}
        if not matching.keys() <= found.keys():
            if convention.text != first.text:
                continue
            found |= matching
        yield Fit(convention.text, found, [key for key in keys if key not in found])


def best_fit(candidates: Iterable[Fit[Key, Found]]) -> Fit[Key, Found]:
    """Return the first fit with the fewest misplaced spans."""
    tried = []
    for fit in candidates:
        if not fit.misplaced:
            return fit
        tried.append(fit)
    return min(tried, key=lambda fit: len(fit.misplaced))


def conventions_for_file(stored: str) -> Iterator[OffsetConvention]:
    """Yield each way in which offsets may count a text file that has been saved again since.

    Each form that it may have had is counted in code points, and then in UTF-16 units.
    """
    texts = dict.fromkeys(_forms(stored))
    yield from map(OffsetConvention, texts)
    if re.search(BEYOND_16_BITS, stored):
        yield from (OffsetConvention(text, from_utf16(text)) for text in texts)


def conventions_for_text(text: str) -> Iterator[OffsetConvention]:
    """Yield each way in which offsets may count a fixed text, by unit and line end width."""
    yield OffsetConvention(text)
    yield OffsetConvention(text, from_utf16(text))
    past_returns = _past_carriage_returns(text)
    yield OffsetConvention(text, past_returns)
    without_returns = from_utf16(text.replace("\r\n", "\n"))
    yield OffsetConvention(text, lambda offset: past_returns(without_returns(offset)))
    for wide in ("(?<!\r)\n", f"(?<!\r)\n|{BEYOND_16_BITS}"):
        yield OffsetConvention(text, _counted_twice(wide, text))


def from_utf16(text: str) -> Callable[[int], int]:
    """Return a function that converts UTF-16 offsets in the text to code points.

    Each character beyond U+FFFF shifts all later offsets by one.
    """
    return _counted_twice(BEYOND_16_BITS, text)


def _counted_twice(characters: str, text: str) -> Callable[[int], int]:
    """Return a function that corrects offsets which count each match of `characters` as two."""
    wide = [found.start() + n for n, found in enumerate(re.finditer(characters, text))]
    return lambda offset: offset - bisect_left(wide, offset)


def _past_carriage_returns(text: str) -> Callable[[int], int]:
    """Return a function that corrects offsets which count a Windows line end as one character."""
    ends = [found.start() - n for n, found in enumerate(re.finditer("\r\n", text))]
    return lambda offset: offset + bisect_left(ends, offset)


def _forms(stored: str) -> Iterator[str]:
    """Yield each form that a text may have had before an editor or git saved it again.

    They change line ends, accents and the byte-order mark, which offsets count.
    """
    for text in (stored, *(re.sub(r"\r*\n|\r", end, stored) for end in ("\n", "\r\n"))):
        for form in (text, normalize("NFC", text), normalize("NFD", text)):
            yield form
            yield " " + form


def are_same_words(first: str, second: str) -> bool:
    """Tell whether two texts are equal apart from white space and Unicode normalisation."""
    return normalize("NFC", first).split() == normalize("NFC", second).split()


def lies_on_words(text: str, span: Span) -> bool:
    """Tell whether a span lies in the text and begins and ends at word boundaries.

    This is the only check of a span whose words the file does not repeat.
    """
    start, end = span
    return (
        0 <= start < end <= len(text)
        and not (text[start].isspace() or text[end - 1].isspace())
        and not (_cuts_a_word(text, start) or _cuts_a_word(text, end))
    )


def trimmed(text: str, span: Span) -> Span:
    """Return the span without the white space at its ends, which a mouse selection takes along."""
    start, end = span
    if not 0 <= start < end <= len(text):
        return span
    covered = text[start:end]
    start += len(covered) - len(covered.lstrip())
    return start, start + len(covered.strip())


def _cuts_a_word(text: str, offset: int) -> bool:
    """Tell whether an offset lies between two letters or between two digits."""
    around = text[max(0, offset - 1) : offset + 1]
    return len(around) == 2 and (around.isalpha() or around.isdigit())
