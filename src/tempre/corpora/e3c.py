"""The European Clinical Case Corpus, layer 1: one UIMA XMI file a case.

Mentions are EVENT and TIMEX3, whose offsets count UTF-16 units. Train is the list in
`documentation/train_test_split.txt`, and test is the rest.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from tempre.core.documents import Kind, Mention
from tempre.core.languages import LANGUAGE_CODES, Language
from tempre.corpora import anafora
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.offsets import from_utf16
from tempre.corpora.common.safe_xml import read_xml
from tempre.corpora.common.tally import Tally
from tempre.corpora.common.type_names import TypeNames
from tempre.errors import TempreError

SPLIT_FILE = "documentation/train_test_split.txt"
XMI_ID = "{http://www.omg.org/XMI}id"
KINDS: dict[str, Kind] = {"EVENT": "event", "TIMEX3": "time"}
LINK_TYPES: LinkTypes = anafora.LINK_TYPES  # E3C follows THYME's guidelines.


def layer(language: str) -> str:
    """Return the path, within E3C, of a language's manually annotated cases (layer 1)."""
    return f"data_annotation/{language}/layer1"


def files(source: Source) -> list[Path]:
    """Return the language's cases, and the file that lists the training split."""
    split_file = source.path / SPLIT_FILE
    return _cases(source.path, source.dataset.language) + (
        [split_file] if split_file.is_file() else []
    )


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each annotated case of the dataset's language."""
    cases = _cases(source.path, source.dataset.language)
    train = _training_ids(source.path / SPLIT_FILE, source.dataset.language)
    names = TypeNames(LINK_TYPES, source.dataset.link_types)
    for path in cases:
        split = None
        if train is not None:
            split = "train" if path.stem.upper() in train else "test"
        yield _read_case(path, split, names)


def _cases(root: Path, language: str) -> list[Path]:
    """Return the XMI files of a language's annotated cases."""
    folder = root / layer(language)
    if not folder.is_dir():
        others = [other for other in get_args(Language) if (root / layer(other)).is_dir()]
        hint = (
            f"it has {', '.join(others)}, so change the language"
            if others
            else "give the top folder of E3C-Corpus"
        )
        raise TempreError(f"{root} has no folder {layer(language)}; {hint}")
    # Hidden files are the `._name.xml` companions that macOS leaves in archives.
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in (".xml", ".xmi"))


def _training_ids(path: Path, language: str) -> set[str] | None:
    """Return the language's training ids from E3C's split file, or None if that is missing.

    An id starts with its language's code, so the headings of the lists are not needed.
    """
    if not path.is_file():
        return None
    code = LANGUAGE_CODES[language].upper()
    text = path.read_text(encoding="utf-8", errors="replace").upper()
    ids = set(re.findall(rf"\b{code}\d+\b", text))
    if not ids:
        raise TempreError(
            f"{path}: no {language} training ids; expected UTF-8 ids like {code}100017"
        )
    return ids


def _read_case(path: Path, split: str | None, names: TypeNames) -> Entry:
    """Read one XMI file of E3C as a document with its events, times and links."""
    root = read_xml(path)
    sofa = root.find("{*}Sofa[@sofaString]")
    if sofa is None:
        raise TempreError(f"{path}: not an E3C case, as it has no Sofa element with the text")
    text = sofa.attrib["sofaString"]
    code_point = from_utf16(text)
    by_id = {element.get(XMI_ID): element for element in root}

    draft = Draft(path.stem, split, str(path))
    for element in root:
        if (type := element.tag.rpartition("}")[2]) not in KINDS:
            continue
        try:
            id = element.attrib[XMI_ID]
            start, end = int(element.get("begin", 0)), int(element.attrib["end"])
        except (KeyError, ValueError):
            raise TempreError(
                f"{path}: mention {element.get(XMI_ID, len(draft.mentions) + 1)} "
                "needs an xmi:id and whole numbers for 'begin' and 'end'"
            ) from None
        draft.add_mention(Mention(code_point(start), code_point(end), id, KINDS[type]), type)
        for reference in f"{element.get('TLINK', '')} {element.get('timexLink', '')}".split():
            link = by_id[reference].attrib if reference in by_id else {}
            names.add_link(draft, id, link.get("target", ""), link.get("role", ""))
    return draft.finish(text)
