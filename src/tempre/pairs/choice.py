"""Choosing the pairs of a dataset's pair sets. A pair that is in several is asked once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from tempre.config.dataset import RULES, Dataset, PairSet, absolute
from tempre.core.documents import Document, Pair
from tempre.corpora import require_text
from tempre.errors import TempreError
from tempre.pairs.asked import Asked
from tempre.pairs.candidates import Ends, candidates, in_text_order
from tempre.pairs.dependency_trees import Parser, open_parser
from tempre.pairs.gold import as_annotated
from tempre.pairs.gold_coverage import ALL, GoldCoverage
from tempre.pairs.listed import read_pair_list


@dataclass(frozen=True)
class ChosenPairs:
    """The pairs to ask, and how much of gold each pair set covers."""

    asked: Asked
    reach: list[dict[str, Any]]
    """The rows of the gold coverage table, for each rule of each pair set but `gold`."""


def choose(documents: Sequence[Document], dataset: Dataset, base: Path = Path()) -> ChosenPairs:
    """Build the dataset's pair sets, and count how many of the gold pairs each one covers."""
    parser = open_parser(dataset, base)
    left_out = Counter[str]()
    if "candidates" in dataset.pairs:
        require_text(documents, "candidate pairs need it")
    listed = {}
    if dataset.pair_list:
        listed = read_pair_list(absolute(dataset.pair_list, base), documents, left_out)

    asked: Asked = {}
    coverage = {name: GoldCoverage() for name in dataset.pairs if name != "gold"}
    for document in documents:
        gold = {
            in_text_order(pair.source, pair.target): pair
            for pair in as_annotated(document, dataset.orientation)
        }
        sets: dict[PairSet, set[Ends]] = {"gold": {*gold}} if "gold" in dataset.pairs else {}
        if "candidates" in coverage:
            found = candidates(document, dataset, parser)
            sets["candidates"] = coverage["candidates"].add(found.items(), gold)
        if "listed" in coverage:
            sets["listed"] = coverage["listed"].add([(ALL, listed.get(document.id, set()))], gold)
        asked[document.id] = _merge(sets, gold, dataset.scorable_only)

    remarks = {
        "candidates": _remarks(documents, dataset, parser),
        "listed": {ALL: "; ".join(f"{reason}: {count}" for reason, count in left_out.items())},
    }
    rows = []
    for name in coverage:
        rows += [{"pairs": name} | row for row in coverage[name].rows(remarks[name])]
    return ChosenPairs(asked, rows)


def require_pairs(choice: ChosenPairs, dataset: Dataset) -> None:
    """Raise an error if one of the dataset's pair sets is empty."""
    filled: set[PairSet] = set()
    for pairs in choice.asked.values():
        for sets in pairs.values():
            filled.update(sets)
    if empty := [name for name in dataset.pairs if name not in filled]:
        raise TempreError(
            f"the pair set '{empty[0]}' is empty, so nothing can be scored on it; remove it from "
            "'pairs', or see with `tempre corpus` what each rule finds"
        )


def _merge(
    sets: Mapping[PairSet, set[Ends]], gold: Mapping[Ends, Pair], scorable_only: bool
) -> dict[Pair, tuple[PairSet, ...]]:
    """Map each pair of a note to the pair sets that it is in.

    A gold pair keeps its direction in every set. With `scorable_only`, only gold pairs are kept.
    """
    members: dict[Ends, tuple[PairSet, ...]] = {}
    for name, in_set in sets.items():
        kept = in_set & gold.keys() if scorable_only else in_set
        for ends in kept:
            members[ends] = _joined(members.get(ends, ()), name)
    pairs = [(gold.get(ends) or Pair(*ends), names) for ends, names in members.items()]
    return dict(sorted(pairs))


@cache
def _joined(names: tuple[PairSet, ...], name: PairSet) -> tuple[PairSet, ...]:
    """Append a name to a tuple of pair sets.

    It is cached, so millions of pairs share a few tuples.
    """
    return (*names, name)


def _remarks(
    documents: Sequence[Document], dataset: Dataset, parser: Parser | None
) -> dict[str, str]:
    """Return the coverage table's remarks by rule: the parser, undated notes and unused rules."""
    remarks = {"dependency": parser.name} if parser else {}
    if undated := sum(not _has_anchor(document) for document in documents):
        remarks["anchors"] = (
            f"no admission, discharge or creation time in {undated} of {len(documents)} notes"
        )
    if off := [rule for rule in RULES if rule not in dataset.candidate_rules]:
        remarks[ALL] = f"switched off: {', '.join(off)}"
    return remarks


def _has_anchor(document: Document) -> bool:
    """Tell whether a note has an admission, discharge or creation time."""
    return any(mention.anchor for mention in document.mentions)
