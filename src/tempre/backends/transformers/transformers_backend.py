"""The transformers backend: loading, the context limit and the token budget."""

import gc
import logging
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from math import ceil
from statistics import fmean

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from tempre.backends.backend_interface import (
    TOO_LONG,
    Conversation,
    Decoding,
    Generate,
    Inspection,
    Reply,
)
from tempre.backends.transformers.batch_sizes import batch_size
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.choice_scoring import lead_tokens, score
from tempre.backends.transformers.devices import describe_devices, peak_memory
from tempre.backends.transformers.engine import NO_TOKENS, Engine, Tokens, join, shared_length
from tempre.backends.transformers.engine_selection import PROBE_TEXT, Selection
from tempre.backends.transformers.generation import Draft, write_all, write_some
from tempre.backends.transformers.pretrained import load_pretrained
from tempre.backends.transformers.thinking import CLOSING_TOKENS, Thought
from tempre.backends.weights import Weights
from tempre.config import Model
from tempre.errors import TempreError

log = logging.getLogger(__name__)

Prompts = dict[Conversation, Tokens]

RECENT = 1000
"""Replies whose lengths size the next batch."""
MOST_REMEMBERED = 2048
"""The notes whose sizes are remembered, and the prompts that are encoded before their batch."""
TRIES_ALONE = 6
"""How often one conversation may run out of memory, with a smaller pass each time."""


def load(settings: Model, weights: Weights, threads: int) -> "TransformersBackend":
    torch.set_num_threads(threads)
    if not gc.get_freeze_count():
        gc.freeze()  # Or each full collection searches all of torch, while the device waits.
    return TransformersBackend(*load_pretrained(settings, weights), settings)


