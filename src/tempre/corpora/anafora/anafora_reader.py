"""Reading Anafora's entities and TLINKs, which can be counted and scored even without the text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element

from tempre.config.dataset_config import IGNORE, MentionMeaning, type_name
from tempre.core.documents import Kind, Mention
from tempre.core.relations import Label, Relation
from tempre.corpora.anafora.anafora_files import NOTE_IN_ID, Note, find_notes
from tempre.corpora.anafora.anafora_text import find_sections, read_aligned
from tempre.corpora.common.annotations import Vocabulary
from tempre.corpora.common.document_drafts import Draft, Entry, LinkTypes, Source, Tally
from tempre.corpora.common.safe_xml import in_lower_case, read_xml
from tempre.corpora.common.type_names import TypeNames
from tempre.errors import TempreError

LINK_TYPES: LinkTypes = {
    **dict.fromkeys(["BEFORE", "ENDS-ON"], Relation.BEFORE),
    "BEGINS-ON": Relation.AFTER,
    **dict.fromkeys(["CONTAINS", "CONTAINS-SUBEVENT"], Relation.INCLUDES),
    "SIMULTANEOUS": Relation.SIMULTANEOUS,
    **dict.fromkeys(["OVERLAP", "NOTED-ON"], Label.OVERLAP),
}
KINDS: dict[str, MentionMeaning] = {
    "EVENT": "event",
    "TIMEX3": "time",
    "SECTIONTIME": "time",
    "DOCTIME": "time",
}


def files(source: Source) -> list[Path]:
    notes = find_notes(source, Tally())
    return [path for note in notes for path in (note.annotations, note.text) if path]


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    names = TypeNames(LINK_TYPES, source.dataset.link_types)
    vocabulary = Vocabulary(names, {**KINDS, **source.dataset.mention_types})
    for path, notes in groupby(find_notes(source, tally), key=lambda note: note.annotations):
        root = in_lower_case(read_xml(path))
        if root.tag != "data":
            raise TempreError(f"{path}: not Anafora XML, whose root is a data element")
        # Not those under `adjudication`, which repeats what the annotators gave.
        elements = root.findall("annotations/*")
        by_note = defaultdict(list)
        for element in elements:
            by_note[_note_of(element)].append(element)
        for note in notes:
            yield _read_note(note, by_note[note.id] if note.is_of_patient else elements, vocabulary)


def _note_of(element: Element) -> str | None:
    """Return the name of the note that an entity or a link belongs to, as its ids give it.

    A link belongs to the note of its source, or else of its target.
    """
    paths = ["id"] if element.tag == "entity" else ["properties/source", "properties/target"]
    named = NOTE_IN_ID.search(" ".join(_value(element, path) for path in paths))
    return named[1] if named else None


def _read_note(note: Note, elements: Sequence[Element], vocabulary: Vocabulary) -> Entry:
    """Build a document from a note's Anafora entities and TLINKs, with its text if there is one."""
    draft = Draft(note.id, note.split, str(note.annotations))
    for element in elements:
        type = _value(element, "type").upper()
        if element.tag == "entity":
            kind = vocabulary.kinds.get(type_name(type), IGNORE)
            if kind == IGNORE:
                draft.tally.dropped["entity that is no event or time"] += 1
            else:
                draft.add_mention(_mention(element, kind, draft), type)
        elif element.tag == "relation" and type == "TLINK":
            source, target, label = (
                _value(element, f"properties/{name}") for name in ("source", "target", "type")
            )
            if note.is_of_patient and {*NOTE_IN_ID.findall(target)} - {note.id}:
                draft.tally.noticed["link to another note, not read"] += 1
            else:
                vocabulary.links.add_link(draft, source, target, label)
    if split := sum(bool(mention.rest) for mention in draft.mentions):
        draft.tally.noticed["discontinuous mention"] = split
    if re.search(r"\.temporal[-_]entity\.", note.annotations.name.lower()):
        draft.tally.noticed["note with entities only, whose links are not annotated"] = 1

    if note.text is None:
        draft.tally.noticed["note whose text is missing"] = 1
        return draft.finish(None)
    text = read_aligned(note.text, draft.mentions, draft.tally)
    return draft.finish(text, find_sections(text))


def _mention(entity: Element, kind: Kind, draft: Draft) -> Mention:
    """Build a mention from the id and the spans of an Anafora entity."""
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
    """Return the stripped text of the child element at `path`, or an empty string."""
    return element.findtext(path, "").strip()
