"""The kinds of model, and the folder in which a trained one is kept."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from tempre.config import Supervised
from tempre.errors import TempreError
from tempre.files import read_json, write_json
from tempre.supervised.examples import Reader
from tempre.supervised.models.base import Extractor, Headed
from tempre.supervised.models.classifier import Classifier
from tempre.supervised.models.pointer import Pointer
from tempre.supervised.models.seq2seq import Seq2Seq

FORMAT = 1
RECORD = "tempre.json"

KINDS: dict[str, Callable[[Reader], Extractor]] = {
    "seq2seq": Seq2Seq,
    "softmax": Classifier,
    "similarity": Classifier,
    "pairwise": Classifier,
    "pointer": Pointer,
}


def build(reader: Reader, seed: int = 0) -> Extractor:
    torch.manual_seed(seed)
    # cuDNN plans its attention anew for each length, and hardly two batches share one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    extractor = KINDS[reader.system.kind](reader)
    extractor.network.to("cuda" if reader.system.gpus and torch.cuda.is_available() else "cpu")
    return extractor


def save(extractor: Extractor, record: dict[str, object], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    extractor.save(folder)
    extractor.reader.tokenizer.save_pretrained(folder)
    write_json({"format": FORMAT, **record}, folder / RECORD)


def load(system: Supervised, folder: Path, language: str) -> tuple[Extractor, dict[str, Any]]:
    record = read_json(folder / RECORD)
    if record["format"] != FORMAT:
        raise TempreError(f"{folder} has model format {record['format']}; upgrade tempre")
    extractor = build(Reader(system, folder, language))
    if isinstance(extractor, Headed):
        extractor.restore_head()
    return extractor, record
