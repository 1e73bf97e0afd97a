"""Noticing that a server cut a prompt to fit and answered all the same, as Ollama does.

Only its count of the prompt's tokens shows this. A low count can also mean that the server leaves
out what it had in its cache, so a doubtful prompt is counted again behind a new prefix.
"""

import re
import threading
from collections.abc import Callable
from math import inf
from uuid import uuid4

from tempre.backends.backend_interface import Conversation

SMALLEST_CONTEXT = 500
"""Some servers report small counts that mean nothing."""
USUAL_CONTEXT = 1024
"""Contexts are multiples of it."""
GROWTH = 1.1
"""Where counts leave out the cache, a prompt this much longer than any whole one is recounted."""
_AT_LEAST_A_TOKEN = re.compile(r"[^\W_]{1,16}")

Recount = Callable[[str], int | None]
"""The server's count with a text before the prompt. None if it refuses that as too long."""


class Cuts:
    def __init__(self) -> None:
        self._counts_in_earnest = self._leaves_out_cache = False
        self._longest_whole, self._shortest_cut = 0, inf
        """In words."""
        self._is_the_context: dict[int, bool] = {}
        self._judging = threading.Lock()

    def would_be_cut(self, messages: Conversation) -> bool:
        return self._shortest_cut < inf and fewest_tokens(messages) >= self._shortest_cut

    def was_cut(self, messages: Conversation, count: int, recount: Recount) -> bool:
        self._counts_in_earnest |= count >= SMALLEST_CONTEXT
        if not (count and self._counts_in_earnest):
            return False
        words = fewest_tokens(messages)
        with self._judging:
            if count < words:
                return self._explain_low_count(words, recount)
            if fills_a_context(count) and self._cannot_grow(count, recount):
                return True
            self._longest_whole = max(self._longest_whole, words)
            return False

    def _explain_low_count(self, words: int, recount: Recount) -> bool:
        if words >= self._shortest_cut:
            return True
        if self._leaves_out_cache and words <= GROWTH * self._longest_whole:
            return False
        count = recount(_new_prefix())
        if count and (count < words or fills_a_context(count)):
            self._shortest_cut = words
            return True
        self._leaves_out_cache, self._longest_whole = True, max(self._longest_whole, words)
        return False

    def _cannot_grow(self, count: int, recount: Recount) -> bool:
        if count not in self._is_the_context:
            self._is_the_context[count] = 0 < (recount(_new_prefix()) or 0) <= count
        return self._is_the_context[count]


def fewest_tokens(messages: Conversation) -> int:
    """No tokenizer in use gives fewer tokens than this."""
    return sum(len(_AT_LEAST_A_TOKEN.findall(message)) for message in messages)


def fills_a_context(count: int) -> bool:
    """With or without room for one token of the reply."""
    return count % USUAL_CONTEXT in (0, USUAL_CONTEXT - 1)


def _new_prefix() -> str:
    return f"Request {uuid4()}.\n"
