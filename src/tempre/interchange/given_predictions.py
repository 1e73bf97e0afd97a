"""Listing the imported systems that a dataset's key `predictions` names."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from tempre.config import BASELINES, GOLD, Config, absolute
from tempre.config.experiments import ranked
from tempre.config.reserved_names import DICTIONARY, NEAREST_TIME
from tempre.config.systems import System
from tempre.errors import TempreError
from tempre.interchange.exports import STATED, SYSTEM_NAME, Record, record_of
from tempre.interchange.prediction_files import has_scores


def imported_systems(config: Config, dataset: str, base: Path) -> list[System]:
    """Return a system for each of a dataset's `predictions`, and for each export in a folder.

    A folder's exports keep their names. If one of those is taken, all get the folder's key before.
    """
    given = config.datasets[dataset].predictions
    folders = {
        key: sorted(absolute(path, base).glob("[!.]*.parquet")) for key, path in given.items()
    }
    taken = {*BASELINES, GOLD, NEAREST_TIME, DICTIONARY, *config.systems, *config.supervised}
    taken |= {*config.ensembles, *(each.name for each in ranked(config, dataset))}
    taken |= {key for key, files in folders.items() if not files}
    systems = []
    for key, path in given.items():
        if not folders[key]:
            systems.append(_system(dataset, key, path, base, record_of(absolute(path, base))))
            continue
        exports = _exports_by_name(folders[key])
        prefix = f"{key}." if {*map(str.lower, taken)} & {*map(str.lower, exports)} else ""
        for name, (file, record) in exports.items():
            if prefix + name in taken:
                raise TempreError(
                    f"{file}: another system has the name '{prefix}{name}'; rename '{key}' in "
                    "'predictions'"
                )
            taken.add(prefix + name)
            systems.append(
                _system(dataset, prefix + name, str(Path(path, file.name)), base, record)
            )
    return systems


def _exports_by_name(files: list[Path]) -> dict[str, tuple[Path, Record]]:
    """Return each export's file and record by its system's name, in the order of their run."""
    found = []
    for file in files:
        if not (record := record_of(file)):
            raise TempreError(
                f"{file} is damaged, or no export of tempre; move it out of the folder, and give "
                "it a name of its own in 'predictions'"
            )
        name, place = (record.system.name, record.system.place) if record.system else (file.stem, 0)
        if not re.fullmatch(SYSTEM_NAME, name):
            raise TempreError(
                f"{file}: the file's name cannot be a system's; rename it with only letters, "
                "digits, '.', '_' and '-'"
            )
        found.append((place, name, file, record))
    found.sort(key=lambda each: each[:2])
    ((commonest, count),) = Counter(name for _, name, _, _ in found).most_common(1)
    if count > 1:
        raise TempreError(f"{files[0].parent} has {count} exports of '{commonest}'; keep one")
    return {name: (file, record) for _, name, file, record in found}


def _system(dataset: str, name: str, file: str, base: Path, record: Record | None) -> System:
    """Return the imported system for a file, with what its export or its columns say of it."""
    stated: dict[str, Any] = {}
    if not record:
        stated = {"has_scores": has_scores(absolute(file, base))}
    elif record.system:
        stated = {key: getattr(record.system, key) for key in STATED}
    return System(dataset=dataset, name=name, source="imported", file=file, **stated)
