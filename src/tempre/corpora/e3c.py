"""The European Clinical Case Corpus, layer 1: one UIMA XMI file a case."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import get_args
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from tempre.config import Language
from tempre.corpora.corpus import Entry, assemble, check_size
from tempre.documents import Kind, Link, Mention
from tempre.errors import TempreError
from tempre.relations import Label

SPLIT_FILE = "documentation/train_test_split.txt"
XMI_ID = "{http://www.omg.org/XMI}id"
KINDS: dict[str, Kind] = {"EVENT": "event", "TIMEX3": "time"}
LABELS = {
    "BEFORE": Label.BEFORE,
    "ENDS-ON": Label.BEFORE,
    "BEGINS-ON": Label.AFTER,
    "CONTAINS": Label.OVERLAP,
    "OVERLAP": Label.OVERLAP,
    "SIMULTANEOUS": Label.OVERLAP,
}


def layer(language: str) -> str:
    return f"data_annotation/{language}/layer1"


def files(root: Path, language: str) -> list[Path]:
    """Every file that `read` uses."""
    split_file = root / SPLIT_FILE
    return _cases(root, language) + ([split_file] if split_file.is_file() else [])


def read(root: Path, language: str) -> Iterator[Entry]:
    cases = _cases(root, language)
    train = _training_ids(root / SPLIT_FILE, language)
    for path in cases:
        split = None if train is None else "train" if path.stem.upper() in train else "test"
        yield _read_case(path, split)


def _cases(root: Path, language: str) -> list[Path]:
    folder = root / layer(language)
    if not folder.is_dir():
        others = [other for other in get_args(Language) if (root / layer(other)).is_dir()]
        hint = f"it has {', '.join(others)}" if others else "give the top folder of E3C-Corpus"
        raise TempreError(f"{root} has no folder {layer(language)}; {hint}")
    # Hidden files are the `._name.xml` companions that macOS leaves in archives.
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".xml", ".xmi"))


def _training_ids(path: Path, language: str) -> set[str] | None:
    """An id starts with its language's code, so the headings of the lists are not needed."""
    if not path.is_file():
        return None
    code = {"Spanish": "ES", "Basque": "EU"}.get(language, language[:2].upper())
    text = path.read_text(encoding="utf-8", errors="replace").upper()
    ids = set(re.findall(rf"\b{code}\d+\b", text))
    if not ids:
        raise TempreError(
            f"{path}: no {language} training ids; expected UTF-8 ids like {code}100017"
        )
    return ids


def _read_case(path: Path, split: str | None) -> Entry:
    root = _parse(path)
    sofa = root.find("{*}Sofa[@sofaString]")
    if sofa is None:
        raise TempreError(f"{path}: not an E3C case, as it has no Sofa element with the text")
    text = sofa.attrib["sofaString"]
    # XMI counts UTF-16 units, so each character beyond U+FFFF shifts all later offsets by one.
    wide = [m.start() + n for n, m in enumerate(re.finditer("[\U00010000-\U0010ffff]", text))]
    by_id = {element.get(XMI_ID): element for element in root}

    mentions: list[Mention] = []
    links, untyped = [], 0
    for element in root:
        kind = KINDS.get(element.tag.rpartition("}")[2])
        if kind is None:
            continue
        try:
            id = element.attrib[XMI_ID]
            start, end = int(element.get("begin", 0)), int(element.attrib["end"])
        except (KeyError, ValueError):
            raise TempreError(
                f"{path}: mention {element.get(XMI_ID, len(mentions) + 1)} "
                "needs an xmi:id and whole numbers for 'begin' and 'end'"
            ) from None
        start, end = start - bisect_left(wide, start), end - bisect_left(wide, end)
        mentions.append(Mention(start, end, id, kind))
        for reference in f"{element.get('TLINK', '')} {element.get('timexLink', '')}".split():
            link = by_id[reference].attrib if reference in by_id else {}
            if label := LABELS.get(link.get("role", "").upper()):
                links.append(Link(id, link.get("target", ""), label))
            else:
                untyped += 1

    entry = assemble(path.stem, text, mentions, links, split, str(path))
    if untyped:
        entry.dropped["link without a known type"] = untyped
    return entry


def _parse(path: Path) -> Element:
    check_size(path.stat().st_size, path)
    try:
        root: Element = ElementTree.fromstring(path.read_bytes())
    except DefusedXmlException:
        raise TempreError(f"{path}: XML entity declarations are not allowed") from None
    except (ParseError, LookupError, ValueError) as error:
        raise TempreError(f"{path}: not well-formed XML: {error}") from None
    return root
