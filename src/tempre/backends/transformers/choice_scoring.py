"""Scored and constrained answers: one of the choices after each lead."""

from collections.abc import Sequence

import torch

from tempre.backends.interface import Choose, Reply, Score, answers_as_text
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.engine import Engine, Tokens, require_numbers, tempered
from tempre.backends.transformers.generation import random_stream
from tempre.errors import TempreError


def lead_tokens(chat: Chat, decoding: Score | Choose) -> list[list[int]]:
    """Tokenise each lead, which is the fixed text that is written before an answer."""
    first, *others = decoding.leads
    return [chat.tokens(first), *(chat.tokens_after(decoding.choices[0], lead) for lead in others)]


def score(
    engine: Engine,
    chat: Chat,
    prompts: Sequence[Tokens],
    decoding: Score | Choose,
    has_thought: bool = False,
) -> list[Reply]:
    """Answer each prompt with the likeliest or a sampled choice after each lead, from the logits.

    A choice's probability is summed over its spellings. Later answers see the winner's likeliest
    one.
    """
    leads = lead_tokens(chat, decoding)
    spellings = [chat.spellings(choice) for choice in decoding.choices]
    temperature = 0.0
    streams = []
    if isinstance(decoding, Choose):
        temperature = decoding.temperature
        streams = [random_stream(decoding, prompt) for prompt in prompts]
    answers: list[list[str]] = [[] for _ in prompts]
    logprobs: list[list[list[float]]] = [[] for _ in prompts]
    logits = engine.start(prompts, leads[0])
    if isinstance(decoding, Choose) and not has_thought:
        _refuse_reasoning(chat, logits)
    for step in range(1, len(leads) + 1):
        by_choice = _logprobs(logits, spellings, temperature or 1)
        totals = torch.stack([choice.logsumexp(-1) for choice in by_choice], dim=-1)
        winners = _draw(totals, streams) if temperature else totals.argmax(-1).tolist()
        likeliest = [choice.argmax(-1).tolist() for choice in by_choice]
        chosen = []
        for row, (winner, scores) in enumerate(zip(winners, totals.tolist(), strict=True)):
            answers[row].append(decoding.choices[winner])
            logprobs[row].append(scores)
            chosen.append(spellings[winner][likeliest[winner][row]])
        if step < len(leads):
            logits = engine.extend(range(len(prompts)), [[token, *leads[step]] for token in chosen])

    return [
        Reply(
            answers_as_text(decoding.leads, said),
            logprobs=scores if isinstance(decoding, Score) else None,
            prompt_tokens=len(prompt),
            reply_tokens=sum(map(len, leads)) + len(leads),
            thinking_tokens=0,
        )
        for prompt, said, scores in zip(prompts, answers, logprobs, strict=True)
    ]


def _logprobs(
    logits: torch.Tensor, spellings: Sequence[list[int]], temperature: float
) -> Sequence[torch.Tensor]:
    """Return the log probabilities of each choice's tokens."""
    wanted = torch.tensor([token for tokens in spellings for token in tokens], device=logits.device)
    parts = [rows.log_softmax(-1)[:, wanted] for rows in tempered(logits, temperature)]
    require_numbers(logprobs := torch.cat(parts).cpu())
    return logprobs.split_with_sizes([len(tokens) for tokens in spellings], dim=1)


def _refuse_reasoning(chat: Chat, logits: torch.Tensor) -> None:
    """Raise an error if the model's likeliest next token would start reasoning.

    Unlike a scored answer, a constrained one would not show that it was most improbable.
    """
    if any(chat.reasoning.has_begun(chat.decode([token])) for token in logits.argmax(-1).tolist()):
        raise TempreError(
            "the model wants to reason before it answers; give it a 'thinking_budget', or turn "
            "the reasoning off in 'template_options'"
        )


def _draw(logprobs: torch.Tensor, streams: Sequence[torch.Generator]) -> list[int]:
    """Sample one choice from each row of log probabilities, with that row's random generator."""
    return [
        int(row.softmax(-1).multinomial(1, generator=stream))
        for row, stream in zip(logprobs, streams, strict=True)
    ]
