"""Entities and TLINKs. Without the text, they can still be counted and scored."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from tempre.corpora.anafora.layout import Note, find_notes
from tempre.corpora.anafora.text import find_sections, read_aligned
from tempre.corpora.corpus import Draft, Entry, LinkTypes, Source, Tally
from tempre.corpora.xml import in_lower_case, read_xml
from tempre.documents import Kind, Mention
from tempre.errors import TempreError
from tempre.relations import Label, Relation

LINK_TYPES: LinkTypes = {
    **dict.fromkeys(["BEFORE", "ENDS-ON"], Relation.BEFORE),
    "BEGINS-ON": Relation.AFTER,
    "CONTAINS": Relation.INCLUDES,
    "SIMULTANEOUS": Relation.SIMULTANEOUS,
    "OVERLAP": Label.OVERLAP,
}
KINDS: dict[str, Kind] = {
    "EVENT": "event",
    "TIMEX3": "time",
    "SECTIONTIME": "time",
    "DOCTIME": "time",
}


def files(source: Source) -> list[Path]:
    notes = find_notes(source, Tally())
    return [path for note in notes for path in (note.annotations, note.text) if path]


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    return map(_read_note, find_notes(source, tally))


def _read_note(note: Note) -> Entry:
    root = in_lower_case(read_xml(note.annotations))
    if root.tag != "data":
        raise TempreError(f"{note.annotations}: not Anafora XML, whose root is a data element")
    draft = Draft(note.id, note.split, str(note.annotations))
    # Not those under `adjudication`, which repeats what the annotators gave.
    for entity in root.iterfind("annotations/entity"):
        if (type := _value(entity, "type").upper()) in KINDS:
            draft.add_mention(_mention(entity, KINDS[type], draft), type)
        else:
            draft.tally.dropped["entity that is no event or time"] += 1
    for relation in root.iterfind("annotations/relation"):
        if _value(relation, "type").upper() == "TLINK":
            source, target, type = (
                _value(relation, f"properties/{name}") for name in ("source", "target", "type")
            )
            draft.add_link(source, target, type, LINK_TYPES)
    if split := sum(bool(mention.rest) for mention in draft.mentions):
        draft.tally.noticed["discontinuous mention"] = split
    if ".temporal-entity." in note.annotations.name.lower():
        draft.tally.noticed["note with entities only, whose links are not annotated"] = 1

    if note.text is None:
        draft.tally.noticed["note whose text is missing"] = 1
        return draft.finish(None)
    text = read_aligned(note.text, draft.mentions, draft.tally)
    return draft.finish(text, find_sections(text))


def _mention(entity: Element, kind: Kind, draft: Draft) -> Mention:
    id = _value(entity, "id")
    try:
        parts = [part.split(",") for part in _value(entity, "span").split(";")]
        first, *rest = [(int(start), int(end)) for start, end in parts]
    except ValueError:
        first = None
    if not (id and first):
        raise TempreError(
            f"{draft.place}: the entity {id or len(draft.mentions) + 1} "
            "needs an id and a span such as 30,38 or 53,58;65,68"
        )
    return Mention(*first, id, kind, rest=tuple(rest))


def _value(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
