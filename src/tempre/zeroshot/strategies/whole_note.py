"""The strategies in which one reply covers many pairs, with a line for each pair or mention."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from math import ceil

from tempre.backends.interface import Decoding, Generate, Reply
from tempre.config import Prompt
from tempre.core.documents import Document, Mention, Pair
from tempre.core.relations import Reading, Relation, relate, spell
from tempre.zeroshot.line_answers import Kind, Listing, finished_lines, read_lines
from tempre.zeroshot.shown_notes import ShownNote
from tempre.zeroshot.strategies.interface import Group, Strategy, Turn, one_relation

REPEATS = 2
"""How often a conversation asks again for what the replies left out."""
TOKENS_FOR_A_PAIR = 15
TOKENS_AROUND_THE_LINES = 72
TOKENS_FOR_A_TIMELINE = 1024


def _tokens_for(pairs: int) -> int:
    """Return the tokens that a reply with a line for each of so many pairs may take."""
    return pairs * TOKENS_FOR_A_PAIR + TOKENS_AROUND_THE_LINES


class WholeNoteStrategy(Strategy):
    """A strategy whose replies have a line for each pair or mention. It asks again for gaps."""

    kind: Kind

    def next_turn(self, document: Document, group: Group, replies: Sequence[str]) -> Turn | None:
        listing = self._listing(document, group)
        missing = listing.asked
        for repeat, reply in enumerate(replies):
            answer = self.reasoning.answer(reply)
            if not answer.strip():  # Some APIs refuse a conversation with an empty message.
                return None
            found = read_lines(answer, listing)
            still_missing = [asked for asked in missing if asked not in found]
            was_in_vain = repeat > 0 and still_missing == missing
            if not still_missing or was_in_vain or repeat == REPEATS:
                return None
            missing = still_missing
        listing = replace(listing, asked=missing)
        values = {"opening": not replies, "lines": listing.lines, **self._values()}
        return Turn(self._message(document, not replies, **values), listing=listing)

    def text_of(self, reply: Reply) -> str:
        has_no_lines = reply.stop == "refused" or self.reasoning.was_truncated_off(reply)
        return "" if has_no_lines else finished_lines(reply)

    @property
    def tokens_for_prose(self) -> int:
        """Return the tokens that a reply may spend before its lines."""
        return TOKENS_FOR_A_TIMELINE if self._prompt.timeline else 0

    @abstractmethod
    def _listing(self, document: Document, group: Group) -> Listing:
        """Return the pairs or mentions that the first turn asks for."""

    @abstractmethod
    def _values(self) -> dict[str, object]:
        """Return the further variables of this strategy's template."""

    def _about(
        self, document: Document, mentions: Collection[Mention], asked: list[str]
    ) -> Listing:
        """Return a listing of the `asked` lines, with the tags and words of these mentions."""
        shown = self._shown(document)
        tags = {mention.id: shown.tag(mention) for mention in mentions}
        words = {shown.tag(mention): shown.words(mention) for mention in mentions}
        return Listing(self.kind, self._scheme, tags, words, asked)

    def _show(self, document: Document) -> ShownNote:
        return ShownNote(document, "marked")


class Graph(WholeNoteStrategy):
    """Asks for a line with the relation of each pair, after Eirew, Bar and Dagan (2025)."""

    kind = "graph"
    max_new_tokens = _tokens_for(Prompt.model_fields["pairs_per_request"].default)

    def subjects(self, pairs: Sequence[Pair]) -> Sequence[Group]:
        """Divide a note's pairs into groups of one request each.

        A pair's other direction is never in the same request, where it would be given away.
        """
        seen: set[tuple[Mention, Mention]] = set()
        usual: list[Pair] = []
        turned: list[Pair] = []
        for pair in pairs:
            if (pair.target, pair.source) in seen:
                turned.append(pair)
            else:
                usual.append(pair)
            seen.add((pair.source, pair.target))
        return [*self._in_equal_parts(usual), *self._in_equal_parts(turned)]

    def sample_reply(self, turn: Turn) -> str:
        assert turn.listing
        return "\n".join(f"{pair} {Relation.BEFORE}" for pair in turn.listing.asked)

    def _in_equal_parts(self, pairs: Sequence[Pair]) -> Iterator[Group]:
        """Yield the pairs in groups of about equal size, within `pairs_per_request`.

        They are in text order, so that their order tells nothing of how they were annotated.
        """
        if not pairs:
            return
        ordered = sorted(pairs, key=lambda pair: (pair.source, pair.target))
        count = ceil(len(pairs) / self._prompt.pairs_per_request)
        for start, stop in pairwise(part * len(pairs) // count for part in range(count + 1)):
            yield Group(tuple(ordered[start:stop]))

    def _decoding(self, seed: int) -> Decoding:
        prompt = self._prompt
        lines = _tokens_for(prompt.pairs_per_request)
        limit = prompt.max_new_tokens or lines + self.tokens_for_prose
        return Generate(limit, prompt.temperature, seed)

    def _listing(self, document: Document, group: Group) -> Listing:
        tag = self._shown(document).tag
        mentions = {mention: None for pair in group.pairs for mention in (pair.source, pair.target)}
        asked = [f"{tag(pair.source)} {tag(pair.target)}" for pair in group.pairs]
        return self._about(document, mentions, asked)

    def _values(self) -> dict[str, object]:
        options = [
            (spell(relation, self._scheme), self._wording.question(relation, "", ""))
            for relation in self._relations
        ]
        start_points = self._scheme == "start-points"
        return {"options": options, "timeline": self._prompt.timeline, "start_points": start_points}

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        (line,) = self._listing(example, Group((pair,))).asked
        yield f"{line} {spell(one_relation(gold), self._scheme)}"


class Axis(WholeNoteStrategy):
    """Asks for the start and the end of each mention, from which every relation follows."""

    kind = "axis"
    max_new_tokens = 3072

    def subjects(self, pairs: Sequence[Pair]) -> Sequence[Group]:
        return [Group(tuple(pairs))] if pairs else []

    def sample_reply(self, turn: Turn) -> str:
        assert turn.listing
        tags = enumerate(turn.listing.asked, start=1)
        return "\n".join(self._line(tag, (place, place + 1)) for place, tag in tags)

    def _listing(self, document: Document, group: Group) -> Listing:
        """List all of a note's mentions, so that one reply serves whichever pairs are asked."""
        tag = self._shown(document).tag
        return self._about(document, document.mentions, [*map(tag, document.mentions)])

    def _values(self) -> dict[str, object]:
        return {"start_points": self._scheme == "start-points"}

    def _solved(self, example: Document, pair: Pair, gold: Reading) -> Iterator[str]:
        intervals = product([(1, 2), (3, 4), (1, 4)], repeat=2)
        shown = next(both for both in intervals if relate(*both) == one_relation(gold))
        tags = map(self._shown(example).tag, (pair.source, pair.target))
        return map(self._line, tags, shown)

    def _line(self, tag: str, interval: tuple[int, int]) -> str:
        """Write a mention's line of a reply, with its start and, for intervals, its end."""
        start, end = interval
        return f"{tag}: {start}" if self._scheme == "start-points" else f"{tag}: {start}, {end}"
