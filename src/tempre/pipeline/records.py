"""The record that each job leaves in `results/`, which says what its files were made from.

It holds the stage's version and settings, and a digest of each file that the job read or wrote. So
a folder tells by itself which files are current, wherever it was copied and whatever ran in it.
"""

import json
import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.code_digests import digest_code
from tempre.pipeline.run import Job, Run
from tempre.pipeline.stages import STAGES
from tempre.util import bundle
from tempre.util.digests import fingerprint
from tempre.util.files import read_json, write_json

FORMAT = 1

Record = dict[str, Any]


@contextmanager
def recording(
    stage: str, job: Job, inputs: Iterable[str], outputs: Iterable[str]
) -> Iterator[None]:
    """Write a job's record of settings, inputs and outputs once the block has succeeded.

    The inputs are hashed before the work begins.
    """
    file = _file(stage, job)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    record = _wanted(stage, job) | {"inputs": _fingerprints(inputs)}
    yield
    write_json(record | {"outputs": _fingerprints(outputs), "finished": time.time()}, file)


class RecordChecker:
    """A checker of which jobs are up to date before a run. It hashes each file once."""

    def __init__(self, began: float) -> None:
        """Take the time of the run's start, by the clock of the file system."""
        self._began = began
        self._fingerprint = cache(lambda path: fingerprint(Path(path)))

    def outdate(self, outputs: Iterable[str]) -> None:
        """Backdate these files to before the run's start, so that Snakemake makes them again.

        That works whatever the clock of the run that left them.
        """
        _set_times(outputs, self._began - 1)

    def is_current(self, stage: str, job: Job) -> bool:
        """Tell whether a job's record matches today's code, settings, inputs and outputs.

        It also resets the outputs' modification times, so that Snakemake sees no change in them.
        """
        wanted = _wanted(stage, job)
        if not (record := _read(_file(stage, job))):
            return False
        # The clock of the machine that ran the job may have been ahead.
        _set_times(record["outputs"], min(record["finished"], self._began - 1))
        files = record["inputs"] | record["outputs"]
        return all(record[key] == value for key, value in wanted.items()) and all(
            self._fingerprint(path) == digest for path, digest in files.items()
        )


class StoredFiles:
    """A checker of which result files derive from the stored corpus with the `run`'s settings."""

    def __init__(self, root: Path, run: Run) -> None:
        self._root, self._run = root, run
        self._makers: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in filter(None, map(_read, root.glob("*/records/**/*.json"))):
            for path, digest in record["outputs"].items():
                self._makers[path, digest].append(record)
        self.is_sound = cache(self._is_sound)
        self._follows = cache(self._follows_from_the_corpus)

    def _is_sound(self, path: str) -> bool:
        """Tell whether a file, as it is now, was made from the corpus with the run's settings."""
        return self._follows(path, fingerprint(paths.under(self._root, path)))

    def _follows_from_the_corpus(self, path: str, digest: str) -> bool:
        """Tell whether records with the run's settings lead from the corpus to this file's digest.

        Intermediate files count by their records, so replies and models need not be there.
        """
        return any(
            self._has_the_settings(record)
            and all(self._follows(*each) for each in record["inputs"].items())
            for record in self._makers.get((path, digest), ())
        )

    def _has_the_settings(self, record: Record) -> bool:
        """Tell whether a job's record has the settings that the run's config gives that job."""
        try:
            settings = STAGES[record["stage"]].settings(Job(self._run, record["wildcards"]))
        except KeyError:
            return False
        return bool(record["settings"] == _as_stored(settings))


def _wanted(name: str, job: Job) -> Record:
    """Return the version, settings and sources that an up-to-date record of this job must have."""
    stage = STAGES[name]
    return {
        "format": FORMAT,
        "stage": name,
        "wildcards": job.wildcards,
        "version": stage.version or digest_code(bundle.SCRIPTS / f"{name}.py"),
        "settings": _as_stored(stage.settings(job)),
        "sources": _as_stored(stage.sources(job)),
    }


def _as_stored(value: object) -> Any:
    """Return a value as it would be read back from JSON, so that it compares with a record."""
    return json.loads(json.dumps(value))


def _file(stage: str, job: Job) -> Path:
    """Return the path of a job's record, which is named by its stage and wildcards."""
    named = {key: value for key, value in sorted(job.wildcards.items()) if value}
    folder = Path(paths.fill(paths.RECORDS, dataset=named.pop("dataset", "models")))
    own = ",".join(f"{key}={value}" for key, value in named.items())
    return folder / (f"{stage}/{own}.json" if own else f"{stage}.json")


def _read(file: Path) -> Record | None:
    """Read a job's record, or return None if it is missing or damaged, so that the job reruns."""
    try:
        record: Record = read_json(file)
    except (FileNotFoundError, ValueError):
        return None
    if "format" not in record:
        return None
    if record["format"] > FORMAT:
        raise TempreError(f"{file} has record format {record['format']}; upgrade tempre")
    return record


def _fingerprints(files: Iterable[str]) -> Mapping[str, str | None]:
    """Hash those of the files that lie under `results/`, except the temporary ones of prompting."""
    own = (file for file in files if file.startswith(f"{paths.RESULTS}/"))
    lasting = (file for file in own if not file.startswith(f"{paths.PROMPTING}/"))
    return {file: fingerprint(Path(file)) for file in lasting}


def _set_times(outputs: Iterable[str], when: float) -> None:
    """Set the modification time of the output files that exist.

    Copying gives files new times in any order, which Snakemake would take for changes.
    """
    for output in map(Path, outputs):
        for path in (output, output / ".snakemake_timestamp"):
            with suppress(OSError):
                os.utime(path, (when, when))
