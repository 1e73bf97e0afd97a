"""The pointer model: a chunk is encoded once, and each mention points at its container or at none.

A mention that points at itself has no container, so a chunk's choices are one square of scores.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tempre.config.supervised import Decoding
from tempre.supervised.examples import Reader
from tempre.supervised.models.base import IGNORED, Batch, Headed, pick, pretrained
from tempre.supervised.representations import Decoded, Example, one_each

WIDTH = 128
DROPOUT = 0.4
STEPS = (1, 2, 3, 4, 5, 7, 10, 15, 24, 40, 64)
"""Where a distance, in mentions, sentences or word pieces, falls into the next class."""
SPEED_UPS = {"head.distances": 200, "head": 40}
"""New layers learn faster than the encoder, and distances fastest, which curbs overfitting."""


class Head(nn.Module):
    def __init__(self, embedding_size: int, hidden_size: int) -> None:
        super().__init__()
        self.kinds = nn.Embedding(3, embedding_size)
        """Added to the word pieces in place of tags: outside a mention, in an event, in a time."""
        self.roles = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(hidden_size, 4 * WIDTH))
        self.distances = nn.ModuleList(nn.Embedding(2 * len(STEPS) + 1, WIDTH) for _ in range(3))
        self.score = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, 1))
        self.none = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(hidden_size, 1))
        for name, table in self.named_parameters():
            if name.startswith(("kinds", "distances")):
                nn.init.zeros_(table)

    def forward(self, mentions: Tensor, places: Tensor) -> Tensor:
        """Rows are items and columns containers."""
        item, container, query, key = self.roles(mentions).chunk(4, dim=-1)
        pairs = item[:, :, None] + container[:, None] + query[:, :, None] * key[:, None]
        steps = torch.tensor(STEPS, device=places.device)
        for table, place in zip(self.distances, places.unbind(dim=-1), strict=True):
            distance = place[:, :, None] - place[:, None]
            step = torch.bucketize(distance.abs(), steps, right=True)
            pairs = pairs + table(distance.sign() * step + len(STEPS))
        scores: Tensor = self.score(pairs).squeeze(-1).float()
        return scores.diagonal_scatter(self.none(mentions).squeeze(-1).float(), dim1=1, dim2=2)


class Network(nn.Module):
    accepts_loss_kwargs = False  # Or the Trainer would add its own to the inputs.

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = Head(encoder.get_input_embeddings().embedding_dim, encoder.config.hidden_size)

    def scores(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        pieces: Tensor,
        kinds: Tensor,
        places: Tensor,
    ) -> Tensor:
        """`pieces` tells for each mention which word pieces it covers. Its kind is 0 in padding."""
        tags = self.head.kinds((pieces * kinds[..., None]).amax(dim=1))
        embedded = self.encoder.get_input_embeddings()(input_ids) + tags
        states = self.encoder(inputs_embeds=embedded, attention_mask=attention_mask)
        shares = pieces / pieces.sum(dim=-1, keepdim=True).clamp(min=1)
        scores: Tensor = self.head(shares @ states.last_hidden_state, places)
        return scores.masked_fill(kinds[:, None] == 0, -torch.inf)

    def forward(self, labels: Tensor, **inputs: Tensor) -> Batch:
        scores = self.scores(**inputs)
        return {"loss": nn.functional.cross_entropy(scores.flatten(0, 1), labels.flatten())}


class Pointer(Headed):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self.network = Network(pretrained(reader))

    def inputs(self, examples: Sequence[Example]) -> Batch:
        texts = [example.input for example in examples]
        encoded = self.reader.tokenizer(
            texts, padding=True, return_offsets_mapping=True, return_tensors="pt"
        )
        facts = _padded(
            [
                (m.start - chunk.start, m.end - chunk.start, 1 + (m.kind == "time"), place, number)
                for place, (m, number) in enumerate(
                    zip(chunk.mentions, chunk.sentences, strict=True)
                )
            ]
            for chunk, *_ in examples
        )
        start, end, kinds, place, sentence = facts.unbind(dim=-1)
        piece_start, piece_end = encoded["offset_mapping"][:, None].unbind(dim=-1)
        pieces = (piece_start < end[..., None]) & (start[..., None] < piece_end)
        return {
            "input_ids": encoded["input_ids"],
            "attention_mask": encoded["attention_mask"],
            "pieces": pieces,
            "kinds": kinds,
            "places": torch.stack([place, sentence, pieces.int().argmax(dim=-1)], dim=-1),
        }

    def labels(self, examples: Sequence[Example]) -> Tensor:
        rows = []
        for chunk, *_ in examples:
            containers = {item: container for container, item in one_each(chunk)}
            rows.append([containers.get(place, place) for place in range(len(chunk.mentions))])
        return _padded(rows, IGNORED)

    def extract(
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

    def speed_up(self, parameter: str) -> float:
        return next((by for part, by in SPEED_UPS.items() if parameter.startswith(part)), 1)


def _padded(rows: Any, value: int = 0) -> Tensor:
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value)
