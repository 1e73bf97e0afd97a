"""Finding the mentions of a sheet's rows in their note. One that is not found is an error."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from tempre.core.documents import Span
from tempre.corpora.common.files import read_text
from tempre.corpora.common.offsets import (
    OffsetConvention,
    best_fit,
    conventions_for_file,
    fit_under_each,
    lies_on_words,
)
from tempre.corpora.table.rows import RowMention
from tempre.errors import TempreError

TOKEN = re.compile(r"[\w\u0300-\u036f]+|\S")
"""A word, with any accents that are stored apart from their letters, or one other character."""
MOST_PLACES_SHOWN = 5
HOW_OFFSETS_COUNT = "offsets count characters from 0, and the end is excluded"


def place_mentions(
    path: Path, mentions: Mapping[RowMention, str]
) -> tuple[str, dict[RowMention, Span]]:
    """Read a note's text, and find the span of each mention by its offsets or by its words.

    `mentions` maps each to its row's location. The text is returned in the form that the offsets
    count.
    """
    counted = [mention for mention in mentions if mention.start is not None]
    with_words = [mention for mention in counted if mention.words]
    all_fits = list(
        fit_under_each(conventions_for_file(read_text(path)), counted, _at_offsets, with_words)
    )
    fit = best_fit(all_fits)
    text = fit.text
    spans = {}
    words = _Words(text)
    for mention, place in mentions.items():
        if mention.start is None:
            spans[mention] = words.unique_span(mention, place, path)
        elif span := fit.found.get(mention):
            spans[mention] = span
        else:
            raise TempreError(f"{place}: {_describe_misplaced(mention, path)}")
    for other in all_fits:
        if not other.misplaced:
            for mention, span in other.found.items():
                if _tokens(other.text[slice(*span)]) != _tokens(text[slice(*spans[mention])]):
                    raise TempreError(
                        f"{mentions[mention]}: the offsets fit {path.name} in two ways, such as "
                        "with a line end as one character or as two; "
                        f"give the {mention.end_name}'s words"
                    )
    return text, spans


def _at_offsets(mention: RowMention, convention: OffsetConvention) -> Span | None:
    """Return a mention's span if the text at its offsets fits its words, and else None."""
    text, start = convention.text, convention.code_point(mention.start or 0)
    end = None if mention.end is None else convention.code_point(mention.end)
    if end is not None and not mention.words:
        return (start, end) if lies_on_words(text, (start, end)) else None
    wanted = _tokens(mention.words)
    if end is None:
        found = list(islice(TOKEN.finditer(text, start), len(wanted)))
        is_within = bool(found) and found[0].start() == start
    else:
        found = list(islice(TOKEN.finditer(text, start, end), len(wanted) + 1))
        is_within = end <= len(text)
    if is_within and [_plain(token[0]) for token in found] == wanted:
        return found[0].start(), found[-1].end()
    return None


def _describe_misplaced(mention: RowMention, path: Path) -> str:
    """Return the error message for a mention that is not at its offsets."""
    name = mention.end_name
    if not mention.words:
        return f"the {name}'s offsets do not lie on whole words of {path.name}; {HOW_OFFSETS_COUNT}"
    return (
        f"the {name}'s words are not at offset {mention.start} of {path.name}; "
        f"{HOW_OFFSETS_COUNT}. The column {name} holds words unless there is a column {name}_words"
    )


class _Words:
    """Finds whole words, whatever their letter case and the white space between them."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _index(self) -> tuple[list[Span], list[str], dict[str, list[int]]]:
        """Return the text's token spans, its normalised tokens, and the positions of each token."""
        spans = [found.span() for found in TOKEN.finditer(self._text)]
        tokens = _tokens(self._text)
        positions = defaultdict(list)
        for position, token in enumerate(tokens):
            positions[token].append(position)
        return spans, tokens, positions

    def unique_span(self, mention: RowMention, place: str, path: Path) -> Span:
        """Return the span of a mention's words in the note, and fail unless they occur once."""
        spans, tokens, positions = self._index
        wanted = _tokens(mention.words)
        name = mention.end_name
        rarest = min(range(len(wanted)), key=lambda number: len(positions[wanted[number]]))
        starts = (position - rarest for position in positions[wanted[rarest]])
        found = [at for at in starts if at >= 0 and tokens[at : at + len(wanted)] == wanted]
        if not found:
            raise TempreError(
                f"{place}: the {name} is not in {path.name} as whole words; check its spelling, "
                f"or give {name}_start and {name}_end"
            )
        if len(found) > 1:
            offsets = ", ".join(str(spans[at][0]) for at in found[:MOST_PLACES_SHOWN])
            if len(found) > MOST_PLACES_SHOWN:
                offsets += " and more"
            raise TempreError(
                f"{place}: the {name}'s words occur {len(found):,} times in {path.name}, at the "
                f"offsets {offsets}; say which is meant in a column {name}_start"
            )
        return spans[found[0]][0], spans[found[0] + len(wanted) - 1][1]


def _tokens(text: str) -> list[str]:
    """Split a text into normalised words and punctuation marks."""
    return list(map(_plain, TOKEN.findall(text)))


def _plain(token: str) -> str:
    """Normalise a token's accents, its case, and the apostrophes that a spreadsheet curls."""
    return normalize("NFC", token).casefold().replace("’", "'")
