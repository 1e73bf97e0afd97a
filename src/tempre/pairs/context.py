"""Tables of mentions and pairs with their words and sentences, for those who label them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import pandas as pd

from tempre.core.documents import Document, Mention, Span
from tempre.core.relations import Scheme, spell
from tempre.core.sentences import sentences
from tempre.core.tables import PAIR, scheme_of

MENTION_TYPES = {
    **dict.fromkeys(["document", "id", "kind"], "str"),
    **dict.fromkeys(["start", "end"], "int64"),
    **dict.fromkeys(["words", "sentence"], "str"),
}
TEXTS = ["source_words", "target_words", "source_sentence", "target_sentence"]
DESCRIPTIONS = [*TEXTS, "distance", "gold"]
"""The columns that `describe` gives a pair beside its ids."""

CONTEXT_LENGTH = 1000
"""The most characters kept of a mention, and of its sentence on either side of it.

A note without full stops is one sentence, which each of its pairs would repeat twice.
"""


def mention_table(documents: Sequence[Document], language: str) -> pd.DataFrame:
    """Return a table of all mentions in text order, with their words and sentences.

    A note without its text has no words and no sentences.
    """
    rows = [row for document in documents for row in _mention_rows(document, language)]
    return pd.DataFrame(rows, columns=list(MENTION_TYPES)).astype(MENTION_TYPES)


def describe(pairs: pd.DataFrame, mentions: pd.DataFrame, gold: pd.DataFrame) -> pd.DataFrame:
    """Return the pairs with their words, sentences, distance and gold label, if they have one."""
    table = pairs[[*PAIR, "distance"]]
    for end in ("source", "target"):
        names = {"id": end, "words": f"{end}_words", "sentence": f"{end}_sentence"}
        of_end = mentions[["document", *names]].rename(columns=names)
        table = table.merge(of_end, how="left", on=["document", end])
    scheme = scheme_of(gold)
    labels = gold[PAIR].assign(gold=[_spell_gold(names, scheme) for names in gold["relations"]])
    table = table.merge(labels.astype("str"), how="left", on=PAIR)
    return table[[*PAIR, *DESCRIPTIONS]]


def _mention_rows(document: Document, language: str) -> Iterator[tuple[object, ...]]:
    """Yield a row of `mention_table` for each mention of a note."""
    spans = list(sentences(document, language))
    for mention in document.mentions:
        words = sentence = None
        if document.text:
            words = _shortened(document.surface(mention))
            sentence = _sentence(document.text, spans, mention)
        yield document.id, mention.id, mention.kind, mention.start, mention.end, words, sentence


def _sentence(text: str, spans: Sequence[Span], mention: Mention) -> str:
    """Return the text of the sentences that a mention touches, truncated if it is very long."""
    start = min(start for start, _ in mention.spans)
    end = max(end for _, end in mention.spans)
    first = bisect_right(spans, start, key=lambda span: span[1])
    last = bisect_right(spans, end - 1, key=lambda span: span[0]) - 1
    whole_start, whole_end = start, end
    if first <= last:
        whole_start, whole_end = min(start, spans[first][0]), max(end, spans[last][1])
    kept_start = max(whole_start, start - CONTEXT_LENGTH)
    kept_end = min(whole_end, min(end, start + CONTEXT_LENGTH) + CONTEXT_LENGTH)
    kept = _tidy(text[kept_start:kept_end])
    if kept_start > whole_start:
        kept = "…" + kept
    if kept_end < whole_end:
        kept += "…"
    return kept


def _shortened(words: str) -> str:
    """Truncate a mention's words to `CONTEXT_LENGTH`, with an ellipsis if any are lost."""
    kept = _tidy(words[:CONTEXT_LENGTH])
    return f"{kept}…" if len(words) > CONTEXT_LENGTH else kept


def _tidy(text: str) -> str:
    """Strip a text, and normalise its line ends to line feeds.

    A carriage return alone would be written to a CSV file without quotes, and end its row.
    """
    return re.sub(r"\r\n?", "\n", text.strip())


def _spell_gold(relations: Sequence[str], scheme: Scheme) -> str:
    """Write a pair's gold relations as predictions name them, or `vague` if it has none."""
    return ", ".join(spell(name, scheme) for name in relations) or "vague"
