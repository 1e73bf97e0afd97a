"""Users' own notes as JSON Lines, one note a line. `docs/corpora.md` gives the format."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from tempre.config.dataset import IGNORE, type_name
from tempre.core.documents import Anchor, Document, Link, Mention, Section
from tempre.core.relations import READINGS, Scheme
from tempre.corpora.common.annotations import MENTION_TYPES, Vocabulary
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.files import MAX_DOCUMENT_BYTES, check_size, decode
from tempre.corpora.common.tally import UNKNOWN_KIND, Tally, non_mention
from tempre.corpora.common.type_names import COMMON_LINK_TYPES, TypeNames
from tempre.corpora.common.typed_labels import TypedLabels
from tempre.errors import TempreError
from tempre.util.files import write_json_lines
from tempre.util.validation import Strict, one_of, validate

# With a constraint, pydantic also refuses half of a surrogate pair, which no tokenizer takes.
Text = Annotated[str, Field(min_length=0)]
Id = Annotated[str, Field(min_length=1)]
StrippedText = Annotated[str, StringConstraints(strip_whitespace=True)]

LINK_TYPES: LinkTypes = COMMON_LINK_TYPES
CORPUS_SETTINGS = {"scheme": "intervals", "is_coarse": False, "has_sentence_lines": False}
"""The settings of a whole corpus, which are written only where they differ from these defaults."""


class _Mention(Strict):
    id: Id
    start: int
    end: int
    kind: StrippedText = "event"
    text: str | None = None
    anchor: Annotated[Anchor, one_of(Anchor)] | None = None
    rest: list[tuple[int, int]] = []


class _Link(Strict):
    source: Id
    target: Id
    relation: StrippedText = ""


class _Section(Strict):
    start: int
    end: int
    id: Id
    annotated: bool = True


class _Note(Strict):
    id: Id
    text: Text
    mentions: list[_Mention]
    links: list[_Link] = []
    sections: list[_Section] = []
    split: str | None = None
    scheme: Annotated[Scheme, one_of(Scheme)] = "intervals"
    is_coarse: bool = False
    has_sentence_lines: bool = False
    meta: Any = None


KEYS = {"document", "relations", "score"}.union(
    *(model.model_fields for model in (_Note, _Mention, _Link, _Section))
)
"""The known keys of notes and of predictions, which an error message may quote."""


def files(source: Source) -> list[Path]:
    """Return the source's file, or the `.jsonl` files of its folder."""
    path = source.path
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.glob("[!.]*") if file.suffix.lower() == ".jsonl")


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each line, without quoting labels that may be words of a note."""
    names = TypeNames(LINK_TYPES, source.dataset.link_types)
    vocabulary = Vocabulary(names, {**MENTION_TYPES, **source.dataset.mention_types})
    relations, kinds = TypedLabels(), TypedLabels()
    notes = {}
    for file in files(source):
        for place, value in read_lines(file, "note"):
            notes[place] = note = validate(_Note, value, place, private=True)
            for link in note.links:
                if link.relation and not names.knows(link.relation):
                    relations.add(link.relation, note.text, place)
            for mention in note.mentions:
                if type_name(mention.kind) not in vocabulary.kinds:
                    kinds.add(mention.kind, note.text, place)
    for place, note in notes.items():
        yield _entry(note, place, vocabulary, relations, kinds)


def read_lines(file: Path, record: str) -> Iterator[tuple[str, object]]:
    """Yield the location and the parsed JSON of each line that is not empty.

    `record` names what a line holds, for error messages.
    """
    # Latin-1 keeps each byte as it is, while text mode knows every kind of line end.
    with file.open(encoding="latin-1") as stream:
        lines = iter(partial(stream.readline, MAX_DOCUMENT_BYTES + 1), "")
        for number, line in enumerate(lines, start=1):
            place = f"{file}, line {number}"
            check_size(len(line), place)
            if text := decode(line.encode("latin-1"), file, first_line=number).strip():
                yield place, parse_json(text, place, record)


def write(documents: Iterable[Document], path: Path) -> None:
    """Write documents as JSON Lines, one note a line."""
    write_json_lines(map(as_note, documents), path)


def load(path: Path | str) -> list[Document]:
    """Read back the documents of a file that `write` made, without validating them."""
    with Path(path).open("rb") as lines:
        return [as_document(**json.loads(line)) for line in lines]


def as_note(document: Document) -> dict[str, object]:
    """Convert a document to the JSON object of its line."""
    note: dict[str, object] = {
        "id": document.id,
        "text": document.text,
        "mentions": [_mention_fields(mention) for mention in document.mentions],
        "links": [
            {"source": link.source, "target": link.target, "relation": link.relation or "vague"}
            for link in document.links
        ],
    }
    if document.sections:
        note["sections"] = list(map(vars, document.sections))
    for key, default in CORPUS_SETTINGS.items():
        value = getattr(document, key)
        if value != default:
            note[key] = value
    return note


def _mention_fields(mention: Mention) -> dict[str, object]:
    """Convert a mention to its JSON object, without the optional fields that are empty."""
    fields: dict[str, object] = {
        "start": mention.start,
        "end": mention.end,
        "id": mention.id,
        "kind": mention.kind,
    }
    if mention.anchor:
        fields["anchor"] = mention.anchor
    if mention.rest:
        fields["rest"] = mention.rest
    return fields


def as_document(
    id: str, text: str, mentions: Any, links: Any, sections: Any = (), **settings: Any
) -> Document:
    """Build a document from the fields of a line that `write` made."""
    return Document(
        id,
        text,
        tuple(map(_as_mention, mentions)),
        tuple(Link(**link | {"relation": READINGS.get(link["relation"])}) for link in links),
        tuple(Section(**section) for section in sections),
        **settings,
    )


def _as_mention(fields: Any) -> Mention:
    """Build a mention from its JSON object."""
    rest = tuple(map(tuple, fields.get("rest", ())))
    return Mention(**fields | {"rest": rest})


def parse_json(text: str, place: str, record: str | None = None) -> object:
    """Parse JSON, refusing repeated keys, with errors that begin with the location `place`.

    For one line of JSON Lines, `record` names what the line holds.
    """
    try:
        return json.loads(text, object_pairs_hook=partial(_without_repeats, place))
    except json.JSONDecodeError as error:
        fault = f"column {error.colno}: not JSON ({error.msg})"
        raise TempreError(
            f"{place}, {fault}; each line must hold one whole {record}"
            if record
            else f"{place}, line {error.lineno}, {fault}"
        ) from None
    except (RecursionError, ValueError):
        raise TempreError(
            f"{place}: the JSON cannot be read, since it is nested too deeply or a number is too "
            "long"
        ) from None


def _without_repeats(place: str, pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Build a JSON object, and refuse a repeated key, whose earlier values would be lost."""
    found = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        # Any other key may be words of a note.
        named = f"the key '{key}'" if key.lower() in KEYS else "a key"
        raise TempreError(f"{place}: {named} is there twice in one object; join its values")
    return found


