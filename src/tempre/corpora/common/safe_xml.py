"""XML whose entities are never fetched or expanded."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from defusedxml import DefusedXmlException, ElementTree

from tempre.corpora.common.files import read_document
from tempre.errors import TempreError


def read_xml(path: Path) -> Element:
    """Parse one document's XML file within the size limit, and return its root."""
    return parse_xml(read_document(path), path)


def parse_xml(content: bytes | str, path: Path | str) -> Element:
    """Parse XML and return its root, refusing entity declarations. `path` is for error messages."""
    try:
        parse = ElementTree.fromstring if _may_declare_entities(content) else fromstring
        root: Element = parse(content)
    except DefusedXmlException:
        raise TempreError(
            f"{path}: XML entity declarations are not allowed; remove its DOCTYPE"
        ) from None
    except (ParseError, LookupError, ValueError) as error:
        raise TempreError(f"{path}: not well-formed XML: {error}") from None
    return root


def _may_declare_entities(content: bytes | str) -> bool:
    """Tell whether the XML may have a DOCTYPE, without which the faster parser in C is safe.

    Only a DOCTYPE declares entities. Every encoding that the parser takes spells it as ASCII does,
    or else has zero bytes.
    """
    if isinstance(content, str):
        return "<!DOCTYPE" in content or "\0" in content
    return b"<!DOCTYPE" in content or b"\0" in content


def in_lower_case(root: Element) -> Element:
    """Change all element and attribute names to lower case in place, and return the root."""
    for element in root.iter():
        element.tag = element.tag.lower()
        element.attrib = {name.lower(): value for name, value in element.items()}
    return root
