"""Encoders that answer from their first token: BERT-softmax, BERT-similarity and pairwise."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from tempre.config.supervised import Decoding
from tempre.errors import TempreError
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.model import ContainmentModel, pick
from tempre.supervised.containment.representations import CLASSES, NO_CLASS, NONE, Decoded, Example
from tempre.supervised.trainable_model import Batch, EncoderWithHead, pretrained


class FirstToken(nn.Module):
    """An encoder that classifies its input from the vector of the first token.

    Without `classes`, the logits are that vector's dot products with all input embeddings.
    """

    def __init__(self, encoder: Any, classes: int | None) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, nn.Dropout(0.1)
        self.head = nn.Linear(encoder.config.hidden_size, classes) if classes else nn.Identity()

    def scores(self, **inputs: Tensor) -> Tensor:
        """Return the logits of the possible answers, with a row for each input."""
        scores: Tensor = self.head(self.dropout(self.encoder(**inputs).last_hidden_state[:, 0]))
        if isinstance(self.head, nn.Identity):
            scores = scores @ self.encoder.get_input_embeddings().weight.T
        return scores.float()

    def forward(self, input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> Batch:
        scores = self.scores(input_ids=input_ids, attention_mask=attention_mask)
        return {"loss": nn.functional.cross_entropy(scores, labels)}


class Classifier(EncoderWithHead[Example], ContainmentModel):
    """A model that finds CONTAINS links by choosing one class or token for each example."""

    def __init__(self, reader: CheckpointReader) -> None:
        super().__init__(reader)
        encoder, kind = pretrained(reader), reader.system.kind
        pieces, width = encoder.get_input_embeddings().weight.shape
        if kind == "similarity" and width != encoder.config.hidden_size:
            raise TempreError(
                f"the embeddings of '{reader.system.id}' are not as wide as its layers, "
                "so the kind similarity cannot compare them; choose another 'id' or 'kind'"
            )
        classes = {"pairwise": len(CLASSES), "softmax": pieces, "similarity": None}[kind]
        self.network = FirstToken(encoder, classes)
        vocabulary = reader.tokenizer.get_vocab()
        self._numbers = {c: n for n, c in enumerate(CLASSES)} if kind == "pairwise" else vocabulary
        self._none = self._numbers[NO_CLASS if kind == "pairwise" else NONE]
        self._answers = {number: answer for answer, number in self._numbers.items()}

    def labels(self, examples: Sequence[Example]) -> Tensor:
        return torch.tensor([self._numbers[example.output] for example in examples])

    def find_containers(
        self, examples: Sequence[Example], inputs: Batch, decoding: Decoding
    ) -> list[Decoded]:
        scores = self.network.scores(**inputs)
        none = torch.arange(scores.shape[-1], device=scores.device) == self._none
        numbers, best = pick(scores, none, decoding.threshold)
        found = []
        for example, probability, n in zip(examples, best, numbers, strict=True):
            found.append(self.reader.representation.decode(example, self._answers.get(n, "")))
            found[-1].links = dict.fromkeys(found[-1].links, probability)
        return found
