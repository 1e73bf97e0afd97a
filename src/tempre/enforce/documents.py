"""Enforcement over many documents, with a record of how each was solved."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from tempre.config.enforce import Solving
from tempre.core.relations import SCHEME_RELATIONS, VAGUE, Scheme
from tempre.core.tables import INTERVALS, PAIR
from tempre.core.timelines import realise
from tempre.core.variants import Method
from tempre.enforce.graph import Choice, Graph, Pairs
from tempre.enforce.search import SearchResult, search
from tempre.errors import TempreError
from tempre.util.parallel import in_processes
from tempre.util.words import counted

MOST_MENTIONS, MOST_PAIRS = 5_000, 100_000
"""The limits for one document. An i2b2 note has about 100 mentions and 500 pairs."""

SOLVES = ["document", "pairs", "solver", "status", "objective", "gap", "seconds"]

Values = tuple[object, ...]


@dataclass(frozen=True)
class Enforced:
    """The result of enforcement, with each pair's relation and how each document was solved."""

    pairs: pd.DataFrame
    """One row a pair: document, source, target, relation and, for a timeline, the intervals.

    A relation may be `vague`. Start points have no finishes, so those columns are empty.
    """
    solves: pd.DataFrame
    """One row a document: its pairs, solver, status, objective, gap and seconds."""

    def summary(self) -> str:
        """Say in one line how many pairs were enforced, and whether all results are optimal."""
        unproven = self.solves[self.solves["gap"] > 0]
        line = f"{counted(len(self.pairs), 'pair')} in {counted(len(self.solves), 'document')}"
        if unproven.empty:
            return f"{line}, all proven optimal"
        gap = unproven["gap"].max()
        return f"{line}; {len(unproven)} consistent but not proven optimal (gap up to {gap:.2%})"


def enforce_documents(
    documents: Mapping[str, Pairs],
    method: Method,
    solving: Solving,
    seed: int,
    scheme: Scheme = "intervals",
    has_vague: bool = False,
) -> Enforced:
    """Give each pair one of the scheme's relations, or vague if the labels have it."""
    return enforce_with_each(documents, [method], solving, seed, scheme, has_vague)[method]


def enforce_with_each(
    documents: Mapping[str, Pairs],
    methods: Sequence[Method],
    solving: Solving,
    seed: int,
    scheme: Scheme,
    has_vague: bool,
) -> dict[Method, Enforced]:
    """Return what each method gives alone, but do the work that they share only once."""
    for name, pairs in documents.items():
        mentions = len({mention for pair in pairs for mention in pair})
        if mentions > MOST_MENTIONS or len(pairs) > MOST_PAIRS:
            raise TempreError(
                f"the document '{name}' has {mentions:,} mentions and {len(pairs):,} pairs; "
                f"enforcement takes up to {MOST_MENTIONS:,} and {MOST_PAIRS:,}, "
                "so split the document"
            )
    choices = (*SCHEME_RELATIONS[scheme], None) if has_vague else SCHEME_RELATIONS[scheme]
    solve = partial(_enforce, methods=methods, solving=solving, seed=seed, choices=choices)
    done = in_processes(solve, documents.items(), solving.threads)
    return {each: _tables([own[each] for own in done], each, scheme) for each in methods}


def _tables(
    done: Sequence[tuple[list[Values], Values]], method: Method, scheme: Scheme
) -> Enforced:
    """Collect the rows of all documents into the two tables of `Enforced`."""
    columns = [*PAIR, "relation", *(INTERVALS if method == "timeline" else [])]
    table = pd.DataFrame([row for rows, _ in done for row in rows], columns=columns)
    if method == "timeline" and scheme == "start-points":
        unknown = pd.Series(index=table.index, dtype="Int64")
        table = table.assign(source_finish=unknown, target_finish=unknown)
    return Enforced(table, pd.DataFrame([solve for _, solve in done], columns=SOLVES))


def _enforce(
    name: str,
    pairs: Pairs,
    methods: Sequence[Method],
    solving: Solving,
    seed: int,
    choices: tuple[Choice, ...],
) -> dict[Method, tuple[list[Values], Values]]:
    """Enforce one document with each method, and return its rows and its record for each.

    The seconds of a method leave out the work that an earlier one has done for it.
    """
    began = time.monotonic()
    graph = Graph(pairs, f"{seed}/{name}", choices)
    found: dict[Method, SearchResult] = {}
    done = {}
    for method in methods:
        try:
            found[method] = search(
                graph,
                method,
                solving.solver,
                solving.time_limit,
                time.monotonic(),
                found.get("ilp"),
            )
        except TempreError as error:
            raise TempreError(f"the document '{name}': {error}") from None
        rows, solve = _as_rows(name, pairs, graph, method, found[method])
        done[method] = rows, (*solve, time.monotonic() - began)
        began = time.monotonic()
    return done


def _as_rows(
    name: str, pairs: Pairs, graph: Graph, method: Method, found: SearchResult
) -> tuple[list[Values], Values]:
    """Turn a document's labelling into a row for each pair, and a row on how it was solved."""
    relations = {pair: graph.relation(found.labelling, *pair) for pair in pairs}
    rows: list[Values] = [(name, *pair, str(each or VAGUE)) for pair, each in relations.items()]
    if method == "timeline":
        ends = realise(relations)
        assert ends is not None
        rows = [
            (*row, *ends[source], *ends[target])
            for row, (source, target) in zip(rows, pairs, strict=True)
        ]

    objective = sum(graph.choices[edge][relation] for edge, relation in found.labelling.items())
    gap = found.shortfall and found.shortfall / (objective + found.shortfall)
    return rows, (name, len(pairs), found.solver, found.status, objective, gap)
