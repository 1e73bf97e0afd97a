"""The notes whose gold contradicts itself, each with the shortest cycle of links that shows it.

A relation orders two mentions by their beginnings and by their finishes; `endpoint_orders.py` gives
the reason. So the links of a cycle cannot all hold in just two cases. Either all of them lead
forward in one of these orders, and not all are simultaneous. Or one is an overlap, between two
mentions of which the others put one before the other.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import networkx as nx

from tempre.core.documents import Document
from tempre.core.relations import NO_LATER, Label, Reading, Relation, spell
from tempre.corpora import Corpus
from tempre.pairs.gold import as_annotated

MOST_STEPS = 5_000_000
"""The most links that one search may try in a note, which takes a few seconds."""
FORWARD_IN_BOTH = NO_LATER[0] & NO_LATER[1]

Graph = Mapping[str, Mapping[str, Reading]]
"""Maps each mention's id to its linked mentions, and those to the relation with them."""


class Step(NamedTuple):
    """One link of a cycle."""

    source: str
    relation: str
    target: str


class Contradiction(NamedTuple):
    """A note with a cycle of gold links that cannot all hold."""

    document: str
    is_left_out: bool
    cycle: list[Step]

    def as_json(self) -> dict[str, object]:
        cycle = [step._asdict() for step in self.cycle]
        return {"document": self.document, "left_out": self.is_left_out, "cycle": cycle}


class TooLargeError(Exception):
    """The search for a cycle has used up its `MOST_STEPS`."""


def find_contradictions(corpus: Corpus, notify: Callable[[str], None]) -> list[Contradiction]:
    """Return each note whose gold links cannot all hold, with the shortest cycle that shows it."""
    found = []
    for is_left_out, documents in (False, corpus.documents), (True, corpus.left_out):
        for document in documents:
            try:
                cycle = shortest_cycle(document)
            except TooLargeError:
                notify(
                    f"the note '{document.id}' was not checked for contradictions, since it has "
                    "too many links"
                )
                continue
            if cycle:
                spelled = [s._replace(relation=spell(s.relation, document.scheme)) for s in cycle]
                found.append(Contradiction(document.id, is_left_out, spelled))
    return sorted(found)


def shortest_cycle(document: Document) -> list[Step]:
    """Return the shortest cycle of gold links that cannot all hold, or [] if there is none."""
    graph: dict[str, dict[str, Reading]] = {mention.id: {} for mention in document.mentions}
    for source, target, relations in as_annotated(document, "text"):
        if len(relations) > 1:
            one, other, *_ = sorted(relations)
            return [Step(source.id, one, target.id), Step(target.id, other.inverse, source.id)]
        for relation in relations:
            graph[source.id][target.id], graph[target.id][source.id] = relation, relation.inverse

    searches = []
    by_beginning, by_finish = (_only(graph, forward) for forward in NO_LATER)
    for steps in [by_beginning] if by_beginning == by_finish else [by_beginning, by_finish]:
        searches.append((steps, {mention: {mention} for mention in _on_cycles(steps)}))
    overlaps = _only(graph, [Label.OVERLAP])
    searches.append((_only(graph, FORWARD_IN_BOTH), {m: {*own} for m, own in overlaps.items()}))

    shortest: list[str] = []
    for steps, goals in searches:
        work = 0
        for start in (mention for mention in graph if goals.get(mention)):
            path, visited = _shortest_path(steps, start, goals[start])
            if path and path[-1] != start:
                path.append(start)  # The overlap closes it.
            shortest = min(shortest or path, path or shortest, key=len)
            if len(shortest) == 4:  # A triangle, and no pair has two relations.
                return _as_steps(shortest, graph)
            if (work := work + visited) > MOST_STEPS:
                raise TooLargeError
    return _as_steps(shortest, graph)


def _only(graph: Graph, relations: Collection[Reading]) -> Graph:
    """Return the graph with only the links that have one of these relations."""
    kept: dict[str, dict[str, Reading]] = {}
    for mention, own in graph.items():
        kept[mention] = {other: said for other, said in own.items() if said in relations}
    return kept


def _on_cycles(steps: Graph) -> Iterable[str]:
    """Yield the mentions at which a cycle starts with a link other than `simultaneous`.

    This takes linear time, so that a consistent note needs no search.
    """
    for tied in nx.strongly_connected_components(nx.DiGraph({m: [*steps[m]] for m in steps})):
        for mention in tied:
            if any(_is_strict(said) and other in tied for other, said in steps[mention].items()):
                yield mention


def _shortest_path(steps: Graph, start: str, goals: Collection[str]) -> tuple[list[str], int]:
    """Return a shortest path from `start` to a goal, and the number of links tried.

    The path must have a link other than `simultaneous`, and is empty if there is none.
    """
    state = start, False
    reached_from: dict[tuple[str, bool], tuple[str, bool] | None] = {state: None}
    queue, visited = deque([state]), 0
    while queue:
        mention, has_moved = state = queue.popleft()
        if has_moved and mention in goals:
            path, back = [mention], reached_from[state]
            while back:
                path.append(back[0])
                back = reached_from[back]
            return path[::-1], visited
        visited += len(steps[mention])
        for other, relation in steps[mention].items():
            if (following := (other, has_moved or _is_strict(relation))) not in reached_from:
                reached_from[following] = state
                queue.append(following)
    return [], visited


def _is_strict(relation: Reading) -> bool:
    """Tell whether a relation is anything but `simultaneous`."""
    return relation is not Relation.SIMULTANEOUS


def _as_steps(path: list[str], graph: Graph) -> list[Step]:
    """Turn a path of mention ids into the links along it."""
    return [Step(source, graph[source][target], target) for source, target in pairwise(path)]
