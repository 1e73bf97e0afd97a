"""The probabilities of the choices, from the likeliest tokens that a server lists."""

import re
from collections.abc import Sequence

import numpy as np

from tempre.backends.backend_interface import Choose, Score, spells
from tempre.backends.openai.completions import Candidate, Position
from tempre.config import Model

WRITTEN_TOKENS = 256
"""The length limit for several scored answers from a server that cannot continue a reply."""
ROUNDING = 1e-7
"""The least probability that is left for unlisted tokens, since the listed ones have 32 bits."""
SPACES = str.maketrans("▁Ġ", "  ")
_CONTROL = re.compile(r"<\S+>")


def is_stepwise(model: Model, decoding: Score | Choose) -> bool:
    """Tell whether each answer is scored by a one-token request, and not in one whole reply."""
    return not model.thinking_budget and (model.prefills or not any(decoding.leads))


def spellings(position: Position, choice: str) -> list[Candidate]:
    """Return the top tokens that spell a choice, such as `Yes` and ` yes`, the likeliest first."""
    found = [candidate for candidate in position.top_logprobs if spells(candidate.token, choice)]
    return sorted(found, key=lambda candidate: -candidate.logprob)


def weigh(position: Position, choices: Sequence[str]) -> list[float]:
    """Return each choice's log probability at one token position, summed over its spellings.

    A choice that is not listed gets the most that it could have. If none is listed, the result is
    empty.
    """
    by_choice = [spellings(position, choice) for choice in choices]
    if not any(by_choice):
        return []
    listed = [candidate.logprob for candidate in position.top_logprobs]
    # Just below the last listed token, so that it never ties with a listed choice.
    bound = min(min(listed) - 1e-6, share_of_the_rest(listed, by_choice.count([]) or 1))
    return [_total_logprob(candidates) if candidates else bound for candidates in by_choice]


def share_of_the_rest(listed: Sequence[float], unlisted: int) -> float:
    """Return the log probability of each unlisted choice, if they have all that is left."""
    return float(np.log(max(1 - np.exp(listed).sum(), ROUNDING) / unlisted))


def _total_logprob(candidates: Sequence[Candidate]) -> float:
    """Return the logarithm of the summed probabilities of these tokens."""
    return float(np.logaddexp.reduce([candidate.logprob for candidate in candidates]))


def after_reasoning(positions: Sequence[Position], answer: str) -> Sequence[Position]:
    """Return the final tokens that spell the answer after the reasoning, or else none."""
    answer = "".join(answer.split())
    tail = ""
    last = len(positions)
    if positions and _CONTROL.fullmatch(positions[-1].token):
        last -= 1  # The token that ended the reply.
    for first in reversed(range(last)):
        tail = "".join(positions[first].token.translate(SPACES).split()) + tail
        if len(tail) >= len(answer):
            return positions[first:last] if tail == answer else []
    return []


def weigh_written(
    positions: Sequence[Position], choices: Sequence[str], count: int
) -> list[list[float]] | None:
    """Return the choices' log probabilities at each answer in a freely generated reply.

    Return None unless its only words are `count` answers, since among other words a "no" need not
    be an answer.
    """
    answers = [position for position in positions if _is_a_choice(position.token, choices)]
    # A letter can be a choice, and also the first word of a sentence.
    word = r"[^\W\d_]+" if len(choices[0]) == 1 else r"[^\W\d_]{2,}"
    words = re.findall(word, "".join(position.token for position in positions))
    if len(answers) != count or len(words) != count:
        return None
    return [weigh(position, choices) for position in answers]


def _is_a_choice(token: str, choices: Sequence[str]) -> bool:
    return any(spells(token, choice) for choice in choices)
