"""Opening, writing and locking files, and the JSON files that pass between rules."""

import errno
import fcntl
import json
import logging
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tempre.errors import TempreError

FULL_DISK = "the disk is full, or its quota is used up; make room and run again to go on"

log = logging.getLogger(__name__)


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Check that a path exists, and turn an `OSError` in the block into a 'cannot read' error."""
    try:
        path.stat()
        yield
    except OSError as error:
        raise TempreError(f"cannot read {error.filename or path}: {error.strerror}") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an `OSError` in the block into a 'cannot write' error that names the path."""
    try:
        yield
    except OSError as error:
        raise TempreError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def naming_a_full_disk() -> Iterator[None]:
    """Turn any error in the block that is due to a full disk into one that says so plainly.

    Some libraries raise errors of their own for it, with the system's words in the message.
    """
    try:
        yield
    except Exception as error:
        causes = map(os.strerror, (errno.ENOSPC, errno.EDQUOT))
        if isinstance(error, TempreError) or not any(cause in str(error) for cause in causes):
            raise
        raise TempreError(FULL_DISK) from None


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Write a file atomically: yield a temporary path, which replaces `path` on success."""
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
    """Remove all permissions of other users from a file or a folder.

    A folder's default ACL overrules the umask, so `closed_to_others` alone is not enough.
    """
    status = path.stat()
    if not status.st_mode & stat.S_IRWXO:
        return
    try:
        path.chmod(stat.S_IMODE(status.st_mode) & ~stat.S_IRWXO)
    except PermissionError:
        if path.is_dir():
            log.warning("%s is open to all users, and only its owner can close it", path)


def make_closed_folder(folder: Path) -> None:
    """Create a folder that only its owner and its group can open."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    close_to_others(folder)


def link_folder(source: Path, target: Path) -> None:
    """Copy a folder without taking more space, where the file system has hard links."""

    def link(file: str, copy: str) -> None:
        """Hard-link a file, or copy it where that fails."""
        try:
            os.link(file, copy)
        except OSError:
            shutil.copy(file, copy)

    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".*"), copy_function=link)


def write_json_lines(values: Iterable[object], path: Path | str) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(value) + "\n" for value in values)


def write_json(value: object, path: Path | str) -> None:
    write_json_lines([value], path)


def read_json(path: Path | str) -> Any:
    return json.loads(Path(path).read_bytes())


def read_stored(
    path: Path,
    format: int | None = None,
    parse: Callable[[Any], Any] = lambda stored: stored,
    remedy: str = "restore it or delete it, and run again",
) -> Any:
    """Read a JSON file that tempre keeps between runs. `format` is the latest that it may have.

    If it cannot be read, or `parse` fails on its content, the error gives the `remedy`.
    """
    try:
        stored = read_json(path)
        if format and stored["format"] > format:
            raise TempreError(f"{path} has format {stored['format']}; upgrade tempre")
        return parse(stored)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise TempreError(f"{path} is damaged; {remedy}") from None


@contextmanager
def locked(path: Path, holder: str, wait: bool = True, is_quiet: bool = False) -> Iterator[None]:
    """Hold an exclusive lock on a file, and wait or fail if another process has it.

    `holder` is the sentence that then tells the user who has the lock.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if not wait:
                raise TempreError(holder) from None
            log.log(logging.DEBUG if is_quiet else logging.WARNING, "Waiting, because %s", holder)
            fcntl.flock(file, fcntl.LOCK_EX)
        except OSError:
            log.warning("%s has no file locks, so start only one run at a time", path.parent)
        yield
