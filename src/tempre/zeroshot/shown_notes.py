"""A note and its mentions as a prompt shows them.

A note's own `<|im_end|>` or `[INST]` must not act as a control token of a chat. Servers fill in the
chat template and then tokenize the whole, so they cannot tell a note's text from the template's.
Only a change to the text protects it on all of them. An API's tokenizer is not known, so the tokens
are told by their names. Placeholders such as `[NAME]` or `<DATE_TIME>`, and HTML such as `<br>`,
stay as they are.
"""

import re
from collections import Counter
from functools import cache, cached_property
from typing import Literal

from tempre.config.prompt import Mentions
from tempre.core.documents import Document, Mention
from tempre.core.mention_tags import plain, tagged

_IN_ANGLES = (
    r"s|bos|eos|pad|unk|mask|sep|cls|sop|eop|turn|SYS|think|thinking|thought|reasoning"
    r"|(?:start|end|begin|beginning)_of_(?:turn|image|audio|text|sentence)|tools"
    r"|(?:tool|fim|arg|jupyter)_[a-z_]+|issue_(?:start|comment|closed)"
    r"|(?:unused|extra_id_|reserved_|SPECIAL_|dummy)\d+|[A-Z]{3}_TOKEN|\w+_soft_token"
    r"|repo_?name|filename|file_sep|gh_stars|empty_output|function_calls?"
    r"|__media\w*__|(?:seed|minimax|mm):\w+|think:\w+"
)
_IN_BRACKETS = (
    r"INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_[A-Z]+|CALL_ID|IMG(?:_[A-Z]+)?|[gs]?MASK"
    r"|control_\d+|img-\d+|multimodal"
)
_BAR = "[|\N{FULLWIDTH VERTICAL LINE}]"
_NAME = r"[^\s<>\d][^\s<>]{0,60}"
CONTROL_TOKEN = re.compile(
    rf"<{_BAR}{_NAME}>|<{_NAME}{_BAR}>|[\[〈]\|{_NAME}\|[\]〉]|◁/?think▷"
    rf"|</?(?:{_IN_ANGLES})>|\[/?(?:{_IN_BRACKETS})\]"
)
_FIRST_CHARACTER = re.compile(f"(?={CONTROL_TOKEN.pattern}).")
_ROUND = {"braces": str.maketrans("{}", "()"), "numbered": str.maketrans("[]", "()")}


def as_text(text: str) -> str:
    """Put a space after the first character of each control token, as in `< |im_end|>`."""
    return _FIRST_CHARACTER.sub(r"\g<0> ", text)


class ShownNote:
    """A note's text with its mentions marked, and the names by which questions call them.

    All mentions are marked at once, so that every pair still shares the note.

    `braces` take the fewest tokens: `{fever}`, with a number only for words that several have.
    `numbered` gives each its place in the note, as in `[fever #2]`. The note's own braces or
    brackets then become parentheses. Its control tokens are always made plain text.
    """

    def __init__(self, document: Document, marks: Mentions | Literal["braces", "numbered"]) -> None:
        self.document, text = document, document.text
        self._marks, self._round = marks, _ROUND.get(marks, {})
        self._tags: dict[Mention, str] = {}
        self._numbers: dict[Mention, str] = {}
        self.name = cache(self._name)
        if marks == "marked":
            self._tags = {m: f"{m.kind[0]}{n}" for n, m in enumerate(document.mentions, start=1)}
            spans = ((m.start, m.end, f"<{t}>", f"</{t}>") for m, t in self._tags.items())
            text = tagged(text, spans)
        elif marks == "braces":
            self._numbers = self._number_repeated_words()
            spans = ((m.start, m.end, "{", f"{n}}}") for m, n in self._numbers.items())
            text = tagged(text.translate(self._round), spans)
        elif marks == "numbered":
            self._numbers = {m: f" #{n}" for n, m in enumerate(document.mentions, start=1)}
            spans = ((m.start, m.end, "[", f"{n}]") for m, n in self._numbers.items())
            text = tagged(text.translate(self._round), spans)
        self.text = as_text(text)

    @cached_property
    def control_tokens(self) -> frozenset[str]:
        """Return the chat control tokens that the note itself holds."""
        return frozenset(CONTROL_TOKEN.findall(self.document.text))

    def tag(self, mention: Mention) -> str:
        """Return a marked mention's tag, such as `e2`."""
        return self._tags[mention]

    def words(self, mention: Mention) -> str:
        """Return a mention's words on one line, with any markup in them made plain text."""
        words = " ".join(self.document.surface(mention).split()).translate(self._round)
        return as_text(plain(words) if self._tags or self._numbers else words)

    def _name(self, mention: Mention) -> str:
        """Return what a question calls the mention."""
        if tag := self._tags.get(mention):
            return f"<{tag}>{self.words(mention)}</{tag}>"
        name = self.words(mention) + self._numbers.get(mention, "")
        return f"[{name}]" if self._marks == "numbered" else name

    def _number_repeated_words(self) -> dict[Mention, str]:
        """Return a suffix such as ` #2` for each mention whose words occur more than once.

        No two mentions get the same name, even if the note itself has a `fever #2`.
        """
        words = {mention: self.words(mention).lower() for mention in self.document.mentions}
        counts, used = Counter(words.values()), Counter[str]()
        numbers = dict.fromkeys(words, "")
        for mention, own in words.items():
            while counts[own] > 1 and (not numbers[mention] or own + numbers[mention] in counts):
                used[own] += 1
                numbers[mention] = f" #{used[own]}"
        return numbers
