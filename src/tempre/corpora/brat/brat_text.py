"""The text that an `.ann` file's offsets count."""

from collections.abc import Mapping
from pathlib import Path

from tempre.corpora.common.annotations import TextBound, is_shifted
from tempre.corpora.common.document_drafts import read_text
from tempre.corpora.common.offsets import are_same_words, forms
from tempre.errors import TempreError


def fit_text(path: Path, bounds: Mapping[str, TextBound], place: str) -> tuple[str, list[str]]:
    """The text as it was annotated, and the ids of the spans whose words are not in their place."""
    fits = []
    for text in dict.fromkeys(forms(read_text(path))):
        misplaced = [id for id, bound in bounds.items() if not _is_there(bound, text)]
        fits.append((text, misplaced))
    text, misplaced = min(fits, key=lambda fit: len(fit[1]))
    if is_shifted(bounds, misplaced):
        raise TempreError(
            f"{place}, line {bounds[misplaced[0]].line}: {len(misplaced)} of {len(bounds)} spans "
            f"do not have their text at their offsets in {path.name}; was the text changed after "
            "it was annotated?"
        )
    return text, misplaced


def _is_there(bound: TextBound, text: str) -> bool:
    found = " ".join(text[start:end] for start, end in bound.spans)
    return are_same_words(found, bound.text)
