"""Scoring an answer after each lead, on a server that continues a reply that was begun for it.

A request ends with a lead, and the first token that the model writes there scores its answer. A
model that goes on by itself with just that answer and the next lead has scored the next one too.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tempre.backends.backend_interface import Reply, Score, Stop
from tempre.backends.openai.completions import Completion, Position
from tempre.backends.openai.top_logprobs import SPACES, spellings, weigh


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
        scores = weigh(positions[0], self._decoding.choices) if positions else []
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
