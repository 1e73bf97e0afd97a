"""The transformers backend: it keeps each request within the context and the memory."""

import gc
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from tempre.backends.interface import (
    TOO_LONG,
    Conversation,
    Decoding,
    Generate,
    Inspection,
    Reply,
)
from tempre.backends.transformers.batch_sizes import TokenBudget, batch_size
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.choice_scoring import score
from tempre.backends.transformers.devices import describe_devices, peak_memory
from tempre.backends.transformers.engine import Engine, Tokens, join
from tempre.backends.transformers.engine_selection import PROBE_TEXT, Selection
from tempre.backends.transformers.generation import Generation, write_all, write_some
from tempre.backends.transformers.pretrained import load_pretrained
from tempre.backends.transformers.thinking import CLOSING_TOKENS, ThinkingGeneration
from tempre.backends.weights import Weights
from tempre.config import Model
from tempre.errors import TempreError

log = logging.getLogger(__name__)

Prompts = dict[Conversation, Tokens]

MOST_PREPARED = 2048
"""The most prompts that are kept after they were tokenised ahead of their batch."""
TRIES_ALONE = 6
"""How often one conversation may run out of memory, with a smaller pass each time."""


def load(settings: Model, weights: Weights, threads: int) -> "TransformersBackend":
    """Load a model through transformers, and return its backend."""
    torch.set_num_threads(threads)
    if not gc.get_freeze_count():
        gc.freeze()  # Or each full collection searches all of torch, while the device waits.
    return TransformersBackend(*load_pretrained(settings, weights), settings)


