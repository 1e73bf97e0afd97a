"""`tempre corpus`: what a corpus holds, what was dropped, and what its pair sets reach."""

import argparse
import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from tempre.cli.options import add_dataset_options, dataset_of
from tempre.config import Dataset
from tempre.corpora import Corpus, read_corpus
from tempre.pairs.choice import choose
from tempre.pairs.contradictions import Contradiction, find_contradictions
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.published_counts import statistics
from tempre.pipeline.dataset_uses import count_uses
from tempre.util.terminal import aligned, figure, tell

COVERAGE_COLUMNS = ["found", "added", "gold", "gold_share", "ceiling"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tempre corpus",
        description="Counts what a corpus holds. Given the keys for pair sets, training, "
        "predictions or privacy, it also shows what a run would make of them.",
    )
    parser.add_argument("path", help="the corpus's folder or file")
    add_dataset_options(parser, Dataset.model_fields.keys() - {"path"})
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre corpus`, which prints what a corpus holds and what was dropped."""
    options = _parser().parse_args(arguments)
    dataset = dataset_of(options)
    path = dataset.locate(options.path)
    corpus = read_corpus(dataset, path)
    print_corpus(corpus, dataset, count_uses(corpus, dataset, path, tell), options.json)


def print_corpus(
    corpus: Corpus, dataset: Dataset, uses: Mapping[str, object], as_json: bool
) -> None:
    """Print a corpus's counts, its pair sets' coverage of gold, and its contradictions.

    `uses` are further counts, which follow the corpus's own.
    """
    summary = summarise(corpus, dataset.orientation)
    coverage = []
    if dataset.pairs != ["gold"]:
        choice = choose(corpus.documents, dataset)
        coverage = choice.reach
        summary["pairs_to_ask"] = sum(map(len, choice.asked.values()))
    published = [row for row in statistics(dataset, summary, coverage) if row["published"]]
    contradictions = find_contradictions(corpus, tell)
    summary |= uses
    if as_json:
        listed = [each.as_json() for each in contradictions]
        more = {"reach": coverage, "published": published, "contradictions": listed}
        print(json.dumps(summary | more, indent=2))
    else:
        _print_counts(summary, coverage, published)
        _print_contradictions(contradictions)
    for warning in corpus.loss_warnings():
        sys.stdout.flush()  # The warning comes last, where it is seen.
        tell(warning)


def _print_counts(
    summary: Mapping[str, Any],
    coverage: Sequence[Mapping[str, Any]],
    published: Sequence[Mapping[str, Any]],
) -> None:
    """Print the corpus's counts, then the tables of pair coverage and published counts."""
    for name, value in summary.items():
        total, parts = (sum(value.values()), value) if isinstance(value, dict) else (value, {})
        print(f"{name.replace('_', ' '):<52}{total:>12}")
        for part, count in parts.items():
            print(f"  {part:<54}{count:>8}")
    if coverage:
        _print_coverage(coverage)
    if published:
        _print_published(published)


def _print_published(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print a table that compares our counts of the corpus with the published ones."""
    lines = [["count", "source", "ours", "published", ""]]
    for row in rows:
        counts = [figure(row["ours"]), figure(row["published"])]
        lines.append([row["count"], row["source"], *counts, "differs" if row["differs"] else ""])
    print("\n" + aligned(lines, names=2))


def _print_contradictions(contradictions: Sequence[Contradiction]) -> None:
    """Print each note whose gold links contradict each other, with its shortest cycle."""
    if contradictions:
        print(
            f"\nnotes whose gold contradicts itself, with the shortest cycle: {len(contradictions)}"
        )
    for each in contradictions:
        steps = " ".join(f"{relation} {target}" for _, relation, target in each.cycle)
        note = f"{each.document} (left out)" if each.is_left_out else each.document
        print(f"  {note}: {each.cycle[0].source} {steps}")


def _print_coverage(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print a table of how many pairs, and how many gold pairs, each rule of a pair set finds."""
    lines = [["pairs", "rule", *COVERAGE_COLUMNS]]
    for row in rows:
        lines.append([row["pairs"], row["rule"], *[figure(row[key]) for key in COVERAGE_COLUMNS]])
    print("\n" + aligned(lines, names=2))
    for row in rows:
        if row["remark"]:
            print(f"{row['pairs']}, {row['rule']}: {row['remark']}")
