"""Scored answers from a server: the probabilities of the choices among the tokens it lists.

A server that continues a begun reply is asked step by step. A request ends with a lead, and the
first token that the model writes there scores its answer. A model that goes on by itself with just
that answer and the next lead has scored the next one too.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tempre.backends.interface import Choose, Reply, Score, Stop, spells
from tempre.backends.openai.completions import Candidate, Completion, Position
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


def choice_logprobs(position: Position, choices: Sequence[str]) -> list[float]:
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


def written_choice_logprobs(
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
    return [choice_logprobs(position, choices) for position in answers]


def _is_a_choice(token: str, choices: Sequence[str]) -> bool:
    return any(spells(token, choice) for choice in choices)


def tokens_to_write_on(leads: Sequence[str]) -> int:
    """Return a length limit that fits all answers after the first, with the text before each."""
    return sum(len(lead) + 1 for lead in leads[1:])


class Steps:
    """The scores of a reply's answers, as far as the completions so far give them."""

    def __init__(self, completions: Sequence[Completion], decoding: Score) -> None:
        self._completions, self._decoding = completions, decoding
        self.begun = decoding.leads[0]
        """The reply up to the next answer, with the likeliest spelling of each earlier one."""
        self._logprobs: list[list[float]] = []
        for completion in completions:
            positions = self._take(completion.positions)
            while positions:
                positions = self._take(positions)

    @property
    def are_done(self) -> bool:
        """Tell whether every answer has been scored, or the server has refused."""
        is_refused = any(each.reply.stop == "refused" for each in self._completions)
        return is_refused or len(self._logprobs) == len(self._decoding.leads)

    def reply(self) -> Reply:
        """Combine the completions into one reply, with the likeliest choices and summed usage."""
        parts = [completion.reply for completion in self._completions]
        summed = replace(
            parts[-1],
            prompt_tokens=sum(part.prompt_tokens for part in parts),
            reply_tokens=sum(part.reply_tokens for part in parts),
            cached_tokens=sum(part.cached_tokens for part in parts),
            cache_write_tokens=sum(part.cache_write_tokens for part in parts),
            thinking_tokens=sum(each.usage.thinking_tokens for each in self._completions),
        )
        if summed.stop == "refused":
            return summed
        text = ""
        for lead, scores in zip(self._decoding.leads, self._logprobs, strict=True):
            text += f"{lead} {self._winner(scores)}" if scores else lead
        stop: Stop = "end" if any(self._logprobs) or summed.text else "empty"
        return replace(summed, text=text.strip(), stop=stop, logprobs=self._logprobs)

    def _take(self, positions: Sequence[Position]) -> Sequence[Position]:
        """Score the next answer from the first of these generated tokens.

        If the model went on in the expected format, return the tokens from the following answer on,
        and else none.
        """
        scores = choice_logprobs(positions[0], self._decoding.choices) if positions else []
        self._logprobs.append(scores)
        if len(self._logprobs) == len(self._decoding.leads):
            return []
        answer = spellings(positions[0], self._winner(scores))[0].token if scores else ""
        due = answer.translate(SPACES) + self._decoding.leads[len(self._logprobs)]
        self.begun += due
        written = ""
        for count, position in enumerate(positions if scores else (), start=1):
            if (written := written + position.token.translate(SPACES)) == due:
                return positions[count:]
        return []

    def _winner(self, scores: Sequence[float]) -> str:
        """Return the choice with the highest score."""
        return self._decoding.choices[int(np.argmax(scores))]
