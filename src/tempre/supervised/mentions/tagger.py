"""An encoder and a recurrent layer, which give each word the probability of each tag."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.mention_vectors import padded
from tempre.supervised.mentions.passages import Passage
from tempre.supervised.mentions.word_tags import TAG_COUNT, tags_of
from tempre.supervised.trainable_model import IGNORED, Batch, EncoderWithHead, pretrained

DROPOUT = 0.2
MASKED_SHARE = 0.1
"""The share of words masked in training, so that the context alone must tell their tags."""


class Head(nn.Module):
    """The recurrent and linear layers that turn word vectors into tag logits."""

    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(DROPOUT)
        self.recurrent = nn.GRU(hidden_size, hidden_size // 2, bidirectional=True, batch_first=True)
        self.output = nn.Linear(hidden_size, TAG_COUNT)

    def forward(self, words: Tensor, counts: Tensor) -> Tensor:
        packed = pack_padded_sequence(
            self.dropout(words), counts.cpu(), batch_first=True, enforce_sorted=False
        )
        in_context, _ = pad_packed_sequence(self.recurrent(packed)[0], batch_first=True)
        scores: Tensor = self.output(self.dropout(words + in_context)).float()
        return scores


class TaggerNetwork(nn.Module):
    accepts_loss_kwargs = False  # Or the Trainer would add its own to the inputs.

    def __init__(self, encoder: Any, mask_id: int | None) -> None:
        super().__init__()
        self.encoder, self.head = encoder, Head(encoder.config.hidden_size)
        self._mask_id = mask_id

    def scores(
        self, input_ids: Tensor, attention_mask: Tensor, pieces: Tensor, counts: Tensor
    ) -> Tensor:
        """Return the logits by passage, word and tag. `pieces` masks each word's word pieces."""
        if self.training and self._mask_id is not None:
            is_masked = torch.rand(*pieces.shape[:2], 1, device=pieces.device) < MASKED_SHARE
            input_ids = input_ids.masked_fill((pieces & is_masked).any(dim=1), self._mask_id)
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        shares = pieces / pieces.sum(dim=-1, keepdim=True).clamp(min=1)
        scores: Tensor = self.head(shares @ states, counts)
        return scores

    def forward(self, labels: Tensor, **inputs: Tensor) -> Batch:
        scores = self.scores(**inputs).flatten(end_dim=1)
        return {"loss": nn.functional.cross_entropy(scores, labels.flatten())}


class Tagger(EncoderWithHead[Passage]):
    rate_factors = {"head": 10}  # The new layers learn faster than the encoder.

    def __init__(self, reader: CheckpointReader) -> None:
        super().__init__(reader)
        self.network = TaggerNetwork(pretrained(reader), reader.tokenizer.mask_token_id)

    def length(self, example: Passage) -> int:
        return min(self.reader.length(example.text), self.reader.context)

    def inputs(self, examples: Sequence[Passage]) -> Batch:
        encoded = self.reader.tokenize(
            [passage.text for passage in examples],
            padding=True,
            truncation=True,  # Only a single word can be too long, and its first pieces remain.
            max_length=self.reader.context,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        passage_starts = torch.tensor([passage.start for passage in examples])
        words = padded(passage.words for passage in examples) - passage_starts[:, None, None]
        word_start, word_end = words[:, :, None].unbind(dim=-1)
        piece_start, piece_end = encoded["offset_mapping"][:, None].unbind(dim=-1)
        return {
            "input_ids": encoded["input_ids"],
            "attention_mask": encoded["attention_mask"],
            "pieces": (piece_start < word_end) & (word_start < piece_end),
            "counts": torch.tensor([len(passage.words) for passage in examples]),
        }

    def labels(self, examples: Sequence[Passage]) -> Tensor:
        return padded((tags_of(each.words, each.document.mentions) for each in examples), IGNORED)
