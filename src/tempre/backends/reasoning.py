"""Where a model's reasoning begins and ends, so that only what follows is read as its answer."""

import re
from collections.abc import Iterable

from tempre.backends.interface import Reply
from tempre.config.model import Markers

_WORD = "(?:think|thinking|reasoning|thought)"
_TAG = rf"(?:\w{{1,8}}[:|])?{_WORD}(?:[:_]\w{{1,16}})?"
"""Matches a reasoning tag's name, also with a prefix or suffix as in `seed:think`."""
_HERE_IS = "here(?:'s| is) my"
_ANNOUNCEMENT = re.compile(
    rf"\s*(?:{_HERE_IS} thought process|here are my reasoning steps):", re.IGNORECASE
)
"""Matches the words with which Granite and Apriel start to reason.

Any model may write these words, with no end marker.
"""

KNOWN: dict[str, tuple[str | None, str]] = {
    "DeepSeek, Qwen and most others": (f"<{_TAG}>", f"</{_TAG}>"),
    "Mistral": (rf"\[{_WORD}\]", rf"\[/{_WORD}\]"),
    "MedGemma": ("<unused94>", "<unused95>"),
    "Gemma 4": (r"<\|channel>", r"<channel\|>"),
    "gpt-oss": (r"<\|channel\|>analysis", r"<\|channel\|>final"),
    # The channel's name runs into the first word, which tells it from "Analysis of the dates".
    "gpt-oss without control tokens": (
        r"\A(?-i:analysis)(?=[^\s:,.])",
        r"assistantfinal|\A(?-i:final(?=[A-Z\d*]))",
    ),
    "Apertus": (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    "Apriel": (None, r"\[begin final response\]"),
    "Command": (r"<\|start_thinking\|>", r"<\|end_thinking\|>"),
    "Granite": (None, rf"\A{_ANNOUNCEMENT.pattern}(?s:.*){_HERE_IS} response:"),
    "Inkling": (r"<\|content_thinking\|>", r"<\|content_text\|>"),
    "Kimi": ("◁think▷", "◁/think▷"),
    "Kimi K3": (r"<\|open\|>think<\|sep\|>", r"<\|close\|>think<\|sep\|>"),
    "Muse": (r"to=self<\|message\|>", r"to=user<\|message\|>"),
    "OpenThinker": (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    "PLaMo": (r"<\|plamo:begin_think:plamo\|>", r"<\|plamo:end_think:plamo\|>"),
    "Solar": (r"<\|think(?::start)?\|>", r"<\|content\|>|<\|think:end\|>"),
}
"""The start and end markers of each model family's reasoning, as patterns that ignore case."""

CLOSINGS = {
    f"<({_TAG})>": r"</\1>",
    rf"\[({_WORD})\]": r"[/\1]",
    "<unused94>": "<unused95>",
    r"<\|channel>": "<channel|>",
    r"<\|channel\|>analysis": "<|end|><|start|>assistant<|channel|>final<|message|>",
    r"<\|inner_prefix\|>": "<|inner_suffix|>",
    "◁think▷": "◁/think▷",
}
"""Maps a start marker to all that the model writes between its reasoning and its answer."""

_AROUND_AN_ANSWER = re.compile(
    r"<\|(?:open|close)\|>(?:response|message)<\|sep\|>|\[end final response\]|<\|message\|>",
    re.IGNORECASE,
)


class Reasoning:
    """Separates a reply's reasoning from its answer, by the known markers and a model's `own`."""

    def __init__(self, own: Markers | None = None) -> None:
        starts = [start for start, _ in KNOWN.values() if start]
        ends = [end for _, end in KNOWN.values()]
        if own:
            ends.insert(0, re.escape(own.end))
        if own and own.start:
            starts.insert(0, re.escape(own.start))
        self._own = own
        self._is_always_open = bool(own and not own.start)
        start, end = "|".join(starts), "|".join(ends)
        self._marker = re.compile(f"(?P<end>{end})|(?P<start>{start})", re.IGNORECASE)

    def answer(self, reply: str) -> str:
        """Return the reply without its reasoning, or an empty text if the reasoning never ends."""
        markers = list(self._marker.finditer(reply))
        if markers and markers[-1]["end"]:
            return _AROUND_AN_ANSWER.sub("", reply[markers[-1].end() :])
        return "" if markers or self._is_always_open else _AROUND_AN_ANSWER.sub("", reply)

    def closing(self, prefix: str) -> str | None:
        """Return the text that would end the reasoning begun in `prefix`, if any is known."""
        if self._own and (self._own.start or "").lower() in prefix.lower():
            return self._own.end
        for start, closing in CLOSINGS.items():
            if found := re.search(start, prefix, re.IGNORECASE):
                return found.expand(closing)
        return None

    def has_begun(self, prefix: str) -> bool:
        """Tell whether the beginning of a reply starts a block of reasoning."""
        marker = self._marker.search(prefix)
        return bool((marker and marker["start"]) or _ANNOUNCEMENT.match(prefix))

    def has_ended(self, reply: str) -> bool:
        """Tell whether a reply has a marker that ends reasoning, such as `</think>`."""
        return any(marker["end"] for marker in self._marker.finditer(reply))

    def has_thought(self, reply: str) -> bool:
        """Tell whether a reply contains any reasoning.

        An empty pair of markers, which a model writes when its reasoning is off, does not count.
        """
        everything = _AROUND_AN_ANSWER.sub("", self._marker.sub("", reply))
        reasoning = everything.removesuffix(self.answer(reply))
        # Gemma 4's start marker is followed by this word. Granite's end marker spans its thought.
        return reasoning.strip() not in ("", "thought") or bool(_ANNOUNCEMENT.match(reply))

    def was_truncated_off(self, reply: Reply, was_opened: bool = False) -> bool:
        """Tell whether a reply was truncated within reasoning that has no start marker in it.

        `was_opened` says that the chat template had written the start marker.
        """
        has_started = was_opened or _ANNOUNCEMENT.match(reply.text)
        return bool(reply.is_cut_off and has_started and not self._marker.search(reply.text))

    def left_open(self, prompt: str) -> str:
        """Return the start marker of reasoning with which a rendered prompt ends, if any."""
        if announced := _ANNOUNCEMENT.fullmatch(prompt.rstrip().rpartition("\n")[2]):
            return announced[0]
        markers = list(self._marker.finditer(prompt))
        is_at_the_end = markers and prompt[markers[-1].end() :].strip() in ("", "thought")
        return (markers[-1]["start"] or "") if is_at_the_end else ""

    def was_opened_for(self, finished_replies: Iterable[str]) -> bool:
        """Tell whether the chat template opened the reasoning of these replies.

        It did if most of them have an end marker with no start marker before it.
        """
        firsts = [self._marker.search(reply) for reply in finished_replies]
        return 2 * sum(bool(first and first["end"]) for first in firsts) > len(firsts)


KNOWN_REASONING = Reasoning()
