"""How many labelled notes the final training has."""

from collections.abc import Mapping, Sequence

from tempre.core.documents import Document
from tempre.util.plurals import counted


def count_notes(parts: Mapping[str, Sequence[Document]]) -> dict[str, int]:
    """Count the labelled notes of the final training, and those among them that are dev notes."""
    dev = len(parts["dev"])
    return {"training_notes": len(parts["train"]) + dev, "dev_notes": dev}


def describe_notes(parts: Mapping[str, Sequence[Document]]) -> str:
    """Say how many labelled notes the final training has, and from which parts."""
    train, dev = len(parts["train"]), len(parts["dev"])
    return f"{counted(train + dev, 'labelled note')}: {train:,} of train and {dev:,} of dev"
