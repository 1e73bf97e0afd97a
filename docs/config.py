"""Writes `config.md`: the prose of `config.md.jinja` around tables made from the config's model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from pydantic import BaseModel

from tempre.config import Config, Dataset, Enforcement, Model, Prompt, Report, Supervised
from tempre.config.backends import BACKENDS
from tempre.config.key_marks import only_for
from tempre.config.model import Markers, Price
from tempre.config.supervised import DEFAULTS, MOST_TRIALS
from tempre.util.validation import descriptions
from tempre.zeroshot.strategies import STRATEGIES

PAGE = Path(__file__).with_suffix(".md")
SECTIONS = (Config, Dataset, Model, Markers, Price, Prompt, Enforcement, Report, Supervised)
TYPES = {"string": "text", "boolean": "true or false", "object": "mapping"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def page() -> str:
    source = PAGE.with_suffix(".md.jinja").read_text(encoding="utf-8")
    sections = {section.__name__: section for section in SECTIONS}
    templates = Environment(undefined=StrictUndefined, keep_trailing_newline=True)
    return templates.from_string(source).render(sections, table=table, MOST_TRIALS=MOST_TRIALS)


def table(section: type[BaseModel], start: str | None = None, stop: str | None = None) -> str:
    """The keys from `start` to the one before `stop`."""
    keys = list(section.model_fields)
    keys = keys[keys.index(start) if start else None : keys.index(stop) if stop else None]
    rows = [_row(section, key) for key in keys]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    lines = [columns, *([row[name] for name in columns] for row in rows)]
    head, *body = ("| " + " | ".join(cells) + " |" for cells in lines)
    return "\n".join([head, "|---" * len(columns) + "|", *body])


def _row(section: type[BaseModel], key: str) -> dict[str, str]:
    description = descriptions(section).get(key, "")
    meaning, _, default = description.removesuffix(".").partition(". Default: ")
    takers = only_for(section, key)
    return {
        "key": f"`{key}`",
        "only for": _words(takers, "and") if takers else "",
        "type": _type(_schemas(section)[key]),
        "default": default or _default(section, key),
        "meaning": meaning,
    }


@cache
def _schemas(section: type[BaseModel]) -> Any:
    return section.model_json_schema()["properties"]


def _type(schema: Mapping[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(_type(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema:
        return _words(schema["enum"], "or")
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    name = schema.get("type", "object")
    if "minimum" in schema and "maximum" in schema:
        return f"{name} from {schema['minimum']} to {schema['maximum']}"
    bounds = [f"{sign} {schema[bound]}" for bound, sign in BOUNDS.items() if bound in schema]
    return f"{TYPES.get(name, name)} {' and '.join(bounds)}".strip()


def _default(section: type[BaseModel], key: str) -> str:
    field = section.model_fields[key]
    if section is Supervised and any(key in each for each in DEFAULTS.values()):
        return _by_case({kind: each.get(key, field.default) for kind, each in DEFAULTS.items()})
    if section is Model and key in ("concurrency", "prefill"):
        return _by_case({name: getattr(BACKENDS[name], key) for name in only_for(Model, key)})
    if section is Prompt and key == "max_new_tokens":
        return _by_case({name: each.max_new_tokens for name, each in STRATEGIES.items()})
    return "required" if field.is_required() else _value(field.default)


def _by_case(defaults: Mapping[str, object]) -> str:
    cases = defaultdict(list)
    for case, value in defaults.items():
        cases[_value(value)].append(case)
    cases.pop("", None)
    return "; ".join(f"{value} for {_words(names, 'and')}" for value, names in cases.items())


def _value(value: object) -> str:
    match value:
        case bool():
            return f"`{str(value).lower()}`"
        case int() | float():
            return f"{value:g}"
        case str():
            return f"`{value}`"
        case [_, *_]:
            return f"`[{', '.join(map(str, value))}]`"
    return ""


def _words(words: Iterable[str], conjunction: str) -> str:
    *first, last = (f"`{word}`" for word in words)
    return f"{', '.join(first)} {conjunction} {last}" if first else last


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
