"""A system's predictions with its description, in one Parquet file without a note's text."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import Field, JsonValue, ValidationError

from tempre.config import Prompt
from tempre.config.reserved_names import ENSEMBLE, NAME
from tempre.config.systems import System, Task
from tempre.core.documents import Document
from tempre.core.stable_ids import StableIds, digest_notes, ids_by_content
from tempre.core.tables import PAIR, write_table
from tempre.errors import TempreError
from tempre.util.validation import Lenient

FORMAT = 2
SYSTEM_NAME = rf"{NAME}(\.{NAME})?(\+{NAME}|{ENSEMBLE})?"
"""The pattern of a system's name, which becomes part of paths. An import may add a prefix."""
STATED = (
    "task",
    "is_trained",
    "prompt",
    "paper_row",
    "has_scores",
    "has_curve",
    "has_both_directions",
)
"""What an export says of its system, which an import takes over."""
KEY = b"tempre_export"
MISSING_NOTES = "notes whose text is not in the file, as it was exported from other notes"
EXTRA_NOTES = "notes in the file whose text is not in this dataset"
OTHER_NOTES = "files exported from a corpus whose notes or gold annotations differ from these"
NOT_ASKED = "pairs that the exported run did not ask, which count as unanswered"
TURNED = "pairs that the exported run asked in the other direction, since its 'orientation' differs"


class Provenance(Lenient):
    """The provenance of a prompted system. Only these fields leave with an export, or are read."""

    backend: str | None = None
    model: str | None = None
    revision: str | None = None
    served_as: str | None = None
    served_models: str | None = None
    template_date: str | None = None
    dtype: str | None = None
    prompt_digest: str | None = None
    corpus_digest: str | None = None
    packages: str | None = None
    hardware: str | None = None
    began: str | None = None
    seed: int | None = None
    temperature: float | None = None
    seconds: float | None = None
    replies: int | None = None
    prompt_tokens: int | None = None
    cached_tokens: int | None = None
    reply_tokens: int | None = None
    cost: float | None = None
    adapter: str | None = None
    quantization: str | None = None
    samples: int | None = None
    thinking_budget: int | None = None
    thinking_tokens: int | None = None
    thinking_per_pair: float | None = None
    cached_share: float | None = None
    batched: int | None = None
    tokens_per_pair: float | None = None
    computed_per_pair: float | None = None


class Answers(Lenient):
    """The counts of a prompted system's answers and replies, as in `answers.csv`."""

    yes: int
    no: int
    uncertain: int
    unparsed: int
    failed: int
    replies: int
    cut_off: int
    prompt_too_long: int
    refused: int
    empty: int
    asked_again: int | None = None
    left_out: int | None = None


class Description(Lenient):
    """What an export says about its system and about the notes that it answered."""

    name: Annotated[str, Field(pattern=f"^{SYSTEM_NAME}$")]
    place: int
    """Its place among the systems of its run, which orders the rows of the tables."""
    notes_digest: str
    notes: dict[str, StableIds]
    """For each note's id, what identifies it and its mentions in a corpus with other ids."""
    task: Task = "pairs"
    is_trained: bool = False
    prompt: Prompt | None = None
    paper_row: int | None = None
    has_scores: bool = False
    has_curve: bool = False
    has_both_directions: bool = False


JsonObject = dict[str, JsonValue]


