"""Each pair of one system, with all that explains its prediction."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tempre.core.documents import Document, Mention, Pair
from tempre.core.relations import READINGS, Relation, Scheme, spell
from tempre.core.tables import ANSWERS, PAIR, PROBABILITIES, scheme_of
from tempre.evaluation.link_arrays import ALL_HOLD, SETS, LinkGraph
from tempre.evaluation.scores import is_exact
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.prompt_templates import WORD
from tempre.zeroshot.replies import Transcript
from tempre.zeroshot.strategies.interface import Group, Strategy
from tempre.zeroshot.yes_no_answers import Answer

Record = dict[str, Any]

MOST_TRIANGLES = 5
"""The most broken triangles that are shown for a pair. All of them are counted."""


class Kind(NamedTuple):
    """A kind of case by which the error browser filters the pairs."""

    title: str
    meaning: str


KINDS = {
    "error": Kind("Any error", "The system did not give exactly one label that gold has."),
    "wrong": Kind("Wrong labels only", "None of the predicted labels is the gold label."),
    "several": Kind(
        "The right label among several", "The system predicted the gold label, and others too."
    ),
    "none": Kind("No relation", "The system predicted no relation."),
    "unparsed": Kind("An unparsed answer", "No answer could be read in one of the replies."),
    "uncertain": Kind("An uncertain answer", "The model replied that it could not tell."),
    "failed": Kind("A failed request", "One of the requests got no reply."),
    "triangle": Kind(
        "In a broken triangle",
        "With a third mention, the pair forms three pairs whose predicted relations cannot all "
        "be true.",
    ),
    "right": Kind("Right", "The system gave exactly one label, and gold has it."),
    "unlabelled": Kind("Without a gold label", "The corpus gives the pair no label."),
}


class Cases:
    """Collects each pair of one system with its gold labels, answers, prompts and replies.

    A file of predictions has no `strategy` and no `transcripts`.
    """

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
        self._broken, self._triangles = _broken_triangles(
            LinkGraph(self._table), len(self._table), self._scheme
        )

    def of(self, document: Document) -> Record:
        """Return all that the error browser shows about one note.

        A conversation about many pairs is kept once, as is the `opening` that all share.
        """
        mentions = {mention.id: mention for mention in document.mentions}
        rows: Any = self._rows.get(document.id, [])
        table = self._table.iloc[rows]
        shown = set(zip(table["source"], table["target"], strict=True))
        conversations: list[list[Record]] = []
        conversations_about = defaultdict(list)
        for transcript in self._transcripts[document.id]:
            # A two-way pair also shows its turned question. Under `symmetry`, that has no row.
            is_turned = (
                WORD in transcript.exchanges[0].questions and transcript.pairs[0] not in shown
            )
            pairs = [transcript.pairs[0][::-1]] if is_turned else transcript.pairs
            if shown.intersection(pairs):
                for ids in pairs:
                    conversations_about[ids].append(len(conversations))
                conversations.append([*self._turns(document, mentions, transcript)])

        cases: list[Record] = []
        for number, row in zip(rows, table.to_dict("records"), strict=True):
            samples = conversations_about[row["source"], row["target"]]
            cases.append(self._case(number, row) | {"samples": samples})
        cases.sort(key=lambda case: Pair(mentions[case["source"]], mentions[case["target"]]))
        return {
            "text": document.text,
            "mentions": {mention.id: mention.spans for mention in document.mentions},
            "labels": self._labels(),
            "pairs": cases,
            "opening": _take_opening(conversations),
            "conversations": conversations,
        }

    def _labels(self) -> dict[str, str]:
        """Return the coarse label that each relation is scored as."""
        return {
            spell(name, self._scheme): spell(reading.coarse, self._scheme)
            for name, reading in READINGS.items()
        }

    def _case(self, number: int, row: Mapping[Any, Any]) -> Record:
        """Return one pair's gold labels, prediction, answers, kinds of error and triangles."""
        gold = [] if isinstance(row["gold"], float) else [*row["gold"]]
        said = [*row["relations"]]
        answers = self._answers(row)
        kinds = _verdict(gold, said)
        if self._broken[number]:
            kinds.append("triangle")
        kinds += {answer for answer, _ in answers.values()} - {Answer.YES, Answer.NO}
        return {
            "source": row["source"],
            "target": row["target"],
            "gold": [spell(name, self._scheme) for name in gold],
            "said": [spell(name, self._scheme) for name in said],
            "answers": answers,
            "kinds": sorted(kinds),
            "broken": int(self._broken[number]),
            "triangles": self._triangles.get(number, []),
        }

    def _answers(self, row: Mapping[Any, Any]) -> dict[str, tuple[str, float | None]]:
        """Return the answer and the probability of each relation that a pair was asked about."""
        answers = {}
        for relation in Relation:
            answer, probability = row[ANSWERS[relation]], row[PROBABILITIES[relation]]
            if isinstance(answer, str):
                rounded = None if pd.isna(probability) else round(probability, 4)
                answers[spell(relation, self._scheme)] = (answer, rounded)
        return answers

    def _turns(
        self, document: Document, mentions: Mapping[str, Mention], transcript: Transcript
    ) -> Iterator[Record]:
        """Yield each turn of a stored conversation, with its message rendered again."""
        assert self._strategy
        pairs = [Pair(mentions[source], mentions[target]) for source, target in transcript.pairs]
        subject = Group(tuple(pairs)) if transcript.exchanges[0].listing else pairs[0]
        dialogue = Dialogue(self._strategy, document, subject)
        for exchange in transcript.exchanges:
            turn, reply = dialogue.next_turn(), exchange.reply
            assert turn
            yield {"message": turn.message, "reply": reply.text, "end": reply.failure or reply.stop}
            dialogue.exchanges.append(exchange)


def _take_opening(conversations: Sequence[Sequence[Record]]) -> str:
    """Remove the prefix that all first messages share from them, and return it."""
    first_turns = [turns[0] for turns in conversations]
    opening: str = commonprefix([turn["message"] for turn in first_turns])  # noqa: RUF071
    for turn in first_turns:
        turn["message"] = turn["message"].removeprefix(opening)
    return opening


def _verdict(gold: Sequence[str], said: Sequence[str]) -> list[str]:
    """Return the kinds of case that a prediction falls under, such as `right` or `wrong`."""
    labels = frozenset(READINGS[name].coarse for name in gold)
    predicted = frozenset(READINGS[name].coarse for name in said)
    if not labels:
        return ["unlabelled"]
    if is_exact(labels, predicted):
        return ["right"]
    if labels & predicted:
        return ["error", "several"]
    return ["error", "wrong" if predicted else "none"]


def _broken_triangles(
    links: LinkGraph, rows: int, scheme: Scheme
) -> tuple[Any, dict[int, list[Any]]]:
    """Return each row's number of broken triangles, and the sides of the first few."""
    ends = (links.names(links.source), links.names(links.target), links.masks)
    names = []
    for relations in SETS:
        names.append([spell(name, scheme) for name in relations])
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
