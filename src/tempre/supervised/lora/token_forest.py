"""Many prompts in one row of tokens, which holds each shared beginning once.

The prompts form trees, and the row lists their tokens depth first. The tokens that may attend to a
token are therefore those from its own place up to its `end`.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tempre.backends.transformers.engine import Tokens, shared_length


class Forest(NamedTuple):
    """Several prompts packed into one sequence, with each shared prefix stored once."""

    tokens: Tensor
    positions: Tensor
    """The position of each token within the prompts that contain it."""
    ends: Tensor
    """The index in the row, for each token, just after the last token that attends to it."""
    last_tokens: Tensor
    """The index in the row of each prompt's last token."""


def pack(prompts: Sequence[Tokens]) -> Forest:
    """Pack prompts into one sequence that stores each shared prefix once.

    `last_tokens` keeps the order in which the prompts are given.
    """
    tokens, positions = [], []
    ends = np.empty(sum(map(len, prompts)), dtype=np.int64)
    last_tokens = [0] * len(prompts)
    previous, path, size = prompts[0][:0], ends[:0], 0
    for place in sorted(range(len(prompts)), key=lambda place: prompts[place].tobytes()):
        prompt = prompts[place]
        shared = shared_length(previous, prompt)
        tokens.append(prompt[shared:])
        positions.append(np.arange(shared, len(prompt)))
        path = np.concatenate([path[:shared], size + np.arange(len(prompt) - shared)])
        size += len(prompt) - shared
        ends[path] = size
        previous, last_tokens[place] = prompt, path[-1]
    parts = np.concatenate(tokens), np.concatenate(positions), ends[:size], np.array(last_tokens)
    return Forest(*map(torch.tensor, parts))


def side_by_side(forests: Sequence[Forest]) -> Forest:
    """Concatenate packed sequences into one, in which they share no tokens."""
    starts = accumulate((len(each.tokens) for each in forests), initial=0)
    moved = (
        each._replace(ends=each.ends + start, last_tokens=each.last_tokens + start)
        for each, start in zip(forests, starts, strict=False)
    )
    return Forest(*map(torch.cat, zip(*moved, strict=True)))
