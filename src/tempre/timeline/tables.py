"""The tables of `tempre timeline`: a row for each note, for each mention, and for each pair."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tempre.core.documents import Document, Mention
from tempre.core.relations import VAGUE
from tempre.core.tables import INTERVALS, PAIR
from tempre.timeline.note_timeline import Timeline

NOTES = ["document", "mentions", "dates", "pairs", "remark"]
EVENTS = ["document", "id", "kind", "start", "end", "words"]
EVENTS += ["rank", "confidence", "earliest", "latest", "is_date"]
RELATIONS = [*PAIR, "relation", "source_text", "target_text", "answered", *INTERVALS]


def notes_table(timelines: Sequence[Timeline], remarks: Mapping[str, str]) -> pd.DataFrame:
    """Return a row for each note, with its counts and any reason why it has no timeline."""
    rows = []
    for each in timelines:
        counts = map(len, (each.document.mentions, each.dates, each.relations))
        rows.append((each.document.id, *counts, remarks.get(each.document.id)))
    return pd.DataFrame(rows, columns=NOTES)


def events_table(timelines: Sequence[Timeline]) -> pd.DataFrame:
    """Return a row for each mention, with its rank in time, its confidence and its dates.

    Each note's mentions come in the order of time, and those without a rank come last.
    """
    rows = []
    for each in timelines:
        for mention in each.in_order():
            id, place = mention.id, each.places[mention.id]
            named = id, mention.kind, mention.start, mention.end, _words(each.document, mention)
            placed = place.rank, place.confidence, place.earliest, place.latest
            rows.append((each.document.id, *named, *placed, id in each.dates))
    table = pd.DataFrame(rows, columns=EVENTS).astype({"rank": "Int64", "confidence": float})
    return table.round({"confidence": 3})


def relations_table(timelines: Sequence[Timeline], answered: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each pair, with its final relation, the model's answer and its intervals."""
    by_id = {each.document.id: each for each in timelines}
    words: dict[tuple[str, str], str] = {}
    for id, each in by_id.items():
        words |= {(id, own.id): _words(each.document, own) for own in each.document.mentions}
    rows = []
    for id, source, target, said in answered[[*PAIR, "relations"]].sort_values(PAIR).to_numpy():
        timeline = by_id[id]
        relation = str(timeline.relations[source, target] or VAGUE)
        ends = *timeline.places[source].interval, *timeline.places[target].interval
        texts = words[id, source], words[id, target]
        rows.append((id, source, target, relation, *texts, " ".join(said), *ends))
    return pd.DataFrame(rows, columns=RELATIONS)


def _words(document: Document, mention: Mention) -> str:
    """Return a mention's text with its whitespace collapsed."""
    return " ".join(document.surface(mention).split())
