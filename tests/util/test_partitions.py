import random

import networkx as nx
import pytest

from tempre.util.partitions import representatives


@pytest.mark.parametrize("seed", range(20))
def test_groups_that_share_an_item_become_one_set(seed):
    rng, expected = random.Random(seed), nx.utils.UnionFind()
    groups = [rng.choices(range(60), k=rng.randint(1, 3)) for _ in range(35)]
    for group in groups:
        expected.union(*group)
    found = representatives(groups)
    assert found.keys() == {*expected}
    for members in expected.to_sets():
        (representative,) = {found[item] for item in members}
        assert representative in members
