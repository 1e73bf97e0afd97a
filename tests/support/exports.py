"""One invented, model-labelled corpus, as each annotation tool would save it."""

import csv
import json
from functools import cache
from io import BytesIO, StringIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import cassis
import pytest
from notes import unmark

from tempre.pairs.gold import gold_pairs

OWN_LABELS = {"Leads to": "before"}
METADATA = "de.tudarmstadt.ukp.dkpro.core.api.metadata.type.DocumentMetaData"
TOKEN = "de.tudarmstadt.ukp.dkpro.core.api.segmentation.type.Token"


class Note(NamedTuple):
    id: str
    text: str
    spans: dict
    links: list

    def words(self, id):
        return self.text[slice(*self.spans[id])]


def note(id, marked, links):
    return Note(id, *unmark(marked), links)


def kind(id):
    return "Time" if id.startswith("t") else "Event"


FEVER = note(
    "007",
    "🤒 [Fièvre](e1) since [Monday](t1), then a [rash](e2).\r\n"
    '𠮷 [biopsy](e3) after the [CT, "low\r\ndose"](e4); the [rash](e5) faded.\r\n',
    [
        *[("t1", "CONTAINS", "e1"), ("e1", "Leads to", "e2"), ("e3", "AFTER", "e4")],
        *[("e5", "AFTER", "e3"), ("e2", "OVERLAP", "e4")],
    ],
)
FALL = note("ward-2", "A [fall](e1) 🙁 and [señor's X-ray](e2).", [("e1", "BEFORE", "e2")])
NOTES = [FEVER, FALL]
PAIRS = [
    ("007", "Fièvre", "Monday", "event time", "is_included"),
    ("007", "Fièvre", "rash", "event event", "before"),
    ("007", "rash", 'CT, "low\r\ndose"', "event event", "overlap"),
    ("007", "biopsy", 'CT, "low\r\ndose"', "event event", "after"),
    ("007", "biopsy", "rash", "event event", "before"),
    ("ward-2", "fall", "señor's X-ray", "event event", "before"),
]


def pairs_of(corpus):
    return [
        (each.id, each.surface(a), each.surface(b), f"{a.kind} {b.kind}", " ".join(sorted(said)))
        for each in corpus.documents
        for a, b, said in gold_pairs(each)
    ]


def zipped(files):
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()


def texts(notes=NOTES, folder=""):
    return {f"{folder}{each.id}.txt": each.text for each in notes}


def as_brat(notes=NOTES):
    files = texts(notes)
    for each in notes:
        ids = {id: f"T{number}" for number, id in enumerate(each.spans, start=1)}
        lines = [
            f"{ids[id]}\t{kind(id)} {start} {end}\t{' '.join(each.words(id).split())}"
            for id, (start, end) in each.spans.items()
        ]
        for number, (source, label, target) in enumerate(each.links):
            lines += [f"R{number}\t{label.replace(' ', '_')} Arg1:{ids[source]} Arg2:{ids[target]}"]
        files[f"{each.id}.ann"] = "\n".join(lines)
    return files


def as_jsonl(notes=NOTES):
    lines = []
    for each in notes:
        mentions = [
            {"id": id, "start": start, "end": end, "kind": kind(id), "text": each.words(id)}
            for id, (start, end) in each.spans.items()
        ]
        links = [{"source": a, "relation": label, "target": b} for a, label, b in each.links]
        line = {"id": each.id, "text": each.text, "mentions": mentions, "links": links}
        lines.append(json.dumps(line, ensure_ascii=False) + "\n")
    return {"notes.jsonl": "".join(lines)}


def as_table(notes=NOTES, columns=("", "_start", "_type")):
    writer = csv.writer(sheet := StringIO())
    ends = [end + column for end in ("source", "target") for column in columns]
    writer.writerow(["document", *ends, "relation"])
    for each in notes:
        for source, label, target in each.links:
            cells = []
            for id in source, target:
                start, end = each.spans[id]
                words = " ".join(each.words(id).split())
                own = {"": words, "_start": start, "_end": end, "_type": kind(id)}
                cells += [own[column] for column in columns]
            writer.writerow([each.id, *cells, label])
    return {"pairs.csv": sheet.getvalue(), **texts(notes)}


