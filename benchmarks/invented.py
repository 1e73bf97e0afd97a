"""Invented notes with a known timeline, and a model's noisy answers about them."""

import math
import random
from collections.abc import Mapping
from itertools import combinations
from statistics import NormalDist

from tempre.core.relations import Relation, relate
from tempre.enforce.graph import Pairs, Scores

Pair = tuple[str, str]

DAYS, REACH = 30, 8
WORDS = ["was", "noted", "and", "then", "she", "had", "with", "no", "after", "given"]
HEADS = [f"sign{a}{b}" for a in "abcdefghijkl" for b in "abcdefghij"]


def invent_note(
    rng: random.Random, mentions: int, pairs: int | None, reach: int = REACH
) -> dict[Pair, Relation]:
    """As in i2b2, two dates are linked to all mentions, and the rest to those near them.

    Without a number of `pairs`, every mention is linked to every other.
    """
    intervals = [(min(ends), max(ends)) for _ in range(mentions) for ends in [_two_days(rng)]]
    if pairs is None:
        every = list(combinations(range(mentions), 2))
    else:
        dated = [(i, j) for i in range(2) for j in range(i + 1, mentions)]
        near = [(i, j) for i in range(2, mentions) for j in range(i + 1, mentions)[:reach]]
        every = dated + rng.sample(near, pairs - len(dated))
    return {(f"m{i}", f"m{j}"): relate(intervals[i], intervals[j]) for i, j in every}


def as_i2b2(rng: random.Random, mentions: int, links: Mapping[Pair, Relation]) -> str:
    """Write a note with five words for each mention, and three mentions in a sentence."""
    text, tags = "\n", []
    for number in range(mentions):
        text += f"{' '.join(rng.choices(WORDS, k=3))} "
        name = f"2014-03-0{number + 1}" if number < 2 else f"the {rng.choice(HEADS)}"
        span = f'start="{len(text)}" end="{len(text) + len(name)}" text="{name}"'
        tags.append(f'<{"TIMEX3" if number < 2 else "EVENT"} id="m{number}" {span} />')
        if number < 2:
            tags.append(
                f'<SECTIME id="S{number}" {span} type="{("ADMISSION", "DISCHARGE")[number]}" />'
            )
        text += name + (" .\nThen " if number % 3 == 1 else " ")
    tags += [
        f'<TLINK fromID="{source}" toID="{target}" type="{relation.coarse.upper()}" />'
        for (source, target), relation in links.items()
    ]
    return f"<Note><TEXT><![CDATA[{text}]]></TEXT><TAGS>{''.join(tags)}</TAGS></Note>"


def answer(
    rng: random.Random, truth: Mapping[Pair, Relation], hit: float, false_alarm: float
) -> Pairs:
    """Probabilities of Yes, above a half for the true relation and each false one at these rates.

    They are the normal distribution function of a signal plus noise, so a right Yes tends to be
    surer than a wrong one.
    """
    noise = NormalDist()
    signal = {True: noise.inv_cdf(hit), False: noise.inv_cdf(false_alarm)}
    return {
        pair: {r: noise.cdf(rng.gauss(signal[r is true], 1)) for r in Relation}
        for pair, true in truth.items()
    }


def classify(rng: random.Random, truth: Mapping[Pair, Relation]) -> Pairs:
    """A classifier's probabilities for before, after and simultaneous, which add up to 1.

    Most of the noise belongs to the mentions, so the errors about one mention go together.
    """
    relations = (Relation.BEFORE, Relation.AFTER, Relation.SIMULTANEOUS)
    mentions = sorted({mention for pair in truth for mention in pair})
    leaning = {(mention, r): rng.gauss(0, 1) for mention in mentions for r in relations}
    answers: dict[Pair, Scores] = {}
    for (i, j), true in truth.items():
        odds = {
            r: math.exp(2.5 * (r is true) + leaning[i, r] + leaning[j, r] + rng.gauss(0, 0.5))
            for r in relations
        }
        answers[i, j] = {r: odds.get(r, 0) / sum(odds.values()) for r in Relation}
    return answers


def as_the_paper_scores(probabilities: Pairs) -> Pairs:
    return {
        pair: {relation: 1.0 if p > 0.5 else 0.2 for relation, p in own.items()}
        for pair, own in probabilities.items()
    }


def _two_days(rng: random.Random) -> list[int]:
    return rng.sample(range(DAYS), 2)
