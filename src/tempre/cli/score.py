"""`tempre score`: anyone's predictions against a corpus, beside the baselines."""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from tempre.cli.options import CORPUS_KEYS, add_dataset_options, dataset_of
from tempre.config import GOLD, Dataset
from tempre.config.dataset import PAIR_SETS
from tempre.core.system_names import with_coverage
from tempre.corpora.anafora import writer
from tempre.errors import TempreError
from tempre.evaluation import score_text
from tempre.evaluation.analysis import Record
from tempre.evaluation.gold_consistency import gold_consistency
from tempre.evaluation.reference_corpus import Reference, Scored
from tempre.util.terminal import aligned, figure, tell

NAMES = SYSTEM, OTHER = "predictions", "other"
"""The system names under which the first and the second file are shown."""
ON_SHARED_NOTES = ["other", "documents", "f1", "other_f1", "difference", "p"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tempre score")
    parser.add_argument(
        "input",
        type=Path,
        help="the predictions: CSV, .xlsx, JSON Lines, Parquet, or files in the corpus's format",
    )
    parser.add_argument(
        "other", nargs="?", type=Path, help="a second file, to compare with in a paired test"
    )
    parser.add_argument("--corpus", dest="path", required=True, help="the corpus's folder or file")
    add_dataset_options(parser, CORPUS_KEYS)
    parser.add_argument(
        "--pairs",
        metavar="SET",
        help=f"score only this pair set: {' or '.join(PAIR_SETS)} (default: all predictions)",
    )
    parser.add_argument(
        "--write-anafora",
        type=Path,
        metavar="FOLDER",
        help="also write the predictions to this folder, as XML for THYME's official scorer",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre score`, which scores one file of predictions or compares two."""
    options = _parser().parse_args(arguments)
    dataset = dataset_of(options)
    corpus = dataset.locate(options.path)
    one_set = options.pairs is not None or dataset.pairs != ["gold"]
    pair_set = dataset.pairs[0] if one_set else None
    paths = [options.input, options.other] if options.other else [options.input]
    score_files(paths, dataset, corpus, pair_set, options.write_anafora, options.json)


def score_files(
    paths: Sequence[Path],
    dataset: Dataset,
    corpus: Path,
    pair_set: str | None,
    anafora: Path | None,
    as_json: bool,
) -> None:
    """Score one file, or two with a paired test, and print the result."""
    if anafora and dataset.format != "anafora":
        raise TempreError("--write-anafora needs a corpus in the format anafora")
    if anafora and len(paths) > 1:
        raise TempreError(
            "--write-anafora writes only one file of predictions; leave out the second"
        )
    reference = Reference(dataset, corpus, Path(), tell)
    systems: dict[str, Scored] = {}
    for name, path in zip(NAMES, paths, strict=False):
        matching = reference.match(path, name, tell)
        if anafora:
            writer.write(matching.documents(), corpus, anafora)
        systems[name] = reference.score(matching, pair_set, tell)

    found = _as_record(systems)
    found["systems"][GOLD] = gold_consistency(reference.sets.gold)
    if OTHER in systems:
        found["other_unmatched"] = systems[OTHER].unmatched
        found["comparison"] = reference.test(systems[SYSTEM], systems[OTHER])
    if any(row["undecided"] for row in found["systems"].values()):
        tell(
            "'undecided' counts the documents for which the label overlap leaves open whether a "
            "timeline exists. They are scored as having none."
        )
    print(json.dumps(found, indent=2) if as_json else _as_text(found, systems))


def _as_record(systems: Mapping[str, Scored]) -> Record:
    """Collect the scores of the systems and the baselines into the object that `--json` prints."""
    first = systems[SYSTEM]
    rows = {name: scored.figures for name, scored in systems.items()} | first.baselines
    return {
        "systems": {name: figures.scores | figures.consistency for name, figures in rows.items()},
        "unmatched": first.unmatched,
        "coverage": {name: _coverage(scored) for name, scored in systems.items()},
        "distance_from": first.distance_from,
        "intervals": {name: figures.intervals for name, figures in rows.items()},
        "by_label": {name: scored.by_label for name, scored in systems.items()},
        "confusion": {name: scored.confusion for name, scored in systems.items()},
    }


def _coverage(scored: Scored) -> Record:
    """Return how many pairs and notes a system predicts, with its tests on shared notes."""
    counts = {"predicted": scored.predicted, "outside_gold": scored.outside_gold}
    shared = [{key: row[key] for key in ON_SHARED_NOTES} for row in scored.shared_notes]
    return counts | {"covers": scored.covers, "shared_notes": shared}


def _as_text(found: Record, systems: Mapping[str, Scored]) -> str:
    """Format the scores as text tables, with the paired test's verdict if there are two systems."""
    rows = found["systems"]
    measures = rows[SYSTEM] | rows.get(OTHER, {})
    covers = {name: scored.covers for name, scored in systems.items()}
    lines = [["", *(with_coverage(name, covers.get(name)) for name in rows)]]
    for measure in measures:
        lines.append([measure, *[figure(row.get(measure)) for row in rows.values()]])
    parts = [aligned(lines), score_text.overview(systems)]
    parts += [score_text.details(name, scored) for name, scored in systems.items()]
    if OTHER in systems:
        parts.append(score_text.verdict(NAMES, found["comparison"], systems[SYSTEM].documents))
    return "\n\n".join(parts)
