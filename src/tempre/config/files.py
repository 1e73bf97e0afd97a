"""From the user's config files to checked settings."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from tempre.config import Config
from tempre.errors import TempreError
from tempre.util import bundle
from tempre.util.validation import validate

MAX_CONFIG_BYTES = 2**20
SYSTEMS = {"models", "supervised"}
"""A config with `models`, or with a supervised system, gets none of the demo's systems."""


def resolve(config: dict[str, object], files: Sequence[Path] = (), base: Path = Path()) -> Config:
    """Check a config that Snakemake has read, and return it as typed settings.

    A config that names datasets stands alone. Any other replaces sections of the demo's.

    The demo's sections are added to `config` itself, which Snakemake hands to every job, so that an
    edit to the file in mid-run does not reach jobs that were planned before it.
    """
    stands_alone = "datasets" in config
    files = files if stands_alone else [bundle.DEFAULT_CONFIG, *files]
    for file in files:
        check_file(file)
    if not stands_alone:
        demo = yaml.safe_load(bundle.DEFAULT_CONFIG.read_bytes())
        trained = config.get("supervised")
        trains = isinstance(trained, dict) and any(trained.values())
        replaced = SYSTEMS if "models" in config or trains else set()
        config |= {key: value for key, value in demo.items() if key not in replaced} | config
    return validate(Config, config, ", ".join(map(str, files)) or "config", base=base)


def check_arguments(files: Sequence[Path], entries: Sequence[str]) -> None:
    """Refuse a faulty file in `--configfile`, or an entry of `--config` without a value."""
    for path in files:
        check_file(path)
    if bare := [entry for entry in entries if "=" not in entry]:
        raise TempreError(f"--config takes KEY=VALUE; for a file, write --configfile {bare[0]}")


def from_arguments(files: Sequence[Path], entries: Sequence[str]) -> Config:
    """Return the settings that Snakemake would make of these config files and entries."""
    from snakemake.cli import parse_config
    from snakemake.common.configfile import load_configfile
    from snakemake.exceptions import WorkflowError
    from snakemake.utils import update_config

    check_arguments(files, entries)
    config: dict[str, object] = {}
    try:
        for part in [*map(load_configfile, files), parse_config(entries)]:
            update_config(config, part)
    except (ValueError, WorkflowError) as error:
        raise TempreError(str(error)) from None
    return resolve(config, files)


def check_file(path: Path) -> None:
    """Refuse a config file with a fault that Snakemake reports badly or not at all."""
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
    _refuse_misread_keys(root, path, set())


def _refuse_misread_keys(node: yaml.MappingNode, path: Path, visited: set[int]) -> None:
    """Refuse a repeated key, or a `runtime` that YAML would read as another number.

    YAML keeps the last of repeated keys, so a model would silently replace its namesake.
    """
    visited.add(id(node))
    seen: set[str] = set()
    for key, value in node.value:
        if str(key.value) in seen:
            raise TempreError(
                f"{path}, line {key.start_mark.line + 1}: '{key.value}' is repeated; keep one"
            )
        seen.add(str(key.value))
        if key.value == "runtime" and isinstance(value, yaml.ScalarNode) and ":" in value.value:
            # YAML reads 12:00:00 as 43200, which would be taken for minutes.
            raise TempreError(
                f"{path}, line {key.start_mark.line + 1}: YAML would misread this time; "
                "write 90m, 12h or 2d"
            )
        if isinstance(value, yaml.MappingNode) and id(value) not in visited:
            _refuse_misread_keys(value, path, visited)
