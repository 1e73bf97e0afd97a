"""Noticing that a server cut a prompt to fit and answered all the same, as Ollama does.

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

from tempre.backends.backend_interface import Conversation, Reply
from tempre.backends.reasoning import KNOWN_REASONING
from tempre.backends.weights import fetch_small_files
from tempre.config import Model, absolute
from tempre.errors import TempreError

log = logging.getLogger(__name__)

SMALLEST_CONTEXT = 500
"""Where nothing can be counted again, a smaller count may mean nothing."""
USUAL_CONTEXT = 1024
"""Contexts are multiples of it."""
GROWTH = 1.1
"""Where counts leave out the cache, a prompt this much longer than any whole one is recounted."""
LONGEST_FRAME = 16
"""The most tokens that a chat template puts around a message."""
HARMLESS = ("Is water wet? Answer with Yes or No.", "1.", "Is fire cold?")
_AT_LEAST_A_TOKEN = re.compile(r"[^\W_]{1,16}")

Recount = Callable[[Conversation], int | None]
"""The server's count of other messages under the same settings. None if they are too long."""
Tokenizer = Callable[[str], int]


class Cuts:
    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self._tokenizer = tokenizer
        self._counts_are_made_up = self._counts_are_low = False
        self._longest_whole, self._shortest_cut = 0, inf
        """In words."""
        self._most_tokens = inf
        """The context is no longer than this."""
        self._whole_counts: set[int] = set()
        self._harmless_counts: dict[Conversation, int] = {}
        self._judging = threading.Lock()

    def would_be_cut(self, messages: Conversation) -> bool:
        return self._most_tokens < inf and fewest_tokens(messages) > self._most_tokens

    def was_cut(
        self, messages: Conversation, reply: Reply, recount: Recount, context: int | None = None
    ) -> bool:
        """`context` is the server's, if it tells."""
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
                was_cut = self._explain_low_count(messages, count, max(words, tokens), recount)
            else:
                is_doubtful = fills_a_context(count) or _may_hide_a_cut(messages, count, context)
                was_cut = is_doubtful and self._cannot_grow(messages, count, recount)
            if not was_cut:
                self._longest_whole = max(self._longest_whole, words)
            return was_cut

    def _explain_low_count(
        self, messages: Conversation, count: int, least: int, recount: Recount
    ) -> bool:
        words = fewest_tokens(messages)
        if words >= self._shortest_cut and not self._counts_are_low:
            return True
        is_like_a_whole_one = self._counts_are_low and words <= GROWTH * self._longest_whole
        if is_like_a_whole_one or self._counts_are_made_up:
            return False
        prefix = _new_prefix()
        again = recount(_behind(prefix, messages)) or inf
        if again == count:
            has_grown = False
        elif again == inf or (again >= least and not fills_a_context(int(again))):
            has_grown = True
        else:
            has_grown = (recount(_behind(2 * _new_prefix(), messages)) or inf) > again
        if not has_grown and self._counts_are_real(messages, recount):
            self._shortest_cut = min(self._shortest_cut, words)
            if len(messages) == 1:  # A server keeps at least half of its context.
                self._most_tokens = min(self._most_tokens, 2 * again)
            return True
        if has_grown and self._tokenizer and again <= count + len(prefix):
            log.warning("The model's 'tokenizer' is not the server's, so it cannot show a cut")
            self._tokenizer = None
        else:
            self._counts_are_low = True
        return False

    def _cannot_grow(self, messages: Conversation, count: int, recount: Recount) -> bool:
        if count in self._whole_counts or self._counts_are_made_up:
            return False
        again = recount(_behind(_new_prefix(), messages)) or inf
        if again > count and fills_a_context(count):
            self._whole_counts.add(count)
        return again == count and self._counts_are_real(messages, recount)

    def _counts_are_real(self, messages: Conversation, recount: Recount) -> bool:
        """Tell whether the count of a short conversation grows with its first message."""
        short = _harmless_like(messages)
        longer = _behind(f"{HARMLESS[0]}\n", short)
        counts = [self._count_harmless(each, recount) for each in (short, longer)]
        self._counts_are_made_up = counts[0] == counts[1]
        return not self._counts_are_made_up

    def _frame(self, messages: Conversation, recount: Recount, tokenizer: Tokenizer) -> int:
        """Return the tokens that the server's template adds to such messages at least."""
        short = _harmless_like(messages)
        added = self._count_harmless(short, recount) - fewest_tokens(short, tokenizer)
        return max(0, added - len(messages) - 1)  # A token may span the edge of a message.

    def _count_harmless(self, messages: Conversation, recount: Recount) -> int:
        if messages not in self._harmless_counts:
            self._harmless_counts[messages] = recount(messages) or 0
        return self._harmless_counts[messages]


def _count_words(text: str) -> int:
    """No tokenizer in use gives fewer tokens than this."""
    return len(_AT_LEAST_A_TOKEN.findall(text))


def fewest_tokens(messages: Conversation, tokenizer: Tokenizer = _count_words) -> int:
    """Count what every chat template keeps, which leaves out the reasoning of earlier replies."""
    kept = [*messages[::2], *map(KNOWN_REASONING.answer, messages[1::2])]
    return sum(tokenizer(message.strip()) for message in kept)


def tokenizer_of(model: Model, base: Path) -> Tokenizer | None:
    """Return the model's `tokenizer`, which loads on first use and counts words if it cannot."""
    if not (name := model.tokenizer):
        return None
    return lambda text: _load_tokenizer(name, base)(text)


@cache
def _load_tokenizer(name: str, base: Path) -> Tokenizer:
    import tokenizers

    folder = absolute(name, base)
    try:
        folder = folder if folder.is_dir() else fetch_small_files(Model(id=name))
        loaded = tokenizers.Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
    except (TempreError, OSError, ValueError):
        log.warning("No tokenizer.json of '%s' can be read, so a small cut may go unnoticed", name)
        return _count_words
    loaded.no_truncation()
    loaded.no_padding()
    return lru_cache(1024)(lambda text: len(loaded.encode(text, add_special_tokens=False)))


def fills_a_context(count: int) -> bool:
    """With or without room for one token of the reply."""
    return count % USUAL_CONTEXT in (0, USUAL_CONTEXT - 1)


def _may_hide_a_cut(messages: Conversation, count: int, context: int | None) -> bool:
    """Tell whether Ollama could have come to this count by one of its ways of cutting."""
    if not context:
        return False
    if len(messages) == 1:  # Some releases keep the first few tokens and half of the others.
        return count == context - 1 or 0 <= count - context // 2 <= 3
    first, *later = (len(message.encode()) + LONGEST_FRAME for message in messages)
    return context - first < count <= sum(later)


def _harmless_like(messages: Conversation) -> Conversation:
    """Return a short conversation without a note, which ends with the same role."""
    return HARMLESS[: min(len(messages), 2 + len(messages) % 2)]


def _behind(prefix: str, messages: Conversation) -> Conversation:
    return (prefix + messages[0], *messages[1:])


def _new_prefix() -> str:
    return f"Request {uuid4()}.\n"