def results(each, count=len):
    """Label Studio's. Each link that leads backwards was drawn forwards, and then turned round."""
    found = []
    for id, (start, end) in each.spans.items():
        words = each.words(id).replace("\r", "\\n").replace("\n", "\\n")
        offsets = {"start": count(each.text[:start]), "end": count(each.text[:end])}
        value = offsets | {"text": words, "labels": [kind(id)]}
        found.append({"id": id, "type": "labels", "to_name": "text", "value": value})
    for source, label, target in each.links:
        first, second = sorted([source, target], key=each.spans.get)
        arrow = {"from_id": first, "to_id": second, "direction": ["left", "right"][first == source]}
        found.append({"type": "relation", "labels": [label], **arrow})
    return found


def task(each, count=len):
    annotation = {"completed_by": 1, "result": results(each, count), "was_cancelled": False}
    data = {"document": each.id, "ward": "Ward 4", "body": each.text}
    return {"id": 41, "data": data, "annotations": [annotation], "drafts": [], "predictions": [9]}


def as_labelstudio(notes=NOTES):
    return {"project-1.json": json.dumps([task(each) for each in notes])}


@cache
def type_system():
    types = cassis.TypeSystem()
    metadata = types.create_type(METADATA, "uima.tcas.DocumentAnnotation")
    types.create_feature(metadata, "documentTitle", "uima.cas.String")
    types.create_type(TOKEN)
    span = types.create_type("webanno.custom.Entity")
    with pytest.warns(UserWarning, match="reserved name"):
        types.create_feature(span, "type", "uima.cas.String")
    slot = types.create_type("webanno.custom.EntityOrderLink", "uima.cas.TOP")
    types.create_feature(slot, "role", "uima.cas.String")
    types.create_feature(slot, "target", span)
    types.create_feature(span, "order", "uima.cas.FSArray", elementType=slot)
    for name in ("TLink", "Cause"):
        layer = types.create_type(f"webanno.custom.{name}")
        for feature in ("Governor", "Dependent"):
            types.create_feature(layer, feature, span)
        for feature in ("comment", "label"):
            types.create_feature(layer, feature, "uima.cas.String")
    return types


def cas_of(each, layers=("TLink",), comment=None):
    """The layer `order` stands for a link feature of the spans."""
    cas = cassis.Cas(type_system(), sofa_string=each.text)

    def create(name, **features):
        return type_system().get_type(name if "." in name else f"webanno.custom.{name}")(**features)

    cas.add(create(METADATA, begin=0, end=len(each.text), documentTitle=f"{each.id}.txt"))
    cas.add(create(TOKEN, begin=0, end=1))
    spans = {
        id: create("Entity", begin=a, end=b, type_=kind(id)) for id, (a, b) in each.spans.items()
    }
    cas.add_all(spans.values())
    for layer in layers:
        for source, label, target in each.links:
            host, aim = spans[source], spans[target]
            if layer == "order":
                host.order = host.order or create("uima.cas.FSArray", elements=[])
                host.order.elements.append(create("EntityOrderLink", role=label, target=aim))
            else:
                features = {"Governor": host, "Dependent": aim, "label": label, "comment": comment}
                cas.add(create(layer, begin=aim.begin, end=aim.end, **features))
    return cas


def xmi_files(each, name, **keys):
    return {f"{name}.xmi": cas_of(each, **keys).to_xmi(), "TypeSystem.xml": type_system().to_xml()}


def project(versions, settings=None):
    """INCEpTION's backup. `versions` has the notes of each annotator."""
    files = {"exportedproject.json": json.dumps(settings or {"name": "Ward"})}
    for name, notes in versions.items():
        folder = "curation" if name == "CURATION_USER" else "annotation"
        for each in notes:
            files[f"{folder}/{each.id}.txt/{name}.zip"] = zipped(xmi_files(each, name))
            files[f"{folder}_ser/{each.id}.txt/{name}.ser"] = b"\xac\xed"
            files[f"source/{each.id}.xmi"] = "<unread/>"
    return files


def as_uima(notes=NOTES):
    unlinked = [each._replace(links=[]) for each in notes]
    versions = {"INITIAL_CAS": unlinked, "anna": unlinked, "CURATION_USER": notes}
    return {"ward.zip": zipped(project(versions))}


WRITERS = {
    "brat": as_brat,
    "jsonl": as_jsonl,
    "labelstudio": as_labelstudio,
    "table": as_table,
    "uima": as_uima,
}
