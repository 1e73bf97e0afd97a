"""Opening and writing files, and the JSON files that pass between rules."""

import json
import os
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


def write_json_lines(values: Iterable[object], path: Path | str) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value) + "\n" for value in values)


def write_json(value: object, path: Path | str) -> None:
    write_json_lines([value], path)


def read_json(path: Path | str) -> Any:
    return json.loads(Path(path).read_bytes())
