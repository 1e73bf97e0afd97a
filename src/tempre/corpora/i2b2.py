"""The i2b2 2012 challenge: one XML file a discharge summary.

The folder `2012-07-15.original-annotation.release` is train, and `ground_truth/merged_xml` is test.
A note in `unmerged_xml` is read only if it has no merged copy. A SECTIME without a TIMEX3 at its
span becomes a mention itself. A mention whose text is not at its offsets is dropped, and so is a
link that has a mention's text in place of an id.
"""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from tempre.core.documents import Anchor, Kind, Mention
from tempre.core.relations import Label, Relation
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.files import files_under, read_text, split_by_folder
from tempre.corpora.common.safe_xml import in_lower_case, parse_xml
from tempre.corpora.common.tally import MISPLACED, OUTSIDE, Tally
from tempre.corpora.common.type_names import TypeNames
from tempre.errors import TempreError

LINK_TYPES: LinkTypes = {
    **dict.fromkeys(["BEFORE", "BEFORE_OVERLAP", "ENDED_BY"], Relation.BEFORE),
    **dict.fromkeys(["AFTER", "BEGUN_BY"], Relation.AFTER),
    **dict.fromkeys(["OVERLAP", "SIMULTANEOUS", "DURING"], Label.OVERLAP),
}
KINDS: dict[str, Kind] = {"event": "event", "timex3": "time"}
ANCHORS: dict[str, Anchor] = {"ADMISSION": "admission", "DISCHARGE": "discharge"}
ID = re.compile(r"([A-Z]\d+)?")

MERGED, UNMERGED = "merged_xml", "unmerged_xml"
RELEASE = {"2012-07-15.original-annotation.release": "train", MERGED: "test", UNMERGED: "test"}
"""The split of each released folder that holds links. The other downloads repeat their notes."""

# The release has a bare & in some attributes. Parsers that recover from it lose text.
BARE_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)


def files(source: Source) -> list[Path]:
    """Return the XML files of the notes."""
    return _notes(source.path, Tally())


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each discharge summary."""
    names = TypeNames(LINK_TYPES, source.dataset.link_types)
    for path in _notes(source.path, tally):
        split = RELEASE.get(_folder(path)) or split_by_folder(path, source.path)
        yield _read_note(path, split, names)


def is_same_text(first: str, second: str) -> bool:
    """Tell whether two texts are equal apart from letter case, white space and HTML entities.

    Line ends are spaces in an attribute, and the release's notes spell out some entities.
    """
    if first == second:
        return True
    one, other = (html.unescape(text).casefold().split() for text in (first, second))
    return one == other


def _notes(root: Path, tally: Tally) -> list[Path]:
    """Return the XML files to read, without the copies that i2b2's other folders hold."""
    found = [path for path in files_under(root) if path.suffix.lower() == ".xml"]
    released = {path for path in found if _folder(path) in RELEASE}
    names = {path.name.lower() for path in released}
    merged = {path.name.lower() for path in released if _folder(path) == MERGED}

    def is_users_own(path: Path) -> bool:
        """Tell whether a file is a note that the user added, and no copy of a released one."""
        return not released or bool(split_by_folder(path, root) and path.name.lower() not in names)

    wanted = [path for path in found if path in released or is_users_own(path)]
    notes = [p for p in wanted if _folder(p) != UNMERGED or p.name.lower() not in merged]
    if others := len(found) - len(wanted):
        tally.dropped["XML file outside the folders of the release"] = others
    if copies := len(wanted) - len(notes):
        tally.noticed["unmerged copy, whose merged one was read"] = copies
    return notes


def _folder(path: Path) -> str:
    """Return the name of a file's folder in lower case."""
    return path.parent.resolve().name.lower()


