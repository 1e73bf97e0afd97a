"""Noticing that a server truncated a prompt to fit and answered all the same, as Ollama does.

Only its count of the prompt's tokens shows this. A low count can also mean that the server leaves
out what it had in its cache, counts in another way, or makes its counts up. So a doubtful prompt is
counted again behind a new prefix, which makes the count of a whole prompt grow.
"""

import logging
import re
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from math import inf
from pathlib import Path
from uuid import uuid4

from tempre.backends.interface import Conversation, Reply
from tempre.backends.reasoning import KNOWN_REASONING
from tempre.backends.weights import fetch_small_files
from tempre.config import Model, absolute
from tempre.errors import TempreError

log = logging.getLogger(__name__)

SMALLEST_CONTEXT = 500
"""The lowest token count that is taken as a sign of truncation where no recount is possible."""
USUAL_CONTEXT = 1024
"""The number of tokens of which context lengths are usually a multiple."""
GROWTH = 1.1
"""Where counts leave out the cache, a prompt this much longer than any whole one is recounted."""
LONGEST_FRAME = 16
"""The most tokens that a chat template puts around a message."""
HARMLESS = ("Is water wet? Answer with Yes or No.", "1.", "Is fire cold?")
"""A short test conversation that holds no note."""
_AT_LEAST_A_TOKEN = re.compile(r"[^\W_]{1,16}")

Recount = Callable[[Conversation], int | None]
"""Returns the server's token count of other messages with the same settings.

It gives None if they are too long.
"""
Tokenizer = Callable[[str], int]


class TruncationDetector:
    """Detects from a server's token counts that it has silently truncated a prompt."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self._tokenizer = tokenizer
        self._counts_are_made_up = self._counts_are_low = False
        self._longest_whole, self._shortest_truncated = 0, inf
        """The words in the longest whole prompt, and in the shortest truncated one."""
        self._most_tokens = inf
        """An upper bound on the server's context length."""
        self._whole_counts: set[int] = set()
        self._harmless_counts: dict[Conversation, int] = {}
        self._judging = threading.Lock()

    def would_be_truncated(self, messages: Conversation) -> bool:
        """Tell whether the messages are already known to be too long for the server's context."""
        return self._most_tokens < inf and fewest_tokens(messages) > self._most_tokens

    def was_truncated(
        self, messages: Conversation, reply: Reply, recount: Recount, context: int | None = None
    ) -> bool:
        """Tell whether the server truncated the prompt of this reply, recounting it if in doubt.

        `context` is the server's context length, if it tells.
        """
        if not (count := reply.prompt_tokens) or self._counts_are_made_up:
            return False
        # Ollama also drops the prompt's beginning to make room for a reply that it is writing.
        if context and count + max(0, reply.reply_tokens - 2) >= context:
            self._most_tokens = context
            return True
        words = fewest_tokens(messages)
        tokens = fewest_tokens(messages, tokenizer) if (tokenizer := self._tokenizer) else 0
        with self._judging:
            if tokenizer:
                tokens += self._frame(messages, recount, tokenizer)
            if count < max(words, tokens):
                is_truncated = self._low_count_means_truncation(
                    messages, count, max(words, tokens), recount
                )
            else:
                is_doubtful = fills_a_context(count) or _may_hide_truncation(
                    messages, count, context
                )
                is_truncated = is_doubtful and self._cannot_grow(messages, count, recount)
            if not is_truncated:
                self._longest_whole = max(self._longest_whole, words)
            return is_truncated

    def _low_count_means_truncation(
        self, messages: Conversation, count: int, least: int, recount: Recount
    ) -> bool:
        """Tell whether a token count below the expected `least` is due to truncation.

        The prompt is recounted behind a new prefix, unless earlier prompts have settled the matter.
        """
        words = fewest_tokens(messages)
        if words >= self._shortest_truncated and not self._counts_are_low:
            return True
        is_like_a_whole_one = self._counts_are_low and words <= GROWTH * self._longest_whole
        if is_like_a_whole_one or self._counts_are_made_up:
            return False
        prefix = _new_prefix()
        again = recount(_with_prefix(prefix, messages)) or inf
        if again == count:
            has_grown = False
        elif again == inf or (again >= least and not fills_a_context(int(again))):
            has_grown = True
        else:
            has_grown = (recount(_with_prefix(2 * _new_prefix(), messages)) or inf) > again
        if not has_grown and self._counts_are_real(messages, recount):
            self._shortest_truncated = min(self._shortest_truncated, words)
            if len(messages) == 1:  # A server keeps at least half of its context.
                self._most_tokens = min(self._most_tokens, 2 * again)
            return True
        if has_grown and self._tokenizer and again <= count + len(prefix):
            log.warning(
                "The model's 'tokenizer' counts other tokens than the server does, so a prompt "
                "that the server truncates slightly may go unnoticed. Name the server's tokenizer"
            )
            self._tokenizer = None
        else:
            self._counts_are_low = True
        return False

    def _cannot_grow(self, messages: Conversation, count: int, recount: Recount) -> bool:
        """Tell whether adding a prefix leaves the token count the same, as truncation does."""
        if count in self._whole_counts or self._counts_are_made_up:
            return False
        again = recount(_with_prefix(_new_prefix(), messages)) or inf
        if again > count and fills_a_context(count):
            self._whole_counts.add(count)
        return again == count and self._counts_are_real(messages, recount)

    def _counts_are_real(self, messages: Conversation, recount: Recount) -> bool:
        """Tell whether the server reports real token counts, which change with a test prompt."""
        short = _harmless_like(messages)
        longer = _with_prefix(f"{HARMLESS[0]}\n", short)
        counts = [self._count_harmless(each, recount) for each in (short, longer)]
        self._counts_are_made_up = counts[0] == counts[1]
        return not self._counts_are_made_up

    def _frame(self, messages: Conversation, recount: Recount, tokenizer: Tokenizer) -> int:
        """Return the fewest tokens that the server's chat template adds to such messages."""
        short = _harmless_like(messages)
        added = self._count_harmless(short, recount) - fewest_tokens(short, tokenizer)
        return max(0, added - len(messages) - 1)  # A token may span the edge of a message.

    def _count_harmless(self, messages: Conversation, recount: Recount) -> int:
        """Return the server's token count of a test conversation, which is asked only once."""
        if messages not in self._harmless_counts:
            self._harmless_counts[messages] = recount(messages) or 0
        return self._harmless_counts[messages]


