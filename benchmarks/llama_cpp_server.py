"""llama.cpp's server, driven as well as we know how.

The note is computed in one slot and copied to the others, which is timed once and not scaled. A
conversation stays in its slot, so that the prompt cache serves every turn. In short trials with
CoT, 1, 4 or 16 slots, flash attention, a unified cache and n-gram speculative decoding were no
faster than eight slots.
"""

import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue

import httpx2

from tempre.backends import vllm
from tempre.backends.interface import Conversation, Decoding, Generate, Reply
from tempre.backends.openai.backend import OpenAIBackend
from tempre.backends.openai.client import Client
from tempre.backends.openai.spending import Spending
from tempre.config import Model
from tempre.zeroshot.dialogue import Dialogue

CONTEXT = 2048
ARGUMENTS = "-m {path} --port {port} --alias {name} -t {threads} --cache-ram 0"


class LlamaCpp:
    def __init__(
        self, stack: ExitStack, folder: Path, weights: Path, threads: int, slots: int, command: str
    ) -> None:
        own = ["-np", str(slots), "-c", str(slots * CONTEXT), "--slot-save-path", str(folder)]
        model = Model(
            backend="vllm", id="m", command=[*shlex.split(command), *ARGUMENTS.split(), *own]
        )
        self.server = stack.enter_context(vllm.serve(model, weights, threads, folder / "output"))
        spending = Spending(folder / "spending", None)
        client = Client(model, self.server.endpoint, self.server.key, spending, self.server.check)
        stack.enter_context(closing(client))
        self._slots = [
            OpenAIBackend(model.model_copy(update={"request_options": {"id_slot": n}}), "m", client)
            for n in range(slots)
        ]

    def finish(self, dialogues: Sequence[Dialogue], decoding: Decoding) -> int:
        """Returns the tokens that the server says it computed."""
        made: list[Reply] = []
        known: dict[Conversation, Reply] = {}
        free: SimpleQueue[OpenAIBackend] = SimpleQueue()
        for slot in self._slots:
            free.put(slot)

        def finish_one(dialogue: Dialogue) -> None:
            slot = free.get()
            try:
                while asked := dialogue.pending():
                    if asked not in known:
                        made.append(reply := slot.reply(asked, decoding))
                        known[asked] = reply
                    dialogue.record(known[asked])
            finally:
                free.put(slot)

        with ThreadPoolExecutor(len(self._slots)) as pool:
            list(pool.map(finish_one, dialogues))
        fed_back = sum(reply.reply_tokens - 1 for reply in made) * isinstance(decoding, Generate)
        return sum(reply.prompt_tokens - reply.cached_tokens for reply in made) + fed_back

    def share(self, note: str) -> int:
        """Puts a note into every slot, and returns the tokens computed for it."""
        reply = self._slots[0].reply((note,), Generate(1))
        root = self.server.endpoint.url.removesuffix("/v1")
        headers = {"Authorization": f"Bearer {self.server.key}"}
        with httpx2.Client(trust_env=False, headers=headers, timeout=60) as client:
            for slot in range(len(self._slots)):
                url = f"{root}/slots/{slot}?action={'restore' if slot else 'save'}"
                client.post(url, json={"filename": "note"}).raise_for_status()
        return reply.prompt_tokens - reply.cached_tokens
