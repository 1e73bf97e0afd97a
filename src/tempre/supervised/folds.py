"""Which models answer a note. Under cross-validation, only those that did not learn from it."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from tempre.core.documents import Document
from tempre.core.stable_ids import digest_words
from tempre.util.files import read_stored, write_json

FORMAT = 1
HELD_OUT = "held_out.json"


def mark_held_out(folder: Path, digests: Sequence[str]) -> None:
    """Record in a model's folder the digests of the notes that its fold held out."""
    write_json({"format": FORMAT, "notes": digests}, folder / HELD_OUT)


def by_fold(
    folders: Sequence[Path], documents: Sequence[Document]
) -> list[tuple[Sequence[Path], list[Document]]]:
    """Group the notes by the models that answer them. A note of no fold gets all the models."""
    held_out = defaultdict(list)
    for folder in folders:
        if (folder / HELD_OUT).exists():
            for words in read_stored(folder / HELD_OUT, FORMAT)["notes"]:
                held_out[words].append(folder)
    groups = defaultdict(list)
    for document in documents:
        groups[*held_out.get(digest_words(document), folders)].append(document)
    return sorted(groups.items(), key=lambda group: folders.index(group[0][0])) or [(folders, [])]
