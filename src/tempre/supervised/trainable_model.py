"""What training and prediction need of a model, and running it in batches that fit."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from tempre.backends.transformers.checkpoints import loading, read_model, require_weights
from tempre.errors import TempreError
from tempre.supervised import hardware
from tempre.supervised.checkpoint_reader import CheckpointReader

Batch = dict[str, Tensor]
E = TypeVar("E")

HEAD = "head.safetensors"
IGNORED = -100
"""The label that torch's cross entropy passes over."""
PIECES = {"cpu": 2048, "cuda": 32768}
"""The word pieces in a batch. The number is halved whenever a GPU runs out of memory."""

T = TypeVar("T")

log = logging.getLogger(__name__)


class TrainableModel(ABC, Generic[E]):
    """A model that learns from examples of the type `E`."""

    network: Any
    """The torch module, which takes a batch with its labels and returns the `loss`."""
    rate_factors: Mapping[str, float] = {}
    """The factors on the learning rate, by the prefix of a parameter's name. The first counts."""

    def __init__(self, reader: CheckpointReader) -> None:
        """Keep the reader, which has the checkpoint's tokenizer and cuts notes into chunks."""
        self.reader = reader

    @abstractmethod
    def inputs(self, examples: Sequence[E]) -> Batch:
        """Return the network's input tensors for a batch of examples."""

    @abstractmethod
    def labels(self, examples: Sequence[E]) -> Tensor:
        """Return the training targets for a batch of examples."""

    @abstractmethod
    def length(self, example: E) -> int:
        """Return the length of an example's input, in word pieces."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Save the trained weights into a folder."""

    def rate_factor(self, parameter: str) -> float:
        """Return the factor by which the named parameter's learning rate is multiplied."""
        factors = self.rate_factors.items()
        return next((factor for prefix, factor in factors if parameter.startswith(prefix)), 1)


class EncoderWithHead(TrainableModel[E]):
    """A model that consists of a pretrained `network.encoder` and new layers, `network.head`."""

    def save(self, folder: Path) -> None:
        self.network.encoder.save_pretrained(folder)
        save_file(self.network.head.state_dict(), folder / HEAD)

    def restore_head(self) -> None:
        """Load the head's trained weights from the checkpoint's folder."""
        folder = self.reader.source
        try:
            self.network.head.load_state_dict(load_file(folder / HEAD))
        except (OSError, RuntimeError, SafetensorError):
            raise TempreError(
                f"{folder} is damaged, or was trained with another 'kind' or 'encoding'; "
                "delete it to have it trained again"
            ) from None


def pretrained(reader: CheckpointReader) -> Any:
    """Load the checkpoint's pretrained model, with an embedding for each added token.

    It is loaded in float32, which mixed precision needs.
    """
    is_seq2seq = reader.system.kind == "seq2seq"
    auto: Any = transformers.AutoModelForSeq2SeqLM if is_seq2seq else transformers.AutoModel
    with loading(reader.system.id):
        model, missing = read_model(auto, reader.source, dtype=torch.float32)
    require_weights(reader.system.id, {name for name in missing if "pooler" not in name})
    for weight in model.parameters():  # Safetensors refuses the others, which old files hold.
        weight.data = weight.data.contiguous()
    # T5's table is already larger than its vocabulary, and must not shrink.
    if len(reader.tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(reader.tokenizer), mean_resizing=False)
    # The library's own start for new tokens makes the four tags all but equal.
    table = model.get_input_embeddings().weight.data
    for token, pieces in reader.new_tokens.items():
        if pieces:
            table[reader.tokenizer.convert_tokens_to_ids(token)] = table[pieces].mean(dim=0)
    return model


def in_batches(
    model: TrainableModel[E],
    examples: Sequence[E],
    answer: Callable[[Sequence[E], Batch], Sequence[T]],
) -> list[T]:
    """Call `answer` on batches of examples and their tensors, and return a result per example."""
    device, dtype = hardware.device(model), hardware.precision(model)
    lengths = list(map(model.length, examples))
    # The longest first, so that a lack of memory shows at once.
    order = sorted(range(len(examples)), key=lambda place: -lengths[place])
    found: dict[int, T] = {}
    pieces = PIECES[device.type]
    model.network.eval()
    mixed = torch.autocast(device.type, dtype, enabled=dtype != torch.float32)
    keys = "'beams' or 'chunk_size'" if model.reader.system.kind == "seq2seq" else "'chunk_size'"
    with hardware.within_memory(keys), torch.no_grad(), mixed:
        while (done := len(found)) < len(order):
            longest = max(1, lengths[order[done]])
            places = order[done : done + max(1, pieces // longest)]
            batch = [examples[place] for place in places]
            inputs = {name: each.to(device) for name, each in model.inputs(batch).items()}
            try:
                found.update(zip(places, answer(batch, inputs), strict=True))
            except torch.OutOfMemoryError:
                if len(places) == 1:
                    raise
                pieces = len(places) * longest // 2
                log.warning("Memory ran out; going on with batches of %d word pieces", pieces)
    return [found[place] for place in range(len(examples))]
