"""The kinds of model, and the folder in which a trained one is kept."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from tempre.config import Supervised
from tempre.errors import TempreError
from tempre.supervised import hardware
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.encoder_models import Classifier
from tempre.supervised.containment.pointer_model import Pointer
from tempre.supervised.containment.seq2seq_model import Seq2Seq
from tempre.supervised.lora.base_model import record_base_model
from tempre.supervised.lora.classifier import LoraClassifier
from tempre.supervised.mentions.tagger import Tagger
from tempre.supervised.model_card import write_card
from tempre.supervised.relations.note_encoding import NoteEncoding
from tempre.supervised.relations.pair_encoding import PairEncoding
from tempre.supervised.trainable_model import EncoderWithHead, TrainableModel
from tempre.util.files import link_folder, opening, read_json, write_json

FORMAT = 1
RECORD = "tempre.json"

KINDS: dict[str, Callable[[CheckpointReader], TrainableModel[Any]]] = {
    "seq2seq": Seq2Seq,
    "softmax": Classifier,
    "similarity": Classifier,
    "pairwise": Classifier,
    "pointer": Pointer,
    "tagger": Tagger,
    "lora": LoraClassifier,
}
ENCODINGS: dict[str, Callable[[CheckpointReader], TrainableModel[Any]]] = {
    "note": NoteEncoding,
    "pair": PairEncoding,
}
"""The model for each `encoding` of a system of the kind `relation`."""


def build(reader: CheckpointReader, seed: int = 0) -> Any:
    """Build the untrained `ContainmentModel`, `Tagger` or `PairClassifier` for a system's kind."""
    torch.manual_seed(seed)
    system = reader.system
    kind = ENCODINGS[system.encoding] if system.kind == "relation" else KINDS[system.kind]
    return _on_device(kind(reader))


def _on_device(model: TrainableModel[Any]) -> TrainableModel[Any]:
    """Move a model to the GPU or CPU that its system uses, and return it."""
    # cuDNN plans its attention anew for each length, and hardly two batches share one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    model.network.to(hardware.choose_device(model.reader.system))
    return model


def save(model: TrainableModel[Any], record: dict[str, object], folder: Path) -> None:
    """Save a model's weights, its tokenizer and its training record into a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    model.reader.tokenizer.save_pretrained(folder)
    write_json({"format": FORMAT, **record}, folder / RECORD)
    for file in folder.glob("*.safetensors"):  # The library closes them even to the group.
        shutil.copymode(folder / RECORD, file)


def install(
    stored: Path, chosen: dict[str, object], folder: Path, name: str, reader: CheckpointReader
) -> None:
    """Put a model from the store into a system's folder, with the chosen settings and a card."""
    link_folder(stored, folder)
    record = read_json(stored / RECORD)
    record.pop("dev_f1", None)  # It may be that of another grid.
    write_json(record | chosen, folder / RECORD)
    write_card(name, reader.system, reader.weights, record | chosen, folder)
    if reader.system.kind == "lora":  # The folder of its base may have moved since the training.
        record_base_model(reader.weights, folder)


def load(system: Supervised, folder: Path, language: str) -> tuple[Any, dict[str, Any]]:
    """Load the trained model in a folder, and return it with its training record."""
    with opening(folder / RECORD):
        record = read_json(folder / RECORD)
    if record["format"] != FORMAT:
        raise TempreError(f"{folder} has model format {record['format']}; upgrade tempre")
    if system.kind == "lora":
        return _on_device(LoraClassifier.load(system, folder, language)), record
    model = build(CheckpointReader(system, folder, language))
    if isinstance(model, EncoderWithHead):
        model.restore_head()
    return model, record
