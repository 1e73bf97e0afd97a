"""Paths in a growing graph, compared with those that networkx finds."""

import random
from itertools import product

import networkx as nx
import pytest

from tempre.corpora.common.closure import Reachability


@pytest.mark.parametrize("seed", range(40))
def test_paths_cycles_and_marks_are_right_after_every_change(seed):
    rng, graph, closure, marked = random.Random(seed), nx.DiGraph(), Reachability(2), set()
    graph.add_nodes_from([0, 1])
    for _ in range(50):
        start, end = rng.sample(sorted(graph), 2)
        if (draw := rng.random()) < 0.35:
            graph.add_node(closure.add_node())
        elif draw < 0.4:
            closure.mark(start)
            marked.add(start)
        else:
            assert closure.add(start, end) != nx.has_path(graph, start, end)
            graph.add_edge(start, end)
        after = {node: {node, *nx.descendants(graph, node)} for node in graph}
        for one, other in product(graph, repeat=2):
            assert closure.leads(one, other) == (other in after[one])
            between = closure.later[one] & closure.earlier[other] & closure.marked
            assert between == sum(1 << m for m in marked & after[one] if other in after[m])
        around = [node for node in after[start] if start in after[node]]
        assert sorted(closure.on_cycles_with(start)) == sorted(around)
