"""Which server gave a reply, and which model answered there.

The journal keeps the replies of each address apart, since one id can name different models on two
servers. A server with a name keeps the address at which it was first asked, wherever it moves.
"""

import threading
from pathlib import Path

from tempre.backends.backend_interface import Reply
from tempre.backends.hosts import endpoint
from tempre.config import Model
from tempre.errors import TempreError
from tempre.util.files import read_stored, write_json
from tempre.util.locks import locked

FORMAT = 1


def known_addresses(journals: Path) -> dict[str, str | None]:
    """Return each URL that has been asked, with the name of the server that it stands for."""
    file = journals / "servers.json"
    return dict(read_stored(file, FORMAT)["addresses"]) if file.exists() else {}


def journal_address(model: Model, journals: Path) -> str:
    """Return the address under which the journal keeps the replies of a model behind an API."""
    url = endpoint(model).url
    if not model.server:
        return url
    if "://" in model.server:
        return model.server.rstrip("/")
    known = known_addresses(journals)
    for address, name in known.items():
        if name == model.server:
            return address
    return model.server if known.get(url) else url  # Another server may have had this port.


def remember_address(address: str, journals: Path, name: str | None = None) -> None:
    with locked(journals / "locks/servers.lock", "another job is noting its server", is_quiet=True):
        known = known_addresses(journals)
        known[address] = known.get(address) or name
        write_json({"format": FORMAT, "addresses": known}, journals / "servers.json")


def claim_address(model: Model, journals: Path) -> str:
    """Return the `journal_address`, and note that it belongs to the model's server from now on."""
    address = journal_address(model, journals)
    name = None if "://" in (model.server or "") else model.server
    remember_address(address, journals, name)
    if name and known_addresses(journals)[address] != name:  # Another job claimed it meanwhile.
        return claim_address(model, journals)
    return address


class ServedModel:
    """Stops a job when a server answers with another model than it did before, in any job."""

    def __init__(self, name: str, model: Model, file: Path) -> None:
        self._name, self._accepted, self._file = name, set(model.served_as), file
        self._first = read_stored(file, FORMAT)["model"] if file.exists() else None
        self._has_own_weights = model.has_weights
        self._lock = threading.Lock()

    def check(self, reply: Reply) -> None:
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
