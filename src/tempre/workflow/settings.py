"""From the user's config files to checked settings."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from tempre import bundle
from tempre.config import Config
from tempre.errors import TempreError
from tempre.validation import validate

MAX_CONFIG_BYTES = 2**20


def resolve(config: dict[str, object], files: Sequence[Path] = ()) -> Config:
    """A config that names datasets stands alone. Any other replaces sections of the demo's.

    The demo's sections are added to `config` itself, which Snakemake hands to every job, so that
    an edit to the file in mid-run does not reach jobs that were planned before it.
    """
    stands_alone = "datasets" in config
    files = files if stands_alone else [bundle.DEFAULT_CONFIG, *files]
    for file in files:
        check_file(file)
    if not stands_alone:
        config |= yaml.safe_load(bundle.DEFAULT_CONFIG.read_bytes()) | config
    return validate(Config, config, ", ".join(map(str, files)) or "config")


def check_file(path: Path) -> None:
    """Faults that Snakemake reports without their place, or not at all."""
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise TempreError(f"{path}: over the limit of 1 MiB for a config")
        root = yaml.compose(path.read_text(encoding="utf-8"), yaml.SafeLoader)
    except OSError as error:
        raise TempreError(f"cannot read the config {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TempreError(f"{path}: not UTF-8; save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise TempreError(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise TempreError(f"{path}: has control characters, or is nested too deeply") from None
    if not isinstance(root, yaml.MappingNode):
        raise TempreError(f"{path}: expected keys such as 'datasets:' and 'models:'")
    _refuse_repeated_keys(root, path, set())


def _refuse_repeated_keys(node: yaml.MappingNode, path: Path, visited: set[int]) -> None:
    """YAML keeps only the last, so a second model of the same name would replace the first."""
    visited.add(id(node))
    seen: set[str] = set()
    for key, value in node.value:
        if str(key.value) in seen:
            raise TempreError(f"{path}, line {key.start_mark.line + 1}: '{key.value}' is repeated")
        seen.add(str(key.value))
        if isinstance(value, yaml.MappingNode) and id(value) not in visited:
            _refuse_repeated_keys(value, path, visited)
