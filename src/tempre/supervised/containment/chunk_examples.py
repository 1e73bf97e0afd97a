"""The files of chunks from which a system learns to find CONTAINS links."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tempre.core.documents import Document, Mention
from tempre.errors import TempreError
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chunks import Chunk
from tempre.util.files import write_json_lines

log = logging.getLogger(__name__)


def write_examples(
    reader: CheckpointReader, notes: Mapping[str, Iterable[Document]], size: int, folder: Path
) -> None:
    """Cut each split of the notes into chunks, and write them to `{split}.jsonl`."""
    folder.mkdir(parents=True, exist_ok=True)
    for part, documents in notes.items():
        noticed: Counter[str] = Counter()
        write_chunks(chunks := reader.cut(documents, size, noticed), folder / f"{part}.jsonl")
        log.info("%s: %d chunks", part, len(chunks))
        for what, count in (+noticed).items():
            log.info("%s: %s: %d", part, what, count)
        if part == "train" and not any(chunk.links for chunk in chunks):
            raise TempreError(f"no training chunk of size {size} holds a link; raise 'chunk_size'")


def write_chunks(chunks: Iterable[Chunk], path: Path | str) -> None:
    write_json_lines((chunk._asdict() for chunk in chunks), path)


def read_chunks(path: Path | str) -> list[Chunk]:
    with Path(path).open("rb") as lines:
        return [_as_chunk(json.loads(line)) for line in lines]


def _as_chunk(stored: dict[str, Any]) -> Chunk:
    """Rebuild a chunk from its JSON form, in which each tuple has become a list."""
    mentions = []
    for *fields, parts in stored["mentions"]:
        mentions.append(Mention._make([*fields, tuple(map(tuple, parts))]))
    return Chunk(
        stored["document"],
        stored["start"],
        stored["text"],
        tuple(mentions),
        tuple(stored["sentences"]),
        tuple(map(tuple, stored["links"])),
    )
