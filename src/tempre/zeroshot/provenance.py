"""Where a system's replies came from, and what they cost. None of it tells of a note's text."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tempre.backends.interface import Reply
from tempre.backends.openai.providers import provider_of, public_host
from tempre.backends.openai.spending import cost_of
from tempre.backends.weights import Weights, without_folders
from tempre.config import Model, Prompt
from tempre.config.model import short_name
from tempre.core.documents import scheme_of_corpus
from tempre.core.relations import Scheme
from tempre.corpora import jsonl
from tempre.util.digests import digest, digest_files
from tempre.util.files import read_json
from tempre.zeroshot.job_records import read_origins
from tempre.zeroshot.prompt_templates import digest_templates
from tempre.zeroshot.replies import Transcript

UNKNOWN = "not recorded"
SHORT = 16


def describe(
    model: Model, weights: Weights, prompt: Prompt, corpus: Path, prompt_inputs: Sequence[str] = ()
) -> dict[str, object]:
    """Return the model, revision, prompt and corpus behind a system's replies."""
    is_api = not model.has_weights
    return {
        "backend": model.backend,
        "model": weights.name,
        "revision": None if is_api and model.revision == "main" else weights.revision,
        "host": public_host(model) if is_api else None,
        "dtype": None if is_api else model.dtype,
        "adapter": _adapter(weights),
        "quantization": short_name(model.quantization) if model.quantization else None,
        "prompt_digest": digest_prompt(prompt, prompt_inputs, scheme_of_corpus(jsonl.load(corpus))),
        "corpus_digest": digest_documents(corpus),
        "seed": prompt.seed,
        "temperature": _temperature(model, prompt),
        "samples": prompt.samples,
        "thinking_budget": model.thinking_budget,
    }


def _adapter(weights: Weights) -> str | None:
    """Return the name and the digest of the model's adapter, if it has one."""
    if not (adapter := weights.adapter):
        return None
    name = adapter.source if adapter.commit else Path(adapter.source).name
    return f"{name} ({adapter.digest[:SHORT]})"


def _temperature(model: Model, prompt: Prompt) -> object:
    """Return the requests' temperature, or None if they leave it to the server."""
    fields = model.request_options
    if model.is_served and model.thinking_budget:
        fields = provider_of(model).thinking(model.thinking_budget) | fields
    return fields.get("temperature", prompt.temperature)


def digest_prompt(
    prompt: Prompt, prompt_inputs: Sequence[str], scheme: Scheme = "intervals"
) -> str:
    """Hash all that makes a prompt's messages: its templates, its keys and its examples."""
    keys = prompt.model_dump(exclude_defaults=True, exclude={"template"})
    return digest([digest_templates(prompt, scheme), keys, *map(read_json, prompt_inputs)])[:SHORT]


def digest_documents(file: Path | str) -> str:
    return digest_files([Path(file)])[:SHORT]


def account(
    transcripts: Sequence[Transcript], model: Model, journals: Path, is_two_way: bool = False
) -> dict[str, object]:
    """Add up the tokens, the time and the cost of a system's replies.

    A reply that serves several pairs counts once, as it was paid for once.
    """
    exchanges = [exchange for transcript in transcripts for exchange in transcript.exchanges]
    received = [exchange.reply for exchange in exchanges if exchange.reply.stop != "failed"]
    replies = list({reply.id or index: reply for index, reply in enumerate(received)}.values())
    jobs = read_origins(journals, replies)
    tokens = {
        "prompt_tokens": sum(reply.prompt_tokens for reply in replies),
        "reply_tokens": sum(reply.reply_tokens for reply in replies),
        "cached_tokens": sum(reply.cached_tokens for reply in replies),
    }
    is_timed = all(reply.id for reply in replies)
    is_counted = all(reply.prompt_tokens or reply.stop == "refused" for reply in replies)
    pairs = _count_answered(transcripts, is_two_way)
    cost = None
    if model.price and is_counted:
        cost = round(sum(cost_of(model.price, reply) for reply in replies), 6)
    return {
        "served_as": _served(reply.served_as for reply in replies),
        "served_models": _served(reply.served_model for reply in replies),
        "template_date": _template_dates(jobs),
        "packages": _listed(job.get("packages", UNKNOWN) for job in jobs),
        "hardware": _listed(job.get("hardware", UNKNOWN) for job in jobs),
        "began": min((job["began"] for job in jobs if job), default=None),
        "seconds": round(sum(reply.seconds for reply in replies), 1) if is_timed else None,
        "replies": len(replies),
        **(tokens if is_counted else dict.fromkeys(tokens)),
        "cost": cost,
        "cached_share": _cached_share(tokens) if model.is_served and is_counted else None,
        **(_thinking(replies, received, pairs) if is_counted else {}),
        "batched": sum(reply.is_batched for reply in replies),
        **(_per_pair(replies, pairs, model.is_served) if is_counted and pairs else {}),
    }


def _template_dates(jobs: Sequence[Mapping[str, Any]]) -> str | None:
    """List the dates that the chat template was given in these jobs, if it got any."""
    dates = [job.get("template_date") for job in jobs]
    return _listed(date or UNKNOWN for date in dates) if any(dates) else None


def _count_answered(transcripts: Sequence[Transcript], is_two_way: bool) -> int:
    """Count the pairs with a reply.

    The other direction is a further pair if it has its own request and its own prediction.
    """
    pairs: set[tuple[str, ...]] = set()
    for transcript in transcripts:
        if transcript.exchanges[0].reply.stop != "failed":
            one_direction = {frozenset(pair): pair for pair in transcript.pairs}
            for pair in one_direction.values():
                pairs.add((transcript.document, *(sorted(pair) if is_two_way else pair)))
    return len(pairs)


def _per_pair(replies: Sequence[Reply], pairs: int, is_served: bool) -> dict[str, float]:
    """Return the billed tokens for each pair, and the computed ones if they were counted.

    A reply may lack the latter count.
    """
    billed = sum(reply.prompt_tokens + reply.reply_tokens for reply in replies)
    counts = {"tokens_per_pair": billed}
    if is_served:
        counts["computed_per_pair"] = billed - sum(reply.cached_tokens for reply in replies)
    elif all(reply.computed_tokens is not None for reply in replies):
        counts["computed_per_pair"] = sum(reply.computed_tokens or 0 for reply in replies)
    return {name: count / pairs for name, count in counts.items()}


def _cached_share(tokens: Mapping[str, int]) -> float | None:
    """Return the share of the prompt tokens that a server took from its cache."""
    return tokens["cached_tokens"] / tokens["prompt_tokens"] if tokens["prompt_tokens"] else None


def _thinking(paid: Sequence[Reply], received: Sequence[Reply], pairs: int) -> dict[str, float]:
    """Return the reasoning tokens in all and for each pair, unless any reply lacks a count."""
    if not paid or any(reply.thinking_tokens is None for reply in paid):
        return {}
    return {
        "thinking_tokens": sum(reply.thinking_tokens or 0 for reply in paid),
        "thinking_per_pair": sum(reply.thinking_tokens or 0 for reply in received) / pairs,
    }


def _served(names: Iterable[str | None]) -> str | None:
    """List the distinct names that servers gave their model, without any folders."""
    return _listed(without_folders(name) for name in names if name)


def _listed(values: Iterable[str]) -> str | None:
    """Join the distinct values with semicolons, or return None if there is none."""
    return "; ".join(sorted(set(values))) or None
