"""Content digests, which decide what is cached and what is the same."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

LARGE_WEIGHTS = 64 * 2**20
"""The size in bytes above which a weights file is identified by its size, and not hashed.

Reading larger files at the start of every run would take minutes.
"""


def digest(value: object) -> str:
    """Return the SHA-256 of a JSON value.

    Journals are keyed by it, so its encoding must never change.
    """
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_files(paths: Iterable[Path]) -> str:
    """Hash the names and contents of files, whatever their folders and their order."""
    return digest(sorted((path.name, digest_file(path)) for path in paths))


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(path: Path) -> str | None:
    """Hash a file or a folder, or return None if it is missing. Large weights count by size."""
    if path.is_dir():
        return digest({each.name: fingerprint(each) for each in path.glob("[!.]*")})
    if not path.exists():
        return None
    size = path.stat().st_size
    is_large = path.suffix == ".safetensors" and size > LARGE_WEIGHTS
    return f"{size} bytes" if is_large else digest_file(path)
