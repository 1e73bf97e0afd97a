"""Candidate pairs by the five rules of Tang et al. (2013). No rule looks at a link.

They differ from the 60,840 of Kougia et al., whose program splits sentences with NLTK, parses with
Stanza's CRAFT model, stops at a sentence's first dependency pair, takes only nouns as heads, and
leaves out the note `31.xml`.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from tempre.config.dataset import Dataset, Rule
from tempre.core.documents import Document, Mention, Span
from tempre.core.sentences import sentences
from tempre.errors import TempreError
from tempre.pairs.dependency_trees import Parser

MOST_CANDIDATES = 100_000
"""The most pairs that one rule may find in one document, which is the limit of enforcement.

An i2b2 note has about 500.
"""

BEFORE_A_MODIFIER = re.compile(
    r"\s(?:of|in|on|at|to|for|from|with|without|by|over|under|around|after|since)\s", re.IGNORECASE
)
WORD = re.compile(r"[^\W\d_][\w-]*")

Ends = tuple[Mention, Mention]


@dataclass(frozen=True)
class Sentence:
    """A sentence's span, with the mentions that begin in it."""

    span: Span
    mentions: list[Mention]


def candidates(
    document: Document, dataset: Dataset, parser: Parser | None
) -> dict[Rule, set[Ends]]:
    """Return the pairs that each candidate rule of the dataset finds in a document.

    Each pair is in text order, and two times are never a pair.
    """
    split = _with_mentions(list(sentences(document, dataset.language)), document.mentions)
    found: dict[Rule, Iterable[Ends]] = {
        "anchors": _with_anchors(document),
        "consecutive": (ends for sentence in split for ends in pairwise(sentence.mentions)),
        "dependency": _by_dependency(document, split, parser) if parser else (),
        "adjacent": _across_sentences(split),
        "head": _with_the_same_head(document),
    }
    return {rule: _collect(found[rule], rule, document) for rule in dataset.candidate_rules}


def in_text_order(one: Mention, other: Mention) -> Ends:
    """Return two mentions with the earlier one first."""
    return (one, other) if one < other else (other, one)


def head_word(text: str) -> str:
    """Return a phrase's last word before any preposition, such as `pain` in `pain in the arm`."""
    words = WORD.findall(BEFORE_A_MODIFIER.split(text, maxsplit=1)[0])
    return str(words[-1]).casefold() if words else ""


def _with_mentions(spans: Sequence[Span], mentions: Iterable[Mention]) -> list[Sentence]:
    """Return the sentences at these spans, each with the mentions that begin in it."""
    if not spans:
        return []
    split = [Sentence(span, []) for span in spans]
    ends = [end for _, end in spans[:-1]]
    for mention in mentions:
        split[bisect_right(ends, mention.start)].mentions.append(mention)
    return split


def _with_anchors(document: Document) -> Iterator[Ends]:
    """Pair every event with each admission, discharge or creation time of the note."""
    anchors = [mention for mention in document.mentions if mention.anchor]
    events = [mention for mention in document.mentions if mention.kind == "event"]
    return product(anchors, events)


def _by_dependency(document: Document, split: Sequence[Sentence], parser: Parser) -> Iterator[Ends]:
    """Yield the pairs in which one mention is an ancestor of the other in the dependency tree.

    That is, a word of one lies on the path from a word of the other to the sentence's root.
    """
    shared = [sentence for sentence in split if len(sentence.mentions) > 1]
    trees = parser.parse(document, [sentence.span for sentence in shared])
    for sentence, tree in zip(shared, trees, strict=True):
        covering = defaultdict(list)
        for mention in sentence.mentions:
            for word in tree.words(mention):
                covering[word].append(mention)
        for mention in sentence.mentions:
            for word in tree.above(mention):
                yield from product(covering[word], [mention])


def _across_sentences(split: Sequence[Sentence]) -> Iterator[Ends]:
    """Pair the first and last mentions of each sentence with those of the next sentence."""
    outer = [sentence.mentions[:1] + sentence.mentions[-1:] for sentence in split]
    for earlier, later in pairwise(outer):
        yield from product(earlier, later)


def _with_the_same_head(document: Document) -> Iterator[Ends]:
    """Yield every two events that have the same head word."""
    events = defaultdict(list)
    for mention in document.mentions:
        if mention.kind == "event" and (head := head_word(document.surface(mention))):
            events[head].append(mention)
    for same in events.values():
        yield from combinations(same, 2)


def _collect(found: Iterable[Ends], rule: Rule, document: Document) -> set[Ends]:
    """Return a rule's distinct pairs that include an event, in text order. Refuse too many."""
    pairs = set()
    for one, other in found:
        if one is not other and "event" in (one.kind, other.kind):
            pairs.add(in_text_order(one, other))
        if len(pairs) > MOST_CANDIDATES:
            raise TempreError(
                f"the rule '{rule}' finds over {MOST_CANDIDATES:,} pairs in the document "
                f"'{document.id}'; leave it out of 'candidate_rules', or split the document"
            )
    return pairs
