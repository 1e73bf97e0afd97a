"""BART, T5 and their like, which write their answer."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import Tensor
from transformers import GenerationConfig

from tempre.config.supervised import Decoding
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.model import ContainmentModel
from tempre.supervised.containment.representations import CUT_OFF, NONE, Decoded, Example
from tempre.supervised.trainable_model import IGNORED, Batch, pretrained

MOST_OUTPUT = 512
OUTPUT_TOKENS_FOR_NUMBER = 8
OUTPUT_TOKENS_PER_MENTION = 32
"""The output tokens allowed per mention, enough for four links. This stops endless repetition."""


class Seq2Seq(ContainmentModel):
    """An encoder-decoder that generates a chunk's CONTAINS links as text."""

    def __init__(self, reader: CheckpointReader) -> None:
        super().__init__(reader)
        self.network = pretrained(reader)
        self.most_output = min(MOST_OUTPUT, reader.context - 1)
        # BART's own settings forbid a repeated trigram, and so a second `contains(0;`.
        given = self.network.generation_config
        tokens = ("decoder_start_token_id", "bos_token_id", "eos_token_id", "pad_token_id")
        self.network.generation_config = GenerationConfig(**{t: getattr(given, t) for t in tokens})

    def labels(self, examples: Sequence[Example]) -> Tensor:
        encoded = self.reader.tokenizer(
            text_target=[example.output for example in examples],
            padding=True,
            truncation=True,
            max_length=self.most_output,
            return_tensors="pt",
        )
        labels: Tensor = encoded["input_ids"].masked_fill(encoded["attention_mask"] == 0, IGNORED)
        return labels

    def find_containers(
        self, examples: Sequence[Example], inputs: Batch, decoding: Decoding
    ) -> list[Decoded]:
        limits = [self._limit(example) for example in examples]
        written = self.network.generate(
            **inputs,
            **self._favouring_links(decoding.threshold),
            num_beams=decoding.beams,
            max_new_tokens=max(limits),
            use_cache=True,
        )
        tokenizer, found = self.reader.tokenizer, []
        for example, limit, tokens in zip(examples, limits, written.tolist(), strict=True):
            tokens = tokens[1 : limit + 1]
            is_whole = tokenizer.eos_token_id in tokens
            tokens = tokens[: tokens.index(tokenizer.eos_token_id)] if is_whole else tokens
            text = str(tokenizer.decode(tokens, skip_special_tokens=True))
            found.append(self.reader.representation.decode(example, text))
            found[-1].faults[CUT_OFF] += not is_whole
        return found

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)

    def _favouring_links(self, threshold: float | None) -> dict[str, Any]:
        """Return the generation options that bias the no-link token `_` by a threshold.

        A container wins if it has the share `threshold` of the probability that it and `_` have
        together. So each `_` adds the threshold's log-odds to a beam, and lengths play no part.
        """
        if threshold is None:
            return {}
        log_odds, vocabulary = math.log(threshold / (1 - threshold)), self.reader.tokenizer.vocab
        bias = [[[number], log_odds] for piece, number in vocabulary.items() if NONE in piece]
        return {"sequence_bias": bias, "length_penalty": 0.0}

    def _limit(self, example: Example) -> int:
        """Return the most tokens that may be generated for an example."""
        if self.reader.system.representation == "1-container":
            return OUTPUT_TOKENS_FOR_NUMBER
        return min(self.most_output, OUTPUT_TOKENS_PER_MENTION * len(example.chunk.mentions))
