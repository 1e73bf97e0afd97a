"""The kinds of model, and the folder in which a trained one is kept."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from tempre.backends.transformers.devices import can_use_gpu
from tempre.config import Supervised
from tempre.errors import TempreError
from tempre.supervised.checkpoint_reader import Reader
from tempre.supervised.containment.encoder_models import Classifier
from tempre.supervised.containment.pointer_model import Pointer
from tempre.supervised.containment.seq2seq_model import Seq2Seq
from tempre.supervised.mentions.tagger import Tagger
from tempre.supervised.relations.note_encoding import NoteEncoding
from tempre.supervised.relations.pair_encoding import PairEncoding
from tempre.supervised.trainable_model import Headed, Learner
from tempre.util.files import link_folder, opening, read_json, write_json

FORMAT = 1
RECORD = "tempre.json"

KINDS: dict[str, Callable[[Reader], Learner[Any]]] = {
    "seq2seq": Seq2Seq,
    "softmax": Classifier,
    "similarity": Classifier,
    "pairwise": Classifier,
    "pointer": Pointer,
    "tagger": Tagger,
}
ENCODINGS: dict[str, Callable[[Reader], Learner[Any]]] = {
    "note": NoteEncoding,
    "pair": PairEncoding,
}
"""Of the kind relation."""


def build(reader: Reader, seed: int = 0) -> Any:
    """An `ContainmentModel`, a `Tagger`, or for the kind relation a `PairClassifier`."""
    torch.manual_seed(seed)
    # cuDNN plans its attention anew for each length, and hardly two batches share one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    system = reader.system
    device = "cuda" if system.gpus and can_use_gpu() else "cpu"
    model = (ENCODINGS[system.encoding] if system.answers_pairs else KINDS[system.kind])(reader)
    model.network.to(device)
    return model


def save(model: Learner[Any], record: dict[str, object], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model.save(folder)
    model.reader.tokenizer.save_pretrained(folder)
    write_json({"format": FORMAT, **record}, folder / RECORD)
    for file in folder.glob("*.safetensors"):  # The library closes them even to the group.
        shutil.copymode(folder / RECORD, file)


def install(stored: Path, chosen: dict[str, object], folder: Path) -> None:
    """Put a model from the store into a system's folder, with the settings that were chosen."""
    link_folder(stored, folder)
    record = read_json(stored / RECORD)
    record.pop("dev_f1", None)  # It may be that of another grid.
    write_json(record | chosen, folder / RECORD)


def load(system: Supervised, folder: Path, language: str) -> tuple[Any, dict[str, Any]]:
    with opening(folder / RECORD):
        record = read_json(folder / RECORD)
    if record["format"] != FORMAT:
        raise TempreError(f"{folder} has model format {record['format']}; upgrade tempre")
    model = build(Reader(system, folder, language))
    if isinstance(model, Headed):
        model.restore_head()
    return model, record
