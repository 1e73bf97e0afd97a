"""One invented corpus in every format, with a marker in each field that takes free text."""

import json
import re
from html import escape

import cassis
import exports
from exports import as_brat, as_table, note, task, type_system
from notes import anafora, gold_file, i2b2

MARKER = "Canary"
MARKED = (
    "Canary had a [Canary fall](e1), then a [Canary scan](e2) and a [Canary cast](e3). "
    "[Canary](e4) went home."
)
LINKS = [("e1", "BEFORE", "e2"), ("e2", "BEFORE", "e3"), ("e3", "AFTER", "e1")]
NOTE = note("n1", MARKED, LINKS)
UNKNOWN = ("e1", "Canaryfirst", "e2")
IGNORED = ("e2", "Canarysecond", "e3")
LINK_TYPES = {"Canarysecond": "ignore"}
WITH_LABELS = NOTE._replace(links=[*LINKS, UNKNOWN, IGNORED])


def has_marker(text):
    return bool(re.search(MARKER, text, re.IGNORECASE))


def _anafora():
    words = {"e1": "fall", "e2": "scan", "e3": "cast"}
    other = "<entity><id>9@e</id><span>0,6</span><type>Canary</type></entity>"
    other += "<relation><id>9@r</id><type>Canary</type></relation>"
    xml = anafora(NOTE.text, words, WITH_LABELS.links)
    xml = xml.replace("</annotations>", f"{other}</annotations>")
    xml = xml.replace("<properties>", "<properties><Comment>Canary</Comment>")
    return {gold_file("n1"): xml, "n1/n1": NOTE.text}


def _brat():
    files = as_brat([WITH_LABELS])
    files["n1.ann"] = files["n1.ann"].replace("T4\tEvent", "T4\tCanary")
    files["n1.ann"] += "\n#1\tAnnotatorNotes T1\tCanary\nA1\tCanary T1 Canary\n"
    return files


def _e3c():
    elements = [f'<cas:Sofa xmi:id="1" sofaString="{NOTE.text}"/>']
    for id, (start, end) in NOTE.spans.items():
        own = [f"l{n}" for n, link in enumerate(WITH_LABELS.links) if link[0] == id]
        place = f'begin="{start}" end="{end}" TLINK="{" ".join(own)}"'
        elements.append(f'<custom:EVENT xmi:id="{id}" {place} eventType="Canary"/>')
    for n, (_, label, target) in enumerate(WITH_LABELS.links):
        elements.append(f'<custom:Link xmi:id="l{n}" role="{label}" target="{target}"/>')
    elements.append('<custom:METADATA xmi:id="2" docAuthor="Canary"/><custom:Canary xmi:id="3"/>')
    spaces = 'xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="cas" xmlns:custom="custom"'
    return {"data_annotation/English/layer1/n1.xml": f"<XMI {spaces}>{''.join(elements)}</XMI>"}


def _i2b2():
    links = [(a.upper(), b.upper(), label) for a, label, b in WITH_LABELS.links]
    links.append(("Canary", "E2", "BEFORE"))
    more = '<SECTIME id="S0" start="1" end="7" text="Canary" type="Canary"/><Canary id="X1"/>'
    xml = i2b2("\n" + MARKED.replace("(e", "(E") + "\n", links, section_times=(), more=more)
    return {"n1.xml": xml.replace("<TLINK ", '<TLINK fromText="Canary" toText="Canary" ')}


def _jsonl():
    (line,) = exports.as_jsonl([WITH_LABELS]).values()
    scored = json.loads(line) | {"split": "test", "meta": {"Canary": "Canary"}}
    scored["sections"] = [{"start": 0, "end": 6, "id": "Canary"}]
    scored["mentions"][-1]["kind"] = "Canary"
    broken = [{"source": "e1", "target": "Canary", "relation": "before"}]
    other = scored | {"id": "n2", "split": "Canary", "links": broken}
    return {"notes.jsonl": f"{json.dumps(scored)}\n{json.dumps(other)}\n"}


def _labelstudio():
    own = task(WITH_LABELS)
    own["data"] |= {"ward": "Canary"}
    (annotation,) = own["annotations"]
    annotation["completed_by"] = {"id": 1, "email": "canary@example.org"}
    annotation["result"][3]["value"]["labels"] = ["Canary"]
    comment = {"id": "c", "type": "textarea", "to_name": "text", "value": {"text": ["Canary"]}}
    annotation["result"].append(comment)
    return {"project.json": json.dumps([own])}


def _omnitemp():
    tokens = NOTE.text.replace(",", " ,").replace(".", " .").split()
    places = {"e1": "fall", "e2": "scan", "e3": "cast"}
    mentions = [
        {"m_id": id, "tokens_ids": [tokens.index(word)], "tokens": word, "axisType": "Canary"}
        for id, word in places.items()
    ]
    pairs = [{"_firstId": a, "_secondId": b, "_relation": r} for a, r, b in WITH_LABELS.links]
    content = {"tokens": tokens, "allMentions": mentions, "allPairs": pairs, "Canary": "Canary"}
    return {"n1.json": json.dumps(content)}


def _table():
    files = as_table([WITH_LABELS])
    header, *rows = files["pairs.csv"].replace("Event", "Canarytype").splitlines()
    lines = ["Canary", f"{header},annotator,Canary", *(f"{row},Canary,Canary" for row in rows)]
    return files | {"pairs.csv": "\n".join(lines)}


def _timeml():
    text = re.sub(r"\[([^]]+)]\((\w+)\)", r'<EVENT eid="\2" class="Canary">\1</EVENT>', MARKED)
    links = [
        f'<TLINK relType="{label}" eventInstanceID="{a}" relatedToEventInstance="{b}" x="Canary"/>'
        for a, label, b in WITH_LABELS.links
    ]
    title = f'<TITLE><EVENT eid="e9">{escape(MARKER)}</EVENT></TITLE>'
    return {"n1.tml": f"<TimeML>{title}<TEXT>{text}</TEXT>{''.join(links)}</TimeML>"}


def _uima():
    types = cassis.load_typesystem(type_system().to_xml())
    types.create_feature(types.create_type("webanno.custom.Span"), "label", "uima.cas.String")
    other = types.create_type("webanno.custom.Canary")
    for end in ("Governor", "Dependent"):
        types.create_feature(other, end, "webanno.custom.Entity")
    cas = cassis.load_cas_from_xmi(exports.cas_of(WITH_LABELS, comment="Canary").to_xmi(), types)
    cas.add(types.get_type("webanno.custom.Span")(begin=0, end=6, label="Canary Words MRN 4471203"))
    first, second, *_ = cas.select("webanno.custom.Entity")
    cas.add(other(begin=0, end=6, Governor=first, Dependent=second))
    return {"n1.xmi": cas.to_xmi(), "TypeSystem.xml": types.to_xml()}


WRITERS = {
    "anafora": _anafora,
    "brat": _brat,
    "e3c": _e3c,
    "i2b2": _i2b2,
    "jsonl": _jsonl,
    "labelstudio": _labelstudio,
    "maccrobat": _brat,
    "omnitemp": _omnitemp,
    "table": _table,
    "timeml": _timeml,
    "uima": _uima,
}
KEYS = {
    "jsonl": {"split": "test", "mention_types": {"Canary": "ignore"}},
    "table": {"annotators": ["Canary"]},
    "uima": {"link_layers": ["TLink.label"]},
}


def dataset_of(format):
    return {"format": format, "path": format, "link_types": LINK_TYPES} | KEYS.get(format, {})
