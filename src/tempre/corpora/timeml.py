"""TimeML, with its own TLINKs or with a link list such as TimeBank-Dense's.

VAGUE and NONE mark a vague pair, and so do TempEval-1's two labels with OR. OVERLAP is read as a
bare overlap, so a corpus that has it gets no scores on five relations. The words that
NarrativeTime's export repeats after a time stay in the text.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from io import StringIO
from pathlib import Path
from xml.etree.ElementTree import Element

from tempre.config.dataset import type_name
from tempre.core.documents import Anchor, Kind, Mention, TimemlLink
from tempre.core.relations import Label, Relation
from tempre.corpora.common import link_list
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.files import files_under, split_by_folder
from tempre.corpora.common.safe_xml import in_lower_case, read_xml
from tempre.corpora.common.tally import Tally
from tempre.corpora.common.type_names import TypeNames
from tempre.errors import TempreError

LINK_TYPES: LinkTypes = {
    **dict.fromkeys(["BEFORE", "IBEFORE", "B"], Relation.BEFORE),
    **dict.fromkeys(["AFTER", "IAFTER", "A"], Relation.AFTER),
    **dict.fromkeys(["INCLUDES", "BEGUN_BY", "ENDED_BY", "I"], Relation.INCLUDES),
    **dict.fromkeys(["IS_INCLUDED", "BEGINS", "ENDS", "II"], Relation.IS_INCLUDED),
    # TempEval-3 scores DURING as simultaneous.
    **dict.fromkeys(
        ["SIMULTANEOUS", "IDENTITY", "DURING", "DURING_INV", "S"], Relation.SIMULTANEOUS
    ),
    "OVERLAP": Label.OVERLAP,
    **dict.fromkeys(["VAGUE", "V", "NONE", "BEFORE_OR_OVERLAP", "OVERLAP_OR_AFTER"], None),
}
KINDS: dict[str, tuple[Kind, str]] = {"event": ("event", "eid"), "timex3": ("time", "tid")}
ROOTS = ("timeml", "tempeval")
ENDS = (
    ("eventinstanceid", "timeid", "eventid", "from"),
    ("relatedtoeventinstance", "relatedtotime", "relatedtoevent", "to"),
)
"""The keys for each end of a link: TimeML's two, then TempEval-1's, then tieval's."""
INSTANCES = {"event": "eid", "makeinstance": "eventid"}
"""The elements that define an instance, and their key for its event."""
MAX_DEPTH = 100


def files(source: Source) -> list[Path]:
    """Return the TimeML files, and the link list if there is one."""
    return _documents(source.path) + ([source.link_list] if source.link_list else [])


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each TimeML file, with its TLINKs or those of the link list."""
    paths = _documents(source.path)
    names = TypeNames(LINK_TYPES, source.dataset.link_types)
    listed = None
    if source.link_list and paths:
        listed = link_list.read(source.link_list, map(_id, paths), names, tally)
    for path in paths:
        draft = Draft(_id(path), split_by_folder(path, source.path), str(path))
        if listed is not None and draft.id not in listed:
            tally.dropped["document that the link list does not name"] += 1
            continue
        root = in_lower_case(read_xml(path))
        text = _add_mentions(draft, root)
        ids = _ids(draft, root)
        for *ends, type in _links(root) if listed is None else listed[draft.id].values():
            first, second = (ids.get(end.strip().lower(), "") for end in ends)
            names.add_link(draft, first, second, type)
        tlinks = _translated(_as_written(root, ids), names) if listed is None else None
        yield replace(draft.finish(text), tlinks=tlinks)


def renamed(tlinks: Iterable[TimemlLink], ids: Mapping[str, str]) -> Iterator[TimemlLink]:
    """Yield the TLINKs with their mention ids replaced as `ids` maps them."""
    for *ends, type in tlinks:
        parts = (end.partition(" ") for end in ends)
        source, target = (ids.get(id, id) + space + more for id, space, more in parts)
        yield source, target, type


def _documents(root: Path) -> list[Path]:
    """Return the `.tml` and `.xml` files under a path."""
    return [path for path in files_under(root) if path.suffix.lower() in (".tml", ".xml")]


def _id(path: Path) -> str:
    """Return a document's id: its file's name without `.tml`, `.xml` or `.tml.xml`."""
    return Path(path.stem).stem if path.stem.lower().endswith(".tml") else path.stem


def _add_mentions(draft: Draft, root: Element) -> str:
    """Add a TimeML file's events and times to the draft, and return its plain text.

    A creation time outside TEXT becomes the first line, so that a model sees it.
    """
    body = root.find(".//text")
    if body is None and root.tag not in ROOTS:
        raise TempreError(
            f"{draft.place}: not TimeML, as it has no TimeML, TempEval or TEXT element"
        )
    body = root if body is None else body  # TimeBank's original files have no TEXT.
    inside = {element for element in body.iter() if not _is_unwritten_date(element)}
    text = StringIO()
    outside = [element for element in root.iter() if element.tag in KINDS and element not in inside]
    in_dct = root.findall(".//dct//timex3")
    dated = [element for element in outside if element in in_dct or _is_creation(element)]
    if dated:
        text.write("".join(dated[0].itertext()).strip() or dated[0].get("value", ""))
        _add_mention(draft, dated[0], 0, text.tell(), "creation")
        text.write("\n\n")
    for element in outside:
        if element not in dated[:1]:
            draft.tally.mention_types[element.tag.upper()] += 1
            draft.tally.dropped["mention outside the TEXT element"] += 1
    _restore_spaces(body, draft)
    _copy(body, text, draft, 0)
    last = max((mention.end for mention in draft.mentions), default=0)
    return text.getvalue()[:last] + text.getvalue()[last:].rstrip()


def _restore_spaces(body: Element, draft: Draft) -> None:
    """Put a space after each mention if the file has lost them, as NarrativeTime's export does."""
    mentions = [element for element in body.iter() if element.tag in KINDS]
    joined = [mention for mention in mentions if not mention.tail or mention.tail[0].isalnum()]
    is_spaced = any((mention.tail or "").startswith(" ") for mention in mentions)
    if not is_spaced and 2 * sum(bool(mention.tail) for mention in joined) > len(mentions):
        draft.tally.noticed["mention that was given a space after it"] += len(joined)
        for mention in joined:
            mention.tail = f" {mention.tail or ''}"


