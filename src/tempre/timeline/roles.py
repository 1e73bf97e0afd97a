"""Choosing the system that finds the mentions of notes, and the one that orders them."""

from dataclasses import dataclass
from pathlib import Path

from tempre.config import Config, Model, Prompt
from tempre.config.reserved_names import ENSEMBLE
from tempre.errors import TempreError
from tempre.loading.trained_system import Trained, open_trained, tagger_names, trained_systems
from tempre.pipeline import paths
from tempre.timeline.language_model import LanguageModel
from tempre.util.validation import unknown_word
from tempre.zeroshot.prompt_inputs import read_template

System = LanguageModel | Trained

PROMPT = Prompt(strategy="choice", answers="score", mentions="marked")
"""The default prompt, which gives each pair one relation."""


@dataclass(frozen=True)
class SystemChoice:
    """The config and the options that choose which systems find and order the mentions."""

    settings: Config
    output: Path
    directory: Path = Path()
    model: str | None = None
    prompt: str | None = None
    tagger: str | None = None
    dataset: str | None = None

    def relation_system(self) -> System:
        """Return the system that orders the mentions, as named by `--model`.

        The default is the only language model or, where the config has none, the only classifier.
        """
        classifiers = [n for n, each in self.settings.supervised.items() if each.answers_pairs]
        name = self.model or _only(list(self.settings.models) or classifiers)
        system = self._open(name, classifiers, "--model", "order the mentions")
        if self.prompt and isinstance(system, Trained):
            raise TempreError(
                f"--prompt is for a language model, and '{name}' is a classifier; leave it out"
            )
        return system

    def mention_system(self) -> System:
        """Return the system that finds the mentions, as named by `--tagger`.

        The default is the only tagger or, where the config has none, the language model.
        """
        taggers = tagger_names(self.settings)
        has_tagger = self.tagger or taggers
        if not has_tagger and isinstance(model := self.relation_system(), LanguageModel):
            return model
        name = self.tagger or _only(taggers or list(self.settings.models))
        return self._open(name, taggers, "--tagger", "find the mentions of notes without tags")

    def _open(self, name: str | None, entries: list[str], option: str, task: str) -> System:
        """Return the language model or trained system for a name, a Hub id or a folder.

        `entries` are the trained systems that fit, whose ensembles of seeds fit too. `option` and
        `task` tell the user in an error how to name the system, and what it is for.
        """
        models, systems = self.settings.models, trained_systems(self.settings)
        trained = [each for each in systems if {each, each.removesuffix(ENSEMBLE)} & {*entries}]
        if name and name in models:
            return LanguageModel(name, models[name], self._prompt(), self.output)
        if name and name in trained:
            results = self.directory / paths.RESULTS
            return open_trained(self.settings, results, name, self.dataset, "--dataset")
        if name and ("/" in name or Path(name).is_dir()):
            return LanguageModel("model", Model(id=name), self._prompt(), self.output)
        if not (known := ", ".join([*models, *trained])):
            raise TempreError(
                f"the config has no system that can {task}. Add one, or give {option} the Hub id "
                "or the folder of a language model"
            )
        fault = f"no system named '{name}' can" if name else "several systems can"
        raise TempreError(f"{fault} {task}; choose {option} from: {known}")

    def _prompt(self) -> Prompt:
        """Return the prompt that `--prompt` names, after checking it, or else the default one."""
        if not self.prompt:
            return PROMPT
        if not (prompt := self.settings.prompts.get(self.prompt)):
            problem = unknown_word("prompt", self.prompt, self.settings.prompts)
            raise TempreError(f"--prompt: {problem}")
        if prompt.examples:
            raise TempreError(
                f"the prompt '{self.prompt}' has 'examples', which need a training split; choose "
                "a prompt without them"
            )
        read_template(prompt, Path())  # A fault in it shows before anything is asked.
        return prompt


def _only(names: list[str]) -> str | None:
    """Return the name if there is exactly one, or else None."""
    return names[0] if len(names) == 1 else None
