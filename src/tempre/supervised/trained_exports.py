"""The exports of CONTAINS systems and taggers, which are scored again where they are imported."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.config import GOLD, Enforcement
from tempre.core.documents import Document, Tagged, spell_spans, with_spans
from tempre.core.tables import prediction_table, read_table
from tempre.errors import TempreError
from tempre.evaluation.containment_links import LinkScorer
from tempre.evaluation.end_to_end import Orderings, score_orderings, score_spans
from tempre.interchange.exports import Record, record_of

ORDERING = ["mentions_from", "classifier"]


def links_table(seeds: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate the links that each seed's model found, with a `seed` column."""
    return pd.concat([links.assign(seed=seed) for seed, links in enumerate(seeds)])


def mentions_table(found: Sequence[Document], orderings: Orderings) -> pd.DataFrame:
    """Return one table with a tagger's mentions and the relations predicted between mentions.

    A row with a `kind` is a mention that was found. The others are the classifiers' answers.
    """
    rows = []
    for note in found:
        rows += [(note.id, each.id, spell_spans(each), each.kind) for each in note.mentions]
    parts = [pd.DataFrame(rows, columns=["document", "source", "source_span", "kind"])]
    for (mentions, classifier), answers in orderings.items():
        parts.append(answers.assign(mentions_from=mentions, classifier=classifier))
    return pd.concat(parts)


def read_trained(path: Path, documents: Sequence[Document]) -> tuple[Record, pd.DataFrame]:
    """Return an export's record, and its rows about these documents with the documents' ids."""
    if not ((record := record_of(path)) and record.system):
        raise TempreError(f"{path} has changed since the run began; run again")
    table = read_table(path)
    renamed = record.with_ids_of(documents, table)
    if record.system.task == "mentions":  # The tagger's own mentions keep their ids.
        is_own = table.get("mentions_from", table["kind"]) != GOLD
        ends = table.columns.intersection(["source", "target"])
        renamed.loc[is_own, ends] = table.loc[is_own, ends]
    return record, renamed[renamed["document"].isin([note.id for note in documents])]


def import_trained(
    path: Path,
    documents: Sequence[Document],
    keys: Mapping[str, str],
    settings: Enforcement,
) -> dict[str, Any]:
    """Score a tagger's or CONTAINS system's export on these notes, and return all its results."""
    record, table = read_trained(path, documents)
    assert record.system
    unmatched = record.count_other_notes(documents, file_digest="")
    stated = record.stated(keys, is_the_same_task=not unmatched)
    if record.system.task == "links":
        scorer = LinkScorer(documents)
        for number, seed in enumerate(stated["links"]["seeds"]):
            seed |= scorer.evaluate(table[table["seed"] == number].drop(columns="seed"))
    else:
        # Other notes need not have the gold mentions that the answers are about.
        answers = table[table["kind"].isna()] if not unmatched else table[:0]
        orderings = _orderings(answers, record.system.name, keys["system"])
        found = _found_notes(table.dropna(subset="kind"), documents)
        notes = {keys["system"]: found, GOLD: documents}
        stated["taggers"]["spans"] = score_spans(documents, found)
        stated["taggers"]["ordered"] = score_orderings(documents, notes, orderings, settings)
    return {**keys, "unmatched": unmatched, "stated": stated}


def _found_notes(mentions: pd.DataFrame, documents: Sequence[Document]) -> list[Document]:
    """Return the notes with the mentions of an exported table in place of their own."""
    spans: dict[str, list[Tagged]] = defaultdict(list)
    for document, span, kind in mentions[["document", "source_span", "kind"]].to_numpy():
        start, end = map(int, span.split(","))
        spans[document].append((start, end, kind))
    return [with_spans(note, spans[note.id]) for note in documents]


def _orderings(answers: pd.DataFrame, exported_as: str, name: str) -> Orderings:
    """Group a tagger's exported relations by their source of mentions and their classifier.

    The classifiers' names get the prefix that the tagger's name got on its import.
    """
    prefix = name.removesuffix(exported_as) if name.endswith(exported_as) else f"{name}."
    orderings = {}
    for keys, own in answers.groupby(ORDERING) if len(answers) else ():
        mentions, classifier = map(str, keys)
        orderings[GOLD if mentions == GOLD else name, prefix + classifier] = prediction_table(own)
    return orderings