class Record(Lenient):
    """The metadata of an export. Each field after the first feeds the report under its name."""

    system: Description | None = None
    provenance: Provenance | None = None
    answers: Answers | None = None
    symmetries: list[JsonObject] | None = None
    classifiers: JsonObject | None = None
    chosen: JsonObject | None = None
    note_counts: JsonObject | None = None
    links: JsonObject | None = None
    oracles: list[JsonObject] | None = None
    taggers: JsonObject | None = None
    repeats: list[JsonObject] | None = None
    ensembles: JsonObject | None = None

    def count_other_notes(self, documents: Sequence[Document], file_digest: str) -> dict[str, int]:
        """Count how the export's notes differ from these, by reason. It is {} if they are the same.

        An export without a description only has the digest of its corpus's file to compare.
        """
        if not self.system:
            is_same = self.provenance and self.provenance.corpus_digest == file_digest
            return {} if is_same else {OTHER_NOTES: 1}
        if self.system.notes_digest == digest_notes(documents):
            return {}
        ours = Counter(ids_by_content(note).document for note in documents)
        theirs = Counter(ids.document for ids in self.system.notes.values())
        counts = {MISSING_NOTES: (ours - theirs).total(), EXTRA_NOTES: (theirs - ours).total()}
        return {reason: count for reason, count in counts.items() if count} or {OTHER_NOTES: 1}

    def with_ids_of(self, documents: Sequence[Document], table: pd.DataFrame) -> pd.DataFrame:
        """Return the table with the ids that these documents have for the same notes and spans."""
        ours = {note.id: ids_by_content(note) for note in documents}
        by_text = {ids.document: id for id, ids in ours.items()}
        notes, mentions = {}, {}
        for id, theirs in self.system.notes.items() if self.system else ():
            is_the_same = id in ours and ours[id].document == theirs.document
            if own := id if is_the_same else by_text.get(theirs.document):
                notes[id] = own
                by_span = {span: name for name, span in ours[own].mentions.items()}
                for name, span in theirs.mentions.items():
                    mentions[id, name] = by_span.get(span, f"{name} at {span}")
        renamed = {"document": [notes.get(id, id) for id in table["document"]]}
        for end in table.columns.intersection(["source", "target"]):
            keys = zip(table["document"], table[end], strict=True)
            renamed[end] = [mentions.get(key, key[1]) for key in keys]
        return table.assign(**renamed)

    def stated(self, keys: Mapping[str, str], is_the_same_task: bool) -> dict[str, Any]:
        """Return the export's facts for the report, under the dataset and system in `keys`.

        Its seeds and its curve cannot be scored again, so they hold only for the same task.
        """
        left_out = {"system"} if is_the_same_task else {"system", "repeats"}
        facts = self.model_dump(exclude=left_out, exclude_none=True)
        return {
            name: [row | keys for row in own] if isinstance(own, list) else own | keys
            for name, own in facts.items()
        }


def describe(system: System, place: int, documents: Sequence[Document]) -> Description:
    """Return the description of a system for its export, without any local path."""
    prompt = system.prompt
    if prompt and prompt.template:
        prompt = prompt.model_copy(update={"template": Path(prompt.template).name})
    stated = system.model_dump(include={"name", *STATED} - {"prompt"})
    stated |= {"notes": {note.id: ids_by_content(note) for note in documents}}
    return Description(**stated, prompt=prompt, place=place, notes_digest=digest_notes(documents))


def export(table: pd.DataFrame, record: Record, path: Path | str) -> None:
    """Write a table of predictions as a Parquet file, with the record in its metadata."""
    stored = {"format": FORMAT} | record.model_dump(mode="json", exclude_unset=True)
    write_table(table, path, {KEY: json.dumps(stored).encode()})


def record_of(path: Path) -> Record | None:
    """Read an export's metadata, or return None for any other file of predictions."""
    try:
        stored = (pq.read_schema(path).metadata or {}).get(KEY)
    except (pa.ArrowException, OSError):
        return None
    if not stored:
        return None
    try:
        record = json.loads(stored)
        if record["format"] > FORMAT:
            raise TempreError(f"{path} has export format {record['format']}; upgrade tempre")
        return Record.model_validate(record)
    except (ValueError, KeyError, TypeError, ValidationError):
        raise TempreError(f"{path}: the export's description is damaged; export it again") from None


def misfits(table: pd.DataFrame, asked: pd.DataFrame) -> dict[str, int]:
    """Count the asked pairs that an export lacks, and those that it has in the other direction."""
    theirs, ours = map(pd.MultiIndex.from_frame, (table[PAIR], asked[PAIR]))
    others = ours[~ours.isin(theirs)]
    turned = int(others.swaplevel().isin(theirs).sum())
    counts = {
        NOT_ASKED: len(others) - turned,
        TURNED: turned,
    }
    return {reason: count for reason, count in counts.items() if count}
