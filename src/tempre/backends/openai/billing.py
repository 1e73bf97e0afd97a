"""What a request may cost, and what it did cost."""

from dataclasses import replace

import httpx2
import openai

from tempre.backends.interface import Reply
from tempre.backends.openai.completions import Body, longest_reply
from tempre.backends.openai.errors import Refusal
from tempre.backends.openai.spending import cost_of
from tempre.config.model import Price


def most_cost(price: Price, body: Body) -> float:
    """Return the most that a request could cost.

    If it has the length limit under both names, the larger counts, since a server may take either.
    """
    reply_tokens = max(longest_reply(body), int(body.get("max_tokens") or 0))
    return price.at_most(_most_prompt_tokens(body), reply_tokens)


def billed(price: Price, body: Body, reply: Reply) -> float:
    """Return the cost of a reply that reports its usage.

    If the server left out the count of reply tokens, the length limit is taken for it.
    """
    is_uncounted = bool(reply.text) and not reply.reply_tokens
    return cost_of(
        price, replace(reply, reply_tokens=longest_reply(body)) if is_uncounted else reply
    )


def is_overcharged(body: Body, reply: Reply) -> bool:
    """Tell whether the server counted more tokens than the request could have used."""
    has_longer_prompt = reply.prompt_tokens > _most_prompt_tokens(body)
    return has_longer_prompt or reply.reply_tokens > longest_reply(body)


def may_be_billed(error: openai.APIError, host: str) -> bool:
    """Tell whether a failed request may still be billed, because work may have been done.

    Azure alone says that it bills overlong prompts.
    """
    if not isinstance(error, openai.APIStatusError):
        return not isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
    refusal = Refusal.of(error)
    if refusal.status == 400:
        return refusal.is_filtered or (refusal.is_too_long and host.endswith(".azure.com"))
    is_turned_away = refusal.status in (503, 529)
    return refusal.status == 408 or (refusal.status >= 500 and not is_turned_away)


def _most_prompt_tokens(body: Body) -> int:
    """Return an upper bound on a request's prompt tokens.

    A token has at least one byte, and the chat template adds some tokens and perhaps a system
    message.
    """
    return 200 + sum(20 + len(message["content"].encode()) for message in body["messages"])
