"""Build the demo corpus from source/*.yaml, deriving each link from its note's timeline."""

import argparse
import json
import re
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

import yaml

HERE = Path(__file__).resolve().parent
MARKUP = re.compile(r"\[([^\[\]]+)\]\((\w+)\)")


class Entry(NamedTuple):
    """One line of a timeline."""

    kind: str
    beginning: datetime
    finish: datetime


def read_entry(name: str, kind: str, beginning: date | str, finish: date | str) -> Entry:
    """Parse a timeline line. A bare date as the finish runs to the end of that day."""
    start, end = datetime.fromisoformat(str(beginning)), datetime.fromisoformat(str(finish))
    if ":" not in str(finish):
        end += timedelta(days=1)
    if kind not in ("event", "time"):
        raise ValueError(f"{name}: kind must be event or time, not {kind!r}")
    if start >= end:
        raise ValueError(f"{name}: the beginning must precede the finish")
    return Entry(kind, start, end)


def relation(first: Entry, second: Entry) -> str:
    """Name the relation of the first interval to the second."""
    if first.beginning == second.beginning and first.finish == second.finish:
        return "simultaneous"
    if first.beginning <= second.beginning and first.finish >= second.finish:
        return "includes"
    if first.beginning >= second.beginning and first.finish <= second.finish:
        return "is_included"
    return "before" if first.beginning < second.beginning else "after"


def build_note(path: Path) -> dict[str, Any]:
    """Turn one source file into a corpus record."""
    note = yaml.safe_load(path.read_text(encoding="utf-8"))
    timeline = {name: read_entry(name, *line) for name, line in note["timeline"].items()}
    marks = list(MARKUP.finditer(note["text"]))
    if sorted(mark[2] for mark in marks) != sorted(timeline):
        raise ValueError("the text must mark each timeline id exactly once, and no other")

    mentions = []
    starts: dict[str, int] = {}
    removed = 0
    for mark in marks:
        surface, name = mark.groups()
        start = starts[name] = mark.start() - removed
        removed += len(mark[0]) - len(surface)
        span = {"start": start, "end": start + len(surface), "text": surface}
        anchor = {"anchor": name} if name in ("admission", "discharge") else {}
        mentions.append({"id": name, "kind": timeline[name].kind, **span, **anchor})

    links = []
    for pair in note["pairs"]:
        if len(set(pair)) != 2 or not set(pair) <= set(timeline):
            raise ValueError(f"{pair}: a pair needs two different timeline ids")
        source, target = sorted(pair, key=starts.__getitem__)
        if timeline[source].kind == timeline[target].kind == "time":
            raise ValueError(f"{pair}: two times cannot be linked")
        label = relation(timeline[source], timeline[target])
        link = {"source": source, "target": target, "relation": label}
        if link in links:
            raise ValueError(f"{pair}: listed twice")
        links.append(link)

    return {
        "id": path.stem,
        "split": note["split"],
        "text": MARKUP.sub(r"\1", note["text"]),
        "mentions": mentions,
        "links": links,
    }


def as_i2b2(note: dict[str, Any]) -> str:
    """The same note with three labels, and offsets that count the line end before it."""
    texts = {mention["id"]: mention["text"] for mention in note["mentions"]}
    tags: list[str] = []
    section_times: list[str] = []
    for mention in note["mentions"]:
        span = {"start": mention["start"] + 1, "end": mention["end"] + 1, "text": mention["text"]}
        tags.append(
            tag("EVENT" if mention["kind"] == "event" else "TIMEX3", id=mention["id"], **span)
        )
        if anchor := mention.get("anchor"):
            section_times.append(
                tag("SECTIME", id=f"S{len(section_times)}", **span, type=anchor.upper())
            )
    for number, link in enumerate(note["links"]):
        source, target, name = link.values()
        ends = {
            "fromID": source,
            "fromText": texts[source],
            "toID": target,
            "toText": texts[target],
        }
        label = name.upper() if name in ("before", "after") else "OVERLAP"
        tags.append(tag("TLINK", id=f"TL{number}", **ends, type=label))
    lines = [
        '<?xml version="1.0" encoding="UTF-8" ?>',
        "<ClinicalNarrativeTemporalAnnotation>",
        f"<TEXT><![CDATA[\n{note['text']}\n]]></TEXT>",
        *("<TAGS>", *tags, *section_times, "</TAGS>"),
        "</ClinicalNarrativeTemporalAnnotation>",
    ]
    return "\n".join(lines) + "\n"


def tag(name: str, **attributes: object) -> str:
    return f"<{name} {' '.join(f'{k}={quoteattr(str(v))}' for k, v in attributes.items())} />"


def main() -> None:
    """Write every note, sorted by id, as JSON Lines and in i2b2's form."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=HERE, metavar="FOLDER")
    out: Path = parser.parse_args().out
    files = {"notes.jsonl": ""}
    for path in sorted((HERE / "source").glob("*.yaml")):
        try:
            note = build_note(path)
        except ValueError as error:
            raise SystemExit(f"{path.name}: {error}") from error
        files["notes.jsonl"] += json.dumps(note, ensure_ascii=False) + "\n"
        files[f"i2b2/{note['split']}/{note['id']}.xml"] = as_i2b2(note)
    for name, text in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
