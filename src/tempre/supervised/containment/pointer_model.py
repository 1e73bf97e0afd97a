"""The pointer model: a chunk is encoded once, and each mention points at its container or at none.

A mention that points at itself has no container, so a chunk's choices are one square of scores.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from tempre.config.supervised import Decoding
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.model import ContainmentModel, pick
from tempre.supervised.containment.representations import Decoded, Example, one_container_each
from tempre.supervised.mention_vectors import (
    BUCKET_EDGES,
    distance_bucket,
    mention_inputs,
    mention_vectors,
    padded,
)
from tempre.supervised.trainable_model import IGNORED, Batch, EncoderWithHead, pretrained

WIDTH = 128
DROPOUT = 0.4


class Head(nn.Module):
    """The layers that score each mention as the container of each other mention."""

    def __init__(self, embedding_size: int, hidden_size: int) -> None:
        super().__init__()
        self.kinds = nn.Embedding(3, embedding_size)
        """The embeddings added to word pieces in place of tags: no mention, event, or time."""
        self.roles = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(hidden_size, 4 * WIDTH))
        self.distances = nn.ModuleList(
            nn.Embedding(2 * len(BUCKET_EDGES) + 1, WIDTH) for _ in range(3)
        )
        self.score = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, 1))
        self.none = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(hidden_size, 1))
        for name, table in self.named_parameters():
            if name.startswith(("kinds", "distances")):
                nn.init.zeros_(table)

    def forward(self, mentions: Tensor, places: Tensor) -> Tensor:
        """Return logits with a row for each item and a column for each possible container."""
        item, container, query, key = self.roles(mentions).chunk(4, dim=-1)
        pairs = item[:, :, None] + container[:, None] + query[:, :, None] * key[:, None]
        for table, place in zip(self.distances, places.unbind(dim=-1), strict=True):
            distance = place[:, :, None] - place[:, None]
            pairs = pairs + table(distance.sign() * distance_bucket(distance) + len(BUCKET_EDGES))
        scores: Tensor = self.score(pairs).squeeze(-1).float()
        return scores.diagonal_scatter(self.none(mentions).squeeze(-1).float(), dim1=1, dim2=2)


class Network(nn.Module):
    accepts_loss_kwargs = False  # Or the Trainer would add its own to the inputs.

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = Head(encoder.get_input_embeddings().embedding_dim, encoder.config.hidden_size)

    def scores(self, **inputs: Tensor) -> Tensor:
        """Return the logits of each mention's possible containers, with padding masked out."""
        mentions = mention_vectors(self.encoder, self.head.kinds, inputs)
        scores: Tensor = self.head(mentions, inputs["places"])
        return scores.masked_fill(inputs["kinds"][:, None] == 0, -torch.inf)

    def forward(self, labels: Tensor, **inputs: Tensor) -> Batch:
        scores = self.scores(**inputs)
        return {"loss": nn.functional.cross_entropy(scores.flatten(0, 1), labels.flatten())}


class Pointer(EncoderWithHead[Example], ContainmentModel):
    """A model that picks each mention's container among the mentions of its chunk."""

    # New layers learn faster than the encoder, and distances fastest, which curbs overfitting.
    rate_factors = {"head.distances": 200, "head": 40}

    def __init__(self, reader: CheckpointReader) -> None:
        super().__init__(reader)
        self.network = Network(pretrained(reader))

    def inputs(self, examples: Sequence[Example]) -> Batch:
        return mention_inputs(self.reader, [example.chunk for example in examples])

    def labels(self, examples: Sequence[Example]) -> Tensor:
        rows = []
        for chunk, *_ in examples:
            containers = {item: container for container, item in one_container_each(chunk)}
            rows.append([containers.get(place, place) for place in range(len(chunk.mentions))])
        return padded(rows, IGNORED)

    def find_containers(
        self, examples: Sequence[Example], inputs: Batch, decoding: Decoding
    ) -> list[Decoded]:
        scores = self.network.scores(**inputs)
        itself = torch.eye(scores.shape[-1], dtype=torch.bool, device=scores.device)
        found = []
        for example, containers, probabilities in zip(
            examples, *pick(scores, itself, decoding.threshold), strict=True
        ):
            items = (i for i in range(len(example.chunk.mentions)) if containers[i] != i)
            found.append(Decoded(links={(containers[i], i): probabilities[i] for i in items}))
        return found
