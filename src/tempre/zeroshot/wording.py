"""The templates of a prompt: the bundled ones, or the user's own in their place."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import yaml
from jinja2 import Environment, StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from tempre import bundle
from tempre.config import Prompt
from tempre.digests import digest_files
from tempre.errors import TempreError

PREAMBLE = "preamble.jinja"

_BUNDLED = Environment(undefined=StrictUndefined, trim_blocks=True)
_OWN = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)


class Wording:
    def __init__(self, prompt: Prompt, template: str | None = None) -> None:
        questions, message, *_ = _files(prompt)
        self._place = prompt.template or message.name
        with _faults(self._place):
            self._message = _OWN.from_string(template) if template else _bundled(message)
        self._questions = {
            name: _BUNDLED.from_string(text)
            for name, text in yaml.safe_load(questions.read_bytes()).items()
        }
        for name, text in prompt.questions.items():
            with _faults(f"the question '{name}'"):
                self._questions[name] = _OWN.from_string(text)
                worded = self.question(name, "\0", "\1")
            if "\0" not in worded or "\1" not in worded:
                raise TempreError(
                    f"the question '{name}' needs {{{{ first }}}} and {{{{ second }}}}"
                )
        self.preamble = _bundled(bundle.PROMPTS / PREAMBLE)

    def question(self, name: str, first: str, second: str) -> str:
        return _worded(self._questions[name], first, second)

    def message(self, **values: object) -> str:
        with _faults(self._place):
            return self._message.render(values).rstrip()


def digest_templates(prompt: Prompt) -> str:
    """Of the bundled ones that it uses."""
    return digest_files(_files(prompt))


def _files(prompt: Prompt) -> list[Path]:
    questions = "options.yaml" if prompt.strategy == "choice" else "questions.yaml"
    preamble = [PREAMBLE] if prompt.instructions or prompt.examples else []
    return [bundle.PROMPTS / name for name in (questions, f"{prompt.strategy}.jinja", *preamble)]


def _bundled(path: Path) -> Template:
    return _BUNDLED.from_string(path.read_text(encoding="utf-8"))


# Every turn renders the earlier ones again, so the pairs under way are remembered.
@lru_cache(maxsize=8192)
def _worded(question: Template, first: str, second: str) -> str:
    return question.render(first=first, second=second)


@contextmanager
def _faults(place: str) -> Iterator[None]:
    try:
        yield
    except TemplateSyntaxError as error:
        raise TempreError(f"{place}, line {error.lineno}: {error.message}") from None
    except Exception as error:  # A template is a program, and can raise anything.
        raise TempreError(f"{place}: {error}") from None
