"""Which server gave a reply, and which model answered there.

The journal keeps the replies of each address apart, since one id can name different models on two
servers. A server with a name keeps the address at which it was first asked, wherever it moves.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tempre.backends.hosts import endpoint
from tempre.backends.interface import Reply
from tempre.config import Model
from tempre.errors import TempreError
from tempre.util.files import locked, read_stored, write_json

FORMAT = 1

Addresses = dict[str, dict[str, str]]
"""Maps each address that has been asked to its model ids, and those to their server's name."""


def known_addresses(journals: Path) -> Addresses:
    """Read the record of which named server has been asked at which address."""
    file = journals / "servers.json"
    return dict(read_stored(file, FORMAT)["addresses"]) if file.exists() else {}


def journal_address(model: Model, known: Addresses) -> str:
    """Return the address under which the journal keeps the replies of a model behind an API."""
    url = endpoint(model).url
    if not model.server:
        return url
    if "://" in model.server:
        return model.server.rstrip("/")
    for address, names in known.items():
        if names.get(model.id) == model.server:
            return address
    is_taken = model.id in known.get(url, {})  # A server of another name has had this port.
    return model.server if is_taken else url


def claim(model: Model, known: Addresses) -> str:
    """Return the `journal_address`, and note in `known` that it is this server's from now on."""
    address = journal_address(model, known)
    names = known.setdefault(address, {})
    if model.server and "://" not in model.server:
        names[model.id] = model.server
    return address


@contextmanager
def changing_addresses(journals: Path) -> Iterator[Addresses]:
    """Lock the record of server addresses, yield it to be changed, and save it afterwards."""
    with locked(journals / "locks/servers.lock", "another job is noting its server", is_quiet=True):
        known = known_addresses(journals)
        yield known
        write_json({"format": FORMAT, "addresses": known}, journals / "servers.json")


class ServedModel:
    """Stops a job when a server answers with another model than it did before, in any job."""

    def __init__(self, name: str, model: Model, file: Path) -> None:
        self._name, self._accepted, self._file = name, set(model.served_as), file
        self._first = read_stored(file, FORMAT)["model"] if file.exists() else None
        self._has_own_weights = model.has_weights
        self._lock = threading.Lock()

    def check(self, reply: Reply) -> None:
        """Record the model name in a server's first reply, and fail if a later one has another."""
        if self._has_own_weights or not (served := reply.served_model):
            return
        with self._lock:
            if self._first is None:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                write_json({"format": FORMAT, "model": served}, self._file)
                self._first = served
        if served != self._first and not {served, self._first} <= self._accepted:
            both = sorted({self._first, served, *self._accepted})
            raise TempreError(
                f"the server of '{self._name}' changed its model from '{self._first}' to "
                f"'{served}'. To ask everything again, give '{self._name}' a new 'revision'. To "
                f"score the replies of both as one system, give it 'served_as: {both}'"
            )
