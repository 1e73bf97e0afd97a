"""The pairs to ask, as a file that a prompting job reads without pandas."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from tempre.config.dataset import PairSet
from tempre.core.documents import Document, Pair
from tempre.util.files import write_json_lines

Asked = dict[str, dict[Pair, tuple[PairSet, ...]]]
"""Maps each document's id to its pairs, and each pair to the pair sets that it is in."""


def write_asked(asked: Asked, path: Path | str) -> None:
    """Write the pairs to ask as JSON Lines, one document a line."""
    write_json_lines((_line(document, pairs) for document, pairs in asked.items()), path)


def _line(document: str, pairs: Mapping[Pair, tuple[PairSet, ...]]) -> dict[str, object]:
    """Return the JSON record of one document's pairs, each with its pair sets."""
    rows = [(pair.source.id, pair.target.id, sets) for pair, sets in pairs.items()]
    return {"document": document, "pairs": rows}


def read_asked(path: Path | str, documents: Sequence[Document]) -> Asked:
    """Read the pairs that `write_asked` wrote for the same documents in the same order."""
    asked = {}
    with Path(path).open("rb") as lines:
        for document, line in zip(documents, lines, strict=True):
            mentions = {mention.id: mention for mention in document.mentions}
            asked[document.id] = {
                Pair(mentions[source], mentions[target]): tuple(sets)
                for source, target, sets in json.loads(line)["pairs"]
            }
    return asked
