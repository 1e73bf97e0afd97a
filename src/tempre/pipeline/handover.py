"""The settings with which a run began, for the Snakemake processes that it starts.

A cluster job reads the Snakefile anew, days later and in another folder. It must see neither an
edit to the config in the meantime, nor relative paths from where it happens to start.
"""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tempre.util.digests import digest
from tempre.util.files import read_json, write_json

VARIABLE = "TEMPRE_HANDOVER"


@dataclass(frozen=True)
class Handover:
    config: dict[str, Any]
    base: str
    missing: list[str] = field(default_factory=list)
    """The `{dataset}/{system}` that a report is to be made without."""
    targets: list[str] = field(default_factory=list)
    """They decide which files some rules make."""

    def give(self) -> None:
        path = Path(".snakemake/tempre", f"{digest(asdict(self))[:20]}.json").absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(asdict(self), path)
        os.environ[VARIABLE] = str(path)


def take(is_main_process: bool) -> Handover | None:
    if VARIABLE not in os.environ:
        return None
    handover = Handover(**read_json(os.environ[VARIABLE]))
    return handover if handover.missing or not is_main_process else None


def base() -> Path:
    """For a job's script."""
    handover = take(is_main_process=False)
    return Path(handover.base if handover else "")
