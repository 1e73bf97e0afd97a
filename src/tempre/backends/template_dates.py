"""A fixed date for the chat templates that print today's, such as those of Llama 3 and SmolLM3.

With the real date, the same conversation would be another prompt on each day of a run.
"""

from datetime import datetime
from pathlib import Path

from tempre.config import Model
from tempre.util.files import read_json

DATE = datetime(2026, 1, 1)
_DIRECTIVES = [*"aAbBcdDeFHIjmMpSTuwxXyYzZ", "-d", "-m", "-H", "-I"]
_REPLACEMENTS = "".join(f' | replace("%{each}", "{DATE:%{each}}")' for each in _DIRECTIVES)
# A macro, since a server takes a template's text but no Python function. The empty expression
# keeps Jinja from trimming the white space with which the template may begin.
_MACRO = "{% macro strftime_now(f) %}{{ f" + _REPLACEMENTS + ' }}{% endmacro %}{{ "" }}'


def with_fixed_date(template: str) -> str:
    """Return the chat template so changed that it prints a fixed date in place of today's."""
    return _MACRO + template if "strftime_now" in template else template


def template_for_vllm(model: Model, weights: Path) -> str | None:
    """Return the chat template to give a server, or None if the model's own needs no change."""
    if model.chat_template:
        return with_fixed_date(model.chat_template)
    own = None
    if (file := weights / "chat_template.jinja").is_file():
        own = file.read_text(encoding="utf-8")
    elif (file := weights / "tokenizer_config.json").is_file():
        own = read_json(file).get("chat_template")
    has_mistrals_tokenizer = (weights / "tekken.json").is_file()  # It uses no Jinja template.
    if not isinstance(own, str) or "strftime_now" not in own or has_mistrals_tokenizer:
        return None
    return with_fixed_date(own)


def date_given_to(model: Model) -> str | None:
    """Return the fixed date that the model's chat template is given, if tempre can set it.

    It cannot behind an API, or with a user's own command and no `chat_template`.
    """
    if not model.has_weights or (model.command and not model.chat_template):
        return None
    return DATE.date().isoformat()