def _entry(
    note: _Note, place: str, vocabulary: Vocabulary, relations: TypedLabels, kinds: TypedLabels
) -> Entry:
    """Convert a validated note to a document, after checking its mentions' words."""
    for mention in note.mentions:
        # One misaligned span means that the others cannot be trusted either.
        if mention.text not in (None, note.text[mention.start : mention.end]):
            raise TempreError(
                f"{place}: the text of mention '{mention.id}' is not what the note has at "
                f"{mention.start}:{mention.end}; offsets count characters from 0, and the end is "
                "excluded"
            )
    draft = Draft(note.id, note.split.strip().lower() if note.split else None, place)
    for span in note.mentions:
        type = kinds.shown(span.kind)
        kind = vocabulary.kinds.get(type_name(type), "event")
        if type_name(type) not in vocabulary.kinds:
            draft.tally.noticed[UNKNOWN_KIND] += 1
        if kind == IGNORE:
            draft.tally.noticed[non_mention(type)] += 1
        else:
            read = Mention(span.start, span.end, span.id, kind, span.anchor, tuple(span.rest))
            draft.add_mention(read, type.lower())
    for link in note.links:
        vocabulary.links.add_link(draft, link.source, link.target, relations.shown(link.relation))
    entry = draft.finish(note.text, [Section(**dict(section)) for section in note.sections])
    entry.document = replace(entry.document, **{key: getattr(note, key) for key in CORPUS_SETTINGS})
    return entry
