"""lm-evaluation-harness on the scored questions, through its Hugging Face model.

Each spelling of Yes and No is a continuation of one token, so its logits cache answers all of them
from one pass. It keeps nothing from one question to the next.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from authors import AuthorsBackend, prompt_tokens
from lm_eval.models.huggingface import HFLM

from tempre.backends.interface import Conversation, Decoding, Reply, Score


class HarnessBackend(AuthorsBackend):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(model, tokenizer)
        # On a CPU one prompt fills the matrix products, and a batch only adds padding.
        # Its "auto" would search for a size at every call.
        batch_size = 1 if model.device.type == "cpu" else 16
        self._harness = HFLM(model, tokenizer=tokenizer, batch_size=batch_size)

    def capacity(self, shared: str, longest: Conversation, decoding: Decoding) -> int:
        return 64

    def answer(self, conversations: Sequence[Conversation], decoding: Decoding) -> list[Reply]:
        if not isinstance(decoding, Score):
            raise NotImplementedError("the harness is timed on scored answers only")
        contexts = [prompt_tokens(self._tokenizer, each) for each in conversations]
        texts = [""] * len(contexts)
        spellings = {choice: self._spellings(choice) for choice in decoding.choices}
        tokens = [token for each in spellings.values() for token in each]
        for lead in decoding.leads:
            for context, text in zip(contexts, texts, strict=True):
                context += self._encode(text + lead)[len(self._encode(text)) :]
            # Tokens, since `loglikelihood` would move a context's last line break to the answer.
            requests = [(None, context, [token]) for context in contexts for token in tokens]
            results = iter(self._harness._loglikelihood_tokens(requests, disable_tqdm=True))
            for row, context in enumerate(contexts):
                found = {token: next(results)[0] for token in tokens}
                totals = {
                    choice: np.logaddexp.reduce([found[token] for token in each])
                    for choice, each in spellings.items()
                }
                winner = max(totals, key=totals.__getitem__)
                texts[row] += f"{lead} {winner}"
                context.append(max(spellings[winner], key=found.__getitem__))
        return [Reply(text.strip()) for text in texts]
