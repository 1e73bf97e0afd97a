"""The files of an export, in folders or in zip archives. Nothing is unpacked to the disk."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from tempre.corpora.common.files import check_size, read_document
from tempre.errors import TempreError

MOST_DEPTH = 2
"""How deep archives may nest. A project's holds one for each annotator of each document."""
MOST_MEMBERS = 500_000
MOST_UNPACKED_BYTES = 8 * 2**30
"""The limit for all archives together. Each document has a limit of its own."""
MOST_HELD_BYTES = 2**30
"""The limit for the archives within archives, which stay in memory as they are packed."""


class Member(NamedTuple):
    """A file of an export, on the disk or inside a zip archive."""

    parts: tuple[str, ...]
    """The file's folders and name. An archive counts as a folder, without its extension."""
    place: str
    read: Callable[[], bytes]

    @property
    def name(self) -> str:
        return self.parts[-1]


class Archives(ExitStack):
    """Opens zip archives within size limits, and keeps them open until its `with` block ends."""

    def __init__(self) -> None:
        super().__init__()
        self._members = self._unpacked = self._held = 0

    def members(self, path: Path, parts: tuple[str, ...]) -> Iterator[Member]:
        """Yield the files inside a zip archive, or the file itself if it is no archive."""
        if not _is_archive(path.name):
            yield Member(parts, str(path), partial(read_document, path))
            return
        with _unpacking(str(path)):
            is_small = path.stat().st_size < 2**20  # A folder may hold more than can be open.
            archive = self.enter_context(ZipFile(BytesIO(path.read_bytes()) if is_small else path))
        yield from self._within(archive, parts, str(path), depth=1)

    def _within(
        self, archive: ZipFile, parts: tuple[str, ...], place: str, depth: int
    ) -> Iterator[Member]:
        """Yield the files of an open archive and of those nested in it, within the size limits."""
        self._members += len(archive.infolist())
        self._unpacked += sum(each.file_size for each in archive.infolist())
        if self._members > MOST_MEMBERS or self._unpacked > MOST_UNPACKED_BYTES:
            raise TempreError(
                f"{place}: the archives together are over the limit of {MOST_MEMBERS:,} files or "
                f"{MOST_UNPACKED_BYTES >> 30} GiB unpacked; export fewer documents"
            )
        self._held += sum(
            each.file_size for each in archive.infolist() if _is_archive(each.filename)
        )
        if self._held > MOST_HELD_BYTES:
            raise TempreError(
                f"{place}: the archives inside it are over the limit of {MOST_HELD_BYTES >> 30} "
                "GiB; unpack the outer one"
            )
        folder = (*parts[:-1], parts[-1].rpartition(".")[0])
        for info in archive.infolist():
            own = tuple(filter(None, info.filename.replace("\\", "/").split("/")))
            if info.is_dir() or not own or any(part.startswith(".") for part in own):
                continue
            where = f"{place}/{'/'.join(own)}"
            member = Member((*folder, *own), where, partial(_unpack, archive, info, where))
            if not _is_archive(member.name):
                yield member
            elif depth == MOST_DEPTH:
                raise TempreError(f"{where}: archives lie {depth + 1} deep; unpack the outer one")
            else:
                with _unpacking(where):
                    inner = ZipFile(BytesIO(member.read()))
                yield from self._within(inner, member.parts, where, depth + 1)


def _is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def _unpack(archive: ZipFile, info: ZipInfo, place: str) -> bytes:
    """Read one file from a zip archive, and never more than its stated size."""
    check_size(info.file_size, place)
    if info.compress_type not in (ZIP_DEFLATED, ZIP_STORED):
        raise TempreError(f"{place}: packed by an unusual method; unpack the archive first")
    with _unpacking(place), archive.open(info) as file:
        return file.read(info.file_size + 1)


@contextmanager
def _unpacking(place: str) -> Iterator[None]:
    """Turn a zip error in the block into one that says that the archive is damaged or encrypted."""
    try:
        yield
    except (BadZipFile, EOFError, RuntimeError, ValueError, zlib.error):
        raise TempreError(f"{place}: a damaged or encrypted zip archive; export it again") from None
