"""Generated answers: greedy or sampled text, a token at a time."""

from collections.abc import Collection, Sequence

import torch

from tempre.backends.base import Generate, Reply, Stop
from tempre.backends.transformers.chat import Chat
from tempre.backends.transformers.engine import Engine, Tokens, finite, join
from tempre.digests import digest


class Draft:
    """A reply that is being written, of at most `room` tokens."""

    def __init__(
        self, prompt: Tokens, decoding: Generate, room: int, stop_tokens: Collection[int]
    ) -> None:
        self.prompt = prompt
        self.written: list[int] = []
        self.stop: Stop | None = None
        self._decoding, self._room, self._stop_tokens = decoding, room, stop_tokens
        self._stream = torch.Generator()
        if decoding.temperature:
            # One stream a conversation, so that batching and resuming change no sample.
            self._stream.manual_seed(int(digest([decoding.seed, prompt.tolist()])[:15], 16))

    def draw(self, probabilities: torch.Tensor) -> int:
        return int(probabilities.multinomial(1, generator=self._stream))

    def add(self, token: int) -> None:
        self.written.append(token)
        if token in self._stop_tokens:
            self.stop = "end"
        elif len(self.written) == self._decoding.max_new_tokens:
            self.stop = "length"
        elif len(self.written) == self._room:
            self.stop = "context"

    def reply(self, chat: Chat) -> Reply | None:
        if not self.stop:
            return None
        text = chat.text(self.written[:-1] if self.stop == "end" else self.written)
        sizes = len(self.prompt), len(self.written)
        return Reply(text, self.stop, prompt_tokens=sizes[0], reply_tokens=sizes[1])


def write(engine: Engine, drafts: Sequence[Draft], temperature: float) -> None:
    """Until one draft ends, or all if the engine cannot take up the others again."""
    logits = engine.start([join(draft.prompt, draft.written) for draft in drafts], [])
    while True:
        logits = finite(logits)
        if temperature:
            chosen = list(map(Draft.draw, drafts, (logits / temperature).softmax(-1).cpu()))
        else:
            chosen = logits.argmax(-1).tolist()
        for draft, token in zip(drafts, chosen, strict=True):
            draft.add(token)
        going = [row for row, draft in enumerate(drafts) if not draft.stop]
        if not going or (engine.resumes and len(going) < len(drafts)):
            return
        drafts = [drafts[row] for row in going]
        logits = engine.extend(going, [[chosen[row]] for row in going])
