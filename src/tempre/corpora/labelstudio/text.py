"""A task's text, and its regions in code points.

An export says neither which field of a task was shown, nor in which unit its offsets count. Both
are told by where the regions' words are.
"""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from tempre.corpora.common.annotations import RawMention, is_shifted
from tempre.corpora.common.files import check_size, read_text
from tempre.corpora.common.offsets import (
    OffsetConvention,
    best_fit,
    conventions_for_text,
    fit_under_each,
    lies_on_words,
    trimmed,
)
from tempre.corpora.common.text_files import TextFiles
from tempre.errors import TempreError

ADDRESS = re.compile(r"(?:[a-z][a-z0-9-]*://|/(?:data|tasks)/).*", re.IGNORECASE)
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
"""Matches what Label Studio puts before the name of an uploaded file."""
SPACING = re.compile(r"\\n|\s")
"""Matches the spacing to ignore, since words are stored with collapsed spaces and `\\n`."""
MOST_FIELDS = 200


class TextFit(NamedTuple):
    """A candidate for a task's text, with its spans and the ids of those that do not fit it."""

    text: str
    file: Path | None
    mentions: dict[str, RawMention]
    misplaced: list[str]


def named_files(
    data: Mapping[str, Any], export: Path, texts: Callable[[], TextFiles]
) -> dict[str, Path | None]:
    """Map each field of a task that holds a URL to the local text file of that name, or None.

    Nothing is fetched.
    """
    found = {}
    for field, value in data.items():
        if isinstance(value, str) and ADDRESS.fullmatch(value):
            address, _, query = unquote(value).partition("?")
            local = query.removeprefix("d=") if query.startswith("d=") else address
            name = local.rpartition("/")[2]
            found[field] = texts().find([name, UPLOAD_PREFIX.sub("", name)], near=export)
    return found


def fit_text(
    data: Mapping[str, Any],
    files: Mapping[str, Path | None],
    tag: str,
    mentions: Mapping[str, RawMention],
    place: str,
) -> TextFit:
    """Return the task's text field or file in which the most spans are at their offsets.

    Of equal fits, the field named like the `tag` is taken, or else the longest.
    """
    texts = {field: value for field, value in data.items() if isinstance(value, str)}
    if len(texts) > MOST_FIELDS:
        raise TempreError(
            f"{place}: the task is over the limit of {MOST_FIELDS} text fields; remove those that "
            "are not the note"
        )
    texts = {field: text for field, text in texts.items() if field not in files}
    texts |= {field: read_text(path) for field, path in files.items() if path}
    fields = sorted(texts, key=lambda field: (field != tag, -len(texts[field])))
    placed = (_place(texts[field], files.get(field), mentions) for field in fields)
    best = min(placed, key=lambda fit: len(fit.misplaced), default=None)

    is_aligned = best is not None and not is_shifted(best.mentions, best.misplaced)
    is_shown = tag in texts or any(mention.text for mention in mentions.values())
    if None in files.values() and not (best and is_aligned and (is_shown or best.file)):
        raise TempreError(
            f"{place}: its text is given by an address, which tempre never fetches; put the .txt "
            "file of that name beside the export, or name its folder as 'text_path'"
        )
    if best is None:
        raise TempreError(
            f"{place}: no field of its 'data' holds a text; export the tasks with their notes"
        )
    if not is_aligned:
        raise TempreError(
            f"{place}: {len(best.misplaced)} of {len(mentions)} spans, such as "
            f"'{best.misplaced[0]}', do not have their words at their offsets in any field of its "
            "'data'; was the text changed after it was annotated?"
        )
    try:
        check_size(len(best.text.encode()), place)
    except UnicodeEncodeError:
        raise TempreError(
            f"{place}: its text holds half of a surrogate pair, which is a damaged character such "
            "as a cut emoji; replace that character"
        ) from None
    return best


def _place(text: str, file: Path | None, mentions: Mapping[str, RawMention]) -> TextFit:
    """Locate the spans in one text, under the way of counting offsets that fits best.

    Label Studio counts code points, but its early versions counted UTF-16 units.
    """

    def locate(id: str, convention: OffsetConvention) -> RawMention | None:
        """Return a span in code points if this convention finds its words, and else None."""
        (span,) = mentions[id].spans
        mention = mentions[id]._replace(spans=(trimmed(text, convention.span(span)),))
        return mention if _is_there(mention, text) else None

    with_words = [id for id, mention in mentions.items() if mention.text]
    fit = best_fit(fit_under_each(conventions_for_text(text), mentions, locate, with_words))
    return TextFit(text, file, {**mentions, **fit.found}, fit.misplaced)


def _is_there(mention: RawMention, text: str) -> bool:
    """Tell whether a span's stored words are in the text at its offsets.

    Early versions stored the selected letters, and then widened the span to whole words.
    """
    ((start, end),) = mention.spans
    if not 0 <= start < end <= len(text):
        return False
    stored, found = SPACING.sub("", mention.text), SPACING.sub("", text[start:end])
    return stored == found or (stored in found and lies_on_words(text, (start, end)))
