"""Constrained answers: the fields that ask for them, and the answers in what comes back."""

import json
from contextlib import suppress
from itertools import product

from tempre.backends.interface import Choose, answers_as_text
from tempre.backends.openai.completions import Body
from tempre.config.model import ProviderName

CONSTRAINED_TOKENS = 128
"""The length limit of a constrained reply, which is ample for five answers as JSON."""


def constraint(decoding: Choose, provider: ProviderName) -> Body:
    """Return the request fields that restrict a reply to the choices, as a list or a JSON schema.

    They are the same for every pair, since a provider caches a schema as part of the prompt.
    """
    if provider == "vllm":
        return {"structured_outputs": {"choice": _possible_texts(decoding)}}
    answer = {"type": "string", "enum": list(decoding.choices)}
    schema = {
        "type": "object",
        "properties": dict.fromkeys(_names(decoding), answer),
        "required": _names(decoding),
        "additionalProperties": False,
    }
    named = {"name": "answers", "strict": True, "schema": schema}
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def as_json(decoding: Choose) -> str:
    """Return an example of a JSON reply that keeps to the schema of constrained answers."""
    return json.dumps(dict.fromkeys(_names(decoding), decoding.choices[0]))


def plain_answers(text: str, decoding: Choose) -> str | None:
    """Convert a constrained reply to plain text, as the transformers backend writes it.

    Return None if the server ignored the constraint.
    """
    with suppress(ValueError, KeyError, TypeError):
        fields = json.loads(text)
        text = answers_as_text(decoding.leads, [fields[name] for name in _names(decoding)])
    return text.strip() if text.strip() in _possible_texts(decoding) else None


def _names(decoding: Choose) -> list[str]:
    """Return the JSON keys of the answers: `answer`, or `answer_1`, `answer_2` and so on."""
    count = len(decoding.leads)
    return ["answer"] if count == 1 else [f"answer_{number}" for number in range(1, count + 1)]


def _possible_texts(decoding: Choose) -> list[str]:
    """Return every reply that the constraint allows, one for each combination of choices."""
    every = product(decoding.choices, repeat=len(decoding.leads))
    return [answers_as_text(decoding.leads, answers) for answers in every]
