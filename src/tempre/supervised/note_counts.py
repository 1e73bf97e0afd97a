"""How many labelled notes the final training has."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from tempre.core.documents import Document
from tempre.util.plurals import counted

Parts = Mapping[str, Sequence[Document]]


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