def _copy(element: Element, text: StringIO, draft: Draft, depth: int) -> None:
    """Write an element's text to `text` recursively, and add its mentions at their offsets."""
    if depth > MAX_DEPTH:
        raise TempreError(f"{draft.place}: TEXT is nested more than {MAX_DEPTH} levels deep")
    start = text.tell()
    text.write(element.text or "")
    for child in element:
        _copy(child, text, draft, depth + 1)
        text.write(child.tail or "")
    if element.tag in KINDS and not _is_unwritten_date(element):
        _add_mention(
            draft, element, start, text.tell(), "creation" if _is_creation(element) else None
        )


def _is_creation(element: Element) -> bool:
    """Tell whether an element is the document's creation or publication time."""
    return element.get("functionindocument", "").upper() in ("CREATION_TIME", "PUBLICATION_TIME")


def _is_unwritten_date(element: Element) -> bool:
    """Tell whether an element is a creation time with only a value, and no words in the text."""
    return _is_creation(element) and not "".join(element.itertext()).strip()


def _add_mention(
    draft: Draft, element: Element, start: int, end: int, anchor: Anchor | None
) -> None:
    """Add an EVENT or TIMEX3 element to the draft as a mention at these offsets."""
    kind, key = KINDS[element.tag]
    if not (id := element.get(key, "").strip()):
        raise TempreError(
            f"{draft.place}: mention {len(draft.mentions) + 1} has no '{key}'; give every EVENT "
            "an eid, and every TIMEX3 a tid"
        )
    type = "creation time" if anchor else element.tag.upper()
    draft.add_mention(Mention(start, end, id, kind, anchor), type)


def _ids(draft: Draft, root: Element) -> dict[str, str]:
    """Map each event, time and event instance id, in lower case, to the id of its mention."""
    ids = {mention.id.lower(): mention.id for mention in draft.mentions}
    # Other elements, such as NarrativeTime's FACT_VALUE, only refer to an instance.
    instances = {}
    for tag, key in INSTANCES.items():
        for element in root.iterfind(f".//{tag}[@eiid]"):
            instance = element.get("eiid", "").strip().lower()
            event = element.get(key) or element.get("eid", "")
            instances[instance] = ids.get(event.strip().lower(), "")
    return instances | ids


def _as_written(root: Element, ids: Mapping[str, str]) -> list[TimemlLink]:
    """Return all the file's TLINKs with mention ids as ends, for TimeML's official scorer.

    A later instance of an event has its number after a space, as in `e1 2`. An id that no mention
    has is kept after a leading space.
    """
    names = {name: id for name, id in ids.items() if name == id.lower()}
    instances: Counter[str] = Counter()
    for name in sorted(ids.keys() - names.keys(), key=lambda name: (len(name), name)):
        if id := ids[name]:
            instances[id] += 1
            names[name] = id if instances[id] == 1 else f"{id} {instances[id]}"
    tlinks = []
    for link in _links(root):
        source, target, type = (part.strip().lower() for part in link)
        if source and target and type:
            ends = names.get(source, f" {source}"), names.get(target, f" {target}")
            tlinks.append((*ends, type.upper()))
    return tlinks


def _translated(tlinks: Iterable[TimemlLink], names: TypeNames) -> list[TimemlLink]:
    """Rename custom link labels to TimeML's for the same relation, and drop ignored links."""
    kept = []
    for source, target, type in tlinks:
        if names.ignores(type):
            continue
        if names.knows(type):
            meaning = names.relation(type)
            type = type_name(type)
            if type not in LINK_TYPES or LINK_TYPES[type] is not meaning:
                type = (meaning or "vague").upper()
        kept.append((source, target, type))
    return kept


def _links(root: Element) -> Iterator[TimemlLink]:
    """Yield the source id, the target id and the label of each TLINK element."""
    for link in root.iter("tlink"):
        source, target = (next(filter(None, map(link.get, keys)), "") for keys in ENDS)
        yield source, target, link.get("reltype", "")
