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

from tempre.backends.transformers.engine import Tokens


class Forest(NamedTuple):
    tokens: Tensor
    positions: Tensor
    """The place of each token in its own prompts."""
    ends: Tensor
    """For each token, the place in the row after the last token that follows it in a prompt."""
    last_tokens: Tensor
    """For each prompt, the place of its last token in the row."""


def pack(prompts: Sequence[Tokens]) -> Forest:
    """Lay out the prompts in one row. `last_tokens` keeps the order in which they are given."""
    tokens, positions = [], []
    ends = np.empty(sum(map(len, prompts)), dtype=np.int64)
    last_tokens = [0] * len(prompts)
    previous, path, size = prompts[0][:0], ends[:0], 0
    for place in sorted(range(len(prompts)), key=lambda place: prompts[place].tobytes()):
        prompt = prompts[place]
        shared = _shared_length(previous, prompt)
        tokens.append(prompt[shared:])
        positions.append(np.arange(shared, len(prompt)))
        path = np.concatenate([path[:shared], size + np.arange(len(prompt) - shared)])
        size += len(prompt) - shared
        ends[path] = size
        previous, last_tokens[place] = prompt, path[-1]
    parts = np.concatenate(tokens), np.concatenate(positions), ends[:size], np.array(last_tokens)
    return Forest(*map(torch.tensor, parts))


def side_by_side(forests: Sequence[Forest]) -> Forest:
    """Join several rows into one, in which they share nothing."""
    starts = accumulate((len(each.tokens) for each in forests), initial=0)
    moved = (
        each._replace(ends=each.ends + start, last_tokens=each.last_tokens + start)
        for each, start in zip(forests, starts, strict=False)
    )
    return Forest(*map(torch.cat, zip(*moved, strict=True)))


def _shared_length(one: Tokens, other: Tokens) -> int:
    length = min(len(one), len(other))
    differing = np.flatnonzero(one[:length] != other[:length])
    return int(differing[0]) if len(differing) else length
