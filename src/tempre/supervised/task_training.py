"""The training that fits a system's kind."""

from pathlib import Path

from tempre.supervised.checkpoint_reader import Reader
from tempre.supervised.containment.containment_training import ContainmentTraining
from tempre.supervised.mentions.tagger_training import MentionTraining
from tempre.supervised.model_store import ModelStore
from tempre.supervised.relations.relation_training import RelationTraining
from tempre.supervised.training import Training


def open_training(reader: Reader, examples: Path, store: ModelStore) -> Training:
    """`examples` is the file of training notes or, for CONTAINS links, the folder of chunks."""
    if reader.system.answers_pairs:
        return RelationTraining(reader, examples.parent, store)
    if reader.system.finds_mentions:
        return MentionTraining(reader, examples.parent, store)
    return ContainmentTraining(reader, examples, store)
