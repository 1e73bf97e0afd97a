"""How a checkpoint reads notes: its tokenizer, its context, and the chunks that fit into it."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import transformers
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from tempre.backends.transformers.checkpoints import LOCAL, loading
from tempre.backends.weights import Weights, fetch
from tempre.config import Supervised
from tempre.core.documents import Document, Span
from tempre.errors import TempreError
from tempre.supervised.chunks import MOST_MENTIONS, Chunk, Chunker
from tempre.supervised.containment.representations import (
    NONE,
    REPRESENTATIONS,
    TAGS,
    Example,
    Natural,
)
from tempre.util.words import longest_of

USUAL_CONTEXT = 512
MENTION_NUMBER_PIECES = 6
"""This many word pieces are kept free for the mention number (`| 12`) that ends an input."""


class CheckpointReader:
    """A checkpoint's tokenizer and context length, with the system's input and output format."""

    def __init__(self, system: Supervised, source: Path, language: str = "English") -> None:
        with loading(system.id):
            self.config = transformers.AutoConfig.from_pretrained(source, **LOCAL)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source, **LOCAL)
        self.system = system
        self.source = source
        self.language = language
        self._check()
        special = [each for each in self.tokenizer.added_tokens_decoder.values() if each.special]
        self._special_token = longest_of(each.content for each in special)
        natural = system.form == "natural"
        self.representation = Natural(self._writable) if natural else REPRESENTATIONS[system.form]
        stated = [
            self.tokenizer.model_max_length,
            getattr(self.config, "max_position_embeddings", 0),
        ]
        self.context = min((limit for limit in stated if 0 < limit < 10**6), default=USUAL_CONTEXT)
        self.new_tokens = self._add_tokens()
        """The tokens added to the vocabulary, each with the ids that it was split into before."""

    @cached_property
    def weights(self) -> Weights:
        """Return the checkpoint's Hub id and commit, or else its local folder and digest."""
        in_cache = f"models--{self.system.id.replace('/', '--')}", "snapshots"
        if self.source.parts[-3:-1] == in_cache:
            return Weights(self.system.id, self.source.name)
        return fetch(self.system.checkpoint, self.source.absolute())

    def cut(self, documents: Iterable[Document], size: int, noticed: Counter[str]) -> list[Chunk]:
        """Cut notes into chunks that fit the model, and count the problems met in `noticed`."""
        chunks: list[Chunk] = []
        for document in documents:
            chunker = Chunker(document, self.language, self._fits, noticed)
            is_pairwise = self.system.kind == "pairwise"
            chunks += chunker.windows(size) if is_pairwise else chunker.chunks(size, self.pieces)
        return chunks

    def examples(self, chunks: Iterable[Chunk]) -> list[Example]:
        """Turn chunks into examples, each with an input text and its gold output text."""
        return [example for chunk in chunks for example in self.representation.encode(chunk)]

    def tokenize(self, texts: Iterable[str], **options: object) -> Any:
        """Call the tokenizer on parts of notes, whose own `[SEP]` or `</s>` must stay text."""
        return self.tokenizer([*map(self._as_text, texts)], **options)

    def piece_offsets(self, text: str) -> list[Span]:
        """Return where each word piece of a text starts and ends."""
        options = {"add_special_tokens": False, "return_offsets_mapping": True, "verbose": False}
        return list(self.tokenize([text], **options)["offset_mapping"][0])

    def encode(self, texts: list[str]) -> dict[str, Any]:
        """Tokenise texts into a padded batch of token ids and attention masks."""
        encoded = self.tokenize(texts, padding=True, return_tensors="pt")
        return {name: encoded[name] for name in ("input_ids", "attention_mask")}

    def length(self, text: str) -> int:
        """Count the word pieces of a text, including the special tokens that the model adds."""
        return self.pieces(text) + int(self.tokenizer.num_special_tokens_to_add())

    def pieces(self, text: str) -> int:
        """Count the word pieces of a text, without special tokens."""
        return len(self._ids(text))

    def _fits(self, chunk: Chunk) -> bool:
        """Return whether a chunk, with its markup, fits into the model's context."""
        return (
            self.length(self.representation.prompt(chunk)) + MENTION_NUMBER_PIECES <= self.context
        )

    def _ids(self, text: str) -> list[int]:
        """Return the token ids of a text, without special tokens."""
        text = self._as_text(text)
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False, verbose=False)
        return ids

    def _as_text(self, text: str) -> str:
        """Escape special tokens in a text, so that `[SEP]` becomes `(SEP)` and offsets stay.

        The library's `split_special_tokens` will not do, since T5's own vocabulary has `</s>`.
        """
        return self._special_token.sub(lambda token: f"({token[0][1:-1]})"[: len(token[0])], text)

    def _writable(self, text: str) -> str:
        """Return a text as the model can generate it, without characters unknown to it."""
        return str(self.tokenizer.decode(self._ids(text), skip_special_tokens=True))

    def _add_tokens(self) -> dict[str, list[int]]:
        """Add missing tags and answers to the vocabulary, and return each one's former ids.

        T5 reads `<` as unknown, and a classifier needs a single piece for each answer.
        """
        wanted = [] if self.system.form in ("natural", "pointer") else [*TAGS]
        if self.system.kind in ("softmax", "similarity"):
            wanted += [NONE, *map(str, range(MOST_MENTIONS))]
        known = self.tokenizer.get_vocab()
        new = {token: self._ids(token) for token in wanted if token not in known}
        self.tokenizer.add_tokens(
            [transformers.AddedToken(token, single_word=token not in TAGS) for token in new]
        )
        return new

    def _check(self) -> None:
        """Raise an error if the checkpoint does not suit the system's kind, and set padding."""
        id, kind = self.system.id, self.system.kind
        writes = self.config.is_encoder_decoder
        reads = not writes and self.config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES
        advice = "give the system another 'id' or 'kind'"
        if kind == "lora":
            if writes or reads or type(self.config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
                raise TempreError(
                    f"the kind lora needs a decoder like Llama, which '{id}' is not; {advice}"
                )
            return
        if not (writes if kind == "seq2seq" else reads):
            needed = "an encoder-decoder like T5" if kind == "seq2seq" else "an encoder like BERT"
            raise TempreError(f"the kind {kind} needs {needed}, which '{id}' is not; {advice}")
        if self.tokenizer.pad_token is None:
            raise TempreError(f"the tokenizer of '{id}' has no padding token; choose another 'id'")
        if kind in ("pointer", "relation", "tagger") and not self.tokenizer.is_fast:
            raise TempreError(
                f"the tokenizer of '{id}' gives no character offsets, which the kind {kind} needs; "
                "choose an 'id' with a fast tokenizer"
            )
        self.tokenizer.padding_side = "right"
