"""A note and its mentions as a prompt shows them."""

from tempre.config.prompt import Mentions
from tempre.documents import Document, Mention
from tempre.tagging import plain, tagged


class Shown:
    """All mentions are marked at once, so that every pair still shares the note."""

    def __init__(self, document: Document, mentions: Mentions) -> None:
        self.document, self.text = document, document.text
        self._tags: dict[Mention, str] = {}
        if mentions == "marked":
            self._tags = {m: f"{m.kind[0]}{n}" for n, m in enumerate(document.mentions, start=1)}
            spans = ((m.start, m.end, f"<{t}>", f"</{t}>") for m, t in self._tags.items())
            self.text = tagged(document.text, spans)

    def name(self, mention: Mention) -> str:
        words, tag = " ".join(self.document.surface(mention).split()), self._tags.get(mention)
        return f"<{tag}>{plain(words)}</{tag}>" if tag else words