def _read_note(path: Path, split: str | None, names: TypeNames) -> Entry:
    """Read one i2b2 XML file as a document with its mentions and links."""
    if "&" in (content := read_text(path)):
        content = BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", content)
    root = in_lower_case(parse_xml(content, path))
    text, tags = root.findtext("text"), root.find("tags")
    if text is None or tags is None:
        raise TempreError(f"{path}: not an i2b2 note, as it lacks a TEXT or a TAGS element")
    if len(root.findall("text") + root.findall("tags")) > 2:
        raise TempreError(
            f"{path} has more than one TEXT or TAGS element; save each note in a file of its own"
        )

    draft = Draft(path.stem, split, str(path))
    _add_mentions(draft, tags, text)
    ids = {mention.id.upper(): mention.id for mention in draft.mentions}
    ids |= _mark_section_times(draft, tags, text)
    for link in tags.iter("tlink"):
        source, target = (
            link.get("fromid", "").strip().upper(),
            link.get("toid", "").strip().upper(),
        )
        if (source in ids or ID.fullmatch(source)) and (target in ids or ID.fullmatch(target)):
            names.add_link(draft, ids.get(source, ""), ids.get(target, ""), link.get("type", ""))
        else:
            draft.tally.link_types["other"] += 1
            draft.tally.dropped["link with a text in place of an id"] += 1

    # The line ends that open and close the CDATA are counted by offsets, but are not the note's.
    shift, note = text.startswith("\n"), text.removeprefix("\n").removesuffix("\n")
    draft.mentions = [
        each._replace(start=max(0, each.start - shift), end=min(len(note), each.end - shift))
        for each in draft.mentions
    ]
    return draft.finish(note)


def _add_mentions(draft: Draft, tags: Element, text: str) -> None:
    """Add a note's EVENT and TIMEX3 tags to the draft, and fail if most have wrong offsets."""
    elements = [element for element in tags if element.tag in KINDS]
    for element in elements:
        mention = _mention(element, draft.place)
        draft.tally.mention_types[element.tag.upper()] += 1
        if fault := _fault(mention, element, text):
            draft.tally.dropped[fault] += 1
        else:
            draft.mentions.append(mention)
    if 2 * len(draft.mentions) < len(elements):
        raise TempreError(
            f"{draft.place}: {len(elements) - len(draft.mentions)} of {len(elements)} mentions are "
            "not at their offsets, so the text was changed; offsets count the line end that opens "
            "the CDATA, and every line end as one character"
        )


def _mark_section_times(draft: Draft, tags: Element, text: str) -> dict[str, str]:
    """Mark the time under each SECTIME as the admission or discharge time.

    Return a map from each SECTIME's id to that of its mention.
    """
    ids = {}
    for element in tags.iter("sectime"):
        mark, anchor = _mention(element, draft.place), element.get("type", "").strip().upper()
        if anchor not in ANCHORS or _fault(mark, element, text):
            draft.tally.dropped["SECTIME without a known type, or not at its offsets"] += 1
            continue
        under = [
            (each.spans != mark.spans, index)
            for index, each in enumerate(draft.mentions)
            if each.kind == "time" and each.start < mark.end and mark.start < each.end
        ]
        if not under:
            draft.tally.noticed["SECTIME without a TIMEX3, read as a time"] += 1
            draft.mentions.append(mark)
        index = min(under)[1] if under else -1
        draft.mentions[index] = draft.mentions[index]._replace(anchor=ANCHORS[anchor])
        ids[mark.id.upper()] = draft.mentions[index].id
    for anchor in {*ANCHORS.values()} - {each.anchor for each in draft.mentions}:
        draft.tally.noticed[f"note without its {anchor} time"] += 1
    return ids


def _mention(element: Element, place: str) -> Mention:
    """Build a mention from the id and the offsets of an EVENT, TIMEX3 or SECTIME element."""
    try:
        start, end = int(element.attrib["start"]), int(element.attrib["end"])
        id = element.attrib["id"]
    except (KeyError, ValueError):
        raise TempreError(
            f"{place}: the {element.tag.upper()} {element.get('id', 'without an id')} "
            "needs an id and whole numbers for 'start' and 'end'"
        ) from None
    return Mention(start, end, id.strip(), KINDS.get(element.tag, "time"))


def _fault(mention: Mention, element: Element, text: str) -> str | None:
    """Return why a mention does not match the text at its offsets, or None if it does."""
    if not 0 <= mention.start < mention.end <= len(text):
        return OUTSIDE
    if not is_same_text(text[mention.start : mention.end], element.get("text", "")):
        return MISPLACED
    return None
