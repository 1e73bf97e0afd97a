"""Documents as Anafora XML, where the official scorer looks for predictions.

Before and after are written as BEFORE, includes and is_included as CONTAINS, and the rest as
OVERLAP. On 12 clinic notes of THYME's dev set, gold scores 1.0 with that scorer, and perturbed
predictions get the same counts from it as from tempre.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from tempre.config import Dataset
from tempre.core.documents import Document, Link, spell_spans
from tempre.core.relations import Relation
from tempre.corpora.anafora.note_files import find_notes
from tempre.corpora.common.drafts import Source
from tempre.corpora.common.tally import Tally
from tempre.errors import TempreError
from tempre.util.files import replacing, writing

TYPES = {Relation.BEFORE: "BEFORE", Relation.INCLUDES: "CONTAINS"}
"""The relations that THYME has in one direction only. Their inverses are turned round."""


def write(documents: Iterable[Document], corpus: Path, folder: Path) -> None:
    """Write each document as Anafora XML under `folder`, for the official scorer.

    The scorer pairs files by their folders, so those of the gold `corpus` are repeated.
    """
    if corpus.resolve() in (folder.resolve(), *folder.resolve().parents):
        raise TempreError(f"{folder} lies in the corpus; give --write-anafora a folder outside it")
    notes = find_notes(Source(corpus, Dataset(format="anafora", path=str(corpus))), Tally())
    if any(note.is_of_patient for note in notes):
        raise TempreError(
            f"{corpus} has a file for each patient, as in THYME 2, but --write-anafora needs a "
            "file for each note; leave that option out"
        )
    gold = {note.id: note.annotations for note in notes}
    for document in documents:
        inner = gold[document.id].relative_to(corpus).parent
        path = folder / inner / f"{document.id}.Temporal-Relation.system.completed.xml"
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as partial:
                ElementTree(_data(document)).write(partial, "UTF-8", xml_declaration=True)


def _data(document: Document) -> Element:
    """Build the Anafora XML tree of a document's mentions and links."""
    data = Element("data")
    annotations = SubElement(data, "annotations")
    ids = {m.id: f"{n}@e@{document.id}@system" for n, m in enumerate(document.mentions, start=1)}
    for mention in document.mentions:
        type = "EVENT" if mention.kind == "event" else "TIMEX3"
        fields = {"id": ids[mention.id], "span": spell_spans(mention), "type": type}
        _add(annotations, "entity", **fields, parentsType="TemporalEntities", properties="")
    for number, (source, type, target) in enumerate(dict.fromkeys(_typed(document.links)), 1):
        fields = {"id": f"{number}@r@{document.id}@system", "type": "TLINK"}
        relation = _add(annotations, "relation", **fields, parentsType="TemporalRelations")
        _add(relation, "properties", Source=ids[source], Type=type, Target=ids[target])
    indent(data)
    return data


def _typed(links: Iterable[Link]) -> Iterator[tuple[str, str, str]]:
    """Yield each link that is not vague as (source, THYME's label, target), inverted if needed."""
    for link in links:
        if link.relation in TYPES:
            yield link.source, TYPES[Relation(link.relation)], link.target
        elif link.relation and link.relation.inverse in TYPES:
            yield link.target, TYPES[Relation(link.relation.inverse)], link.source
        elif link.relation:
            yield link.source, "OVERLAP", link.target


def _add(parent: Element, tag: str, /, **children: str) -> Element:
    """Append an XML element with a text child for each keyword, and return it."""
    element = SubElement(parent, tag)
    for name, text in children.items():
        SubElement(element, name).text = text
    return element
