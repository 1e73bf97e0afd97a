"""Reading Anafora's entities and TLINKs, which can be counted and scored even without the text.

Anafora's annotations do not repeat a mention's text. So the only sign of shifted offsets is that
spans stop beginning and ending where words do. A shift that affects only a note's last four
mentions does not stop the reader, and shows only in the count of misplaced mentions. Sections
20104, 20105, 20116 and 20138 were not annotated.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element

from tempre.config.dataset import IGNORE, MentionMeaning, type_name
from tempre.core.documents import Kind, Mention, Section
from tempre.core.relations import Label, Relation
from tempre.corpora.anafora.note_files import NOTE_IN_ID, Note, find_notes
from tempre.corpora.common.annotations import Vocabulary
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.files import read_text
from tempre.corpora.common.offsets import OffsetConvention, best_fit, fit_under_each, lies_on_words
from tempre.corpora.common.safe_xml import in_lower_case, read_xml
from tempre.corpora.common.tally import NOT_ON_WORDS, Tally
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
MARKER = re.compile(r"""\[(start|end) section id=["']?(\w+)["']?]""", re.IGNORECASE)
NOT_ANNOTATED = {"20104", "20105", "20116", "20138"}
WINDOW = 8
"""The text is refused if most of so many mentions in a row are out of place."""


def files(source: Source) -> list[Path]:
    """Return each note's annotation file and text file."""
    notes = find_notes(source, Tally())
    return [path for note in notes for path in (note.annotations, note.text) if path]


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each annotated note."""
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


def read_aligned(path: Path, mentions: Sequence[Mention], tally: Tally) -> str:
    """Read a note's text with the line ends that fit its mentions, and refuse a shifted text.

    Offsets may count a Windows line end as one character or as two.
    """
    saved = read_text(path)
    ordered = sorted(mentions)
    # No convention may move a span, since the official scorer compares the offsets as written.
    conventions = OffsetConvention(re.sub(r"\r\n?", "\n", saved)), OffsetConvention(saved)
    fit = best_fit(fit_under_each(conventions, ordered, _locate, with_words=()))
    misfits = [mention not in fit.found for mention in ordered]
    for first in range(max(1, len(misfits) - WINDOW + 1)):
        run = misfits[first : first + WINDOW]
        if sum(run) > max(1, len(run) / 2):
            mention = ordered[first + run.index(True)]
            raise TempreError(
                f"{path}: from offset {mention.start} on, the mentions do not lie on words, so "
                "this is not the text that was annotated; use the file as it was released"
            )
    if any(misfits):
        tally.noticed[NOT_ON_WORDS] += sum(misfits)
    return fit.text


def find_sections(text: str) -> list[Section]:
    """Return a THYME note's sections, each from its opening marker to the next marker."""
    markers = list(MARKER.finditer(text))
    ends = [marker.start() for marker in markers[1:]] + [len(text)]
    return [
        Section(marker.end(), end, marker[2], marker[2] not in NOT_ANNOTATED)
        for marker, end in zip(markers, ends, strict=False)
        if marker[1].lower() == "start"
    ]


def _locate(mention: Mention, convention: OffsetConvention) -> Mention | None:
    """Return the mention if all its spans lie on whole words of the text, and else None."""
    return mention if all(lies_on_words(convention.text, span) for span in mention.spans) else None
