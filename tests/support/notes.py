"""Small invented corpora in each format, and the commands that read them."""

import json
import re

from tempre.cli import main
from tempre.config import Dataset
from tempre.corpora import read_corpus

MARK = re.compile(r"\[([^]]+)]\((\w+)\)")

I2B2_TEXT = """
Admitted :
[2011-08-09](T0)
Discharged :
[2011-08-15](T1)
[Cough](E0) began before the [I&D](E1) .
[Oxygen](E2) was given through [the admission](E3) .
"""
I2B2_LINKS = [("E0", "E1", "BEFORE"), ("E2", "E3", "OVERLAP"), ("E1", "T0", "AFTER")]

THYME_TEXT = """[meta rev_date="01/02/2010"]

[start section id="20112"]

In June the stent was pulled right out. An ultrasound followed.

[end section id="20112"]

[start section id="20104"]
Aspirin daily.
[end section id="20104"]
"""
THYME_MENTIONS = {"1": "June", "2": "stent", "3": "pulled out", "4": "ultrasound"}
THYME_LINKS = [("1", "CONTAINS", "3"), ("3", "BEFORE", "4")]

TIMEML = """<?xml version="1.0" ?>
<TimeML>
<DCT><TIMEX3 tid="t0" value="1999-01-05" functionInDocument="CREATION_TIME">Jan 5</TIMEX3></DCT>
<TITLE>Mill <EVENT eid="e9">closes</EVENT></TITLE>
<TEXT>Smith &amp; Co <EVENT eid="e1">closed</EVENT> its mill <s><TIMEX3 tid="t1">on Monday</TIMEX3>
after a <EVENT eid="e2">strike</EVENT>.</s></TEXT>
<MAKEINSTANCE eventID="e1" eiid="ei7"/><MAKEINSTANCE eventID="e2" eiid="ei8"/>
<TLINK relType="IS_INCLUDED" eventInstanceID="ei7" relatedToTime="t1"/>
<TLINK relType="IAFTER" eventInstanceID="ei7" relatedToEventInstance="ei8"/>
<TLINK relType="AFTER" timeID="t0" relatedToEventInstance="ei8"/>
</TimeML>
"""


def unmark(marked):
    """The text, and the start and end of each id."""
    text, spans = "", {}
    for plain, surface, id in re.findall(rf"(?s)(.*?)(?:{MARK.pattern}|\Z)", marked):
        text += plain
        spans |= {id: (len(text), len(text) + len(surface))} if id else {}
        text += surface
    return text, spans


def i2b2(marked=I2B2_TEXT, links=I2B2_LINKS, section_times=("T0", "T1"), more=""):
    text, spans = unmark(marked)

    def span(id):
        start, end = spans[id]
        return f'start="{start}" end="{end}" text="{text[start:end].replace("&", "&amp;")}"'

    tags = [f'<{"TIMEX3" if id[0] == "T" else "EVENT"} id="{id}" {span(id)} />' for id in spans]
    tags += [f'<TLINK fromID="{a}" toID="{b}" type="{type}" />' for a, b, type in links]
    for number, id in enumerate(section_times):
        tags += [
            f'<SECTIME id="S{number}" {span(id)} type="{["ADMISSION", "DISCHARGE"][number]}"/>'
        ]
    root, tags = "ClinicalNarrativeTemporalAnnotation", "\n".join([*tags, more])
    body = f"<TEXT><![CDATA[{text}]]></TEXT>\n<TAGS>\n{tags}</TAGS>"
    return f'<?xml version="1.0" encoding="UTF-8" ?>\n<{root}>\n{body}\n</{root}>\n'


def anafora(text=THYME_TEXT, mentions=THYME_MENTIONS, links=THYME_LINKS):
    def span(words):
        return ";".join(f"{text.index(w)},{text.index(w) + len(w)}" for w in words.split())

    entities = [
        f"<entity><id>{id}@e</id><span>{span(words)}</span>"
        f"<type>{'TIMEX3' if words == 'June' else 'EVENT'}</type></entity>"
        for id, words in mentions.items()
    ]
    relations = [
        f"<relation><id>{n}@r</id><type>TLINK</type><properties><Source>{a}@e</Source>"
        f"<Type>{type}</Type><Target>{b}@e</Target></properties></relation>"
        for n, (a, type, b) in enumerate(links)
    ]
    return f"<data><annotations>{''.join(entities + relations)}</annotations></data>"


def gold_file(note, folder=""):
    return f"{folder}{note}/{note}.Temporal-Relation.gold.completed.xml"


def on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def save(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def read(path, format, **keys):
    return read_corpus(Dataset(format=format, path=str(path), **keys), path)


def surfaces(document):
    return [document.surface(mention) for mention in document.mentions]


def command(capsys, *arguments):
    main([*map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)
