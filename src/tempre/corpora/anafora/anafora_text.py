"""A note's text and sections.

Anafora's annotations do not repeat a mention's text. So the only sign of shifted offsets is that
spans stop beginning and ending where words do.

A shift that affects only a note's last four mentions does not stop the reader, and shows only in
the count of misplaced mentions. Sections 20104, 20105, 20116 and 20138 were not annotated.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from tempre.core.documents import Mention, Section
from tempre.corpora.common.document_drafts import Tally, read_text
from tempre.corpora.common.offsets import Counting, best_fit, fits, lies_on_words
from tempre.errors import TempreError

MARKER = re.compile(r"""\[(start|end) section id=["']?(\w+)["']?]""", re.IGNORECASE)
NOT_ANNOTATED = {"20104", "20105", "20116", "20138"}
RUN = 8
"""The text is refused if most of so many mentions in a row are out of place."""


def read_aligned(path: Path, mentions: Sequence[Mention], tally: Tally) -> str:
    """Read a note's text with the line ends that fit its mentions, and refuse a shifted text.

    Offsets may count a Windows line end as one character or as two.
    """
    saved = read_text(path)
    ordered = sorted(mentions)
    # No counting may move a span, since the official scorer compares the offsets as written.
    countings = Counting(re.sub(r"\r\n?", "\n", saved)), Counting(saved)
    fit = best_fit(fits(countings, ordered, _locate, with_words=()))
    misfits = [mention not in fit.found for mention in ordered]
    for first in range(max(1, len(misfits) - RUN + 1)):
        run = misfits[first : first + RUN]
        if sum(run) > max(1, len(run) / 2):
            mention = ordered[first + run.index(True)]
            raise TempreError(
                f"{path}: from offset {mention.start} on, the mentions do not lie on words, so "
                "this is not the text that was annotated; use the file as it was released"
            )
    if any(misfits):
        tally.noticed["mention that does not lie on whole words"] += sum(misfits)
    return fit.text


def find_sections(text: str) -> list[Section]:
    """Return a THYME note's sections, each from its opening marker to the next marker."""
    markers = list(MARKER.finditer(text))
    ends = [marker.start() for marker in markers[1:]] + [len(text)]
    return [
        Section(marker.end(), end, marker[2], marker[2] not in NOT_ANNOTATED)
        for marker, end in zip(markers, ends, strict=False)
        if marker[1].lower() == "start"
    ]


def _locate(mention: Mention, counting: Counting) -> Mention | None:
    """Return the mention if all its spans lie on whole words of the text, and else None."""
    return mention if all(lies_on_words(counting.text, span) for span in mention.spans) else None
