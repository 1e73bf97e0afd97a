"""Scored answers: the probabilities of the choices after each lead."""

from collections.abc import Sequence

import torch

from tempre.backends.base import Reply, Score
from tempre.backends.transformers.chat import Chat
from tempre.backends.transformers.engine import Engine, Tokens, finite


def lead_tokens(chat: Chat, decoding: Score) -> list[list[int]]:
    first, *others = decoding.leads
    return [chat.tokens(first), *(chat.tokens_after(decoding.choices[0], lead) for lead in others)]


def score(engine: Engine, chat: Chat, prompts: Sequence[Tokens], decoding: Score) -> list[Reply]:
    """Sum each choice over its spellings. Later answers see the winner's likeliest one."""
    leads = lead_tokens(chat, decoding)
    spellings = [chat.spellings(choice) for choice in decoding.choices]
    texts = [""] * len(prompts)
    logprobs: list[list[list[float]]] = [[] for _ in prompts]
    logits = engine.start(prompts, leads[0])
    for step, lead in enumerate(decoding.leads, start=1):
        everything = finite(logits).log_softmax(-1)
        by_choice = [everything[:, tokens].cpu() for tokens in spellings]
        totals = torch.stack([choice.logsumexp(-1) for choice in by_choice], dim=-1)
        chosen = []
        for row, winner in enumerate(totals.argmax(-1).tolist()):
            texts[row] += f"{lead} {decoding.choices[winner]}"
            logprobs[row].append(totals[row].tolist())
            chosen.append(spellings[winner][int(by_choice[winner][row].argmax())])
        if step < len(leads):
            logits = engine.extend(range(len(prompts)), [[each, *leads[step]] for each in chosen])

    length = sum(map(len, leads)) + len(leads)
    return [
        Reply(text.strip(), logprobs=scores, prompt_tokens=len(prompt), reply_tokens=length)
        for prompt, text, scores in zip(prompts, texts, logprobs, strict=True)
    ]
