"""Generated answers: greedy or sampled text, with speculative decoding by lookup."""

from collections.abc import Collection, Sequence
from itertools import islice, takewhile, zip_longest

import numpy as np
import torch

from tempre.backends.interface import Choose, Generate, Reply, Stop
from tempre.backends.transformers.engine import Engine, Tokens, join, require_numbers, tempered
from tempre.util.digests import digest

FIRST_PROPOSAL, LONGEST_PROPOSAL = 1, 16
SHORTEST_MATCH, LONGEST_MATCH = 5, 12


def random_stream(decoding: Generate | Choose, prompt: Tokens) -> torch.Generator:
    """Return a random generator for one prompt, so that batching and resuming change no sample."""
    stream = torch.Generator()
    if decoding.temperature:
        stream.manual_seed(int(digest([decoding.seed, prompt.tolist()])[:15], 16))
    return stream


class Generation:
    """A reply that is being written, of at most `room` tokens."""

    def __init__(
        self, prompt: Tokens, decoding: Generate, room: int, stop_tokens: Collection[int]
    ) -> None:
        self.prompt = prompt
        self.written: list[int] = []
        self.stop: Stop | None = None
        self.decoding = decoding
        self._room = room
        self._stop_tokens = stop_tokens
        self._reach = FIRST_PROPOSAL
        self._stream = random_stream(decoding, prompt)
        self._chances: list[float] = []

    def chances(self, count: int) -> list[float]:
        """Return the random numbers in (0, 1] with which the next `count` tokens are sampled."""
        while len(self._chances) < len(self.written) + count:
            self._chances += (1 - torch.rand(64, generator=self._stream)).tolist()
        return self._chances[len(self.written) : len(self.written) + count]

    def propose(self, most: int) -> list[int]:
        """Guess up to `most` next tokens by prompt lookup, for speculative decoding.

        Neither a stop token nor the last token that has room is proposed, since they are never fed
        to the model.
        """
        room = min(self._room, self.decoding.max_new_tokens) - len(self.written) - 1
        proposal = continuation(join(self.prompt, self.written), min(most, self._reach, room))
        return [*takewhile(lambda token: token not in self._stop_tokens, proposal)]

    def check(self, proposal: Sequence[int], chosen: Sequence[int]) -> None:
        """Accept the model's `chosen` tokens up to the first that differs from the `proposal`.

        Proposals get longer while they are right.
        """
        for proposed, token in zip_longest(proposal, chosen):
            self.take(token)
            if self.written[-1] != proposed:
                break
        if proposal:
            self._reach = (
                min(2 * self._reach, LONGEST_PROPOSAL) if proposed is None else FIRST_PROPOSAL
            )

    def take(self, token: int) -> None:
        """Append a token to the reply, and note the stop reason if it ends the reply."""
        self.written.append(token)
        if token in self._stop_tokens:
            self.stop = "end"
        elif len(self.written) == self.decoding.max_new_tokens:
            self.stop = "length"
        elif len(self.written) == self._room:
            self.stop = "context"

    @property
    def visible(self) -> list[int]:
        """Return the generated tokens without the final stop token."""
        return self.written[:-1] if self.stop == "end" else self.written

    def reply(self, text: str) -> Reply:
        """Return the finished generation as a `Reply` with this text and its token counts."""
        assert self.stop
        return Reply(
            text, self.stop, prompt_tokens=len(self.prompt), reply_tokens=len(self.written)
        )


def choose_tokens(
    logits: torch.Tensor, generations: Sequence[Generation], counts: Sequence[int]
) -> list[int]:
    """Pick a greedy or sampled token for each row of logits.

    Each generation has its count of rows. A sampled token is the first at which the cumulative
    probability reaches the generation's random number. Only the tokens leave the device.
    """
    largest, likeliest = logits.max(-1)
    require_numbers(largest * 0)  # Infinity becomes NaN too.
    if not (temperature := generations[0].decoding.temperature):
        return likeliest.tolist()
    drawn = [
        each for d, count in zip(generations, counts, strict=True) for each in d.chances(count)
    ]
    chances = torch.tensor(drawn, device=logits.device)[:, None]
    tokens = []
    for rows in tempered(logits, temperature):
        cumulative = rows.softmax(-1).cumsum(-1)
        own, chances = chances[: len(rows)], chances[len(rows) :]
        tokens.append(torch.searchsorted(cumulative, own * cumulative[:, -1:]))
    return torch.cat(tokens)[:, 0].tolist()


def write_all(engine: Engine, generations: Sequence[Generation]) -> None:
    """Generate all replies to their ends, one token a pass. Finished ones leave the batch."""
    logits = engine.start([generation.prompt for generation in generations], [])
    while True:
        chosen = choose_tokens(logits, generations, [1] * len(generations))
        for generation, token in zip(generations, chosen, strict=True):
            generation.take(token)
        going = [row for row, generation in enumerate(generations) if not generation.stop]
        if not going:
            return
        generations = [generations[row] for row in going]
        logits = engine.extend(going, [generation.written[-1:] for generation in generations])


def write_some(
    engine: Engine, generations: Sequence[Generation], rows: int, reserved: Sequence[int]
) -> None:
    """Generate with speculative decoding until a reply ends or has its `reserved` tokens.

    Proposed tokens share the pass, and stand if the model chooses them too. A pass reads all
    weights however few its tokens, so a right proposal saves most of one. With the proposals, a
    pass has at most so many `rows` of logits.
    """
    most = max(0, rows // len(generations) - 1)
    while not any(
        d.stop or len(d.written) >= n for d, n in zip(generations, reserved, strict=True)
    ):
        proposals = [generation.propose(most) for generation in generations]
        sequences = []
        for generation, proposal in zip(generations, proposals, strict=True):
            for length in range(len(proposal) + 1):
                sequences.append(join(generation.prompt, generation.written + proposal[:length]))
        counts = [len(proposal) + 1 for proposal in proposals]
        chosen = iter(choose_tokens(engine.start(sequences, []), generations, counts))
        for generation, proposal in zip(generations, proposals, strict=True):
            generation.check(proposal, [*islice(chosen, len(proposal) + 1)])


def continuation(sequence: Tokens, length: int) -> list[int]:
    """Guess the next tokens as those that followed an earlier occurrence of the sequence's end.

    The longest match is taken, and of several the latest. A short match gives no tokens.
    """
    after = np.flatnonzero(sequence[:-1] == sequence[-1]) + 1
    matched = 1
    while matched < min(LONGEST_MATCH, len(sequence)):
        longer = after[
            (after > matched) & (sequence[after - matched - 1] == sequence[-matched - 1])
        ]
        if not len(longer):
            break
        after, matched = longer, matched + 1
    if matched < SHORTEST_MATCH:
        return []
    return [int(token) for token in sequence[after[-1] : after[-1] + length]]
