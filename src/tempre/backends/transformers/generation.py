"""Generated answers: greedy or sampled text."""

from collections.abc import Collection, Sequence
from itertools import islice, takewhile, zip_longest

import torch

from tempre.backends.backend_interface import Choose, Generate, Reply, Stop
from tempre.backends.transformers.engine import Engine, Tokens, finite, join
from tempre.backends.transformers.speculative_decoding import continuation
from tempre.util.digests import digest

FIRST_PROPOSAL, LONGEST_PROPOSAL = 1, 16
LOGIT_ROWS = 256
"""A batch, with its proposals, has at most so many rows of logits."""

Offer = int | torch.Tensor
"""The likeliest token, or the probabilities to draw one from."""


def random_stream(decoding: Generate | Choose, prompt: Tokens) -> torch.Generator:
    """One for each conversation, so that batching and resuming change no sample."""
    stream = torch.Generator()
    if decoding.temperature:
        stream.manual_seed(int(digest([decoding.seed, prompt.tolist()])[:15], 16))
    return stream


class Draft:
    """A reply that is being written, of at most `room` tokens."""

    def __init__(
        self, prompt: Tokens, decoding: Generate, room: int, stop_tokens: Collection[int]
    ) -> None:
        self.prompt = prompt
        self.written: list[int] = []
        self.stop: Stop | None = None
        self._decoding = decoding
        self._room = room
        self._stop_tokens = stop_tokens
        self._reach = FIRST_PROPOSAL
        self._stream = random_stream(decoding, prompt)

    def offers(self, logits: torch.Tensor) -> Sequence[Offer]:
        logits = finite(logits)
        if temperature := self._decoding.temperature:
            return (logits / temperature).softmax(-1).cpu().unbind()
        return logits.argmax(-1).tolist()

    def propose(self, most: int) -> list[int]:
        """Neither a stop token nor the last that has room is ever fed to the model."""
        room = min(self._room, self._decoding.max_new_tokens) - len(self.written) - 1
        proposal = continuation(join(self.prompt, self.written), min(most, self._reach, room))
        return [*takewhile(lambda token: token not in self._stop_tokens, proposal)]

    def check(self, proposal: Sequence[int], offers: Sequence[Offer]) -> None:
        """An offer holds if all proposals before it did. Proposals grow while they are right."""
        for proposed, offer in zip_longest(proposal, offers):
            self.take(offer)
            if self.written[-1] != proposed:
                break
        if proposal:
            self._reach = (
                min(2 * self._reach, LONGEST_PROPOSAL) if proposed is None else FIRST_PROPOSAL
            )

    def draw(self, offer: Offer) -> int:
        if isinstance(offer, int):
            return offer
        return int(offer.multinomial(1, generator=self._stream))

    def take(self, offer: Offer) -> None:
        token = self.draw(offer)
        self.written.append(token)
        if token in self._stop_tokens:
            self.stop = "end"
        elif len(self.written) == self._decoding.max_new_tokens:
            self.stop = "length"
        elif len(self.written) == self._room:
            self.stop = "context"

    @property
    def visible(self) -> list[int]:
        return self.written[:-1] if self.stop == "end" else self.written

    def reply(self, text: str) -> Reply:
        assert self.stop
        return Reply(
            text, self.stop, prompt_tokens=len(self.prompt), reply_tokens=len(self.written)
        )


def write_all(engine: Engine, drafts: Sequence[Draft]) -> None:
    """A token a pass. Finished replies leave the batch."""
    logits = engine.start([draft.prompt for draft in drafts], [])
    while True:
        for draft, offer in zip(drafts, drafts[0].offers(logits), strict=True):
            draft.take(offer)
        going = [row for row, draft in enumerate(drafts) if not draft.stop]
        if not going:
            return
        drafts = [drafts[row] for row in going]
        logits = engine.extend(going, [draft.written[-1:] for draft in drafts])


def write_some(engine: Engine, drafts: Sequence[Draft]) -> None:
    """Until a draft ends. Proposed tokens share the pass, and stand if the model chooses them too.

    A pass reads all weights however few its tokens, so a right proposal saves most of one.
    """
    most = max(0, LOGIT_ROWS // len(drafts) - 1)
    while not any(draft.stop for draft in drafts):
        proposals = [draft.propose(most) for draft in drafts]
        sequences = []
        for draft, proposal in zip(drafts, proposals, strict=True):
            for length in range(len(proposal) + 1):
                sequences.append(join(draft.prompt, draft.written + proposal[:length]))
        offers = iter(drafts[0].offers(engine.start(sequences, [])))
        for draft, proposal in zip(drafts, proposals, strict=True):
            draft.check(proposal, [*islice(offers, len(proposal) + 1)])
