"""Content digests, which decide what is cached and what is the same."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path


def digest(value: object) -> str:
    """SHA-256 of a JSON value. Journals are keyed by it, so its encoding must never change."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    """SHA-256 of the names and contents of files, wherever they lie."""
    return digest(sorted((path.name, digest_file(path)) for path in paths))


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
