"""Which conversations fit into a batch, given their lengths and the memory that is free."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from math import ceil
from operator import add
from statistics import fmean
from typing import NamedTuple

import torch

from tempre.backends.interface import Conversation, Decoding, Generate
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.choice_scoring import lead_tokens
from tempre.backends.transformers.devices import gpus_of
from tempre.backends.transformers.engine import NO_TOKENS, Engine, Tokens, shared_length

RECENT = 1000
"""How many recent replies' lengths are used to size the next batch."""
AHEAD = 16
"""The tokens that are reserved beyond those that a reply already has."""
NOTES_AT_ONCE = 2048


class BatchSize(NamedTuple):
    tokens: int
    """The tokens that are held in memory beyond the first note."""
    rows: int
    """The rows of logits, which are the conversations and their proposed tokens."""


# These tokens count where a path keeps nothing between passes. On a CPU they are also the least.
ON_A_CPU = BatchSize(tokens=6144, rows=128)
ON_A_GPU = BatchSize(tokens=16384, rows=1024)
MEMORY_ON_A_CPU = 2**30
"""The bytes that count as free on a CPU. More might not be allotted, and gains little."""
MEMORY_FOR_A_PASS = 3 * 2**30
"""The bytes of a GPU that are left to activations and logits, or half of those that are free."""


@torch.inference_mode()
def batch_size(engine: Engine, probe: Tokens) -> BatchSize:
    """Return the default batch size, from the free memory and the KV cache of a probe text."""
    trial = type(engine)(engine.model)
    trial.start([probe], [])
    needed = {
        device: size / engine.share_of_memory for device, size in trial.bytes_for_a_token().items()
    }
    if not (gpus := gpus_of(engine.model)):
        fitting = MEMORY_ON_A_CPU / sum(needed.values()) if needed else 0
        return ON_A_CPU._replace(tokens=max(ON_A_CPU.tokens, int(fitting)))
    torch.cuda.empty_cache()
    on_each = [_room(gpu) / needed[gpu] for gpu in gpus if gpu in needed]
    return ON_A_GPU._replace(tokens=max(1, int(min(on_each, default=ON_A_GPU.tokens))))


def _room(gpu: torch.device) -> float:
    """Return the bytes of a GPU that are free for the KV cache, after those kept for a pass."""
    free, _ = torch.cuda.mem_get_info(gpu)
    return max(free - MEMORY_FOR_A_PASS, free / 2)


class _Note(NamedTuple):
    prefix: Tokens
    """The tokens with which all prompts about the note begin, if they are known."""
    length: int
    longest_prompt: int


class TokenBudget:
    """Sizes batches so that their prompts and replies stay within a number of cached tokens."""

    def __init__(self, size: BatchSize, chat: Chat, room_to_think: int) -> None:
        self.tokens, self.rows = size
        self.reply_lengths: dict[Decoding, deque[int]] = defaultdict(lambda: deque(maxlen=RECENT))
        self._chat, self._room_to_think = chat, room_to_think
        # `capacity` is asked about the same notes whenever a reply ends.
        self._measured = lru_cache(NOTES_AT_ONCE)(self._measure)
        self.longest_reply = cache(self._longest_reply)
        self._announced: dict[str, Tokens] = {}
        self._notes: list[Tokens] = []

    def capacity(
        self, engine: Engine, shared: str, longest: Conversation, decoding: Decoding
    ) -> int:
        """Estimate how many conversations about one note fit, as `Backend.capacity` does."""
        note = self._measured(shared, longest)
        self._announced[shared] = note.prefix
        cost = note.longest_prompt + len(longest) // 2 * self._likely_reply(decoding)
        cost += self.reserved(engine, decoding, [0])[0]
        if engine.stores_note_once:
            cost -= note.length
        return max(1, min(self.rows, self.tokens // max(1, cost)))

    def notes(self) -> list[Tokens]:
        """Return the shared token prefix of each note for which the last batch was sized."""
        self._notes, self._announced = [*self._announced.values()] or self._notes, {}
        return self._notes

    def fitting(
        self, engine: Engine, prompts: Sequence[Tokens], reserved: Sequence[int]
    ) -> tuple[int, int]:
        """Return how many of the first prompts fit with their replies, and their total tokens."""
        own = [*map(len, prompts)]
        if engine.stores_note_once:
            first_note = [shared_length(prompts[0], each) for each in self.notes()[:1]]
            shared = [shared_length(*both) for both in pairwise(prompts)]
            free = max(shared[:1] + first_note, default=own[0])
            own = [length - known for length, known in zip(own, [free, *shared], strict=True)]
        held = [*accumulate(map(add, own, reserved))]
        count = max(1, sum(tokens <= self.tokens for tokens in held))
        return count, held[count - 1]

    def reserved(self, engine: Engine, decoding: Decoding, written: Sequence[int]) -> list[int]:
        """Return the tokens to reserve for each reply, given how many it has `written`.

        A reply that can be paused gets only its likely length.
        """
        most = self._room_to_think + self.longest_reply(decoding)
        usual = self._likely_reply(decoding) if engine.resumes and not self._room_to_think else most
        return [min(most, max(usual, tokens + AHEAD)) if tokens else usual for tokens in written]

    def _longest_reply(self, decoding: Decoding) -> int:
        """Return the most tokens that a reply can have with this decoding, without reasoning."""
        if isinstance(decoding, Generate):
            return decoding.max_new_tokens
        return sum(len(lead) + 1 for lead in lead_tokens(self._chat, decoding))

    def _likely_reply(self, decoding: Decoding) -> int:
        """Estimate a reply's tokens as 1.5 times the recent mean.

        Reserving room for the longest replies would keep batches small.
        """
        most, recent = self.longest_reply(decoding), self.reply_lengths[decoding]
        return min(most, ceil(1.5 * fmean(recent))) if recent else most

    def _measure(self, shared: str, longest: Conversation) -> _Note:
        """Return a note's prompt prefix as tokens, its length, and that of its longest prompt."""
        message, prefix = longest[0], NO_TOKENS
        if shared and shared in message:
            whole = self._chat.prompt((message,))
            up_to_the_note = self._chat.prompt((message[: message.index(shared) + len(shared)],))
            prefix = whole[: shared_length(whole, up_to_the_note)]
        return _Note(prefix, len(self._chat.tokens(shared)), len(self._chat.prompt(longest)))
