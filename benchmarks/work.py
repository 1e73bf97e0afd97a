"""What speed is measured against: the notes, the least work they need, and the machine's rate.

The least work is that of the distinct prefixes of all conversations, counted from the texts. The
rate is the best of a large matrix product.
"""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from authors import prompt_tokens

from tempre.backends.interface import Conversation, Reply
from tempre.backends.transformers.engine import shared_length
from tempre.backends.transformers.linear_layers import pack_linear_layers
from tempre.config import Dataset, Model
from tempre.core.documents import Document
from tempre.corpora import read_corpus

I2B2_WORDS = 514
"""The mean, with punctuation, by Kougia et al. (2024), section 4.1."""


def like_i2b2(e3c: Path) -> list[Document]:
    """E3C's English training cases, those nearest in length first."""
    notes = read_corpus(Dataset(format="e3c", split="train"), e3c).documents
    return sorted(notes, key=lambda n: abs(len(re.findall(r"\w+|[^\w\s]", n.text)) - I2B2_WORDS))


@dataclass(frozen=True)
class Least:
    tokens: int = 0
    operations: int = 0

    def __add__(self, other: "Least") -> "Least":
        return Least(self.tokens + other.tokens, self.operations + other.operations)


def least(pairs: Sequence[Mapping[Conversation, Reply]], tokenizer: Any, config: Any) -> Least:
    """Each distinct beginning once, counted from the texts, whatever computed them."""
    replies = {asked: reply for pair in pairs for asked, reply in pair.items()}
    sequences, logits = [], 0
    for conversation, reply in replies.items():
        prompt = prompt_tokens(tokenizer, conversation)
        written = tokenizer.encode(reply.text, add_special_tokens=False)
        sequences.append([*prompt, *written[: reply.reply_tokens - 1]])
        logits += len(reply.logprobs) if reply.logprobs else reply.reply_tokens
    depths = distinct_beginnings(sequences)

    # A Llama's shape: four projections for attention, and three for the feed-forward part.
    width, heads = config.hidden_size, config.num_attention_heads
    head = getattr(config, "head_dim", None) or width // heads
    projected = 2 * (heads + config.num_key_value_heads) * head
    weights = width * (projected + 3 * config.intermediate_size)
    layer = weights * len(depths) + 2 * heads * head * sum(depths)
    products = config.num_hidden_layers * layer + logits * width * config.vocab_size
    return Least(len(depths), 2 * products)


def distinct_beginnings(sequences: Iterable[list[int]]) -> list[int]:
    """The length of each."""
    ordered = [np.array(sequence) for sequence in sorted([[], *sequences])]
    return [
        length
        for before, sequence in pairwise(ordered)
        for length in range(shared_length(before, sequence) + 1, len(sequence) + 1)
    ]


def clock() -> float:
    """Waits for the GPU, which runs behind the program."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


@torch.inference_mode()
def multiply_rate(model: Model, threads: int) -> float:
    """Operations a second in the best of twenty large products."""
    torch.set_num_threads(threads)
    device = str(model.device_map)
    size = 2048 if device == "cpu" else 8192
    matrix = torch.randn(size, size, device=device, dtype=getattr(torch, model.dtype))
    # On a CPU, MKL and oneDNN take turns.
    layers = [torch.nn.Linear(size, size, False, device, matrix.dtype) for _ in range(2)]
    packed = torch.nn.Sequential(layers[1])
    pack_linear_layers(packed)
    times = [clock()]
    for layer in [layers[0], packed] * 10:
        layer(matrix)
        times.append(clock())
    return 2 * size**3 / min(after - before for before, after in pairwise(times))
