"""The text that an `.ann` file's offsets count."""

from collections.abc import Mapping
from pathlib import Path

from tempre.corpora.common.annotations import TextBound, is_shifted
from tempre.corpora.common.document_drafts import read_text
from tempre.corpora.common.offsets import Counting, Fit, are_same_words, best_fit, fits, of_a_file
from tempre.errors import TempreError


def fit_text(path: Path, bounds: Mapping[str, TextBound], place: str) -> Fit[str, TextBound]:
    """Return the text as it was annotated, with the spans in its code points."""

    def locate(id: str, counting: Counting) -> TextBound | None:
        """Return a span in code points if this counting finds its words, and else None."""
        spans = tuple(map(counting.span, bounds[id].spans))
        words = " ".join(counting.text[start:end] for start, end in spans)
        return bounds[id]._replace(spans=spans) if are_same_words(words, bounds[id].text) else None

    fit = best_fit(fits(of_a_file(read_text(path)), bounds, locate, with_words=bounds))
    if is_shifted(bounds, fit.misplaced):
        raise TempreError(
            f"{place}, line {bounds[fit.misplaced[0]].line}: {len(fit.misplaced)} of {len(bounds)} "
            f"spans do not have their text at their offsets in {path.name}; was the text changed "
            "after it was annotated?"
        )
    return fit