class TransformersBackend:
    """The `Backend` that runs a model in this process through transformers."""

    def __init__(
        self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, settings: Model
    ) -> None:
        self._settings = settings
        self._seq2seq = model.config.is_encoder_decoder
        if self._seq2seq and settings.thinking_budget:
            raise TempreError(
                f"'{settings.id}' is an encoder-decoder, so it takes no 'thinking_budget'; "
                "remove that key"
            )
        budget = settings.thinking_budget
        self._room_to_think = budget + CLOSING_TOKENS if budget else 0
        self._chat = Chat(tokenizer, settings, self._seq2seq)
        self._context = context_of(model, tokenizer, settings)
        ends = model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id]
        self._stop_tokens = {token for token in ends if token is not None}
        self._prompts: Prompts = {}
        self._prepared: Prompts = {}
        self._generations: dict[tuple[Conversation, Decoding], Generation] = {}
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
        size = usual._replace(tokens=settings.token_budget or usual.tokens)
        self.budget = TokenBudget(size, self._chat, self._room_to_think)
        log.info(
            "%s runs on the %s path (%s, %s, context of %d tokens, budget of %d)",
            *(settings.id, self.engine.name, model.device, model.dtype),
            *(self._context, size.tokens),
        )

    @property
    def engine(self) -> Engine:
        """Return the inference engine that is in use now."""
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
        return self.budget.capacity(self.engine, shared, longest, decoding)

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
        self._generations = {
            key: each for key, each in self._generations.items() if key[0] in self._prompts
        }
        needed = self._room_to_think + (1 if is_written else self.budget.longest_reply(decoding))
        if too_long := {
            conversation: Reply("", "failed", prompt_tokens=len(prompt), failure=TOO_LONG)
            for conversation, prompt in self._prompts.items()
            if self._room(prompt) < needed
        }:
            return too_long
        try:
            return self._reply_within_memory(decoding, map(self._prepare, upcoming))
        except BaseException:
            # The job may go on with another prompt, which must not read what was never computed.
            self.selection.engine, self._generations = type(self.engine)(self.engine.model), {}
            raise

    def _prompt(self, conversation: Conversation) -> Tokens:
        """Return a conversation's prompt tokens, reusing them if they were encoded before."""
        known = self._prepared.pop(conversation, self._prompts.get(conversation))
        return self._chat.prompt(conversation) if known is None else known

    def _prepare(self, conversation: Conversation) -> Tokens:
        """Tokenise an upcoming conversation ahead of its batch, and keep the result."""
        if len(self._prepared) >= MOST_PREPARED:  # The journal has answered the oldest.
            del self._prepared[next(iter(self._prepared))]
        self._prepared[conversation] = prompt = self._chat.prompt(conversation)
        return prompt

    def _reply_within_memory(
        self, decoding: Decoding, meanwhile: Iterator[object]
    ) -> dict[Conversation, Reply]:
        """Run batches of the current prompts until some replies are finished, and return those.

        The batch is halved whenever memory runs out, which changes no reply.
        """
        longest_prompt = max(self._prompts.values(), key=len)
        tries_alone = computed = 0
        while tries_alone < TRIES_ALONE:
            reserved = self._reserved(self._prompts, decoding)
            count, tokens = self.budget.fitting(self.engine, [*self._prompts.values()], reserved)
            batch = dict(islice(self._prompts.items(), count))
            with suppress(torch.OutOfMemoryError):
                self._check(longest_prompt)
                self.engine.notes, self.engine.meanwhile = self.budget.notes(), meanwhile
                before = self.engine.computed
                replies = self._reply(batch, decoding)
                computed += self.engine.computed - before
                if replies:
                    return _share_out(computed, replies)
                continue  # A reply has outgrown what was reserved for it.
            # A pass that broke off has left the engine with keys that were never computed.
            self.selection.engine = self.engine.lightened()
            gc.collect()
            if len(batch) == 1:
                tries_alone += 1
            else:
                self.budget.tokens = tokens // 2
                log.warning("Memory ran out; going on with a 'token_budget' of %d", tokens // 2)
        raise TempreError(
            f"'{self._settings.id}' has no memory for even one prompt of {len(longest_prompt):,} "
            "tokens; give it more GPUs or a 'quantization'"
        )

    def _reply(self, prompts: Prompts, decoding: Decoding) -> dict[Conversation, Reply]:
        """Answer one batch by generating or scoring, and return the replies that are finished."""
        if budget := self._settings.thinking_budget:
            return self._think_and_answer(prompts, decoding, budget)
        if isinstance(decoding, Generate):
            return self._write(prompts, decoding)
        scored = score(self.engine, self._chat, [*prompts.values()], decoding)
        return dict(zip(prompts, scored, strict=True))

    def _check(self, prompt: Tokens) -> None:
        """Test the engine on this prompt if due, and drop unfinished replies if it is replaced."""
        before = self.engine
        self.selection.check(prompt)
        if self.engine is not before:
            self._generations = {}

    def _write(self, prompts: Prompts, decoding: Generate) -> dict[Conversation, Reply]:
        """Generate text for a batch, return the finished replies, and keep the others to resume."""
        for conversation, prompt in prompts.items():
            if not (self.engine.resumes and (conversation, decoding) in self._generations):
                generation = Generation(prompt, decoding, self._room(prompt), self._stop_tokens)
                self._generations[conversation, decoding] = generation
        generations = [self._generations[each, decoding] for each in prompts]
        if self.engine.resumes:
            write_some(
                self.engine, generations, self.budget.rows, self._reserved(prompts, decoding)
            )
        else:
            write_all(self.engine, generations)
        replies = {}
        for conversation in prompts:
            if self._generations[conversation, decoding].stop:
                generation = self._generations.pop((conversation, decoding))
                self.budget.reply_lengths[decoding].append(len(generation.written))
                reply = generation.reply(self._chat.text(generation.visible))
                thinking = self._count_reasoning(reply.text, len(generation.visible))
                replies[conversation] = replace(reply, thinking_tokens=thinking)
        return replies

    def _count_reasoning(self, text: str, tokens: int) -> int:
        """Return how many of a reply's `tokens` are reasoning and not its answer."""
        if not self._chat.reasoning.has_thought(text):
            return 0
        return max(0, tokens - len(self._chat.tokens(self._chat.reasoning.answer(text).strip())))

    def _think_and_answer(
        self, prompts: Prompts, decoding: Decoding, budget: int
    ) -> dict[Conversation, Reply]:
        """Generate each prompt's reasoning within the budget, and then its answer after that."""
        thoughts = [
            ThinkingGeneration(prompt, decoding, budget, self._chat, self._stop_tokens)
            for prompt in prompts.values()
        ]
        write_all(self.engine, thoughts)
        longer = [join(thought.prompt, thought.written) for thought in thoughts]
        if isinstance(decoding, Generate):
            generations = [
                Generation(each, decoding, self._room(each), self._stop_tokens) for each in longer
            ]
            write_all(self.engine, generations)
            answers = [
                generation.reply(self._chat.decode(generation.visible).strip())
                for generation in generations
            ]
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

    def _reserved(self, prompts: Prompts, decoding: Decoding) -> list[int]:
        """Return the tokens to reserve for each prompt's reply, given what it has so far."""
        generations = (self._generations.get((conversation, decoding)) for conversation in prompts)
        written = [len(generation.written) if generation else 0 for generation in generations]
        return self.budget.reserved(self.engine, decoding, written)

    def _room(self, prompt: Tokens) -> int:
        """Return how many tokens the context leaves for a reply to this prompt.

        An encoder's input takes none of the decoder's room.
        """
        if self._seq2seq and len(prompt) <= self._context:
            return self._context
        return self._context - len(prompt)


def _share_out(tokens: int, replies: dict[Conversation, Reply]) -> dict[Conversation, Reply]:
    """Divide a batch's computed tokens evenly among its replies, as their `computed_tokens`."""
    share, rest = divmod(tokens, len(replies))
    return {
        conversation: replace(reply, computed_tokens=share + (place < rest))
        for place, (conversation, reply) in enumerate(replies.items())
    }


def context_of(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, settings: Model) -> int:
    """Return the most tokens that a conversation with the model may have."""
    config = model.config.get_text_config()
    positions: int | None = getattr(config, "max_position_embeddings", None)
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        # Past this length the model encodes every position anew, which voids all stored keys.
        positions = rope["original_max_position_embeddings"]
    if positions and (settings.context or 0) > positions:
        raise TempreError(
            f"'context' can be at most {positions} for '{settings.id}'; lower it, or leave it out"
        )
    return settings.context or positions or int(tokenizer.model_max_length)
