"""The transformers backend: loading, the context limit and the token budget."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np
import torch
import transformers
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from tempre.backends.base import TOO_LONG, Conversation, Decoding, Generate, Reply, Score
from tempre.backends.transformers.chat import Chat
from tempre.backends.transformers.decoding import generate, lead_tokens, score
from tempre.backends.transformers.engine import Tokens, shared_length
from tempre.backends.transformers.loading import LOCAL, loading, require_weights
from tempre.backends.transformers.selection import PROBE_TEXT, select_engine
from tempre.backends.weights import Weights
from tempre.config import Model
from tempre.errors import TempreError

log = logging.getLogger(__name__)

RECENT = 1000
"""Replies whose lengths size the next batch."""


def load(settings: Model, weights: Weights, threads: int) -> "TransformersBackend":
    torch.set_num_threads(threads)
    return TransformersBackend(*load_pretrained(settings, weights), settings)


def load_pretrained(
    settings: Model, weights: Weights
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    source = weights.path()
    with loading(settings.id):
        config = transformers.AutoConfig.from_pretrained(source, **LOCAL)
        kind: Any = transformers.AutoModelForCausalLM
        if config.is_encoder_decoder:
            kind = transformers.AutoModelForSeq2SeqLM
        has_gpus = settings.gpus and torch.cuda.is_available()
        device_map = settings.device_map or ("auto" if has_gpus else "cpu")
        model, found = kind.from_pretrained(
            source, dtype=settings.dtype, device_map=device_map, output_loading_info=True, **LOCAL
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **LOCAL)
    require_weights(settings.id, found["missing_keys"])
    return model, tokenizer


class TransformersBackend:
    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, settings: Model
    ) -> None:
        self._settings = settings
        self._seq2seq = model.config.is_encoder_decoder
        self._chat = Chat(tokenizer, settings, self._seq2seq)
        self._context = _context(model, tokenizer, settings)
        ends = model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id]
        self._stop_tokens = {token for token in ends if token is not None}
        self._lengths: dict[Decoding, deque[int]] = defaultdict(lambda: deque(maxlen=RECENT))
        self.engine = select_engine(model, np.array(self._chat.tokens(PROBE_TEXT), dtype=np.int64))
        log.info(
            "%s runs on the %s path (%s, %s, context of %d tokens)",
            *(settings.id, self.engine.name, model.device, model.dtype, self._context),
        )

    def capacity(self, shared: str, longest: Conversation, decoding: Decoding) -> int:
        cost = len(self._chat.prompt(longest)) + self._reply_length(decoding)
        cost += len(longest) // 2 * self._likely_length(decoding)
        if self.engine.stores_note_once:
            cost -= len(self._chat.tokens(shared))
        return max(1, self._settings.token_budget // max(1, cost))

    @torch.inference_mode()
    def answer(self, conversations: Sequence[Conversation], decoding: Decoding) -> list[Reply]:
        if isinstance(decoding, Score) and self._chat.opens_thinking:
            raise TempreError(
                f"the template of '{self._settings.id}' opens a reasoning block, where Yes and No "
                "cannot be scored; use 'answers: generate' or turn it off in 'template_options'"
            )
        prompts = [self._chat.prompt(conversation) for conversation in conversations]
        needed = self._reply_length(decoding) if isinstance(decoding, Score) else 1
        fitting = {i: prompt for i, prompt in enumerate(prompts) if self._room(prompt) >= needed}
        replies = [
            Reply("", "failed", prompt_tokens=len(each), failure=TOO_LONG) for each in prompts
        ]
        try:
            for batch in self._batches(fitting, self._reply_length(decoding)):
                answered = self._decode([prompts[index] for index in batch], decoding)
                for index, reply in zip(batch, answered, strict=True):
                    replies[index] = reply
        except torch.OutOfMemoryError:
            raise TempreError(
                f"'{self._settings.id}' ran out of memory; lower its 'token_budget' "
                f"(now {self._settings.token_budget}) or give it more GPUs"
            ) from None
        return replies

    def _decode(self, prompts: list[Tokens], decoding: Decoding) -> list[Reply]:
        if isinstance(decoding, Score):
            return score(self.engine, self._chat, prompts, decoding)
        limits = [min(decoding.max_new_tokens, self._room(prompt)) for prompt in prompts]
        replies = generate(self.engine, self._chat, prompts, decoding, limits, self._stop_tokens)
        self._lengths[decoding].extend(reply.reply_tokens for reply in replies)
        return replies

    def _batches(self, prompts: dict[int, Tokens], reply_length: int) -> Iterator[list[int]]:
        """Holds the budget even where `capacity`, an estimate, was too generous."""
        if not prompts:
            return
        shared = shared_length(*prompts.values()) if self.engine.stores_note_once else 0
        batch: list[int] = []
        held = 0
        for index, prompt in prompts.items():
            cost = len(prompt) - shared + reply_length
            if batch and held + cost > self._settings.token_budget:
                yield batch
                batch, held = [], 0
            batch.append(index)
            held += cost
        yield batch

    def _reply_length(self, decoding: Decoding) -> int:
        if isinstance(decoding, Generate):
            return decoding.max_new_tokens
        return sum(len(lead) + 1 for lead in lead_tokens(self._chat, decoding))

    def _likely_length(self, decoding: Decoding) -> int:
        """Half again the recent mean. Room for the longest possible replies keeps batches small."""
        most, recent = self._reply_length(decoding), self._lengths[decoding]
        return min(most, ceil(1.5 * fmean(recent))) if recent else most

    def _room(self, prompt: Tokens) -> int:
        """Tokens that a reply may have. An encoder's input takes none of the decoder's room."""
        if self._seq2seq and len(prompt) <= self._context:
            return self._context
        return self._context - len(prompt)


def _context(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, settings: Model) -> int:
    config = model.config.get_text_config()
    positions: int | None = getattr(config, "max_position_embeddings", None)
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        # Past this length the model encodes every position anew, which voids all stored keys.
        positions = rope["original_max_position_embeddings"]
    if positions and (settings.context or 0) > positions:
        raise TempreError(f"'context' can be at most {positions} for '{settings.id}'")
    return settings.context or positions or int(tokenizer.model_max_length)
