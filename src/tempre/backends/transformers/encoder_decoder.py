"""Encoder-decoder models, in padded batches.

Their encoder reads in both directions, so a note's states depend on the question after it and
cannot be shared.
"""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from tempre.backends.transformers.engine import Engine, Tokens
from tempre.backends.transformers.versions import cache_name


class Seq2SeqEngine(Engine):
    name = "encoder-decoder"
    description = "padded batches, in which the note cannot be shared"

    def start(self, prompts: Sequence[Tokens], opening: Sequence[int]) -> torch.Tensor:
        rows = [self._row(prompt)[0] for prompt in prompts]
        ids = pad_sequence(rows, batch_first=True)
        self._mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
        self._encoded = self.model.get_encoder()(input_ids=ids, attention_mask=self._mask)[0]
        self._cache = None
        self.computed += ids.numel()
        first = self.model.generation_config.decoder_start_token_id
        return self._decode([[first, *opening]] * len(prompts))

    def extend(self, rows: Sequence[int], tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        if self._cache is not None and len(rows) < len(self._mask):
            kept = torch.tensor(rows)
            self._mask, self._encoded = self._mask[kept], self._encoded[kept]
            self._cache.reorder_cache(kept)
        return self._decode(tokens)

    def _decode(self, tokens: Sequence[Sequence[int]]) -> torch.Tensor:
        """Feed these tokens to the decoder, update its cache, and return the next-token logits."""
        ids = torch.tensor(tokens, device=self.model.device)
        name = cache_name(self.model)
        output = self.model(
            encoder_outputs=(self._encoded,),
            attention_mask=self._mask,
            decoder_input_ids=ids,
            use_cache=True,
            **{name: self._cache},
        )
        self._cache = output[name]
        self.computed += ids.numel()
        logits: torch.Tensor = output.logits[:, -1]
        return logits
