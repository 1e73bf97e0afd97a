"""The notes from which a system learns. None of them is scored."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tempre.config import Dataset
from tempre.core.documents import Document
from tempre.core.stable_ids import IdsOf, ids_by_content
from tempre.corpora import Corpus, read_corpus, require_links, require_text, without_scored
from tempre.errors import TempreError
from tempre.pairs.gold import contains_links
from tempre.util.digests import digest
from tempre.util.words import counted

DEV_SHARE = 0.2

log = logging.getLogger(__name__)
Parts = Mapping[str, Sequence[Document]]


class Splits(NamedTuple):
    train: list[Document]
    dev: list[Document]


def read_splits(
    dataset: Dataset,
    path: Path,
    base: Path = Path(),
    contains: bool = True,
    ids_of: IdsOf = ids_by_content,
) -> Splits:
    """Read a dataset's train and dev notes. With `contains`, each must have CONTAINS links."""
    _, splits = _read_scored_and_training(dataset, path, base, ids_of)
    require_labels(splits, str(path), contains)
    return splits


def require_labels(splits: Splits, whose: str, contains: bool) -> None:
    """Raise an error unless both train and dev have links, or CONTAINS links with `contains`."""
    require = require_contains if contains else require_links
    for name, documents in zip(("training", "dev"), splits, strict=True):
        require(documents, f"the {name} part of {whose}, with {len(documents)} notes,")


def split_off_dev(documents: Sequence[Document], ids_of: IdsOf) -> Splits:
    """Divide notes that belong to no split of their own into train and dev."""
    return Splits(*_hold_out(_usable(documents, ()), ids_of))


def _read_scored_and_training(
    dataset: Dataset, path: Path, base: Path, ids_of: IdsOf = ids_by_content
) -> tuple[list[Document], Splits]:
    """Read a dataset's scored notes, and the train and dev notes that do not overlap them.

    If the corpus has no dev split, one is held out from train.
    """

    def read(split: str | None, most: int | None = None) -> Corpus:
        return read_corpus(dataset.part(split, most), path, base)

    most, scored = dataset.max_train_documents, read(dataset.split)
    train = _usable(read(dataset.train_split, most).documents, scored.documents)
    taken = {str(name).strip().lower() for name in (dataset.split, dataset.train_split)}
    if dev_split := dataset.dev_split or ("dev" in scored.splits - taken and "dev"):
        dev = _usable(read(dev_split, most).documents, scored.documents)
    else:
        train, dev = _hold_out(train, ids_of)
    for name, documents in (("training", train), ("dev", dev)):
        require_text(documents, f"the {name} notes need it")
    return scored.documents, Splits(train, dev)


def read_unlabelled(dataset: Dataset, path: Path, base: Path = Path()) -> list[Document]:
    """Read the notes for self-training, without those that are scored or labelled."""
    scored, (train, dev) = _read_scored_and_training(dataset, path, base)
    known = [*scored, *train, *dev]
    file = dataset.locate_unlabelled(base)
    given = read_corpus(Dataset(format="jsonl", path=dataset.unlabelled), file).documents
    if not (kept := without_scored(given, known, "a note in the corpus")):
        raise TempreError(
            f"{file}: each 'unlabelled' note has the id or text of one in the corpus; "
            "self-training needs other notes"
        )
    return kept


def require_contains(documents: Sequence[Document], name: str) -> None:
    """Raise an error if none of the notes has a CONTAINS link."""
    if not any(map(contains_links, documents)):
        raise TempreError(
            f"{name} has no CONTAINS links ('includes' or 'is_included'), which training needs; "
            "a supervised system's 'datasets' can name those that have them, "
            "and the kinds relation and tagger need none"
        )


def _usable(documents: Sequence[Document], scored: Sequence[Document]) -> list[Document]:
    """Return the notes that have links and are not among the `scored` ones.

    A note without any link was not annotated for them, and would teach that there are none.
    """
    linked = [document for document in documents if document.links]
    if left_out := len(documents) - len(linked):
        log.warning("Training leaves out %s without any link", counted(left_out, "note"))
    return without_scored(linked, scored)


def _hold_out(
    documents: Sequence[Document], ids_of: IdsOf
) -> tuple[list[Document], list[Document]]:
    """Split notes into train and dev, taking dev from those with CONTAINS links if there are any.

    A hash chooses them, so that neither the files' order nor a library decides.
    """
    telling = [*filter(contains_links, documents)] or documents
    telling = sorted(telling, key=lambda each: digest([0, ids_of(each).document]))
    held = {each.id for each in telling[: max(1, round(DEV_SHARE * len(telling)))]}
    return [d for d in documents if d.id not in held], [d for d in documents if d.id in held]


def count_notes(*folds: Parts) -> dict[str, int]:
    """Count the labelled notes of a final training, and the dev notes among them.

    With several folds, these are the rounded means.
    """
    return {
        "training_notes": round(fmean(len(each["train"]) + len(each["dev"]) for each in folds)),
        "dev_notes": round(fmean(len(each["dev"]) for each in folds)),
    }


def describe_notes(parts: Parts) -> str:
    """Say how many labelled notes the final training has, and from which parts."""
    train, dev = len(parts["train"]), len(parts["dev"])
    return f"{counted(train + dev, 'labelled note')}: {train:,} of train and {dev:,} of dev"
