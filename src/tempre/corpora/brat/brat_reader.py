"""A brat project: each file of annotations with its text."""

from collections.abc import Iterator
from pathlib import Path

from tempre.corpora.brat.brat_text import fit_text
from tempre.corpora.brat.standoff import read_standoff
from tempre.corpora.common.annotations import Vocabulary, add_annotations, vocabulary_of
from tempre.corpora.common.document_drafts import (
    Draft,
    Entry,
    LinkTypes,
    Source,
    Tally,
    files_under,
    split_by_folder,
)
from tempre.corpora.common.type_names import COMMON_LINK_TYPES
from tempre.errors import TempreError

LINK_TYPES: LinkTypes = COMMON_LINK_TYPES


def files(source: Source) -> list[Path]:
    return [file for note in _notes(source.path, Tally()) for file in note]


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    return read_project(source.path, tally, vocabulary_of(source))


def read_project(root: Path, tally: Tally, vocabulary: Vocabulary) -> Iterator[Entry]:
    """Yield a document for each `.ann` file of a brat project, with its text."""
    for annotations, text_file in _notes(root, tally):
        draft = Draft(annotations.stem, split_by_folder(annotations, root), str(annotations))
        standoff = read_standoff(annotations)
        fit = fit_text(text_file, standoff.bounds, draft.place)
        standoff.bounds |= fit.found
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
            raise TempreError(f"{path}: its text, {path.stem}.txt, is not beside it")
        yield path, text
    if texts and not is_one:
        tally.noticed["text file without annotations"] += len(texts)
