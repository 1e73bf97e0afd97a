"""A language model as a classifier: a relation is as likely as the letter of its option."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from tempre.backends.transformers.versions import recompute_activations
from tempre.core.relations import Label, meanings
from tempre.supervised.lora.forest_attention import last_logits
from tempre.supervised.lora.token_forest import Forest
from tempre.supervised.relations.classes import CLASSES, IMPOSSIBLE
from tempre.supervised.trainable_model import Batch

NO_OPTION = -1
"""The letter index that marks a class which the prompt does not offer."""
OVERLAP = CLASSES.index(Label.OVERLAP)
KINDS_OF_OVERLAP = [CLASSES.index(relation) for relation in meanings(Label.OVERLAP)]

MOST_ACTIVATION_BYTES = 4e9
"""The size of the activations above which gradient checkpointing is turned on."""
ACTIVATIONS = 40
"""Roughly how many numbers a layer keeps for each token, in units of the model's width."""


class LetterNetwork(nn.Module):
    """A language model that scores each class by the probability of its option's letter.

    Its inputs are a `Forest` of prompts and, for each prompt, the `letters` of the classes.
    """

    accepts_loss_kwargs = False  # Or the Trainer would add its own to the inputs.
    weights: Tensor

    def __init__(self, model: Any, spellings: Sequence[list[int]]) -> None:
        """Wrap a model, given the token ids that spell each letter, such as `A`, `a` and ` A`."""
        super().__init__()
        self.model, self._spellings = model, spellings
        self.register_buffer("weights", torch.ones(len(CLASSES)), persistent=False)
        self._recomputes = False
        self.joins_overlaps = False
        """Whether it answers `overlap`, since training has not told the three kinds apart."""

    def forward(self, labels: Tensor, **inputs: Tensor) -> Batch:
        """Return the weighted cross-entropy loss of a batch.

        It is over the whole vocabulary, so the model also learns to write a letter.
        """
        self._save_memory(len(inputs["tokens"]))
        logprobs = _with_overlap(self._logprobs(**inputs))
        return {"loss": -(labels * self.weights * logprobs).sum(dim=1).mean()}

    def scores(self, **inputs: Tensor) -> Tensor:
        """Return log probabilities, with a row for each pair and a column for each class."""
        logprobs = self._logprobs(**inputs)
        if self.joins_overlaps:
            logprobs = _with_overlap(logprobs)
            logprobs[:, KINDS_OF_OVERLAP] = IMPOSSIBLE
        return logprobs

    def state_dict(self, *arguments: Any, **named: Any) -> Any:
        """Return only the adapter's weights, so that the Trainer's checkpoints stay small."""
        return {name: each.detach() for name, each in self.named_parameters() if each.requires_grad}

    def load_state_dict(self, state_dict: Mapping[str, Any], *arguments: Any, **named: Any) -> Any:
        """Load the adapter's weights, without reporting the frozen ones as missing."""
        found = super().load_state_dict(state_dict, strict=False)
        return found._replace(missing_keys=sorted(self.state_dict().keys() - state_dict.keys()))

    def _logprobs(self, letters: Tensor, **forest: Tensor) -> Tensor:
        """Return for each prompt the log probability of each class's letter as the next token."""
        of_token = last_logits(self.model, Forest(**forest)).log_softmax(dim=1)
        spelled = of_token[:, [*chain(*self._spellings)]].split([*map(len, self._spellings)], dim=1)
        of_letter = torch.stack([own.logsumexp(dim=1) for own in spelled], dim=1)
        of_class = of_letter.gather(1, letters.clamp(min=0))
        return of_class.masked_fill(letters == NO_OPTION, IMPOSSIBLE)

    def _save_memory(self, tokens: int) -> None:
        """Turn on gradient checkpointing if this many tokens would need too much memory."""
        config = self.model.config.get_text_config(decoder=True)
        numbers = tokens * config.num_hidden_layers * config.hidden_size * ACTIVATIONS
        is_large = numbers * self.model.dtype.itemsize > MOST_ACTIVATION_BYTES
        if is_large and not self._recomputes:
            recompute_activations(self.model)
            self._recomputes = True


def _with_overlap(logprobs: Tensor) -> Tensor:
    """Give the class `overlap` the sum of the probabilities of its three kinds."""
    joined = logprobs.clone()
    joined[:, OVERLAP] = logprobs[:, KINDS_OF_OVERLAP].logsumexp(dim=1)
    return joined
