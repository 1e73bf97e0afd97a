"""Sending a note so that a provider's prompt cache keeps it for the note's other requests."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tempre.backends.interface import Reply
from tempre.backends.openai.completions import Body
from tempre.backends.openai.providers import CacheMarks, provider_name, provider_of
from tempre.config import Model
from tempre.util.digests import digest

log = logging.getLogger(__name__)

SHORTEST_PREFIX = 2000
"""The fewest characters worth marking for the cache. No provider caches under 512 tokens."""
FIELDS = {"prompt_cache_key", "prompt_cache_options", "session_id"}
_ABOUT_THE_MARKS = re.compile("prompt_cache|cache_control|session_id")


class PromptCache:
    """Adds a provider's prompt-caching fields (marks) to requests, and drops those it rejects."""

    def __init__(self, model: Model) -> None:
        self._is_left_to_the_user = not FIELDS.isdisjoint(model.request_options)
        self._untried = list(provider_of(model).cache_marks)
        self._may_learn = not model.has_weights and provider_name(model) == "other"
        self._is_an_api = not model.has_weights
        self._first_requests: dict[tuple[str, CacheMarks | None], threading.Event] = {}
        self._lock = threading.Lock()

    @property
    def marks(self) -> CacheMarks | None:
        """Return the best kind of prompt-caching fields that the server has not rejected."""
        return next(iter(self._untried), None)

    def marked(self, body: Body, prefix: int, marks: CacheMarks | None) -> Body:
        """Return the request with fields that ask to cache its first `prefix` characters.

        The message may be split into parts, whose texts add up to the same.
        """
        first, *others = body["messages"]
        note, rest = first["content"][:prefix], first["content"][prefix:]
        if not marks or prefix < SHORTEST_PREFIX or self._is_left_to_the_user:
            return body
        # It sends all requests about a note to the machine that has it.
        key = digest(note)[:32]
        fields: Body
        on_the_note: Body = {}
        if marks == "cache_control":
            fields, on_the_note = {"session_id": key}, {"cache_control": {"type": "ephemeral"}}
        elif marks == "breakpoint":
            # Without `explicit`, each question would be written to the cache too, at a price.
            fields = {"prompt_cache_key": key, "prompt_cache_options": {"mode": "explicit"}}
            on_the_note = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        else:
            fields = {"prompt_cache_key": key}
        if on_the_note:
            parts = [{"type": "text", "text": note, **on_the_note}]
            if rest:
                parts.append({"type": "text", "text": rest})
            body = body | {"messages": [first | {"content": parts}, *others]}
        return body | fields

    def give_up(self, marks: CacheMarks | None, refusal: str) -> bool:
        """Tell whether a rejection was due to these caching fields, and if so stop sending them."""
        if not (marks and _ABOUT_THE_MARKS.search(refusal)):
            return False
        with self._lock:
            if marks in self._untried:
                self._untried.remove(marks)
                log.info("The server refuses %s for its prompt cache, so none is sent", marks)
        return True

    def see(self, reply: Reply) -> None:
        """Start sending OpenAI's caching fields if an unknown server's reply bills cache writes."""
        with self._lock:
            if self._may_learn and reply.cache_write_tokens:
                self._may_learn, self._untried = False, ["breakpoint"]

    @contextmanager
    def after_the_first(self, note: str) -> Iterator[None]:
        """Make a note's other requests wait for its first, so that they hit the prompt cache."""
        if not self._is_an_api or len(note) < SHORTEST_PREFIX:
            yield
            return
        own = threading.Event()
        while (first := self._first_request(note, own)) is not own and not first.is_set():
            first.wait()
        try:
            yield
        finally:
            own.set()

    def _first_request(self, note: str, own: threading.Event) -> threading.Event:
        """Return the event that signals the end of a note's first request, or register `own` as it.

        With other marks, the note has to be written to the cache again.
        """
        with self._lock:
            return self._first_requests.setdefault((digest(note), self.marks), own)