class TransformersBackend:
    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, settings: Model
    ) -> None:
        self._settings = settings
        self._seq2seq = model.config.is_encoder_decoder
        if self._seq2seq and settings.thinking_budget:
            raise TempreError(
                f"'{settings.id}' is an encoder-decoder, so it takes no 'thinking_budget'"
            )
        budget = settings.thinking_budget
        self._room_to_think = budget + CLOSING_TOKENS if budget else 0
        self._chat = Chat(tokenizer, settings, self._seq2seq)
        self._context = _context(model, tokenizer, settings)
        ends = model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id]
        self._stop_tokens = {token for token in ends if token is not None}
        self._lengths: dict[Decoding, deque[int]] = defaultdict(lambda: deque(maxlen=RECENT))
        # `capacity` is asked about the same notes whenever a reply ends.
        self._measured = lru_cache(MOST_REMEMBERED)(self._measure)
        self._notes: dict[str, Tokens] = {}
        """The prefix of each note that `capacity` was asked about, until it leaves the batch."""
        self._prompts: Prompts = {}
        self._prepared: Prompts = {}
        self._drafts: dict[tuple[Conversation, Generate], Draft] = {}
        # cuDNN plans its attention anew for each length, and hardly two passes share one.
        torch.backends.cuda.enable_cudnn_sdp(False)
        probe = np.array(self._chat.tokens(PROBE_TEXT), dtype=np.int64)
        try:
            self.selection = Selection(model, probe)
            usual = batch_size(self.engine, probe)
        except torch.OutOfMemoryError:
            raise TempreError(
                f"'{settings.id}' leaves no memory for a short prompt; give it more GPUs"
            ) from None
        self._token_budget, self._rows = settings.token_budget or usual.tokens, usual.rows
        log.info(
            "%s runs on the %s path (%s, %s, context of %d tokens, budget of %d)",
            *(settings.id, self.engine.name, model.device, model.dtype),
            *(self._context, self._token_budget),
        )

    @property
    def engine(self) -> Engine:
        return self.selection.engine

    def inspect(self) -> Inspection:
        model = self.engine.model
        return Inspection(
            path=f"{self.engine.name} ({self.engine.description})",
            device=describe_devices(model),
            dtype=str(model.dtype).removeprefix("torch."),
            disagreement=self.selection.disagreement,
            checked_tokens=self.selection.checked_tokens,
            peak_memory_bytes=peak_memory(model),
        )

    def capacity(self, shared: str, longest: Conversation, decoding: Decoding) -> int:
        note, cost = self._measured(shared, longest)
        self._notes[shared] = note
        cost += self._room_to_think + self._reply_length(decoding)
        cost += len(longest) // 2 * self._likely_length(decoding)
        if self.engine.stores_note_once:
            cost -= len(note)
        return max(1, min(self._rows, self._token_budget // max(1, cost)))

    def answer(self, conversations: Sequence[Conversation], decoding: Decoding) -> list[Reply]:
        replies: dict[Conversation, Reply] = {}
        while unanswered := [each for each in conversations if each not in replies]:
            replies |= self.advance(unanswered, decoding)
        return [replies[conversation] for conversation in conversations]

    @torch.inference_mode()
    def advance(
        self,
        conversations: Sequence[Conversation],
        decoding: Decoding,
        upcoming: Iterable[Conversation] = (),
    ) -> dict[Conversation, Reply]:
        is_written = isinstance(decoding, Generate)
        if self._chat.opens_thinking and not (is_written or self._room_to_think):
            raise TempreError(
                f"the template of '{self._settings.id}' opens a reasoning block, where Yes and No "
                "cannot be scored; give it a 'thinking_budget', use 'answers: generate', or turn "
                "it off in 'template_options'"
            )
        self._prompts = {conversation: self._prompt(conversation) for conversation in conversations}
        self._drafts = {key: each for key, each in self._drafts.items() if key[0] in self._prompts}
        needed = self._room_to_think + (1 if is_written else self._reply_length(decoding))
        if too_long := {
            conversation: Reply("", "failed", prompt_tokens=len(prompt), failure=TOO_LONG)
            for conversation, prompt in self._prompts.items()
            if self._room(prompt) < needed
        }:
            return too_long
        return self._reply_within_memory(decoding, map(self._prepare, upcoming))

    def _prompt(self, conversation: Conversation) -> Tokens:
        known = self._prepared.pop(conversation, self._prompts.get(conversation))
        return self._chat.prompt(conversation) if known is None else known

    def _prepare(self, conversation: Conversation) -> Tokens:
        if len(self._prepared) >= MOST_REMEMBERED:  # The journal has answered the oldest.
            del self._prepared[next(iter(self._prepared))]
        self._prepared[conversation] = prompt = self._chat.prompt(conversation)
        return prompt

    def _reply_within_memory(
        self, decoding: Decoding, meanwhile: Iterator[object]
    ) -> dict[Conversation, Reply]:
        """Halve the batch whenever memory runs out. A half-written reply goes on where it was."""
        longest_prompt = max(self._prompts.values(), key=len)
        longest_reply = self._room_to_think + self._reply_length(decoding)
        openings = [conversation[0] for conversation in self._prompts]
        self._notes = {
            text: note for text, note in self._notes.items() if any(text in o for o in openings)
        }
        tries_alone = 0
        while tries_alone < TRIES_ALONE:
            batch, tokens = self._within_budget(self._prompts, longest_reply)
            with suppress(torch.OutOfMemoryError):
                self._check(longest_prompt)
                self.engine.notes, self.engine.meanwhile = [*self._notes.values()], meanwhile
                before = self.engine.computed
                replies = self._reply(batch, decoding)
                return _share_out(self.engine.computed - before, replies)
            # A pass that broke off has left the engine with keys that were never computed.
            self.selection.engine = self.engine.lightened()
            gc.collect()
            if len(batch) == 1:
                tries_alone += 1
            else:
                self._token_budget = tokens // 2
                log.warning("Memory ran out; going on with a 'token_budget' of %d", tokens // 2)
        raise TempreError(
            f"'{self._settings.id}' has no memory for even one prompt of {len(longest_prompt):,} "
            "tokens; give it more GPUs or a 'quantization'"
        )

    def _reply(self, prompts: Prompts, decoding: Decoding) -> dict[Conversation, Reply]:
        if budget := self._settings.thinking_budget:
            return self._think_and_answer(prompts, decoding, budget)
        if isinstance(decoding, Generate):
            return self._write(prompts, decoding)
        scored = score(self.engine, self._chat, [*prompts.values()], decoding)
        return dict(zip(prompts, scored, strict=True))

    def _check(self, prompt: Tokens) -> None:
        before = self.engine
        self.selection.check(prompt)
        if self.engine is not before:
            self._drafts = {}

    def _write(self, prompts: Prompts, decoding: Generate) -> dict[Conversation, Reply]:
        for conversation, prompt in prompts.items():
            if (conversation, decoding) not in self._drafts:
                draft = Draft(prompt, decoding, self._room(prompt), self._stop_tokens)
                self._drafts[conversation, decoding] = draft
        drafts = [self._drafts[each, decoding] for each in prompts]
        if self.engine.resumes:
            write_some(self.engine, drafts, self._rows)
        else:
            write_all(self.engine, drafts)
        replies = {}
        for conversation in prompts:
            if self._drafts[conversation, decoding].stop:
                draft = self._drafts.pop((conversation, decoding))
                self._lengths[decoding].append(len(draft.written))
                reply = draft.reply(self._chat.text(draft.visible))
                thinking = self._count_reasoning(reply.text, len(draft.visible))
                replies[conversation] = replace(reply, thinking_tokens=thinking)
        return replies

    def _count_reasoning(self, text: str, tokens: int) -> int:
        if not self._chat.reasoning.has_thought(text):
            return 0
        return max(0, tokens - len(self._chat.tokens(self._chat.reasoning.answer(text).strip())))

    def _think_and_answer(
        self, prompts: Prompts, decoding: Decoding, budget: int
    ) -> dict[Conversation, Reply]:
        """All think first, and then each answers with its thought as the end of its prompt."""
        thoughts = [
            Thought(prompt, decoding, budget, self._chat, self._stop_tokens)
            for prompt in prompts.values()
        ]
        write_all(self.engine, thoughts)
        longer = [join(thought.prompt, thought.written) for thought in thoughts]
        if isinstance(decoding, Generate):
            drafts = [Draft(each, decoding, self._room(each), self._stop_tokens) for each in longer]
            write_all(self.engine, drafts)
            answers = [draft.reply(self._chat.decode(draft.visible).strip()) for draft in drafts]
        else:
            answers = score(self.engine, self._chat, longer, decoding, has_thought=True)
        return {
            conversation: replace(
                answer,
                text=f"{self._chat.text(thought.written)}\n{answer.text}".strip(),
                prompt_tokens=len(thought.prompt),
                reply_tokens=len(thought.written) + answer.reply_tokens,
                thinking_tokens=thought.spent,
            )
            for conversation, thought, answer in zip(prompts, thoughts, answers, strict=True)
        }

    def _measure(self, shared: str, longest: Conversation) -> tuple[Tokens, int]:
        """Return the prefix of a note's prompts, and the length of the longest."""
        return self._prefix_up_to(shared, longest[0]), len(self._chat.prompt(longest))

    def _prefix_up_to(self, shared: str, message: str) -> Tokens:
        """The tokens with which every prompt begins that holds `shared` where `message` does."""
        if not shared or shared not in message:
            return NO_TOKENS
        prefix = message[: message.index(shared) + len(shared)]
        whole = self._chat.prompt((message,))
        return whole[: shared_length(whole, self._chat.prompt((prefix,)))]

    def _within_budget(self, prompts: Prompts, reply_length: int) -> tuple[Prompts, int]:
        """Return the first prompts that fit, and their tokens. `capacity` only estimates them."""
        shared = [0] * len(prompts)
        if self.engine.stores_note_once:
            shared = [shared_length(*both) for both in pairwise(prompts.values())]
            shared.insert(0, min(shared[:1] or map(len, prompts.values())))
        own = (len(prompt) - known for prompt, known in zip(prompts.values(), shared, strict=True))
        held = [*accumulate(tokens + reply_length for tokens in own)]
        fitting = max(1, sum(tokens <= self._token_budget for tokens in held))
        return dict(islice(prompts.items(), fitting)), held[fitting - 1]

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


def _share_out(tokens: int, replies: dict[Conversation, Reply]) -> dict[Conversation, Reply]:
    share, rest = divmod(tokens, len(replies))
    return {
        conversation: replace(reply, computed_tokens=share + (place < rest))
        for place, (conversation, reply) in enumerate(replies.items())
    }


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
