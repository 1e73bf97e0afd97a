"""The append-only record of raw replies, so that each is paid for once."""

import json
import os
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from tempre.backends.interface import Conversation, Decoding, Reply
from tempre.backends.openai.batch_records import Address
from tempre.errors import TempreError
from tempre.migrations import EarlierReplies, KnownFaults
from tempre.util.digests import digest
from tempre.zeroshot.job_records import Origin

FORMAT = 7
NO_FAULTS = KnownFaults()


class Journal:
    """The replies of one model, under one decoding, about one note.

    Nothing in the key tells of datasets, names or shards, so those may change freely. Each writer
    has a file of its own: jobs share no lock, and nothing is ever appended to a half-written line.
    """

    def __init__(
        self,
        root: Path,
        identity: Mapping[str, object],
        decoding: Decoding,
        note: str,
        origin: Origin | None = None,
        faults: KnownFaults = NO_FAULTS,
    ) -> None:
        self.decoding = decoding
        self._origin = origin
        self._writing = threading.Lock()
        self._place = _place(identity, decoding, note)
        self._folder = root / self._place
        self._file = _new_file(self._folder)
        self._files_read = {self._file}
        self._replies: dict[str, Reply] = {}
        self._earlier = EarlierReplies(faults)
        self.read_new_files()
        if other := self._earlier.other_identity(identity):
            for path in sorted((root / _place(other, decoding, note)).glob("*.jsonl")):
                self._read(path, has_other_identity=True)

    def __len__(self) -> int:
        return len(self._replies) + len(self._earlier)

    def read_new_files(self) -> None:
        """Read the replies that other jobs have written since the last call."""
        for path in sorted(set(self._folder.glob("*.jsonl")) - self._files_read):
            self._read(path)
            self._files_read.add(path)

    def address(self, conversation: Conversation) -> Address:
        """Return the folder and the key under which `store` puts a conversation's reply."""
        return Address(self._place, _key(conversation))

    def get(self, conversation: Conversation) -> Reply | None:
        """Return the stored reply to a conversation, if there is one."""
        key = _key(conversation)
        return self._earlier.get(key, conversation) or self._replies.get(key)

    def add(self, replies: Mapping[Conversation, Reply]) -> Mapping[Conversation, Reply]:
        """Write replies to disk, and return them with their ids and times.

        A reply that a retry or a longer context could improve is not stored.
        """
        if self._origin:
            replies = dict(zip(replies, self._origin.stamp([*replies.values()]), strict=True))
        new = {_key(c): r for c, r in replies.items() if r.stop not in ("context", "failed")}
        if new:
            _append(self._file, new, self._writing)
            self._replies |= new
        return replies

    def _read(self, path: Path, has_other_identity: bool = False) -> None:
        """Load the replies of one file, and leave out a last line that is half written."""
        *lines, _unfinished = path.read_bytes().split(b"\n")
        for number, line in enumerate(lines, start=1):
            try:
                record = json.loads(line)
                if (version := record.pop("format")) > FORMAT:
                    raise TempreError(f"{path} has journal format {version}; upgrade tempre")
                key, reply = record.pop("key"), Reply(**record)
                if version < FORMAT:
                    self._earlier.add(key, reply, version, has_other_identity)
                else:
                    self._replies.setdefault(key, reply)
            except (ValueError, KeyError, TypeError, AttributeError):
                raise TempreError(
                    f"{path}, line {number}: damaged; delete the line to have it asked again"
                ) from None


def store(root: Path, origin: Origin, replies: Mapping[Address, Reply]) -> None:
    """Write the replies of a provider's batch into the journals that their addresses name.

    An earlier job may have submitted the batch, about other notes and prompts.
    """
    if not replies:
        return
    by_folder: dict[str, dict[str, Reply]] = defaultdict(dict)
    for (folder, key), reply in zip(replies, origin.stamp([*replies.values()]), strict=True):
        by_folder[folder][key] = reply
    for folder, new in by_folder.items():
        _append(_new_file(root / folder), new, threading.Lock())


@lru_cache(maxsize=1024)
def _key(conversation: Conversation) -> str:
    """Hash a conversation once for its lookup and for its reply."""
    return digest(conversation)


def _place(identity: Mapping[str, object], decoding: Decoding, note: str) -> str:
    """Return the folder for the replies of one model and decoding about one note."""
    return f"{digest([identity, asdict(decoding)])[:20]}/{digest(note)[:20]}"


def _new_file(folder: Path) -> Path:
    """Return a path in the folder that no other writer uses, and that sorts by time."""
    return folder / f"{time.time_ns()}-{uuid4().hex[:8]}.jsonl"


def _append(path: Path, replies: Mapping[str, Reply], writing: "threading.Lock") -> None:
    """Add a line for each reply to a file, and wait until it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        with writing:
            for key, reply in replies.items():
                file.write(json.dumps({"format": FORMAT, "key": key, **vars(reply)}) + "\n")
            file.flush()
        os.fsync(file.fileno())
