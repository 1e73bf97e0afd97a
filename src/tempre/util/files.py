"""Opening and writing files, and the JSON files that pass between rules."""

import json
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tempre.errors import TempreError


@contextmanager
def opening(path: Path) -> Iterator[None]:
    try:
        path.stat()
        yield
    except OSError as error:
        raise TempreError(f"cannot read {error.filename or path}: {error.strerror}") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TempreError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    partial = Path(f"{path}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def closed_to_others() -> Iterator[None]:
    """Create files that other users cannot open. What the group may do still follows the umask."""
    umask = os.umask(0o077)
    os.umask(umask | stat.S_IRWXO)
    try:
        yield
    finally:
        os.umask(umask)


def close_to_others(path: Path) -> None:
    """Take away what other users may do with a file, or with a folder and so with all inside it.

    A folder's default ACL overrules the umask, so `closed_to_others` alone is not enough.
    """
    mode = stat.S_IMODE(path.stat().st_mode)
    if mode & stat.S_IRWXO:
        with writing(path):
            path.chmod(mode & ~stat.S_IRWXO)


def make_closed_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    close_to_others(folder)


def write_json_lines(values: Iterable[object], path: Path | str) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value) + "\n" for value in values)


def write_json(value: object, path: Path | str) -> None:
    write_json_lines([value], path)


def read_json(path: Path | str) -> Any:
    return json.loads(Path(path).read_bytes())
