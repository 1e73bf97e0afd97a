"""The prompt that a system of the kind lora learns, which counts by content, not by name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationInfo, model_serializer, model_validator

from tempre.config.dataset import absolute
from tempre.config.prompt import Prompt

COMPACT = {"strategy": "compact"}


class LearnedPrompt(Prompt):
    template_text: str | None = None
    """What the file of its `template` holds, which then is not named any more."""

    @model_validator(mode="before")
    @classmethod
    def _read_the_template(cls, data: object, info: ValidationInfo) -> object:
        """Replace the path of a template with the text of its file."""
        if isinstance(data, str):
            raise ValueError(
                "a prompt's name needs the config's section 'prompts'; give its keys here"
            )
        if not (isinstance(data, dict) and data.get("template")):
            return data
        file = absolute(str(data["template"]), (info.context or {}).get("base", Path()))
        try:
            text = file.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise ValueError(f"cannot read {file}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ValueError(f"{file} is not UTF-8; save it as UTF-8") from None
        if not text.strip():
            raise ValueError(f"{file} is empty")
        return data | {"template": None, "template_text": text}

    @model_validator(mode="after")
    def _can_be_learned(self) -> Self:
        """Refuse a prompt on which no adapter can be trained."""
        if cause := self.traits.obstacle_to_training:
            raise ValueError(
                f"the strategy {self.strategy} cannot be trained, since {cause}; "
                "use choice or compact"
            )
        if self.answers != "score":
            raise ValueError("a trained system compares the letters, so it needs 'answers: score'")
        if self.examples:
            raise ValueError(
                "'examples' would show the model the answers that it is to learn; remove them"
            )
        return self

    @model_serializer
    def _without_defaults(self) -> dict[str, Any]:
        """Leave out what changes nothing, so that a new key of a prompt trains nothing again."""
        fields = type(self).model_fields
        return {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in self
            if value != fields[key].default and key != "symmetry"
        }


def with_prompts(systems: object, prompts: Mapping[str, Prompt] | None) -> object:
    """Replace the name of each trained system's prompt with that prompt's keys.

    Without `prompts`, that section has a fault of its own, which is reported alone.
    """
    if not isinstance(systems, dict):
        return systems
    resolved = dict(systems)
    for name, keys in systems.items():
        wanted = keys.get("prompt") if isinstance(keys, dict) else None
        if not isinstance(wanted, str | int | float):
            continue
        if prompts is None:
            resolved[name] = keys | {"prompt": None}
        elif prompt := prompts.get(str(wanted)):
            resolved[name] = keys | {"prompt": prompt.model_dump(exclude_unset=True)}
        else:
            raise ValueError(
                f"the prompt '{wanted}' of '{name}' is no entry under 'prompts', which has "
                f"{', '.join(prompts) or 'none'}"
            )
    return resolved
