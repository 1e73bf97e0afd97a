"""The config of a folder's last run, and the copy of it that goes into the report.

That copy has every default filled in. It names no local path, host or key, and quotes nothing of a
restricted corpus.
"""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from tempre.config import Config, Dataset, Model, absolute
from tempre.config.dataset import DEMO_PATH
from tempre.config.key_marks import is_taken_by
from tempre.corpora.common.typed_labels import is_harmless
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.run import Run
from tempre.util.files import read_stored, write_json
from tempre.util.validation import validate
from tempre.util.version import tempre_version
from tempre.zeroshot.prompt_inputs import read_template

FORMAT = 1
HIDDEN = "hidden"
HOSTS = ("allow_hosts", "base_url", "server")
PATHS = ("path", "text_path", "link_list", "pair_list", "unlabelled", "template")
IDS_OR_PATHS = ("id", "adapter", "tokenizer", "parser")
FREE_FORM = ("command", "tuning", "request_options", "template_options")
OF_THE_NOTES = ("documents", "annotators", "link_layers")
SETTING = re.compile(
    r"--?[a-z][a-z-]*|\{\w+\}|-?\d{1,6}(\.\d+)?|vllm|serve|llama-server"
    r"|auto|none|minimal|low|medium|high|enabled|disabled|true|false"
)
"""An option, a placeholder, a small number or a usual word. Any other may be a host or a key."""

Keys = dict[str, Any]


class StoredConfig(BaseModel):
    """The config of a folder's last run, with all that a report needs of it."""

    run: Run
    templates: dict[str, str | None]
    """The text of each prompt's own template."""
    shareable: Keys

    def for_sharing(self) -> str:
        """Return the config as YAML, without anything local or restricted."""
        heading = f"# The config of this report, which tempre {tempre_version()} wrote.\n"
        return heading + yaml.safe_dump(self.shareable, sort_keys=False, allow_unicode=True)


def write(run: Run, file: Path) -> None:
    """Store a run's config and its templates in the results."""
    prompts = run.config.prompts_in_use.items()
    stored = {
        "format": FORMAT,
        "run": run.without_base(),
        "templates": {name: read_template(prompt, run.base) for name, prompt in prompts},
        "shareable": shareable(run.config, run.base),
    }
    write_json(stored, file)


def read(root: Path) -> StoredConfig:
    """Read the config that a run stored in a folder of results."""
    file = paths.under(root, paths.CONFIG)
    if file.is_file():
        return validate(StoredConfig, read_stored(file, FORMAT), f"{file} needs another tempre")
    advice = "Use `tempre run` first"
    if (root / paths.CONFIG).exists():
        advice = f"Name the folder {root / paths.RESULTS}"
    elif any(root.glob("*/corpus.json")):
        advice = "Repeat the run once, which keeps all its replies and trained models"
    raise TempreError(f"there is no {file}, which a run stores with its results. {advice}")


def shareable(config: Config, base: Path) -> Keys:
    """Return the config with all its defaults, and without paths, hosts or restricted names."""
    sections = config.model_dump(mode="json", exclude_none=True)
    for name, dataset in config.datasets.items():
        sections["datasets"][name] = _of_dataset(sections["datasets"][name], dataset)
    for name, model in config.models.items():
        keys = sections["models"][name].items()
        sections["models"][name] = {k: v for k, v in keys if is_taken_by(model.backend, Model, k)}
    for name, prompt in config.prompts.items():
        if "mentions" not in prompt.model_fields_set:  # Some strategies refuse its default.
            del sections["prompts"][name]["mentions"]
    for keys in sections["supervised"].values():
        if "template_text" in keys.get("prompt", {}):  # A template can quote a note.
            keys["prompt"]["template_text"] = HIDDEN
    for section in ("datasets", "models", "prompts", "supervised"):
        for keys in sections[section].values():
            _remove_local(keys, base)
    return sections


def _of_dataset(keys: Keys, dataset: Dataset) -> Keys:
    """Return a dataset's keys, with all that could identify a restricted note hidden."""
    keys = {key: value for key, value in keys.items() if is_taken_by(dataset.format, Dataset, key)}
    keys["restricted"] = not dataset.is_public
    keys["predictions"] = {name: Path(path).name for name, path in dataset.predictions.items()}
    if dataset.is_public:
        return keys
    for key in keys.keys() & PATHS:  # A file can be named after its patient.
        keys[key] = DEMO_PATH if keys[key] == DEMO_PATH else HIDDEN
    keys["predictions"] = dict.fromkeys(dataset.predictions, HIDDEN)
    for key in keys.keys() & OF_THE_NOTES:
        keys[key] = [HIDDEN] * len(keys[key])
    for key in keys.keys() & {"link_types", "mention_types"}:
        keys[key] = {
            label if is_harmless(label) else f"{HIDDEN}-{number}": meaning
            for number, (label, meaning) in enumerate(keys[key].items(), start=1)
        }
    return keys


def _remove_local(keys: Keys, base: Path) -> None:
    """Remove the hosts from a config entry, and reduce its paths to file names."""
    for key, value in list(keys.items()):
        if key in HOSTS:
            del keys[key]
        elif key in FREE_FORM:
            keys[key] = _only_settings(value)
        elif _is_a_path(key, value, base):
            keys[key] = Path(value).name or HIDDEN


def _is_a_path(key: str, value: Any, base: Path) -> bool:
    """Tell whether a config value names a local file or folder."""
    if key in IDS_OR_PATHS:
        return value.startswith(("/", "~", ".")) or absolute(value, base).exists()
    return key in PATHS and value != DEMO_PATH


def _only_settings(value: Any) -> Any:
    """Hide each text in a nested value, unless it is plainly an option or a small number."""
    if isinstance(value, dict):
        return {key: _only_settings(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_only_settings, value)]
    return HIDDEN if isinstance(value, str) and not SETTING.fullmatch(value) else value
