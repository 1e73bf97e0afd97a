"""The paper's method: one request for each pair and turn, which computes the whole history anew.

This makes the authors' requests to a local model, and is not their code. Within a request it uses
the model's own cache, as any server does. It shares no decoding code with the tuned backend, so the
tests also use it as the reference for the answers.
"""

from collections.abc import Sequence
from typing import Any

import torch

from tempre.backends.interface import Conversation, Decoding, Generate, Reply, Score
from tempre.backends.transformers.versions import cache_name


def prompt_tokens(tokenizer: Any, conversation: Conversation) -> list[int]:
    roles = ("user", "assistant")
    messages = [{"role": roles[i % 2], "content": text} for i, text in enumerate(conversation)]
    return list(tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"])


class AuthorsBackend:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._tokenizer = model, tokenizer
        self._cache = cache_name(model)
        self._words: dict[str, list[int]] = {}
        for token, id in tokenizer.get_vocab().items():
            self._words.setdefault(token.lstrip("▁Ġ "), []).append(id)

    def capacity(self, shared: str, longest: Conversation, decoding: Decoding) -> int:
        return 1

    @torch.inference_mode()
    def answer(self, conversations: Sequence[Conversation], decoding: Decoding) -> list[Reply]:
        prompts = [prompt_tokens(self._tokenizer, each) for each in conversations]
        if isinstance(decoding, Score):
            return [self._score(prompt, decoding) for prompt in prompts]
        assert isinstance(decoding, Generate), "the authors have no constrained answers"
        return [self._generate(prompt, decoding) for prompt in prompts]

    def _generate(self, prompt: list[int], decoding: Generate) -> Reply:
        ids = torch.tensor([prompt], device=self._model.device)
        output = self._model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=decoding.max_new_tokens,
            do_sample=False,
        )[0]
        text = self._tokenizer.decode(output[len(prompt) :])
        return Reply(text.removesuffix(self._tokenizer.eos_token).strip())

    def _score(self, prompt: list[int], decoding: Score) -> Reply:
        text, logprobs, cache, new = "", [], {self._cache: None}, prompt
        for lead in decoding.leads:
            new = new + self._encode(text + lead)[len(self._encode(text)) :]
            ids = torch.tensor([new], device=self._model.device)
            output = self._model(input_ids=ids, use_cache=True, logits_to_keep=1, **cache)
            everything = output.logits[0, -1].float().log_softmax(-1)
            totals = {
                choice: float(everything[self._spellings(choice)].logsumexp(0))
                for choice in decoding.choices
            }
            winner = max(totals, key=totals.__getitem__)
            text += f"{lead} {winner}"
            logprobs.append(list(totals.values()))
            cache = {self._cache: output[self._cache]}
            new = [max(self._spellings(winner), key=everything.__getitem__)]
        return Reply(text.strip(), logprobs=logprobs)

    def _spellings(self, word: str) -> list[int]:
        forms = (word, word.lower(), word.upper())
        return [id for form in forms for id in self._words.get(form, [])]

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))
