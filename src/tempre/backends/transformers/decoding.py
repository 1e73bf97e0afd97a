"""The two kinds of answer, written once for every engine."""

from collections.abc import Sequence

import torch

from tempre.backends.base import Generate, Reply, Score, Stop
from tempre.backends.transformers.chat import Chat
from tempre.backends.transformers.engine import Engine, Tokens
from tempre.digests import digest
from tempre.errors import TempreError


def generate(
    engine: Engine,
    chat: Chat,
    prompts: Sequence[Tokens],
    decoding: Generate,
    limits: Sequence[int],
    stop_tokens: set[int],
) -> list[Reply]:
    """Greedy or sampled text of at most `limits` tokens. Finished replies leave the batch."""
    written: list[list[int]] = [[] for _ in prompts]
    samplers = [_sampler(prompt, decoding) for prompt in prompts if decoding.temperature]
    active = list(range(len(prompts)))
    logits = engine.start(prompts, [])
    while True:
        logits = _checked(logits)
        if samplers:
            rows = (logits / decoding.temperature).softmax(-1).cpu()
            chosen = [
                int(row.multinomial(1, generator=samplers[index]))
                for index, row in zip(active, rows, strict=True)
            ]
        else:
            chosen = logits.argmax(-1).tolist()
        going = []
        for row, (index, token) in enumerate(zip(active, chosen, strict=True)):
            written[index].append(token)
            if token not in stop_tokens and len(written[index]) < limits[index]:
                going.append(row)
        if not going:
            break
        active = [active[row] for row in going]
        logits = engine.extend(going, [[chosen[row]] for row in going])

    return [
        Reply(
            chat.text([token for token in tokens if token not in stop_tokens]),
            stop="end" if tokens[-1] in stop_tokens else _cut_off(tokens, decoding),
            prompt_tokens=len(prompt),
            reply_tokens=len(tokens),
        )
        for prompt, tokens in zip(prompts, written, strict=True)
    ]


def _cut_off(tokens: Sequence[int], decoding: Generate) -> Stop:
    return "length" if len(tokens) == decoding.max_new_tokens else "context"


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
        everything = _checked(logits).log_softmax(-1)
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


def _sampler(prompt: Tokens, decoding: Generate) -> torch.Generator:
    """One stream a conversation, so that batching and resuming change no sample."""
    return torch.Generator().manual_seed(int(digest([decoding.seed, prompt.tolist()])[:15], 16))


def _checked(logits: torch.Tensor) -> torch.Tensor:
    if not logits.amax(-1).isfinite().all():
        raise TempreError("the model's logits are not finite; try 'dtype: bfloat16' or 'float32'")
    return logits.float()
