"""`tempre corpus`: what a corpus holds, what was dropped, and what its pair sets reach."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from tempre.config import Dataset
from tempre.corpora import Corpus
from tempre.pairs.contradictions import Contradiction, find_contradictions
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.pair_choice import choose
from tempre.pairs.published_counts import statistics
from tempre.util.terminal import aligned, figure, tell

REACH = ["found", "added", "gold", "gold_share", "ceiling"]


def print_corpus(
    corpus: Corpus, dataset: Dataset, uses: Mapping[str, object], as_json: bool
) -> None:
    """`uses` are further counts, which follow the corpus's own."""
    summary = summarise(corpus, dataset.orientation)
    reach = []
    if dataset.pairs != ["gold"]:
        choice = choose(corpus.documents, dataset)
        reach = choice.reach
        summary["pairs_to_ask"] = sum(map(len, choice.asked.values()))
    published = [row for row in statistics(dataset, summary, reach) if row["published"]]
    contradictions = find_contradictions(corpus, tell)
    summary |= uses
    if as_json:
        listed = [each.as_json() for each in contradictions]
        more = {"reach": reach, "published": published, "contradictions": listed}
        print(json.dumps(summary | more, indent=2))
    else:
        _print_counts(summary, reach, published)
        _print_contradictions(contradictions)
    for warning in corpus.loss_warnings():
        sys.stdout.flush()  # The warning comes last, where it is seen.
        tell(warning)


def _print_counts(
    summary: Mapping[str, Any],
    reach: Sequence[Mapping[str, Any]],
    published: Sequence[Mapping[str, Any]],
) -> None:
    for name, value in summary.items():
        total, parts = (sum(value.values()), value) if isinstance(value, dict) else (value, {})
        print(f"{name.replace('_', ' '):<52}{total:>12}")
        for part, count in parts.items():
            print(f"  {part:<54}{count:>8}")
    if reach:
        _print_reach(reach)
    if published:
        lines = [
            [
                r["count"],
                r["source"],
                figure(r["ours"]),
                figure(r["published"]),
                "differs" * r["differs"],
            ]
            for r in published
        ]
        print("\n" + aligned([["count", "source", "ours", "published", ""], *lines], names=2))


def _print_contradictions(contradictions: Sequence[Contradiction]) -> None:
    if contradictions:
        print(
            f"\nnotes whose gold contradicts itself, with the shortest cycle: {len(contradictions)}"
        )
    for each in contradictions:
        steps = " ".join(f"{relation} {target}" for _, relation, target in each.cycle)
        print(
            f"  {each.document}{' (left out)' * each.is_left_out}: {each.cycle[0].source} {steps}"
        )


def _print_reach(rows: Sequence[Mapping[str, Any]]) -> None:
    lines = [[row["pairs"], row["rule"], *(figure(row[key]) for key in REACH)] for row in rows]
    print("\n" + aligned([["pairs", "rule", *REACH], *lines], names=2))
    for row in rows:
        if row["remark"]:
            print(f"{row['pairs']}, {row['rule']}: {row['remark']}")
