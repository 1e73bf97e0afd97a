"""The training that fits a system's kind."""

import logging
from collections.abc import Mapping
from pathlib import Path

from tempre.corpora import jsonl
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.training import ContainmentTraining
from tempre.supervised.mentions.training import MentionTraining
from tempre.supervised.model_store import ModelStore
from tempre.supervised.relations.training import RelationTraining
from tempre.supervised.training import Training
from tempre.supervised.training_splits import describe_notes

log = logging.getLogger(__name__)


def training_on(
    reader: CheckpointReader,
    examples: Path,
    notes: Mapping[str, str],
    root: Path,
    name: str,
    revision: str,
) -> Training:
    """Return the `Training` for a system, which caches its models under `root`.

    `notes` has the file of each split.
    """
    parts = {part: jsonl.load(file) for part, file in notes.items()}
    log.info("The final model of this system learns from %s", describe_notes(parts))
    store = ModelStore(root, name, reader.system, revision, reader.language, parts)
    return open_training(reader, examples, store)


def open_training(reader: CheckpointReader, examples: Path, store: ModelStore) -> Training:
    """Return the `Training` for the system's task: relations, mentions or CONTAINS links.

    `examples` is the file of training notes or, for CONTAINS links, the folder of chunks.
    """
    if reader.system.answers_pairs:
        return RelationTraining(reader, examples.parent, store)
    if reader.system.finds_mentions:
        return MentionTraining(reader, examples.parent, store)
    return ContainmentTraining(reader, examples, store)
