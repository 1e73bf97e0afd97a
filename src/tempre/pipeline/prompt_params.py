"""The inputs and `params` of the rules that ask a model."""

from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tempre.backends import weights
from tempre.config import Config, Prompt
from tempre.config.key_marks import Changes, set_values
from tempre.core.system_names import is_prompted, model_and_prompt, system_name
from tempre.pipeline import paths
from tempre.util import bundle
from tempre.zeroshot.prompt_inputs import read_template
from tempre.zeroshot.prompt_templates import digest_templates
from tempre.zeroshot.shards import SPLIT_VERSION


class PromptParams:
    def __init__(self, config: Config, base: Path, checked: bool) -> None:
        self._config, self._base = config, base
        prompts = config.prompts_in_use.items() if checked else ()
        self._templates = {name: read_template(each, base) for name, each in prompts}

    def prompt_inputs(self, wildcards: Any) -> list[str]:
        if not self._config.prompts[wildcards.prompt].has_inputs:
            return []
        return [paths.fill(paths.PROMPT_INPUTS, dataset=wildcards.dataset, prompt=wildcards.prompt)]

    def gathering(self, wildcards: Any) -> dict[str, object]:
        keys = self._config.prompts[wildcards.prompt].model_dump(include={"examples", "seed"})
        return keys | {"template": self._templates.get(wildcards.prompt)}

    def wordings(self, wildcards: Any) -> dict[str, dict[str, object]]:
        return {name: self._wording(name) for name in self._config.prompts_in_use}

    def _wording(self, name: str) -> dict[str, object]:
        prompt = self._config.prompts[name]
        keys = prompt.model_dump(exclude_defaults=True) | {"bundled": digest_templates(prompt)}
        if start_points := self._start_points(prompt, self._config.datasets):
            schemes: set[str] = set()
            for dataset in self._config.datasets.values():
                schemes.update(dataset.likely_schemes)
            keys |= start_points | {"schemes": sorted(schemes)}
        return keys | {"template": self._templates.get(name)}

    def source(self, wildcards: Any) -> dict[str, object]:
        return weights.source(self._config.models[wildcards.model], self._base)

    def environment(self, wildcards: Any) -> str:
        name = self._config.models[wildcards.model].traits.environment
        return str(bundle.ROOT / "envs" / f"{name}.yaml")

    def settings(self, wildcards: Any) -> dict[str, object]:
        """Without defaults, so that a key added by a later release changes nothing."""
        model = self._config.models[wildcards.model]
        prompt = self._config.prompts[wildcards.prompt]
        keys: dict[str, object] = {
            "model": set_values(model, Changes.EVERYTHING, Changes.PROMPTING_JOBS),
            "prompt": prompt.model_dump(exclude_defaults=True),
            "templates": digest_templates(prompt),
            "backend_version": weights.BACKEND_VERSION,
        }
        keys |= set_values(model, Changes.SERVER)
        # Only these can hold a reply to a cut prompt, or a question that followed from misread
        # reasoning. No other system needs its job again.
        reads_reasoning = prompt.strategy == "cot" and prompt.answers == "generate"
        if reads_reasoning or not model.has_weights:
            keys["reading"] = 2
        if model.shards > 1:
            keys["split"] = SPLIT_VERSION
        return keys | self._start_points(prompt, [wildcards.dataset])

    def markers(self, wildcards: Any) -> dict[str, object]:
        return self._config.models[wildcards.model].model_dump(include={"reasoning_markers"})

    def price(self, wildcards: Any) -> dict[str, object]:
        return self._config.models[wildcards.model].model_dump(include={"price"})

    def replies(self, wildcards: Any) -> list[str]:
        count = self._config.models[wildcards.model].shards
        system = system_name(wildcards.model, wildcards.prompt)
        pattern = paths.fill(paths.REPLIES, dataset=wildcards.dataset, system=system, shards=count)
        return [paths.fill(pattern, shard=shard) for shard in range(1, count + 1)]

    def replies_of_system(self, wildcards: Any) -> list[str]:
        return (
            self.replies(_with_model_and_prompt(wildcards)) if is_prompted(wildcards.system) else []
        )

    def prompt_inputs_of_system(self, wildcards: Any) -> list[str]:
        return (
            self.prompt_inputs(_with_model_and_prompt(wildcards))
            if is_prompted(wildcards.system)
            else []
        )

    def template_of_system(self, wildcards: Any) -> str | None:
        return self._templates.get(_with_model_and_prompt(wildcards).prompt)

    def _start_points(self, prompt: Prompt, datasets: Iterable[str]) -> dict[str, str]:
        """Their templates count only where they may be used, so that no other job runs again."""
        if any("start-points" in self._config.datasets[name].likely_schemes for name in datasets):
            return {"start_points": digest_templates(prompt, "start-points")}
        return {}


def _with_model_and_prompt(wildcards: Any) -> SimpleNamespace:
    model, prompt = model_and_prompt(wildcards.system)
    return SimpleNamespace(dataset=wildcards.dataset, model=model, prompt=prompt)
