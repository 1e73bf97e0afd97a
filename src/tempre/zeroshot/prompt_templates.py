"""The templates of a prompt: the bundled ones, or the user's own in their place."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import yaml
from jinja2 import Environment, StrictUndefined, Template, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from tempre.config import Prompt
from tempre.core.relations import Scheme
from tempre.errors import TempreError
from tempre.util import bundle
from tempre.util.digests import digest_files

WHICH, WORD = "which", "word"
"""The names of a question that is answered with a letter, and of one answered with a word."""
PREAMBLE = "preamble.jinja"
FOLDERS: dict[Scheme, Path] = {
    "intervals": bundle.PROMPTS,
    "start-points": bundle.PROMPTS / "start-points",
}
"""The folder of each label scheme's questions. The messages around them serve every scheme."""

_BUNDLED = Environment(undefined=StrictUndefined, trim_blocks=True)
_BUNDLED.globals.clear()  # They use none, and copying them takes half the time of each rendering.
_OWN = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)


class Wording:
    """Renders a prompt's messages and questions from the bundled templates or the user's own."""

    def __init__(self, prompt: Prompt, template: str | None, scheme: Scheme) -> None:
        questions, message, *_ = _files(prompt, scheme)
        self._place = prompt.template or ("the template" if template else message.name)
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
            _check_names(prompt, name, ["\0" in worded, "\1" in worded])
            if name == WORD and not re.fullmatch("[^\1]*\0[^\1]*\1[^\0]*", worded):
                raise TempreError("the question 'word' must name {{ first }} before {{ second }}")
        self.preamble = _bundled(FOLDERS[scheme] / PREAMBLE)

    def question(self, name: str, first: str, second: str) -> str:
        """Render the question or statement of this name about two mentions."""
        return _worded(self._questions[name], first, second)

    def message(self, **values: object) -> str:
        """Render the message of one turn."""
        with _faults(self._place):
            return self._message.render(values).rstrip()


def is_choice(questions: Iterable[str]) -> bool:
    """Tell whether a turn with the questions of these names is answered by one letter or word."""
    return not {WHICH, WORD}.isdisjoint(questions)


def digest_templates(prompt: Prompt, scheme: Scheme = "intervals") -> str:
    """Hash the bundled templates that this prompt uses."""
    return digest_files(_files(prompt, scheme))


def _check_names(prompt: Prompt, name: str, is_named: list[bool]) -> None:
    """Refuse a user's question that lacks the mentions, or names them where it cannot.

    The statements of a choice stand under its question, and may refer to it.
    """
    if name in (WHICH, WORD) or prompt.traits.names_mentions == "always":
        if not all(is_named):
            raise TempreError(f"the question '{name}' needs {{{{ first }}}} and {{{{ second }}}}")
    elif prompt.traits.names_mentions == "never" and any(is_named):
        raise TempreError(
            f"in the strategy {prompt.strategy}, the statement '{name}' serves all pairs, so it "
            "cannot name their mentions; write 'the first' and 'the second'"
        )


def _files(prompt: Prompt, scheme: Scheme) -> list[Path]:
    """Return the bundled files of a prompt: its questions, its message and any preamble."""
    questions = prompt.traits.questions_file
    preamble = [FOLDERS[scheme] / PREAMBLE] if prompt.instructions or prompt.examples else []
    return [FOLDERS[scheme] / questions, bundle.PROMPTS / f"{prompt.strategy}.jinja", *preamble]


def _bundled(path: Path) -> Template:
    """Compile one of the bundled templates."""
    return _BUNDLED.from_string(path.read_text(encoding="utf-8"))


# Every turn renders the earlier ones again, so the pairs under way are remembered.
@lru_cache(maxsize=8192)
def _worded(question: Template, first: str, second: str) -> str:
    """Render a question about two mentions, with a cache."""
    return question.render(first=first, second=second)


@contextmanager
def _faults(place: str) -> Iterator[None]:
    """Turn any error of a template into one that names the template and the line."""
    try:
        yield
    except TemplateSyntaxError as error:
        raise TempreError(f"{place}, line {error.lineno}: {error.message}") from None
    except Exception as error:  # A template is a program, and can raise anything.
        raise TempreError(f"{place}: {error}") from None
