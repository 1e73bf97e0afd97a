"""What a run must know to find a batch again and to store its replies. It holds no note."""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from tempre.backends.interface import Choose, Decoding, Generate, Score
from tempre.util.files import read_stored, write_json

FORMAT = 1


class Address(NamedTuple):
    """Where the journal keeps a reply."""

    folder: str
    key: str


class Asked(NamedTuple):
    """One request of a batch, with what is needed to store, check and bill its reply."""

    address: Address
    decoding: int
    """The index of its decoding settings in `Record.decodings`."""
    most_cost: float
    fewest_prompt_tokens: int
    longest_reply: int


class Owner(BaseModel):
    """The model that submitted a batch.

    Under its name a batch outlives a change of the model's settings, and under its identity a
    change of its name.
    """

    name: str
    identity: str
    url: str

    def may_collect(self, other: "Owner") -> bool:
        """Tell whether this model may collect a batch that `other` submitted."""
        return self.url == other.url and (
            self.name == other.name or self.identity == other.identity
        )


class Record(BaseModel):
    """The state of one open batch, saved before each call whose effect could otherwise be lost."""

    format: int = FORMAT
    name: str
    owner: Owner
    model: dict[str, Any]
    """The model's entry in the config, by which the replies are read and priced."""
    decodings: list[dict[str, Any]] = []
    requests: list[Asked] = []
    """The batch's requests. The `custom_id` of each is its index here."""
    input_file: str | None = None
    has_unanswered_upload: bool = True
    batch: str | None = None
    files_to_delete: list[str] | None = None
    """The provider's files to delete, set once the replies and the bill have been stored."""

    @property
    def file_name(self) -> str:
        """Return the name under which the batch's input file is uploaded."""
        return f"tempre-{self.name}.jsonl"

    def describe(self) -> str:
        """Return a sentence that tells the user that this batch is still open."""
        return (
            f"a batch of {len(self.requests):,} requests to '{self.owner.name}' is open at "
            f"{self.owner.url}; only a job that asks this model at this address collects the "
            "replies and deletes the notes there"
        )

    def number_of(self, decoding: Decoding) -> int:
        """Return the index of these decoding settings in the record, and add them if new."""
        if (fields := asdict(decoding)) not in self.decodings:
            self.decodings.append(fields)
        return self.decodings.index(fields)

    def decoding_of(self, request: Asked) -> Decoding:
        """Rebuild the decoding settings with which a request was made."""
        fields = self.decodings[request.decoding]
        if "leads" not in fields:
            return Generate(**fields)
        fields = fields | {name: tuple(fields[name]) for name in ("leads", "choices")}
        return Choose(**fields) if "temperature" in fields else Score(**fields)

    def path(self, journals: Path) -> Path:
        """Return the JSON file in which this batch's record is kept."""
        return journals / "batches" / f"{self.name}.json"

    def save(self, journals: Path) -> None:
        """Write the batch's record to its file in the journals' folder."""
        self.path(journals).parent.mkdir(parents=True, exist_ok=True)
        write_json(self.model_dump(mode="json"), self.path(journals))


def open_records(journals: Path) -> list[Record]:
    """Read the records of the batches that some job has begun and none has finished."""
    records, remedy = [], "delete it, and its batch and files at the provider"
    for path in sorted(journals.glob("batches/*.json")):
        with suppress(FileNotFoundError):  # Another model's job has just finished it.
            records.append(read_stored(path, FORMAT, Record.model_validate, remedy))
    return records
