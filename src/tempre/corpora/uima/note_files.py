"""Which file of an export holds each note, and which type system belongs to it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from tempre.corpora.common.annotators import CURATION, Annotators
from tempre.corpora.common.drafts import Source
from tempre.corpora.common.files import decode, files_under, nearest_split
from tempre.corpora.common.tally import Tally
from tempre.corpora.jsonl import parse_json
from tempre.corpora.uima.archives import Archives, Member
from tempre.errors import TempreError
from tempre.util.validation import Lenient, validate

TYPE_SYSTEM = "typesystem.xml"
CAS_ENDINGS = (".xmi", ".xml", ".json")
OTHER_ENDINGS = (".ser", ".tsv")
"""The extensions in a project that was exported with no secondary format, or as WebAnno TSV."""
VERSION_FOLDERS = ("annotation", "curation")
"""The folders of a project that have a folder for each document, with a file for each annotator."""
RESERVED_USERS = ("INITIAL_CAS", "CORRECTION_USER")
"""The annotator names of a document as it was imported, and of WebAnno's suggestions for it."""
SETTINGS = re.compile(r"exportedproject.*\.json")

Folder = tuple[str, ...]


class Note(NamedTuple):
    """The CAS file that is read for a note, with its type system and its split."""

    name: str | None
    """The document's name, which is known only in a project's export."""
    split: str | None
    cas: Member
    type_system: Member | None
    is_unfinished: bool = False


class _Progress(Lenient):
    name: str = ""
    user: str = CURATION
    state: str = ""


class _Settings(Lenient):
    source_documents: list[_Progress] = []
    annotation_documents: list[_Progress] = []


def find_files(root: Path) -> list[Path]:
    """Return an export's files: those under a folder, or one file and its type system."""
    if root.is_dir():
        endings = (*CAS_ENDINGS, *OTHER_ENDINGS, ".zip")
        return [path for path in files_under(root) if path.suffix.lower() in endings]
    beside = root.parent.iterdir() if root.suffix.lower() in (".xmi", ".xml") else ()
    return [root, *(path for path in beside if path.name.lower() == TYPE_SYSTEM and path != root)]


def find_notes(source: Source, archives: Archives, tally: Tally) -> Iterator[Note]:
    """Yield each note of an export, with the chosen annotator's CAS file and its type system."""
    members = list(_members(source.path, archives))
    type_systems = {
        member.parts[:-1]: member for member in members if member.name.lower() == TYPE_SYSTEM
    }
    projects = {folder for member in members for folder in _projects_shown_by(member)}
    states: dict[str, dict[str, bool]] = defaultdict(dict)
    for settings in (member for member in members if SETTINGS.fullmatch(member.name)):
        for document, user, is_finished in _progress(settings):
            states[document][user] = is_finished

    documents: dict[tuple[Folder, str], list[tuple[str, Member]]] = defaultdict(list)
    loose = []
    for member in filter(_may_be_cas, members):
        project = next((folder for folder in _folders(member) if folder in projects), None)
        if project is None:
            loose.append(member)
            continue
        kind, *within = member.parts[len(project) :]
        if kind in VERSION_FOLDERS and len(within) > 1:
            document, *inner = within
            name = _annotator(kind, document, inner, users=states[document])
            documents[project, document].append((name, member))
        elif kind != "source":
            tally.noticed["file beside a project's annotations, not read"] += 1
    has_other_formats = any(member.name.lower().endswith(OTHER_ENDINGS) for member in members)
    if has_other_formats and not (documents or loose):
        raise TempreError(
            f"{source.path} holds no UIMA CAS XMI or UIMA CAS JSON; export it again in one of "
            "these, which a project's backup calls its secondary format"
        )
    if loose and source.dataset.annotators:
        raise TempreError(
            f"{loose[0].place}: this file does not say who annotated it; leave out 'annotators', "
            "or give the export of the whole project"
        )

    for member in loose:
        yield Note(None, nearest_split(member.parts[:-1]), member, _nearest(member, type_systems))
    annotators = Annotators(source.dataset.annotators, tally, not_people=RESERVED_USERS)
    for (project, document), versions in documents.items():
        named = [(name, (name, member)) for name, member in versions]
        if chosen := annotators.choose(named, f"{source.path}, document {document}"):
            name, cas = chosen
            is_unfinished = not states[document].get(name, True)
            yield Note(
                document, nearest_split(project), cas, _nearest(cas, type_systems), is_unfinished
            )
    annotators.refuse_unknown_names(str(source.path))


def _members(root: Path, archives: Archives) -> Iterator[Member]:
    """Yield every file of an export, including those inside archives.

    Their folders begin with the corpus's own, which may be a split or a part of a project.
    """
    for path in find_files(root):
        parts = (
            (root.resolve().name, *path.relative_to(root).parts) if root.is_dir() else (path.name,)
        )
        yield from archives.members(path, parts)


def _may_be_cas(member: Member) -> bool:
    """Tell whether a file may hold a note: XMI, XML or JSON, but no type system or settings."""
    name = member.name.lower()
    return name.endswith(CAS_ENDINGS) and name != TYPE_SYSTEM and not SETTINGS.fullmatch(name)


def _projects_shown_by(member: Member) -> Iterator[Folder]:
    """Yield the top folder of an INCEpTION project, if this file's path shows that it is in one.

    A document's folder has the name of the imported file, and so mostly an ending. That tells it
    from a user's own folder in one that is called `annotation`.
    """
    parts = member.parts
    if SETTINGS.fullmatch(member.name):
        yield parts[:-1]
    is_reserved = member.name.partition(".")[0] in ("CURATION_USER", *RESERVED_USERS)
    for depth in range(len(parts) - 2):
        if parts[depth] in VERSION_FOLDERS and (is_reserved or "." in parts[depth + 1]):
            yield parts[:depth]


def _annotator(kind: str, document: str, inner: Sequence[str], users: Iterable[str]) -> str:
    """Return the name of the annotator of a file in a project, from its path.

    The file has the annotator's name, or else the document's, in an archive of that name.
    """
    name = PurePath(inner[-1]).stem
    if len(inner) > 1 and name in (document, PurePath(document).stem):
        name = inner[0]
    # Some versions pad the name with `_` and add random digits, as for any temporary file.
    known = {*users, *RESERVED_USERS}
    meant = [user for user in known if re.fullmatch(rf"{re.escape(user)}_*\d{{8,}}", name)]
    if name not in known and len(meant) == 1:
        (name,) = meant
    return CURATION if kind == "curation" and name not in RESERVED_USERS else name


def _progress(settings: Member) -> Iterator[tuple[str, str, bool]]:
    """Yield (document, annotator, whether finished) for each entry in a project's settings."""
    place = settings.place
    found = validate(_Settings, parse_json(decode(settings.read(), place), place), place, True)
    for document in found.annotation_documents:
        yield document.name, document.user, document.state == "FINISHED"
    for document in found.source_documents:
        yield document.name, CURATION, document.state == "CURATION_FINISHED"


def _folders(member: Member) -> list[Folder]:
    """Return the folders that contain a file, from the innermost outwards."""
    return [member.parts[:depth] for depth in reversed(range(len(member.parts)))]


def _nearest(member: Member, type_systems: Mapping[Folder, Member]) -> Member | None:
    """Return the type system in the file's own folder or the nearest one above it, if any."""
    for folder in _folders(member):
        if folder in type_systems:
            return type_systems[folder]
    return None
