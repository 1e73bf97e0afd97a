"""Fetching the makers' archive of MACCROBAT2020 (doi 10.6084/m9.figshare.9764942.v2)."""

import hashlib
from dataclasses import dataclass
from http.client import HTTPException
from io import BytesIO
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import urlopen
from zipfile import BadZipFile, ZipFile

from tempre.errors import TemporaryError, TempreError, is_transient_status
from tempre.util.files import writing

MAX_ARCHIVE_BYTES = 32 * 2**20
MAX_UNPACKED_BYTES = 64 * 2**20
TIMEOUT = 60
"""The most seconds to wait for an answer from the server."""


@dataclass(frozen=True)
class Release:
    url: str
    digest: str
    """SHA-256 of the archive."""


RELEASE = Release(
    "https://ndownloader.figshare.com/files/21489405",
    "a2d34ccd1a605d9147fc7368293e61dcf2090357b26f7bce6c2b3d257204acc6",
)


def download(target: Path, release: Release = RELEASE) -> None:
    """Download and unpack MACCROBAT into `target`, which appears only when whole and checked."""
    try:
        files = _unpack(_fetch(release))
    except (OSError, HTTPException, BadZipFile, TempreError) as error:
        status = error.code if isinstance(error, HTTPError) else None
        is_passing = isinstance(error, OSError | HTTPException) and is_transient_status(status)
        raise (TemporaryError if is_passing else TempreError)(
            f"cannot download MACCROBAT from {release.url} ({error}); "
            "you can give the dataset a 'path' to a copy instead"
        ) from None
    with writing(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent) as scratch:
            (folder := Path(scratch) / "maccrobat").mkdir()
            for name, content in files.items():
                (folder / name).write_bytes(content)
            folder.rename(target)


def _fetch(release: Release) -> bytes:
    """Download the release's archive, and check its size and its SHA-256."""
    with urlopen(release.url, timeout=TIMEOUT) as response:
        archive: bytes = response.read(MAX_ARCHIVE_BYTES + 1)
    if len(archive) > MAX_ARCHIVE_BYTES:
        raise TempreError(f"over the limit of {MAX_ARCHIVE_BYTES >> 20} MiB")
    if (found := hashlib.sha256(archive).hexdigest()) != release.digest:
        raise TempreError(f"its SHA-256 is {found}, not {release.digest}")
    return archive


def _unpack(archive: bytes) -> dict[str, bytes]:
    """Return the archive's `.txt` and `.ann` files by bare name, so that no path can escape."""
    files: dict[str, bytes] = {}
    room = MAX_UNPACKED_BYTES
    with ZipFile(BytesIO(archive)) as opened:
        for member in opened.infolist():
            name = PureWindowsPath(member.filename).name  # It parts at both kinds of slash.
            if name.startswith(".") or not name.lower().endswith((".ann", ".txt")):
                continue
            with opened.open(member) as stream:
                content = stream.read(room + 1)
            if (room := room - len(content)) < 0:
                raise TempreError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
            if files.setdefault(name, content) != content:
                raise TempreError(f"it has two different files named {name}")
    if not any(name.lower().endswith(".ann") for name in files):
        raise TempreError("it holds no .ann files")
    return files
