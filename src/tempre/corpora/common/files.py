"""Finding a corpus's files and their splits, and reading them within the limits of size."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from tempre.errors import TempreError

MAX_DOCUMENT_BYTES = 32 * 2**20
"""The size limit of one XML file or JSON line. The largest English E3C file has under 1 MiB."""
MAX_FILE_BYTES = 256 * 2**20
"""The size limit of a sheet or an export, which holds many documents."""
MAX_ROWS = 2_000_000
"""The most rows in a sheet or a file of predictions. Each takes up to 1.5 kB until it is scored."""

SPLITS = ("train", "dev", "test")


def check_size(size: int, place: Path | str) -> None:
    """Raise an error if a document has more bytes than the limit."""
    if size > MAX_DOCUMENT_BYTES:
        raise TempreError(
            f"{place}: the document is over the limit of {MAX_DOCUMENT_BYTES >> 20} MiB; split it"
        )


def check_file_size(size: int, path: Path, most: int) -> None:
    """Raise an error if a file of many documents or rows has more than `most` bytes."""
    if size > most:
        raise TempreError(f"{path}: the file is over the limit of {most >> 20} MiB; split it")


def check_rows(count: int, place: Path | str) -> None:
    """Raise an error if a file has more rows than the limit."""
    if count > MAX_ROWS:
        raise TempreError(f"{place}: the file is over the limit of {MAX_ROWS:,} rows; split it")


def read_document(path: Path) -> bytes:
    """Read the bytes of one document's file, and refuse a file over the size limit."""
    check_size(path.stat().st_size, path)
    return path.read_bytes()


def read_text(path: Path) -> str:
    """Read one document's UTF-8 file within the size limit, keeping its line ends as they are."""
    return decode(read_document(path), path)


def read_bytes(path: Path, most: int) -> bytes:
    """Read a file or a pipe, and raise an error if it has more than `most` bytes."""
    with path.open("rb") as file:
        content = file.read(most + 1)
    check_file_size(len(content), path, most)
    return content


def decode(
    content: bytes, file: Path | str, advice: str = "save the file as UTF-8", first_line: int = 1
) -> str:
    """Decode UTF-8 that begins on a file's `first_line`, or raise an error with the faulty line."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line - 1 + len(error.object[: error.end].splitlines())
        raise TempreError(f"{file}, line {line}: the text is not UTF-8; {advice}") from None


def files_under(root: Path) -> list[Path]:
    """Return all files under a folder in sorted order, or the path itself if it is no folder.

    Hidden files, such as the `._name` that macOS leaves, are skipped.
    """
    return sorted(walk(root)) if root.is_dir() else [root]


def split_by_folder(path: Path, root: Path) -> str | None:
    """Return train, dev or test if a corpus folder above the file is so named, nearest first."""
    return nearest_split((root.resolve().name, *path.relative_to(root).parts[:-1]))


def nearest_split(folders: Sequence[str]) -> str | None:
    """Return the last of these folder names that is train, dev or test, if any is."""
    return next((name for name in map(str.lower, reversed(folders)) if name in SPLITS), None)


def split_by_name(path: Path, root: Path) -> str | None:
    """Return a file's split by its own name, as in `test.json`, or else by its folder."""
    return path.stem.lower() if path.stem.lower() in SPLITS else split_by_folder(path, root)


def walk(root: Path) -> Iterator[Path]:
    """Yield a folder tree's files that are not hidden, following symbolic links without loops."""
    visited: set[Path] = set()
    for folder, folders, names in os.walk(root, onerror=_refuse, followlinks=True):
        is_new = (real := Path(folder).resolve()) not in visited
        visited.add(real)
        if not is_new:  # A symbolic link has led back to it.
            folders.clear()
            continue
        folders[:] = sorted(_shown(folders))
        yield from (Path(folder, name) for name in _shown(names))


def _shown(names: Iterable[str]) -> Iterator[str]:
    """Yield the file names that are not hidden, which are those without a leading dot."""
    return (name for name in names if not name.startswith("."))


def _refuse(error: OSError) -> NoReturn:
    """Raise an error of `os.walk`, which would otherwise skip an unreadable folder silently."""
    raise error