def _count_words(text: str) -> int:
    """Count the words of a text, as a lower bound on its tokens with any tokenizer in use."""
    return len(_AT_LEAST_A_TOKEN.findall(text))


def fewest_tokens(messages: Conversation, tokenizer: Tokenizer = _count_words) -> int:
    """Return a lower bound on a conversation's tokens.

    The reasoning of earlier replies is left out, since a chat template may drop it.
    """
    kept = [*messages[::2], *map(KNOWN_REASONING.answer, messages[1::2])]
    return sum(tokenizer(message.strip()) for message in kept)


def tokenizer_of(model: Model, base: Path) -> Tokenizer | None:
    """Return a function that counts tokens with the model's `tokenizer`, if it names one.

    The tokenizer loads on first use, and words are counted if it cannot.
    """
    if not (name := model.tokenizer):
        return None
    return lambda text: _load_tokenizer(name, base)(text)


@cache
def _load_tokenizer(name: str, base: Path) -> Tokenizer:
    """Load a tokenizer as a function that counts tokens, or fall back on counting words."""
    import tokenizers

    folder = absolute(name, base)
    try:
        folder = folder if folder.is_dir() else fetch_small_files(Model(id=name))
        loaded = tokenizers.Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
    except (TempreError, OSError, ValueError):
        log.warning(
            "No tokenizer.json of '%s' can be read, so a slight truncation may go unnoticed. "
            "Check the model's 'tokenizer'",
            name,
        )
        return _count_words
    loaded.no_truncation()
    loaded.no_padding()
    return lru_cache(1024)(lambda text: len(loaded.encode(text, add_special_tokens=False)))


def fills_a_context(count: int) -> bool:
    """Tell whether a token count looks like a full context: a multiple of 1,024, or one less."""
    return count % USUAL_CONTEXT in (0, USUAL_CONTEXT - 1)


def _may_hide_truncation(messages: Conversation, count: int, context: int | None) -> bool:
    """Tell whether this token count could result from one of Ollama's ways of truncating."""
    if not context:
        return False
    if len(messages) == 1:  # Some releases keep the first few tokens and half of the others.
        return count == context - 1 or 0 <= count - context // 2 <= 3
    first, *later = (len(message.encode()) + LONGEST_FRAME for message in messages)
    return context - first < count <= sum(later)


def _harmless_like(messages: Conversation) -> Conversation:
    """Return a short conversation without a note, which ends with the same role."""
    return HARMLESS[: min(len(messages), 2 + len(messages) % 2)]


def _with_prefix(prefix: str, messages: Conversation) -> Conversation:
    """Return the conversation with a prefix before its first message."""
    return (prefix + messages[0], *messages[1:])


def _new_prefix() -> str:
    """Return a unique line to put before a prompt, so that no server has it in its cache."""
    return f"Request {uuid4()}.\n"
