"""Each pair of one system, with all that explains its prediction."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from tempre.core.documents import Document, Mention, Pair
from tempre.core.relations import READINGS, Relation, Scheme, spell
from tempre.core.tables import ANSWERS, PAIR, PROBABILITIES, scheme_of
from tempre.evaluation.link_arrays import ALL_HOLD, SETS, Links
from tempre.evaluation.scores import is_exact
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.replies import Transcript
from tempre.zeroshot.strategies.strategy_interface import Group, Strategy
from tempre.zeroshot.yes_no_answers import Answer

Record = dict[str, Any]

MOST_TRIANGLES = 5
"""Shown for a pair. All are counted."""
KINDS = {
    "error": "Any error",
    "wrong": "Wrong labels only",
    "several": "The right label among several",
    "none": "No relation",
    "unparsed": "An unparsed answer",
    "uncertain": "An uncertain answer",
    "failed": "A failed request",
    "triangle": "In a violated triangle",
    "right": "Right",
    "unlabelled": "Without a gold label",
}


class Cases:
    """A file of predictions has no `strategy` and no `transcripts`."""

    def __init__(
        self,
        gold: pd.DataFrame,
        predictions: pd.DataFrame,
        strategy: Strategy | None = None,
        transcripts: Sequence[Transcript] = (),
    ) -> None:
        truth = gold[[*PAIR, "relations"]].rename(columns={"relations": "gold"})
        self._table, self._strategy = predictions.merge(truth, "left", PAIR), strategy
        self._rows = self._table.groupby("document").indices
        self._transcripts = defaultdict(list)
        for each in transcripts:
            self._transcripts[each.document].append(each)
        self._scheme = scheme_of(gold)
        self._broken, self._triangles = _violated(
            Links(self._table), len(self._table), self._scheme
        )

    def of(self, document: Document) -> Record:
        """A conversation about many pairs is kept once, as is the `opening` that all share."""
        mentions = {mention.id: mention for mention in document.mentions}
        rows: Any = self._rows.get(document.id, [])
        table = self._table.iloc[rows]
        shown = set(zip(table["source"], table["target"], strict=True))
        # Those that only test symmetry have no row.
        transcripts = [e for e in self._transcripts[document.id] if shown.intersection(e.pairs)]
        conversations = [[*self._turns(document, mentions, each)] for each in transcripts]
        about = defaultdict(list)
        for place, transcript in enumerate(transcripts):
            for ids in transcript.pairs:
                about[ids].append(place)
        pairs = []
        for number, row in zip(rows, table.to_dict("records"), strict=True):
            pair = Pair(mentions[row["source"]], mentions[row["target"]])
            samples = about[pair.source.id, pair.target.id]
            pairs.append((pair, self._case(number, row) | {"samples": samples}))
        cases = [case for _, case in sorted(pairs, key=lambda each: each[0])]
        firsts = [turns[0] for turns in conversations]
        opening = commonprefix([turn["message"] for turn in firsts])  # noqa: RUF071
        for turn in firsts:
            turn["message"] = turn["message"][len(opening) :]
        spans = {id: mention.spans for id, mention in mentions.items()}
        note = {"text": document.text, "mentions": spans, "pairs": cases}
        return note | {"opening": opening, "conversations": conversations}

    def _case(self, number: int, row: Mapping[Any, Any]) -> Record:
        gold, said = [] if isinstance(row["gold"], float) else [*row["gold"]], [*row["relations"]]
        answers = {
            spell(relation, self._scheme): (
                row[ANSWERS[relation]],
                None if pd.isna(chance) else round(chance, 4),
            )
            for relation in Relation
            for chance in [row[PROBABILITIES[relation]]]
            if isinstance(row[ANSWERS[relation]], str)
        }
        kinds = _verdict(gold, said) + ["triangle"] * bool(self._broken[number])
        kinds += {answer for answer, _ in answers.values()} - {Answer.YES, Answer.NO}
        gold, said = ([spell(name, self._scheme) for name in names] for names in (gold, said))
        return {
            **{name: row[name] for name in ("source", "target")},
            **{"gold": gold, "said": said, "answers": answers, "kinds": sorted(kinds)},
            **{"broken": int(self._broken[number]), "triangles": self._triangles.get(number, [])},
        }

    def _turns(
        self, document: Document, mentions: Mapping[str, Mention], transcript: Transcript
    ) -> Iterator[Record]:
        assert self._strategy
        pairs = [Pair(mentions[source], mentions[target]) for source, target in transcript.pairs]
        subject = Group(tuple(pairs)) if transcript.exchanges[0].listing else pairs[0]
        dialogue = Dialogue(self._strategy, document, subject)
        for exchange in transcript.exchanges:
            turn, reply = dialogue.next_turn(), exchange.reply
            assert turn
            yield {"message": turn.message, "reply": reply.text, "end": reply.failure or reply.stop}
            dialogue.exchanges.append(exchange)


def _verdict(gold: Sequence[str], said: Sequence[str]) -> list[str]:
    labels, predicted = (frozenset(READINGS[n].coarse for n in names) for names in (gold, said))
    if not labels:
        return ["unlabelled"]
    if is_exact(labels, predicted):
        return ["right"]
    return ["error", "several" if labels & predicted else "wrong" if predicted else "none"]


def _violated(links: Links, rows: int, scheme: Scheme) -> tuple[Any, dict[int, list[Any]]]:
    """For each row, the number of its violated triangles, and the sides of the first few."""
    ends = (links.names(links.source), links.names(links.target), links.masks)
    names = [[spell(name, scheme) for name in members] for members in SETS]
    sides = [(source, target, names[mask]) for source, target, mask in zip(*ends, strict=True)]
    counts, shown = np.zeros(rows, dtype=int), defaultdict(list)
    for batch in map(np.array, links.triangles()):
        broken = batch[:, ~ALL_HOLD[tuple(links.masks[batch])]].T
        members = pd.Series(links.rows[broken].ravel())
        is_early = members.groupby(members).cumcount() + counts[members] < MOST_TRIANGLES
        for place, row in zip(np.flatnonzero(is_early), members[is_early], strict=True):
            shown[row].append([sides[link] for link in broken[place // 3]])
        counts += np.bincount(members, minlength=rows)
    return counts, shown
