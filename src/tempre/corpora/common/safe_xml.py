"""XML whose entities are never fetched or expanded."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from tempre.corpora.common.document_drafts import check_size
from tempre.errors import TempreError


def read_xml(path: Path) -> Element:
    check_size(path.stat().st_size, path)
    return parse_xml(path.read_bytes(), path)


def parse_xml(content: bytes | str, path: Path | str) -> Element:
    try:
        root: Element = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise TempreError(f"{path}: XML entity declarations are not allowed") from None
    except (ParseError, LookupError, ValueError) as error:
        raise TempreError(f"{path}: not well-formed XML: {error}") from None
    return root


def in_lower_case(root: Element) -> Element:
    """The names of all its elements and attributes."""
    for element in root.iter():
        element.tag = element.tag.lower()
        element.attrib = {name.lower(): value for name, value in element.items()}
    return root
