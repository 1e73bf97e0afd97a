"""One CAS as plain mentions and links. dkpro-cassis reads it, and converts its UTF-16 offsets."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from typing import Any, NamedTuple

from tempre.config.dataset import type_name
from tempre.core.documents import Span
from tempre.corpora.common.files import decode
from tempre.corpora.common.safe_xml import parse_xml
from tempre.corpora.jsonl import parse_json
from tempre.corpora.uima.archives import Member
from tempre.errors import TempreError

SOURCE, TARGET = "Governor", "Dependent"
"""The features at which a link begins and ends."""
BUILT_IN = ("de.tudarmstadt.ukp.", "org.dkpro.", "uima.")
"""Tokens, sentences, dependencies and the like, which no lab has defined."""
TEXT_TYPES = ("uima.cas.String", "uima.cas.StringArray")
MOST_CHARACTERS = 2_000_000
"""The most characters in a note. cassis takes some 200 bytes for each, to convert the offsets."""
VERSION_11 = re.compile(rb"""\A((?:\xef\xbb\xbf)?<\?xml\s+version\s*=\s*["'])1\.1""")
CONTROL_CHARACTER = re.compile(
    rb"&#(?:0*(?:[1-8]|1[124-9]|2[0-9]|3[01])|x0*(?:[1-8bcef]|1[0-9a-f]));", re.IGNORECASE
)

Labels = dict[str, list[str]]
"""The values of each feature that holds text."""


class CasMention(NamedTuple):
    """An annotated span in a CAS, with its layer and its labels."""

    layer: str
    span: Span
    labels: Labels
    is_built_in: bool


class CasLink(NamedTuple):
    """A directed link between two spans in a CAS, with its layer and its labels."""

    layer: str
    source: str
    target: str
    labels: Labels


@dataclass
class CasContent:
    """The text, title, spans and links of one CAS."""

    text: str
    title: str | None = None
    stated_length: int | None = None
    """The length that the text had when it was annotated."""
    mentions: dict[str, CasMention] = field(default_factory=dict)
    links: list[CasLink] = field(default_factory=list)


def read_cas(member: Member, type_system: Member | None, wanted: Collection[str]) -> CasContent:
    """Read the text, the spans and the links of one UIMA CAS file, in XMI or JSON.

    Of built-in layers such as tokens, only the `wanted` layers and linked spans are kept.
    """
    is_json = member.name.lower().endswith(".json")
    cas = _load_json(member) if is_json else _load_xmi(member, type_system)
    if not isinstance(cas.sofa_string, str):
        raise TempreError(f"{member.place}: this CAS has no text; export the document again")
    with _as_our_error(member.place, "its annotations do not fit their types"):
        return _content(cas, wanted)


def _load_json(member: Member) -> Any:
    """Load a UIMA CAS JSON file with cassis, after checking its form and its size."""
    import cassis

    text = decode(member.read(), member.place)
    found = parse_json(text, member.place)
    if not (isinstance(found, dict) and "%FEATURE_STRUCTURES" in found):
        raise TempreError(f"{member.place}: not UIMA CAS JSON 0.4; export as that, or as XMI")
    with _as_our_error(member.place, "damaged UIMA CAS JSON, or one without its types"):
        structures = found["%FEATURE_STRUCTURES"]
        _check_length(
            structures.values() if isinstance(structures, dict) else structures, member.place
        )
        return cassis.load_cas_from_json(text)


def _load_xmi(member: Member, type_system: Member | None) -> Any:
    """Load a UIMA CAS XMI file and its type system with cassis, after checking the XML."""
    import cassis

    content = _as_xml_10(member.read())
    root = parse_xml(content, member.place)  # It refuses entities, which cassis would expand.
    if not root.tag.endswith("}XMI"):
        raise TempreError(f"{member.place}: not UIMA CAS XMI, whose root is an XMI element")
    _check_length((element.attrib for element in root), member.place)
    if type_system is None:
        raise TempreError(
            f"{member.place}: the export's TypeSystem.xml is not beside it; put both in one folder"
        )
    with _as_our_error(type_system.place, "not a UIMA type system"):
        types = _load_types(_TypeSystemFile(type_system.read(), type_system.place))
    with _as_our_error(
        member.place, f"the file is damaged, or has other types than {type_system.place}"
    ):
        return cassis.load_cas_from_xmi(BytesIO(content), typesystem=types)


def _as_xml_10(content: bytes) -> bytes:
    """Convert XML 1.1, which no parser here reads, to XML 1.0.

    Each control character, such as a form feed, becomes a space, which leaves the offsets as they
    are.
    """
    declared, is_11 = VERSION_11.subn(rb"\g<1>1.0", content)
    return CONTROL_CHARACTER.sub(b"&#32;", declared) if is_11 else content


def _check_length(structures: Iterable[Mapping[str, str]], place: str) -> None:
    """Raise an error if the text in a CAS has more characters than the limit."""
    if sum(len(structure.get("sofaString") or "") for structure in structures) > MOST_CHARACTERS:
        raise TempreError(
            f"{place}: the note is over the limit of {MOST_CHARACTERS:,} characters; split it"
        )


@dataclass(frozen=True)
class _TypeSystemFile:
    """A type system's file as a cache key, since each archive of a project repeats the same one."""

    content: bytes
    place: str = field(compare=False)


@lru_cache(maxsize=1)
def _load_types(file: _TypeSystemFile) -> Any:
    """Parse a UIMA type system, and cache it for the next document."""
    import cassis

    content = _as_xml_10(file.content)
    parse_xml(content, file.place)
    return cassis.load_typesystem(BytesIO(content))


@contextmanager
def _as_our_error(place: str, fault: str) -> Iterator[None]:
    """Turn any error of cassis in the block into a `TempreError` with the message `fault`.

    cassis raises errors of any class, and their messages can quote the note.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.filterwarnings("error", "Not mapping external offset")
            yield
    except (TempreError, OSError):
        raise
    except UserWarning:
        raise TempreError(f"{place}: an offset lies outside the text; was it changed?") from None
    except Exception as error:
        raise TempreError(f"{place}: {fault} ({type(error).__name__}); export it again") from None


def _content(cas: Any, wanted: Collection[str]) -> CasContent:
    """Extract the text, the title, the spans and the links from a loaded CAS."""
    content = CasContent(cas.sofa_string)
    content.text.encode()  # Refuses half of a surrogate pair.
    for annotation in cas.select_all_annotations():
        name = annotation.type.name
        features = {feature.name: feature for feature in annotation.type.all_features}
        layer = name.rpartition(".")[2]
        is_built_in = name.startswith(BUILT_IN)
        if layer == "DocumentMetaData":
            content.title = annotation.get("documentTitle")
            content.stated_length = annotation.end or None
        elif SOURCE in features and TARGET in features:
            if not is_built_in:
                ends = _id(annotation.get(SOURCE)), _id(annotation.get(TARGET))
                content.links.append(CasLink(layer, *ends, _labels(annotation, features)))
        elif "begin" in features:
            span = int(annotation.begin or 0), int(annotation.end or 0)
            content.mentions[_id(annotation)] = CasMention(
                layer, span, _labels(annotation, features), is_built_in
            )
            if not is_built_in:
                content.links += _link_features(annotation, layer, features)

    linked = {end for link in content.links for end in (link.source, link.target)}
    content.mentions = {
        id: mention
        for id, mention in content.mentions.items()
        if id in linked or not mention.is_built_in or type_name(mention.layer) in wanted
    }
    return content


def _link_features(host: Any, layer: str, features: dict[str, Any]) -> Iterator[CasLink]:
    """Yield a link from the span `host` to each target of its link features, labelled by role."""
    for name, feature in features.items():
        if feature.rangeType.name == "uima.cas.FSArray" and (array := host.get(name)):
            for link in array.elements or ():
                if link and link.type.get_feature("role") and link.type.get_feature("target"):
                    roles = [link.role] if link.role else []
                    yield CasLink(f"{layer}.{name}", _id(host), _id(link.target), {"role": roles})


def _labels(annotation: Any, features: dict[str, Any]) -> Labels:
    """Return the values of each text feature of an annotation, without the empty ones."""
    labels = {}
    for name, feature in features.items():
        if feature.rangeType.name in TEXT_TYPES:
            value = annotation.get(name)
            values = [value] if value is None or isinstance(value, str) else value.elements or ()
            # cassis adds `_` to a feature that is called `type` or `self`.
            labels[name.removesuffix("_")] = [
                label.strip() for label in values if label and label.strip()
            ]
    return labels


def _id(annotation: Any) -> str:
    """Return an annotation's XMI id as text, or an empty string for None."""
    return "" if annotation is None else str(annotation.xmiID)
