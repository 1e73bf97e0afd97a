"""`tempre score`: anyone's predictions against a corpus, beside the baselines."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from tempre.config import GOLD, Dataset
from tempre.corpora.anafora import anafora_writer
from tempre.errors import TempreError
from tempre.evaluation import score_text
from tempre.evaluation.analysis import Record
from tempre.evaluation.gold_consistency import gold_consistency
from tempre.evaluation.reference_corpus import Reference, Scored
from tempre.util.terminal import aligned, figure, tell

NAMES = SYSTEM, OTHER = "predictions", "other"
"""Of the first file and the second."""


def score_files(
    paths: Sequence[Path],
    dataset: Dataset,
    corpus: Path,
    pair_set: str | None,
    anafora: Path | None,
    as_json: bool,
) -> None:
    """One file, or two with a paired test. Without a `pair_set`, every prediction counts."""
    if anafora and dataset.format != "anafora":
        raise TempreError("--write-anafora needs a corpus in the format anafora")
    if anafora and len(paths) > 1:
        raise TempreError("--write-anafora takes one file of predictions")
    reference = Reference(dataset, corpus, Path(), tell)
    systems: dict[str, Scored] = {}
    for name, path in zip(NAMES, paths, strict=False):
        matching = reference.match(path, name, tell)
        if anafora:
            anafora_writer.write(matching.documents(), corpus, anafora)
        systems[name] = reference.score(matching, pair_set, tell)

    found = _as_record(systems)
    found["systems"][GOLD] = gold_consistency(reference.sets.gold)
    if OTHER in systems:
        found["other_unmatched"] = systems[OTHER].unmatched
        found["comparison"] = reference.test(systems[SYSTEM], systems[OTHER])
    if any(row["undecided"] for row in found["systems"].values()):
        tell("undecided: documents whose overlaps need a search for a timeline; they count as none")
    print(json.dumps(found, indent=2) if as_json else _as_text(found, systems))


def _as_record(systems: Mapping[str, Scored]) -> Record:
    first = systems[SYSTEM]
    rows = {name: scored.figures for name, scored in systems.items()} | first.baselines
    return {
        "systems": {name: figures.scores | figures.consistency for name, figures in rows.items()},
        "unmatched": first.unmatched,
        "distance_from": first.distance_from,
        "intervals": {name: figures.intervals for name, figures in rows.items()},
        "by_label": {name: scored.by_label for name, scored in systems.items()},
        "confusion": {name: scored.confusion for name, scored in systems.items()},
    }


def _as_text(found: Record, systems: Mapping[str, Scored]) -> str:
    rows = found["systems"]
    measures = rows[SYSTEM] | rows.get(OTHER, {})
    lines = [[name, *(figure(row.get(name)) for row in rows.values())] for name in measures]
    parts = [aligned([["", *rows], *lines]), score_text.overview(systems)]
    parts += [score_text.details(name, scored) for name, scored in systems.items()]
    if OTHER in systems:
        parts.append(score_text.verdict(NAMES, found["comparison"], systems[SYSTEM].documents))
    return "\n\n".join(parts)
